// Chooses the generations that a plot of the population shows.

import { bitLength, lesser } from "../shared/integers.js";
import type { Sample } from "../shared/protocol.js";
import { lending } from "./freeing.js";
import type { Timeline } from "./timeline.js";

/** Up to this many generations are all plotted. Of more, between this and half as many stretches are. */
const MOST_STRETCHES = 1200n;
/** On a logarithmic axis, there are about this many stretches for each doubling of the time. */
const STRETCHES_IN_DOUBLING = 16n;
/** The first generations, where methuselahs have their peaks, are all counted: up to so many, or for so long. */
const MOST_COUNTED = 1n << 15n;
const COUNTING_MILLISECONDS = 3000;
/**
 * After that, each stretch has a sample at its start, and a burst of a few in a row. That lies this much further into
 * it than into the last, within the range. The step is the golden ratio of that, and odd, so bursts meet every phase.
 */
const OFFSET_STEP = 633n;
const OFFSET_RANGE = 1024n;
const BURST = 2n;
/** Bursts may take as long as the run itself, and this much for each stretch. */
const BURST_MILLISECONDS = 2;

/** The least power of two that parts a span into at most so many steps. Hashlife does such steps best. */
function stepWithin(span: bigint, steps: bigint): bigint {
  return span > steps ? 1n << BigInt(bitLength(span / steps)) : 1n;
}

/** The lowest and the highest, in the order in which they came. */
function extremes(samples: Sample[]): Sample[] {
  const lowest = samples.reduce((low, sample) => (sample.population < low.population ? sample : low));
  const highest = samples.reduce((high, sample) => (sample.population > high.population ? sample : high));
  return samples.filter((sample) => sample === lowest || sample === highest);
}

class Sampler {
  readonly #timeline: Timeline;
  #countedTo: bigint;
  #offset = 0n;
  #spareMilliseconds = 0;

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
    this.#countedTo = timeline.life.generation - 1n;
  }

  follows(generation: bigint): boolean {
    return generation === this.#countedTo + 1n;
  }

  count(generation: bigint, timeline = this.#timeline): Sample {
    timeline.replayUpTo(generation);
    timeline.life.advanceTo(generation);
    if (this.follows(generation)) this.#countedTo = generation;
    return { generation, population: timeline.life.population, countedTo: this.#countedTo };
  }

  /** The burst runs on a copy, so that the run itself keeps to steps of one length. */
  sample(start: bigint, end: bigint): Sample[] {
    const started = performance.now();
    const samples = [this.count(start)];
    const reached = performance.now();
    this.#spareMilliseconds += reached - started + BURST_MILLISECONDS;
    if (this.#spareMilliseconds < 0 || end - start === 1n) return samples;

    this.#offset = (this.#offset + OFFSET_STEP) % OFFSET_RANGE;
    const first = start + 1n + (this.#offset % (end - start - 1n));
    lending(this.#timeline.copy(), (copy) => {
      for (let next = first; next < lesser(first + BURST, end); next++) samples.push(this.count(next, copy));
    });
    this.#spareMilliseconds -= performance.now() - reached;
    return samples;
  }
}

/** The samples to plot, up to and with the last generation. */
export function* samplesOf(timeline: Timeline, last: bigint, isLogarithmic: boolean): Generator<Sample> {
  const first = timeline.life.generation;
  const sampler = new Sampler(timeline);
  const countingEnds = performance.now() + COUNTING_MILLISECONDS;
  const mayCountAll = (generation: bigint) =>
    sampler.follows(generation) && generation - first <= MOST_COUNTED && performance.now() < countingEnds;

  yield sampler.count(first);
  for (let start = first + 1n; start < last; ) {
    const length = isLogarithmic
      ? stepWithin(start - first, STRETCHES_IN_DOUBLING)
      : stepWithin(last - first, MOST_STRETCHES);
    const end = lesser(start + length, last);
    const samples = [];
    let next = start;
    for (; next < end && mayCountAll(next); next++) samples.push(sampler.count(next));
    if (next < end) samples.push(...sampler.sample(next, end));
    yield* extremes(samples);
    start = end;
  }
  yield sampler.count(last);
}
