// A universe, and the earlier patterns from which any of its past generations can be made again.

import { type Pattern, Universe } from "../engine/macrolife.js";
import type { About } from "../shared/protocol.js";

/** A timeline without its caches. It owns its patterns. */
export interface Moment {
  about: About;
  /** What a reset goes back to. */
  start: Pattern;
  /** The pattern as it was last edited. It runs to the present. */
  base: Pattern;
  now: Pattern;
}

export function firstMoment(pattern: Pattern, about: About): Moment {
  return { about, start: pattern, base: pattern.clone(), now: pattern.clone() };
}

export function freeMoment(moment: Moment): void {
  for (const pattern of [moment.start, moment.base, moment.now]) pattern.free();
}

/** Lends a value to a function, and frees it then. */
export function lending<Value extends { free(): void }, Result>(value: Value, use: (value: Value) => Result): Result {
  try {
    return use(value);
  } finally {
    value.free();
  }
}

export class Timeline {
  readonly about: About;
  readonly life: Universe;
  #start: Pattern;
  #base: Pattern;
  /** Whether the cells have changed since the base was taken, other than by running. */
  #isEdited = false;

  constructor(moment: Moment) {
    this.life = new Universe(moment.now);
    this.about = moment.about;
    this.#start = moment.start.clone();
    this.#base = moment.base.clone();
  }

  set(x: bigint, y: bigint, state: number): void {
    this.life.set(x, y, state);
    this.#isEdited = true;
  }

  /** Must come before the universe is run. Edits at the first generation become part of the start. */
  noteEdits(): void {
    if (!this.#isEdited) return;
    const edited = this.life.toPattern();
    this.#base.free();
    this.#base = edited;
    this.#isEdited = false;
    if (edited.generation === this.#start.generation) {
      this.#start.free();
      this.#start = edited.clone();
    }
  }

  moment(): Moment {
    this.noteEdits();
    const now = this.life.generation === this.#base.generation ? this.#base.clone() : this.life.toPattern();
    return { about: this.about, start: this.#start.clone(), base: this.#base.clone(), now };
  }

  /** The latest pattern that runs to this generation, or else the start. */
  origin(generation?: bigint): Pattern {
    this.noteEdits();
    return (generation !== undefined && generation >= this.#base.generation ? this.#base : this.#start).clone();
  }

  /** The moment of that pattern. */
  momentBefore(generation?: bigint): Moment {
    const base = this.origin(generation);
    return { about: this.about, start: this.#start.clone(), base, now: base.clone() };
  }

  /** The moment in which the present cells are replaced. */
  momentWith(now: Pattern): Moment {
    const start = now.generation === this.#start.generation ? now : this.#start;
    return { about: this.about, start: start.clone(), base: now.clone(), now };
  }

  free(): void {
    for (const owned of [this.life, this.#start, this.#base]) owned.free();
  }
}
