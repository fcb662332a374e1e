// Decides which generation comes next, and gets there a slice of work at a time.

import type { Universe } from "../engine/macrolife.js";
import { delayOf, FIRST_SPEED, SLOWEST, stepOf } from "../shared/speed.js";
import type { Timeline } from "./timeline.js";

/** Short enough to answer the page within two or three frames. */
const SLICE_MILLISECONDS = 12;
/** Doubling steps come no faster than this, so that the eye can follow. */
const DOUBLING_MILLISECONDS = 200;

export class Player {
  isPlaying = false;
  isDoubling = false;
  speed = FIRST_SPEED;
  /** The generations that are under way. */
  stretch: { from: bigint; to: bigint } | undefined;
  #lastStepAt = Number.NEGATIVE_INFINITY;

  stop(): void {
    this.isPlaying = false;
    this.stretch = undefined;
  }

  changeSpeed(change: number): void {
    this.speed = Math.max(SLOWEST, this.speed + change);
    if (this.isPlaying) this.stretch = undefined;
  }

  /** Starts the next step if it is time to. Otherwise returns the milliseconds to wait. */
  startStep(life: Universe): number | undefined {
    const delay = this.isDoubling ? DOUBLING_MILLISECONDS : delayOf(this.speed);
    const wait = this.#lastStepAt + delay - performance.now();
    if (wait > 0) return wait;
    this.#lastStepAt = performance.now();
    this.stretch = { from: life.generation, to: life.generation + stepOf(this.speed) };
    return undefined;
  }

  work(timeline: Timeline): void {
    if (!this.stretch) return;
    if (!timeline.advanceTowards(this.stretch.to, SLICE_MILLISECONDS)) return;
    this.stretch = undefined;
    if (this.isPlaying && this.isDoubling) this.speed = Math.max(this.speed, 0) + 1;
  }
}
