// A worker for one question about a copy of the pattern. The page ends it, so a question can take any time.

import load, {
  type Census,
  type Identity,
  type Occurrence,
  type Options,
  Pattern,
  type Rect,
} from "../engine/macrolife.js";
import { emit, isRefusal, Refusal, serve } from "../shared/channel.js";
import { grouped } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { parseGeneration } from "./generation.js";
import { samplesOf } from "./sampling.js";
import type { StoredCells } from "./shelf.js";
import { Snapshot } from "./snapshot.js";
import { Timeline } from "./timeline.js";

/** How long a census waits for the pattern to settle. */
const SETTLING_MILLISECONDS = 10_000;
/** How long a pattern is given to show that only ash and escaping spaceships will be left. */
const LIFESPAN_MILLISECONDS = 3000;

export class Questions {
  #options: Options = {};

  /** Comes first. */
  start(memory: number | undefined): void {
    this.#options = { memory };
  }

  identify(macrocell: Uint8Array, milliseconds: number): Identity {
    return Pattern.read(macrocell, this.#options).identify(milliseconds);
  }

  /** Of the settled pattern, or else of the present one. */
  census(macrocell: Uint8Array): Census & { hasSettled: boolean } {
    const pattern = Pattern.read(macrocell, this.#options);
    try {
      return { ...pattern.census(SETTLING_MILLISECONDS), hasSettled: true };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { ...pattern.censusNow(), hasSettled: false };
    }
  }

  /** When an area first differs from how it is now. It emits the generations that the run reaches. */
  whenChanges(macrocell: Uint8Array, area: Rect, last: bigint): Occurrence | undefined {
    return Pattern.read(macrocell, this.#options).when(area, last, emit<bigint>);
  }

  /** The same for the start of its cycle. A pattern that sends ships away has none, and settles when it is ash. */
  whenSettles(macrocell: Uint8Array, last: bigint): Occurrence | undefined {
    const pattern = Pattern.read(macrocell, this.#options);
    const { lifespan } = pattern.identify(LIFESPAN_MILLISECONDS);
    if (lifespan === undefined) return pattern.when(undefined, last, emit<bigint>);
    return lifespan <= last ? { generation: lifespan } : undefined;
  }

  /** Emits the samples as they come, from the first of the edits on. */
  series(edits: StoredCells[], until: string, isLogarithmic: boolean): void {
    const [start, ...later] = edits.map((edit) => Snapshot.restored(edit, this.#options));
    if (!start) return;
    const [first, last] = [start.generation, parseGeneration(until)];
    if (last <= first) throw new Refusal(`The plot starts at generation ${grouped(first)}, and must end after that.`);
    const timeline = new Timeline({ edits: [start, ...later], now: start }, this.#options);
    for (const sample of samplesOf(timeline, last, isLogarithmic)) emit<Sample>(sample);
  }
}

serve(load().then(() => new Questions()));
