// Drags that select, and that move the selection or the floating piece.

import type { Rect } from "../engine/macrolife.js";
import { around, grown, holds, moved } from "../shared/areas.js";
import { cellAt, type Pixel, partsInPixel, partsOf } from "../shared/view.js";
import type { Drag } from "../viewer/gestures.js";
import type { Building } from "../worker/building.js";
import { attempt } from "./messages.js";
import { session } from "./session.js";

/** A piece is caught from this many pixels away, so that a finger can take a small one. */
const REACH_PIXELS = 16n;

export function build(building: Building): Promise<void> {
  return session.call("build", building);
}

function isOver(area: Rect | undefined, { x, y }: Pixel, reach = 0n): boolean {
  const view = session.stillView;
  const margin = (reach * partsInPixel(view.scale)) / partsOf(1n);
  return area !== undefined && holds(grown(area, margin), around(cellAt(view, x, y)));
}

export function isOverPiece(pixel: Pixel): boolean {
  return isOver(session.outlines.piece, pixel, REACH_PIXELS);
}

export function nudgePiece(right: bigint, down: bigint): void {
  const { piece } = session.outlines;
  if (piece) session.outline({ piece: moved(piece, right, down) });
}

/** What brings the piece along, from an area that it has while the pointer is at its start. */
function carrying(area: Rect, start: Pixel): Drag["move"] {
  const [fromX, fromY] = cellAt(session.stillView, start.x, start.y);
  return ({ x, y }) => {
    const [toX, toY] = cellAt(session.stillView, x, y);
    session.outline({ piece: moved(area, toX - fromX, toY - fromY) });
  };
}

export function dragPiece(piece: Rect, start: Pixel): Drag {
  return { move: carrying(piece, start), end: () => {}, cancel: () => session.outline({ piece }) };
}

/** The cells are picked up once the pointer moves. A press that does not move takes the selection away. */
function dragSelection(selection: Rect, start: Pixel): Drag {
  const carry = carrying(selection, start);
  let isLifted = false;
  return {
    move(to, from) {
      if (!isLifted) attempt(() => build("lift"));
      isLifted = true;
      carry(to, from);
    },
    end: () => (isLifted ? attempt(() => build("putDown")) : session.outline({ selection: undefined })),
    cancel: () => attempt(() => build("dropPiece")),
  };
}

export function beginSelecting(start: Pixel): Drag {
  const { selection } = session.outlines;
  if (selection && isOver(selection, start)) return dragSelection(selection, start);
  const first = cellAt(session.stillView, start.x, start.y);
  session.outline({ selection: undefined });
  return {
    move: ({ x, y }) => session.outline({ selection: around(first, cellAt(session.stillView, x, y)) }),
    end: () => {},
    cancel: () => session.outline({ selection }),
  };
}
