// Copies of the cells along a run, so that going back need not start from its beginning.

import type { Universe } from "../engine/macrolife.js";
import { isRefusal } from "../shared/channel.js";
import { Snapshot } from "./snapshot.js";

/** One is made after this much running, and making them takes at most one part in so many of the time. */
const RUNNING_MILLISECONDS = 250;
const COPYING_PARTS = 20;
/** They lie outside the memory cap. The time that it took to copy them stands for their size. */
const MOST_WAYPOINTS = 32;
const MOST_COPYING_MILLISECONDS = 200;

interface Waypoint {
  /** The edit that runs to these cells. */
  origin: Snapshot;
  cells: Snapshot;
  milliseconds: number;
}

export class Waypoints {
  /** The oldest first. */
  readonly #waypoints: Waypoint[] = [];
  #runningMilliseconds = 0;

  /** The latest cells from which running reaches a generation. That may be the edit itself. */
  startFor(origin: Snapshot, generation: bigint): Snapshot {
    const onTheWay = this.#waypoints.filter((each) => each.origin === origin && each.cells.generation <= generation);
    return onTheWay.reduce((latest, { cells }) => (cells.generation > latest.generation ? cells : latest), origin);
  }

  /** Hears of running, and says whether a waypoint is worth its cost by now. */
  isDueAfter(milliseconds: number): boolean {
    this.#runningMilliseconds += milliseconds;
    const copying = this.#waypoints.at(-1)?.milliseconds ?? 0;
    return this.#runningMilliseconds > Math.max(RUNNING_MILLISECONDS, COPYING_PARTS * copying);
  }

  /** Does nothing if there is no room for a copy. */
  add(origin: Snapshot, life: Universe): void {
    this.#runningMilliseconds = 0;
    if (this.startFor(origin, life.generation).generation === life.generation) return;
    const started = performance.now();
    try {
      const cells = Snapshot.of(life.toPattern());
      this.#waypoints.push({ origin, cells, milliseconds: performance.now() - started });
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
    while (this.#areTooMany) this.#waypoints.shift()?.cells.free();
  }

  get #areTooMany(): boolean {
    const earlier = this.#waypoints.slice(0, -1);
    const copying = earlier.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
    return earlier.length >= MOST_WAYPOINTS || copying > MOST_COPYING_MILLISECONDS;
  }

  free(): void {
    for (const { cells } of this.#waypoints.splice(0)) cells.free();
  }
}
