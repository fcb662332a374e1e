// Which part of the plane is shown. All is done in integers, so any place is exact.

import type { Rect } from "../engine/macrolife.js";
import { bitLength, floorDivide, ratio } from "./integers.js";

/** The pixels in a cell's side at each scale from 0 up. At the scale -n, a pixel has 2^n cells a side. */
const CELL_SIDES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/** Positions count in parts of a cell, of which each of those sides makes a whole number for a pixel. */
const PARTS = 192n;
const CLOSEST = CELL_SIDES.length - 1;
const CLOSEST_FIT = CELL_SIDES.indexOf(24);
/** A pixel then spans the deepest tree that the library allows in a browser. */
const FURTHEST = -1024;
/** The share of the width and of the height that a fitted pattern may take, as the controls lie over the rest. */
const FITTED_SHARES = { width: 0.8, height: 0.64 };

/** The distance between rows of hexagons, where that between neighbours is 1. */
const ROW_HEIGHT = Math.sqrt(3) / 2;
/** A move of the view is exact to this part of a pixel. */
const PIXEL_STEPS = 256;

export interface Pixel {
  x: number;
  y: number;
}

export type Cell = readonly [x: bigint, y: bigint];

/** A steady motion of the view, which is at its own place at this generation. */
export interface Drift {
  dx: bigint;
  dy: bigint;
  period: bigint;
  generation: bigint;
}

export interface View {
  /** The middle, in parts of a cell. */
  x: bigint;
  y: bigint;
  scale: number;
  width: number;
  height: number;
  theme: "dark" | "light";
  drift?: Drift;
  /** Whether the place and the scale follow the whole pattern. */
  staysFitted?: boolean;
  /** It follows from the rule. Each row then lies half a cell to the left of the one above it. */
  isHexagonal?: boolean;
}

/** What a moving view depends on. */
export interface Scene {
  generation: bigint;
  subject: Rect;
  isHexagonal: boolean;
}

export const FIRST_VIEW: View = { x: 0n, y: 0n, scale: CLOSEST_FIT, width: 1, height: 1, theme: "dark" };

export function isSamePlace(one: View, other: View): boolean {
  const keys = ["x", "y", "scale", "staysFitted"] as const;
  return keys.every((key) => one[key] === other[key]) && one.drift?.generation === other.drift?.generation;
}

export function cellSide(scale: number): number {
  return CELL_SIDES[scale] ?? 2 ** scale;
}

export function scaleOfSide(pixels: number): number {
  return CELL_SIDES.indexOf(pixels);
}

/** The scale that is nearest to so many pixels for a cell's side. */
export function scaleNear(pixels: number): number {
  if (pixels < 1) return clampedScale(Math.round(Math.log2(pixels)));
  const errors = CELL_SIDES.map((side) => Math.abs(Math.log(side / pixels)));
  return errors.indexOf(Math.min(...errors));
}

export function zoomOf(scale: number): number {
  return scale < 0 ? scale : Math.log2(cellSide(scale));
}

export function partsInPixel(scale: number): bigint {
  return scale < 0 ? PARTS << BigInt(-scale) : PARTS / BigInt(cellSide(scale));
}

export function clampedScale(scale: number): number {
  return Math.max(FURTHEST, Math.min(CLOSEST, scale));
}

/** Cells to pixels, as Golly writes it. */
export function scaleText(scale: number): string {
  return scale < 0 ? `2^${-scale}:1` : `1:${cellSide(scale)}`;
}

/** The top left pixel, counted from the origin. */
export function corner(view: View): Cell {
  const first = (middle: bigint, pixels: number) => floorDivide(middle, partsInPixel(view.scale)) - BigInt(pixels >> 1);
  return [first(view.x, view.width), first(view.y, view.height)];
}

/** A step on the screen, as pixels along the rows and the columns of cells. */
function alongGrid(view: View, right: number, down: number): Pixel {
  if (!view.isHexagonal) return { x: right, y: down };
  return { x: right + down / ROW_HEIGHT / 2, y: down / ROW_HEIGHT };
}

/** The reverse. */
function onScreen(view: View, x: number, y: number): Pixel {
  return view.isHexagonal ? { x: x - y / 2, y: y * ROW_HEIGHT } : { x, y };
}

