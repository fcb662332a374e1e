// Which tool a drag on the canvas is for.

import { buttonFor } from "./dom.js";
import { canvas } from "./screen.js";

const TOOLS = ["move", "draw", "erase", "select"] as const;
type Tool = (typeof TOOLS)[number];

export let tool: Tool = "move";

export function takeTool(taken: Tool): void {
  tool = taken;
  canvas.dataset.tool = tool;
  for (const each of TOOLS) buttonFor(each).ariaPressed = String(each === tool);
}

export function takeNextTool(): void {
  takeTool(TOOLS[TOOLS.indexOf(tool) + 1] ?? TOOLS[0]);
}
