// Which generation an embedded pattern is to show next.

import { lesser } from "../shared/integers.js";
import type { Script } from "./script.js";

/** LifeViewer's rate. */
const STEPS_IN_SECOND = 60;
/** A step that is due within this time is taken in this frame, as frames do not come quite evenly. */
const EARLY_MILLISECONDS = 4;

export class Playback {
  isPlaying = false;
  /** The generation that is shown, or on its way. */
  wanted: bigint;
  readonly #first: bigint;
  readonly #script: Script;
  #dueAt = 0;

  constructor(first: bigint, script: Script) {
    this.wanted = first;
    this.#first = first;
    this.#script = script;
  }

  reset(): void {
    this.isPlaying = false;
    this.wanted = this.#first;
  }

  /** A step ends early at the generation of a stop or a loop. */
  step(): void {
    const { step = 1n, stop, loop } = this.#script;
    const age = this.wanted - this.#first;
    const ends = [stop, loop].filter((end): end is bigint => end !== undefined && end > age);
    const next = loop !== undefined && age >= loop ? 0n : ends.reduce(lesser, age + step);
    this.wanted = this.#first + next;
    if (next === stop) this.isPlaying = false;
  }

  /** Steps if it is playing and it is time to. */
  tick(now: number): void {
    if (!this.isPlaying || now < this.#dueAt - EARLY_MILLISECONDS) return;
    const delay = 1000 / (this.#script.gps ?? STEPS_IN_SECOND);
    // Time that was lost to a rest or a slow step is not made up.
    this.#dueAt = (now - this.#dueAt > delay ? now : this.#dueAt) + delay;
    this.step();
  }
}
