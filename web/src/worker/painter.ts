// Draws frames for the page, no faster than it shows them.

import type { Universe } from "../engine/macrolife.js";
import { emit } from "../shared/channel.js";
import type { EngineEvent, Facts, Status } from "../shared/protocol.js";
import { corner, FIRST_VIEW, still, type View, zoomOf } from "../shared/view.js";

/** In the middle of a long stretch, frames come at most this often, and take at most one part in so many of the time. */
const BUSY_MILLISECONDS = 100;
const BUSY_PARTS = 8;

export class Painter {
  view: View = FIRST_VIEW;
  /** Whether the page has yet to show the last frame. */
  isAwaited = false;
  /** Whether the user waits to see something, or only the cells have moved on. */
  #need: "now" | "soon" | undefined;
  #facts: Facts | undefined;
  #busyUntil = 0;

  ask(): void {
    this.#need = "now";
  }

  noteNewCells(): void {
    this.#facts = undefined;
    this.#need ??= "soon";
  }

  get isUpToDate(): boolean {
    return this.#need === undefined;
  }

  facts(life: Universe): Facts {
    if (!this.#facts) {
      const { generation, population, rule, states, subject } = life;
      this.#facts = { generation, population, rule, states, subject };
    }
    return this.#facts;
  }

  paintIfDue(life: Universe, controls: Omit<Status, keyof Facts>, isBusy: boolean): void {
    const started = performance.now();
    const mayWait = this.#need === "soon" && isBusy && started < this.#busyUntil;
    if (this.isAwaited || this.isUpToDate || mayWait) return;
    this.#need = undefined;
    const status = { ...this.facts(life), ...controls };
    const { width, height, theme } = this.view;
    const seen = still(this.view, status);
    const [left, top] = corner(seen);
    const rgba = new Uint8Array(4 * width * height);
    life.draw({ zoom: zoomOf(seen.scale), left, top, width, height, theme }, rgba);
    const frame = { status, view: this.view, pixels: new Uint8ClampedArray(rgba.buffer) };
    emit<EngineEvent>({ frame }, [rgba.buffer]);
    this.isAwaited = true;
    this.#busyUntil = started + Math.max(BUSY_MILLISECONDS, BUSY_PARTS * (performance.now() - started));
  }
}
