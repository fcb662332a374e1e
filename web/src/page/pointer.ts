// Gives drags on the canvas to the tools, and shows which cell the pointer is over.

import { grouped } from "../shared/integers.js";
import { type Cell, cellAt, middleCell, type Pixel } from "../shared/view.js";
import { type Drag, Gestures } from "../viewer/gestures.js";
import { find, setText } from "./dom.js";
import { beginStroke } from "./drawing.js";
import { attempt } from "./messages.js";
import { canvas, screen } from "./screen.js";
import { beginSelecting, build, dragPiece, isOverPiece } from "./selecting.js";
import { session } from "./session.js";
import { tool } from "./tools.js";

let hovered: Pixel | undefined;

/** While a piece floats, a drag moves that or the view, whatever the tool. */
function toolAt(pixel: Pixel): (() => Drag) | undefined {
  const { piece } = session.outlines;
  if (piece) return isOverPiece(pixel) ? () => dragPiece(piece, pixel) : undefined;
  if (tool === "move") return undefined;
  return () => (tool === "select" ? beginSelecting(pixel) : beginStroke(pixel));
}

/** The cell under the pointer, or else the one in the middle. */
export function pointedCell(): Cell {
  const view = session.stillView;
  return hovered ? cellAt(view, hovered.x, hovered.y) : middleCell(view);
}

function showPosition(): void {
  const [column, row] = pointedCell();
  setText(find(HTMLElement, "#position"), `x ${grouped(column)} y ${grouped(row)}`);
}

export function connectPointer(): void {
  const gestures = new Gestures(screen, { move: (change) => session.move(change), toolAt });
  canvas.addEventListener("wheel", (event) => gestures.scroll(event), { passive: false });
  canvas.addEventListener("pointermove", (event) => {
    hovered = screen.pixelOf(event);
    showPosition();
  });
  canvas.addEventListener("pointerleave", () => {
    hovered = undefined;
  });
  canvas.addEventListener("dblclick", (event) => isOverPiece(screen.pixelOf(event)) && attempt(() => build("putDown")));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  session.addEventListener("frame", showPosition);
}
