// The mouse, the wheel and fingers on the canvas.

import { grouped } from "../shared/integers.js";
import { cellAt, panned, zoomed } from "../shared/view.js";
import { find, setText } from "./dom.js";
import { isDrawing, type Pixel, paint } from "./drawing.js";
import { canvas, pixelOf } from "./screen.js";
import { session } from "./session.js";

/** The scroll for one step of zoom, which is under a notch of any wheel. A pinch on a touchpad sends less. */
const WHEEL_PIXELS = 50;
const TOUCHPAD_PINCH_PIXELS = 20;
/** Fingers make one step of zoom when their distance has changed by this factor. */
const PINCH_FACTOR = 1.35;

/** Where each pointer that is down was last seen. */
const pointers = new Map<number, Pixel>();
/** A finger's stroke waits until it moves or lifts, as a second finger would make it a pinch. */
let stroke: "waiting" | "begun" | undefined;
let pinchDistance = 0;
let scrolled = 0;
let hovered: Pixel | undefined;

function fingers(): { middle: Pixel; distance: number } {
  const [first = { x: 0, y: 0 }, second = first] = pointers.values();
  const middle = { x: (first.x + second.x) >> 1, y: (first.y + second.y) >> 1 };
  return { middle, distance: Math.hypot(first.x - second.x, first.y - second.y) };
}

function beginStroke(pixel: Pixel): void {
  if (stroke !== "waiting") return;
  stroke = "begun";
  paint(pixel);
}

function press(event: PointerEvent): void {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pixelOf(event));
  pinchDistance = fingers().distance;
  stroke = pointers.size === 1 && event.button === 0 && isDrawing() ? "waiting" : undefined;
  if (event.pointerType !== "touch") beginStroke(pixelOf(event));
}

function pinch(): void {
  const { middle, distance } = fingers();
  if (pinchDistance === 0 || distance === 0) return;
  const steps = Math.trunc(Math.log(distance / pinchDistance) / Math.log(PINCH_FACTOR));
  pinchDistance *= PINCH_FACTOR ** steps;
  session.move((view) => zoomed(view, steps, middle.x, middle.y));
}

function drag(event: PointerEvent): void {
  hovered = pixelOf(event);
  showPosition();
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const before = fingers().middle;
  pointers.set(event.pointerId, hovered);
  if (stroke) {
    beginStroke(last);
    paint(hovered, last);
    return;
  }
  const after = fingers().middle;
  session.move((view) => panned(view, before.x - after.x, before.y - after.y));
  pinch();
}

function release(event: PointerEvent): void {
  if (event.type === "pointerup") beginStroke(pixelOf(event));
  stroke = undefined;
  pointers.delete(event.pointerId);
  pinchDistance = fingers().distance;
}

function scroll(event: WheelEvent): void {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * WHEEL_PIXELS;
  scrolled = pixels * scrolled < 0 ? pixels : scrolled + pixels;
  if (Math.abs(scrolled) < (event.ctrlKey ? TOUCHPAD_PINCH_PIXELS : WHEEL_PIXELS)) return;
  const { x, y } = pixelOf(event);
  session.move((view) => zoomed(view, -Math.sign(scrolled), x, y));
  scrolled = 0;
}

/** Of the cell under the pointer, or else of the one in the middle. */
function showPosition(): void {
  const view = session.stillView;
  const { x, y } = hovered ?? { x: view.width >> 1, y: view.height >> 1 };
  const [column, row] = cellAt(view, x, y);
  setText(find(HTMLElement, "#position"), `x ${grouped(column)} y ${grouped(row)}`);
}

export function connectPointer(): void {
  canvas.addEventListener("pointerdown", press);
  canvas.addEventListener("pointermove", drag);
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", () => {
    hovered = undefined;
  });
  canvas.addEventListener("wheel", scroll, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  session.addEventListener("frame", showPosition);
}
