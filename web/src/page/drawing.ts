// Strokes of the Draw and Erase tools.

import { type Cell, cellAt, type Pixel } from "../shared/view.js";
import type { Drag } from "../viewer/gestures.js";
import { attempt, mention } from "./messages.js";
import { chosenState } from "./palette.js";
import { session } from "./session.js";
import { tool } from "./tools.js";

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
  const state = tool === "erase" ? 0 : chosenState;
  if (cells.length > 0) attempt(() => session.call("paint", cells, state, !last));
}

export function beginStroke(pixel: Pixel): Drag {
  paint(pixel);
  const hasBegun = session.stillView.scale >= 0;
  return { move: paint, end: () => {}, cancel: () => hasBegun && attempt(() => session.call("takeBackStroke")) };
}
