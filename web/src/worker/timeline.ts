// A universe, and the edits from which any of its generations can be made again.

import { type Options, type Pattern, type Rect, Universe } from "../engine/macrolife.js";
import { lending } from "./freeing.js";
import { Snapshot } from "./snapshot.js";
import { Waypoints } from "./waypoints.js";

/** On the way back to a generation, a waypoint is left this much earlier, so that the next steps back are short runs. */
const STEPS_BACK = 64n;

/** The start, and then the pattern after each generation's edits, in order. Moments share them. */
export type Edits = readonly [Snapshot, ...Snapshot[]];

/** A timeline without its caches. */
export interface Moment {
  edits: Edits;
  /** One of those, or a copy that the moment owns. */
  now: Snapshot;
}

/** What an edit changes besides its cells. */
export interface History {
  edits: Edits;
  /** Whether the present cells have been edited, and are not among the edits yet. */
  isEdited: boolean;
}

let editions = 0;

export function firstMoment(pattern: Pattern): Moment {
  const start = Snapshot.of(pattern);
  return { edits: [start], now: start };
}

export function freeMoment({ edits, now }: Moment): void {
  if (!edits.includes(now)) now.free();
}

/** Those before this one's generation, and then this one. */
function endingIn([start, ...later]: Edits, edit: Snapshot): Edits {
  if (edit.generation === start.generation) return [edit];
  return [start, ...later.filter(({ generation }) => generation < edit.generation), edit];
}

export class Timeline {
  readonly life: Universe;
  /** A new number whenever the cells change other than by running. */
  edition = ++editions;
  history: History;
  readonly #options: Options;
  readonly #waypoints = new Waypoints();
  /** A generation at which the run is to leave one. */
  #nextWaypoint: bigint | undefined;

  constructor({ edits, now }: Moment, options: Options) {
    this.#options = options;
    this.life = lending(now.pattern(options), (pattern) => new Universe(pattern));
    this.history = { edits, isEdited: false };
  }

  /** Those that a run from the present would replay. */
  get laterEdits(): Snapshot[] {
    const { generation } = this.life;
    return this.history.edits.filter((edit) => edit.generation > generation);
  }

  /** They were made to cells that no longer come about. */
  dropLaterEdits(): void {
    const [start, ...later] = this.history.edits;
    const { generation } = this.life;
    this.history = { ...this.history, edits: [start, ...later.filter((edit) => edit.generation <= generation)] };
    this.edition = ++editions;
  }

  set(x: bigint, y: bigint, state: number): void {
    this.life.set(x, y, state);
    this.#noteEdit();
  }

  paste(area: Rect, cells: Pattern): void {
    this.life.paste(area, cells);
    this.#noteEdit();
  }

  #noteEdit(): void {
    this.dropLaterEdits();
    this.history = { ...this.history, isEdited: true };
  }

  /** With the present one. It must be asked for before the universe is run. */
  edits(): Edits {
    const { edits, isEdited } = this.history;
    if (isEdited) this.history = { edits: endingIn(edits, Snapshot.of(this.life.toPattern())), isEdited: false };
    return this.history.edits;
  }

  /** The last edit that runs to this generation, or else the start. */
  origin(generation: bigint): Snapshot {
    const edits = this.edits();
    return edits.findLast((edit) => edit.generation <= generation) ?? edits[0];
  }

  #startFor(generation: bigint): Snapshot {
    return this.#waypoints.startFor(this.origin(generation), generation);
  }

  #restart(cells: Snapshot): void {
    lending(cells.pattern(this.#options), (pattern) => this.life.restart(pattern));
  }

  /** Goes to the last edit or waypoint on the way to a generation, if there is one. */
  replayUpTo(generation: bigint): void {
    const [start, present] = [this.#startFor(generation), this.life.generation];
    if (start.generation <= present) return;
    this.#restart(start);
    if (this.origin(generation).generation > present) this.edition = ++editions;
  }

  /** Goes back to where an earlier generation is reached from by running. */
  rewind(generation: bigint): void {
    this.#restart(this.#startFor(generation));
    this.#nextWaypoint = generation - STEPS_BACK;
    this.edition = ++editions;
  }

  /** Does a slice of the work, and returns whether it got there. */
  advanceTowards(generation: bigint, milliseconds: number): boolean {
    const { life } = this;
    this.replayUpTo(generation);
    const origin = this.origin(generation);
    const waypoint = this.#nextWaypoint;
    if (waypoint !== undefined && waypoint > life.generation && waypoint < generation) {
      if (!life.advanceTowards(waypoint, milliseconds)) return false;
      this.#waypoints.add(origin, life);
    }
    this.#nextWaypoint = undefined;
    const started = performance.now();
    const hasArrived = life.advanceTowards(generation, milliseconds);
    if (this.#waypoints.isDueAfter(performance.now() - started)) this.#waypoints.add(origin, life);
    return hasArrived;
  }

  moment(): Moment {
    const origin = this.origin(this.life.generation);
    const now = origin.generation === this.life.generation ? origin : Snapshot.of(this.life.toPattern());
    return { edits: this.edits(), now };
  }

  /** One at the same moment, without the caches. */
  copy(): Timeline {
    const moment = this.moment();
    try {
      return new Timeline(moment, this.#options);
    } finally {
      freeMoment(moment);
    }
  }

  /** The moment in which the present cells are replaced. */
  momentWith(pattern: Pattern): Moment {
    const now = Snapshot.of(pattern);
    return { edits: endingIn(this.history.edits, now), now };
  }

  free(): void {
    this.life.free();
    this.#waypoints.free();
  }
}
