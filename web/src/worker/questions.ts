// A worker for one question about a copy of the pattern. The page ends it, so a question can take any time.

import load, { type Census, type Identity, Pattern, Universe } from "../engine/macrolife.js";
import { emit, isRefusal, Refusal, serve } from "../shared/channel.js";
import { bitLength, grouped } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { parseGeneration } from "./generation.js";

/** How long a census waits for the pattern to settle. */
const SETTLING_MILLISECONDS = 10_000;
/** Up to this many generations are all plotted. Of more, between this and half as many are. */
const MOST_SAMPLES = 1200n;
/** On a logarithmic axis, there are about this many samples for each doubling of the time. */
const SAMPLES_IN_DOUBLING = 16n;

/** The least power of two that parts a span into at most so many steps. */
function stepWithin(span: bigint, steps: bigint): bigint {
  return span > steps ? 1n << BigInt(bitLength(span / steps)) : 1n;
}

export class Questions {
  #pattern!: Pattern;

  /** Comes first. */
  take(macrocell: Uint8Array, memory: number | undefined): void {
    this.#pattern = Pattern.read(macrocell, { memory });
  }

  identify(milliseconds?: number): Identity {
    return this.#pattern.identify(milliseconds);
  }

  /** Of the settled pattern, or else of the present one. */
  census(): Census & { hasSettled: boolean } {
    try {
      return { ...this.#pattern.census(SETTLING_MILLISECONDS), hasSettled: true };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { ...this.#pattern.censusNow(), hasSettled: false };
    }
  }

  /** Emits the samples as they come. Their spacing is a power of two, which is what Hashlife does best. */
  series(until: string, isLogarithmic: boolean): void {
    const life = new Universe(this.#pattern);
    const [first, last] = [life.generation, parseGeneration(until)];
    if (last <= first) throw new Refusal(`The plot starts at generation ${grouped(first)}, and must end after that.`);
    for (let generation = first; ; ) {
      life.advanceTo(generation);
      emit<Sample>({ generation, population: life.population });
      if (generation === last) return;
      generation += isLogarithmic
        ? stepWithin(generation - first, SAMPLES_IN_DOUBLING)
        : stepWithin(last - first, MOST_SAMPLES);
      if (generation > last) generation = last;
    }
  }
}

serve(load().then(() => new Questions()));
