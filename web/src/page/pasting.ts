// Floats a pasted or picked pattern over the present one.

import type { Source } from "../shared/protocol.js";
import { type Cell, middleCell } from "../shared/view.js";
import { tell } from "./messages.js";
import { openSource } from "./opening.js";
import { session } from "./session.js";

/** What the floating piece came from, unless it was picked up. */
let floating: Source | undefined;

/** One whose states the rule lacks opens as a new work instead. */
export async function float(source: Source, middle: Cell = middleCell(session.stillView)): Promise<void> {
  const notes = await session.call("float", source, middle);
  if (!notes) return openSource(source);
  floating = source;
  tell(notes.join("\n"));
  session.dispatchEvent(new Event("outlines"));
}

export function mayOpenPiece(): boolean {
  if (!session.outlines.piece) floating = undefined;
  return floating !== undefined;
}

export async function openPiece(): Promise<void> {
  const source = floating;
  await session.call("build", "dropPiece");
  if (source) await openSource(source);
}
