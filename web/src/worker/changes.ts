// What Undo and Redo hold: each change is what puts things back as they were.

import type { Pattern, Rect } from "../engine/macrolife.js";
import type { Cell } from "../shared/view.js";
import { freeMoment, type History, type Moment } from "./timeline.js";

/** Each moment or large patch may be a copy of a large pattern, outside the memory cap. */
const MOST_LARGE_CHANGES = 12;
const MOST_SMALL_PATCHES = 500;
/** A patch of up to this many cells is small. */
const SMALL_POPULATION = 10_000n;

export interface Stroke {
  /** The states to give back, in the order in which they were changed. */
  cells: { cell: Cell; state: number }[];
  history: History;
}

export class Patch {
  readonly isLarge: boolean;

  /** Takes over the cells. */
  constructor(
    readonly area: Rect,
    readonly cells: Pattern,
  ) {
    this.isLarge = cells.population > SMALL_POPULATION;
  }
}

export interface Patching {
  /** The cells to give back, in the order in which they were replaced. */
  patches: Patch[];
  history: History;
  selection: Rect | undefined;
}

export type Change = Stroke | Patching | Moment;

export function forget(changes: Change[]): void {
  for (const change of changes) {
    if ("now" in change) freeMoment(change);
    if ("patches" in change) for (const { cells } of change.patches) cells.free();
  }
}

function isLarge(change: Change): boolean {
  return "now" in change || ("patches" in change && change.patches.some((patch) => patch.isLarge));
}

export function areTooMany(changes: Change[]): boolean {
  const patchings = changes.filter((change) => "patches" in change);
  return changes.filter(isLarge).length > MOST_LARGE_CHANGES || patchings.length > MOST_SMALL_PATCHES;
}