/** The hexagon whose middle is nearest to a point, which is given in pixels from the view's corner along the grid. */
function hexagonAt(view: View, point: Pixel): Cell {
  const side = cellSide(view.scale);
  const [left, top] = corner(view);
  const [column, row] = [floorDivide(left, BigInt(side)), floorDivide(top, BigInt(side))];
  const x = (Number(left - column * BigInt(side)) + point.x) / side - 0.5;
  const y = (Number(top - row * BigInt(side)) + point.y) / side - 0.5;
  const distance = (cell: Pixel) => Math.hypot(...Object.values(onScreen(view, cell.x - x, cell.y - y)));
  const around = [0, 1].flatMap((right) =>
    [0, 1].map((down) => ({ x: Math.floor(x) + right, y: Math.floor(y) + down })),
  );
  const nearest = around.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best));
  return [column + BigInt(nearest.x), row + BigInt(nearest.y)];
}

export function cellAt(view: View, x: number, y: number): Cell {
  const step = alongGrid(view, x + 0.5 - view.width / 2, y + 0.5 - view.height / 2);
  const point = { x: view.width / 2 + step.x, y: view.height / 2 + step.y };
  if (view.isHexagonal && view.scale > 0) return hexagonAt(view, point);
  const [left, top] = corner(view);
  const cell = (pixel: bigint) => floorDivide(pixel * partsInPixel(view.scale), PARTS);
  return [cell(left + BigInt(Math.floor(point.x))), cell(top + BigInt(Math.floor(point.y)))];
}

export function middleCell(view: View): Cell {
  return cellAt(view, view.width >> 1, view.height >> 1);
}

/** A number of cells, which may have a fraction if it is no bigint, in parts of a cell. */
export function partsOf(cells: bigint | number): bigint {
  return typeof cells === "bigint" ? cells * PARTS : BigInt(Math.round(cells * Number(PARTS)));
}

/** Where a place, in parts of a cell, is on the screen. */
export function pixelAt(view: View, x: bigint, y: bigint): Pixel {
  const parts = partsInPixel(view.scale);
  const [left, top] = corner(view);
  const fromMiddle = (place: bigint, first: bigint, pixels: number) => ratio(place - first * parts, parts) - pixels / 2;
  const step = onScreen(view, fromMiddle(x, left, view.width), fromMiddle(y, top, view.height));
  return { x: view.width / 2 + step.x, y: view.height / 2 + step.y };
}

export function cellsInView(view: View): Rect {
  const [left, top] = cellAt(view, 0, 0);
  const [right, bottom] = cellAt(view, view.width, view.height);
  return { left, top, width: right - left + 1n, height: bottom - top + 1n };
}

export function panned(view: View, right: number, down: number): View {
  const step = alongGrid(view, Math.round(right), Math.round(down));
  const parts = (pixels: number) =>
    (BigInt(Math.round(pixels * PIXEL_STEPS)) * partsInPixel(view.scale)) / BigInt(PIXEL_STEPS);
  return { ...view, x: view.x + parts(step.x), y: view.y + parts(step.y) };
}

/** What is under this pixel stays there. */
export function zoomed(view: View, steps: number, x = view.width >> 1, y = view.height >> 1): View {
  const right = Math.round(x) - (view.width >> 1);
  const down = Math.round(y) - (view.height >> 1);
  return panned({ ...panned(view, right, down), scale: clampedScale(view.scale + steps) }, -right, -down);
}

export function fitted(view: View, area: Rect): View {
  const size = { ...area, width: area.width + (view.isHexagonal ? area.height / 2n : 0n) };
  const fitsAlong = (side: "width" | "height", scale: number) =>
    size[side] * PARTS <= BigInt(Math.ceil(view[side] * FITTED_SHARES[side])) * partsInPixel(scale);
  const excessBits = bitLength(area.width | area.height) - bitLength(BigInt(view.width | view.height));
  let scale = excessBits > 0 ? -excessBits : CLOSEST_FIT;
  while (!fitsAlong("width", scale) || !fitsAlong("height", scale)) scale -= 1;
  const middle = (start: bigint, length: bigint) => (2n * start + length) * (PARTS / 2n);
  return { ...view, x: middle(area.left, area.width), y: middle(area.top, area.height), scale };
}

/** Where the view is now, with no motion of its own. */
export function still({ drift, staysFitted, ...place }: View, scene: Scene): View {
  const view = { ...place, isHexagonal: scene.isHexagonal };
  if (staysFitted) return fitted(view, scene.subject);
  if (!drift) return view;
  const travelled = (cells: bigint) => floorDivide(cells * PARTS * (scene.generation - drift.generation), drift.period);
  return { ...view, x: view.x + travelled(drift.dx), y: view.y + travelled(drift.dy) };
}
