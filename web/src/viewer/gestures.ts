// The mouse, the wheel and fingers on a canvas. They pan and zoom, unless a tool takes the drag.

import { type Pixel, panned, type View, zoomed } from "../shared/view.js";
import type { Screen } from "./screen.js";

/** The scroll for one step of zoom, which is under a notch of any wheel. A pinch on a touchpad sends less. */
const WHEEL_PIXELS = 50;
const TOUCHPAD_PINCH_PIXELS = 20;
/** Fingers make one step of zoom when their distance has changed by this factor. */
const PINCH_FACTOR = 1.35;
/** A finger that rests moves by up to this many pixels. */
const TREMBLE_PIXELS = 6;

export interface Drag {
  move(to: Pixel, from: Pixel): void;
  end(): void;
  /** It has turned out to be the start of a pinch. */
  cancel(): void;
}

export interface Subject {
  move(change: (view: View) => View): void;
  /** If a tool takes a drag from this pixel, what begins it. */
  toolAt?(pixel: Pixel): (() => Drag) | undefined;
}

export class Gestures {
  readonly #screen: Screen;
  readonly #subject: Subject;
  /** Where each pointer that is down was last seen. */
  readonly #pointers = new Map<number, Pixel>();
  /** A finger's drag waits until it moves or lifts, as a second finger would make it a pinch. */
  #waiting: (() => Drag) | undefined;
  #drag: Drag | undefined;
  #pinchDistance = 0;
  #scrolled = 0;

  constructor(screen: Screen, subject: Subject) {
    this.#screen = screen;
    this.#subject = subject;
    const { canvas } = screen;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#release(event));
  }

  #fingers(): { middle: Pixel; distance: number } {
    const [first = { x: 0, y: 0 }, second = first] = this.#pointers.values();
    const middle = { x: (first.x + second.x) >> 1, y: (first.y + second.y) >> 1 };
    return { middle, distance: Math.hypot(first.x - second.x, first.y - second.y) };
  }

  #begin(): void {
    this.#drag ??= this.#waiting?.();
    this.#waiting = undefined;
  }

  #press(event: PointerEvent): void {
    const pixel = this.#screen.pixelOf(event);
    this.#screen.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pixel);
    this.#pinchDistance = this.#fingers().distance;
    this.#drag?.cancel();
    this.#drag = undefined;
    this.#waiting = this.#pointers.size === 1 && event.button === 0 ? this.#subject.toolAt?.(pixel) : undefined;
    if (event.pointerType !== "touch") this.#begin();
  }

  #pinch(): void {
    const { middle, distance } = this.#fingers();
    if (this.#pinchDistance === 0 || distance === 0) return;
    const steps = Math.trunc(Math.log(distance / this.#pinchDistance) / Math.log(PINCH_FACTOR));
    this.#pinchDistance *= PINCH_FACTOR ** steps;
    this.#subject.move((view) => zoomed(view, steps, middle.x, middle.y));
  }

  #move(event: PointerEvent): void {
    const [last, pixel] = [this.#pointers.get(event.pointerId), this.#screen.pixelOf(event)];
    if (!last || (this.#waiting && Math.hypot(pixel.x - last.x, pixel.y - last.y) <= TREMBLE_PIXELS)) return;
    const before = this.#fingers().middle;
    this.#pointers.set(event.pointerId, pixel);
    this.#begin();
    if (this.#drag) {
      this.#drag.move(pixel, last);
      return;
    }
    const after = this.#fingers().middle;
    this.#subject.move((view) => panned(view, before.x - after.x, before.y - after.y));
    this.#pinch();
  }

  #release(event: PointerEvent): void {
    if (event.type === "pointerup") {
      this.#begin();
      this.#drag?.end();
    } else {
      this.#drag?.cancel();
    }
    this.#waiting = undefined;
    this.#drag = undefined;
    this.#pointers.delete(event.pointerId);
    this.#pinchDistance = this.#fingers().distance;
  }

  /** The owner says which turns of the wheel are for the view. */
  scroll(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * WHEEL_PIXELS;
    const scrolled = pixels * this.#scrolled < 0 ? pixels : this.#scrolled + pixels;
    this.#scrolled = scrolled;
    if (Math.abs(scrolled) < (event.ctrlKey ? TOUCHPAD_PINCH_PIXELS : WHEEL_PIXELS)) return;
    const { x, y } = this.#screen.pixelOf(event);
    this.#subject.move((view) => zoomed(view, -Math.sign(scrolled), x, y));
    this.#scrolled = 0;
  }
}
