// The timeline that is being worked on, with undo and redo of strokes, runs and replacements.

import type { Options } from "../engine/macrolife.js";
import { isRefusal } from "../shared/channel.js";
import type { Cell } from "../shared/view.js";
import { freeMoment, type History, type Moment, Timeline } from "./timeline.js";

/** Each moment may be a copy of a large pattern, outside the memory cap. */
const MOST_MOMENTS = 12;

interface Stroke {
  /** The states to give back, in the order in which they were changed. */
  cells: { cell: Cell; state: number }[];
  history: History;
}

type Change = Stroke | Moment;

function forget(changes: Change[]): void {
  for (const change of changes) {
    if (!("cells" in change)) freeMoment(change);
  }
}

export class Editor {
  timeline: Timeline;
  readonly #undos: Change[] = [];
  readonly #redos: Change[] = [];
  /** The last change, while more may be added to it. Runs that follow each other are undone together. */
  #open: Stroke | "run" | undefined;
  readonly #options: Options;

  constructor(moment: Moment, options: Options) {
    this.#options = options;
    this.timeline = new Timeline(moment, options);
    freeMoment(moment);
  }

  get canUndo(): boolean {
    return this.#undos.length > 0;
  }

  get canRedo(): boolean {
    return this.#redos.length > 0;
  }

  #record(change: Change | undefined): void {
    forget(this.#redos.splice(0));
    this.#open = undefined;
    if (!change) {
      forget(this.#undos.splice(0));
      return;
    }
    this.#undos.push(change);
    while (this.#undos.filter((each) => !("cells" in each)).length > MOST_MOMENTS) forget(this.#undos.splice(0, 1));
  }

  /** Nothing, if there is no room for a copy. That must not keep the user from going on. */
  #present(): Moment | undefined {
    try {
      return this.timeline.moment();
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }

  /** Returns the moment that it leaves. On failure nothing is changed. */
  #switchTo(moment: Moment): Moment | undefined {
    const timeline = new Timeline(moment, this.#options);
    const left = this.#present();
    this.timeline.free();
    this.timeline = timeline;
    return left;
  }

  /** Takes over the moment. */
  replace(moment: Moment): void {
    try {
      this.#record(this.#switchTo(moment));
    } finally {
      freeMoment(moment);
    }
  }

  beforeRun(): void {
    this.timeline.edits();
    if (this.#open !== "run") this.#record(this.#present());
    this.#open = "run";
  }

  endStroke(): void {
    if (this.#open !== "run") this.#open = undefined;
  }

  paint(cell: Cell, state: number): void {
    const before = this.timeline.life.get(...cell);
    if (before === state) return;
    const { history } = this.timeline;
    this.timeline.set(...cell, state);
    if (typeof this.#open !== "object") {
      const stroke = { cells: [], history };
      this.#record(stroke);
      this.#open = stroke;
    }
    this.#open.cells.push({ cell, state: before });
  }

  dropLaterEdits(): void {
    this.#record({ cells: [], history: this.timeline.history });
    this.timeline.dropLaterEdits();
  }

  /** Returns the change that reverses it. */
  #apply(change: Change): Change | undefined {
    if (!("cells" in change)) return this.#switchTo(change);
    const { history } = this.timeline;
    const cells = change.cells.toReversed().map(({ cell, state }) => {
      const before = this.timeline.life.get(...cell);
      this.timeline.set(...cell, state);
      return { cell, state: before };
    });
    this.timeline.history = change.history;
    return { cells, history };
  }

  #move(from: Change[], to: Change[]): void {
    const change = from.at(-1);
    if (!change) return;
    const reverse = this.#apply(change);
    forget(from.splice(-1));
    if (reverse) to.push(reverse);
    else forget(to.splice(0));
    this.#open = undefined;
  }

  undo(): void {
    this.#move(this.#undos, this.#redos);
  }

  redo(): void {
    this.#move(this.#redos, this.#undos);
  }

  /** Frees what running has remembered, if there is room to copy the cells. */
  freeCaches(): void {
    try {
      const copy = this.timeline.copy();
      this.timeline.free();
      this.timeline = copy;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }

  free(): void {
    forget([...this.#undos.splice(0), ...this.#redos.splice(0)]);
    this.timeline.free();
  }
}
