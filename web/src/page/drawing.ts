// The tools, and strokes of them.

import { type Cell, cellAt } from "../shared/view.js";
import { buttonFor, find } from "./dom.js";
import { attempt, mention } from "./messages.js";
import { canvas } from "./screen.js";
import { session } from "./session.js";

const TOOLS = ["move", "draw", "erase"] as const;
type Tool = (typeof TOOLS)[number];

export interface Pixel {
  x: number;
  y: number;
}

const stateInput = find(HTMLInputElement, "#state");
let tool: Tool = "move";

/** It puts 1 in place of anything that is no state of the rule. */
function stateToDraw(): number {
  if (!stateInput.validity.valid) stateInput.value = "1";
  return stateInput.valueAsNumber;
}

export function isDrawing(): boolean {
  return tool !== "move";
}

export function takeTool(taken: Tool): void {
  tool = taken;
  canvas.dataset.tool = tool;
  for (const each of TOOLS) buttonFor(each).ariaPressed = String(each === tool);
}

export function takeNextTool(): void {
  takeTool(TOOLS[TOOLS.indexOf(tool) + 1] ?? TOOLS[0]);
}

/** The cells after the first on the line between two, with no gaps. */
function line([fromX, fromY]: Cell, [toX, toY]: Cell): Cell[] {
  const [across, down] = [Number(toX - fromX), Number(toY - fromY)];
  const length = Math.max(Math.abs(across), Math.abs(down));
  const part = (distance: number, at: number) => BigInt(Math.round((distance * (at + 1)) / length));
  return Array.from({ length }, (_, at) => [fromX + part(across, at), fromY + part(down, at)]);
}

/** Paints the cell under a pixel, and those since the stroke's last one if it has begun. */
export function paint(pixel: Pixel, last?: Pixel): void {
  session.move((view) => view);
  const view = session.stillView;
  if (view.scale < 0) {
    mention("Zoom in until cells can be seen to draw them.");
    return;
  }
  const cell = cellAt(view, pixel.x, pixel.y);
  const cells = last ? line(cellAt(view, last.x, last.y), cell) : [cell];
  const state = tool === "erase" ? 0 : stateToDraw();
  if (cells.length > 0) attempt(() => session.call("paint", cells, state, !last));
}

export function connectDrawing(): void {
  stateInput.addEventListener("change", stateToDraw);
  session.addEventListener("edit", () => {
    const states = session.status?.states ?? 2;
    stateInput.hidden = states === 2;
    stateInput.max = String(states - 1);
    stateToDraw();
  });
}
