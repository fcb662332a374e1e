// Rectangles of cells.

import type { Rect } from "../engine/macrolife.js";
import { greater, lesser } from "./integers.js";
import type { Cell } from "./view.js";

export function lastCell({ left, top, width, height }: Rect): Cell {
  return [left + width - 1n, top + height - 1n];
}

/** The least one that holds these cells. */
export function around(...cells: [Cell, ...Cell[]]): Rect {
  const [columns, rows] = [cells.map(([x]) => x), cells.map(([, y]) => y)];
  const [left, top] = [columns.reduce(lesser), rows.reduce(lesser)];
  return { left, top, width: columns.reduce(greater) - left + 1n, height: rows.reduce(greater) - top + 1n };
}

export function union(one: Rect, other: Rect): Rect {
  return around([one.left, one.top], lastCell(one), [other.left, other.top], lastCell(other));
}

export function intersection(one: Rect, other: Rect): Rect | undefined {
  const [left, top] = [greater(one.left, other.left), greater(one.top, other.top)];
  const width = lesser(one.left + one.width, other.left + other.width) - left;
  const height = lesser(one.top + one.height, other.top + other.height) - top;
  return width > 0n && height > 0n ? { left, top, width, height } : undefined;
}

export function grown({ left, top, width, height }: Rect, margin: bigint): Rect {
  return { left: left - margin, top: top - margin, width: width + 2n * margin, height: height + 2n * margin };
}

export function holds(outer: Rect, inner: Rect): boolean {
  const both = union(outer, inner);
  return both.width === outer.width && both.height === outer.height;
}

export function moved(area: Rect, right: bigint, down: bigint): Rect {
  return { ...area, left: area.left + right, top: area.top + down };
}
