// The page's canvas.

import { Screen } from "../viewer/screen.js";
import { find } from "./dom.js";

export const canvas = find(HTMLCanvasElement, "#field");
export const screen = new Screen(canvas);
