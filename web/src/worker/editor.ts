// The timeline that is being worked on, its selection and its floating piece, with undo and redo.

import type { Options, Pattern, Rect } from "../engine/macrolife.js";
import { isRefusal } from "../shared/channel.js";
import type { Cell } from "../shared/view.js";
import { areTooMany, type Change, forget, Patch, type Patching, type Stroke } from "./changes.js";
import type { Piece } from "./piece.js";
import { freeMoment, type Moment, Timeline } from "./timeline.js";

/** Runs of one kind that follow each other are undone together. To seek is to step back or to scrub. */
export type RunKind = "run" | "seek";

/** Replaces the cells of an area. The pattern stays the caller's. */
export type Paste = (area: Rect, cells: Pattern) => void;

export class Editor {
  timeline: Timeline;
  selection: Rect | undefined;
  #piece: Piece | undefined;
  readonly #undos: Change[] = [];
  readonly #redos: Change[] = [];
  /** The last change, while more may be added to it. */
  #open: Stroke | RunKind | undefined;
  readonly #options: Options;

  constructor(moment: Moment, options: Options) {
    this.#options = options;
    this.timeline = new Timeline(moment, options);
    freeMoment(moment);
  }

  get piece(): Piece | undefined {
    return this.#piece;
  }

  /** Takes it over, and frees the one before. */
  set piece(piece: Piece | undefined) {
    this.#piece?.free();
    this.#piece = piece;
  }

  /** A piece that was picked up stands for cells that are still in place, so it goes when they may change. */
  #dropLiftedPiece(): void {
    if (this.piece?.source) this.piece = undefined;
  }

  get canUndo(): boolean {
    return this.#undos.length > 0 || this.piece !== undefined;
  }

  get canRedo(): boolean {
    return this.#redos.length > 0;
  }

  #record(change: Change | undefined): void {
    forget(this.#redos.splice(0));
    this.#open = undefined;
    this.#dropLiftedPiece();
    if (!change) {
      forget(this.#undos.splice(0));
      return;
    }
    this.#undos.push(change);
    while (areTooMany(this.#undos)) forget(this.#undos.splice(0, 1));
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

  /** One of no kind is undone by itself. */
  beforeRun(kind: RunKind | undefined): void {
    this.timeline.edits();
    this.#dropLiftedPiece();
    if (!kind || this.#open !== kind) this.#record(this.#present());
    this.#open = kind;
  }

  endStroke(): void {
    if (typeof this.#open === "object") this.#open = undefined;
  }

  /** Undoes the stroke that has not ended, if that has changed anything. */
  takeBackStroke(): void {
    if (typeof this.#open === "object") this.#move(this.#undos, this.#redos);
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

  /** Makes one change of all that `edit` pastes and selects. On failure nothing is changed. */
  patch(edit: (paste: Paste) => void): void {
    this.#record(this.#patching(edit));
  }

  /** Returns the change that reverses it. */
  #patching(edit: (paste: Paste) => void): Patching {
    const { timeline } = this;
    const reverse: Patching = { patches: [], history: timeline.history, selection: this.selection };
    try {
      edit((area, cells) => {
        reverse.patches.push(new Patch(area, timeline.life.crop(area)));
        timeline.paste(area, cells);
      });
      return reverse;
    } catch (error) {
      if (isRefusal(error)) this.#restore(reverse, (area, cells) => timeline.paste(area, cells));
      forget([reverse]);
      throw error;
    }
  }

  #restore({ patches, history, selection }: Patching, paste: Paste): void {
    for (const { area, cells } of patches.toReversed()) paste(area, cells);
    this.timeline.history = history;
    this.selection = selection;
  }

  dropLaterEdits(): void {
    this.#record({ cells: [], history: this.timeline.history });
    this.timeline.dropLaterEdits();
  }

  /** Returns the change that reverses it. */
  #apply(change: Change): Change | undefined {
    if ("now" in change) return this.#switchTo(change);
    if ("patches" in change) return this.#patching((paste) => this.#restore(change, paste));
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
    this.#dropLiftedPiece();
    const reverse = this.#apply(change);
    forget(from.splice(-1));
    if (reverse) to.push(reverse);
    else forget(to.splice(0));
    this.#open = undefined;
  }

  /** A floating piece is the first thing to go. */
  undo(): void {
    if (this.piece) this.piece = undefined;
    else this.#move(this.#undos, this.#redos);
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
    this.piece = undefined;
    forget([...this.#undos.splice(0), ...this.#redos.splice(0)]);
    this.timeline.free();
  }
}
