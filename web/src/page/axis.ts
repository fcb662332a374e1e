// A range of integers of any size along a line, evenly or on a log scale.

import { log10, ratio } from "../shared/integers.js";

/** A span of more generations is on a log scale, where no other is asked for. */
export const LONGEST_EVEN_SPAN = 1000n;
/** A value from a log scale has this many bits that count. Hashlife reaches such round numbers soonest. */
const SIGNIFICANT_BITS = 8;
const SHARE_STEPS = 1_000_000;
/** An even scale has up to this many steps between its ticks. */
const MOST_STEPS = 5n;

export class Axis {
  readonly span: bigint;
  readonly isLogarithmic: boolean;

  constructor(
    readonly first: bigint,
    readonly last: bigint,
    isLogarithmic?: boolean,
  ) {
    this.span = last - first;
    this.isLogarithmic = isLogarithmic ?? this.span > LONGEST_EVEN_SPAN;
  }

  /** How far along a value lies, from 0 to 1. */
  share(value: bigint): number {
    const distance = value - this.first;
    if (this.span <= 0n || distance <= 0n) return 0;
    return this.isLogarithmic ? log10(distance + 1n) / log10(this.span + 1n) : ratio(distance, this.span);
  }

  /** The reverse. */
  valueAt(share: number): bigint {
    if (share >= 1) return this.last;
    if (!this.isLogarithmic) {
      const steps = BigInt(SHARE_STEPS);
      return this.first + (this.span * BigInt(Math.round(share * SHARE_STEPS)) + steps / 2n) / steps;
    }
    const bits = (share * log10(this.span + 1n)) / Math.log10(2);
    const shift = Math.max(0, Math.ceil(bits) - SIGNIFICANT_BITS);
    return this.first + (BigInt(Math.round(2 ** (bits - shift)) - 1) << BigInt(shift));
  }

  /** Round values between the ends: powers of ten, or the multiples of one, two or five times one. */
  ticks(): bigint[] {
    const powers = (limit: bigint) => Array.from(String(limit), (_, exponent) => 10n ** BigInt(exponent));
    const isBetween = (value: bigint) => value > this.first && value < this.last;
    if (this.isLogarithmic) return powers(this.last).filter(isBetween);
    const steps = powers(this.span).flatMap((power) => [power, 2n * power, 5n * power]);
    const step = steps.find((each) => each * MOST_STEPS >= this.span) ?? 1n;
    const below = (this.first / step) * step;
    return Array.from({ length: Number(MOST_STEPS) + 1 }, (_, at) => below + step * BigInt(at)).filter(isBetween);
  }
}
