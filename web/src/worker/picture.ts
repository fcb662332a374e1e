// The pixels of a view.

import type { Universe, Viewport } from "../engine/macrolife.js";
import { corner, partsOf, type View, zoomOf } from "../shared/view.js";
import type { Piece } from "./piece.js";

/** What a floating piece is mixed with, in each theme. */
const TINTS = { dark: Uint8Array.of(255, 170, 0), light: Uint8Array.of(255, 90, 0) };

function viewportOf(view: View): Viewport {
  const { width, height, theme, scale, isHexagonal } = view;
  const [left, top] = corner(view);
  return { zoom: zoomOf(scale), left, top, width, height, theme, hexagons: isHexagonal };
}

/** The view must be still. */
export function pictureOf(life: Universe, view: View, piece?: Piece): Uint8ClampedArray<ArrayBuffer> {
  const rgba = new Uint8Array(4 * view.width * view.height);
  life.draw(viewportOf(view), rgba);
  if (piece) {
    const [right, down] = piece.offset;
    const onItsPlane = { ...view, x: view.x - partsOf(right), y: view.y - partsOf(down) };
    piece.life.draw({ ...viewportOf(onItsPlane), tint: TINTS[view.theme] }, rgba);
  }
  return new Uint8ClampedArray(rgba.buffer);
}
