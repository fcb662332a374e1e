// A speed of n from 0 up is a step of 2^n generations in each frame. Below 0, single generations come more slowly.

import { grouped } from "./integers.js";

/** Generations a second, from the speed -1 down. */
const SLOW_RATES = [20, 10, 4, 1];
/** Longer steps are shown as powers. */
const LONGEST_SPELT_STEP = 13;

export const SLOWEST = -SLOW_RATES.length;
export const FIRST_SPEED = -1;

export function stepOf(speed: number): bigint {
  return 1n << BigInt(Math.max(speed, 0));
}

/** The least milliseconds from one step to the next. */
export function delayOf(speed: number): number {
  return 1000 / (SLOW_RATES[-speed - 1] ?? Number.POSITIVE_INFINITY);
}

export function speedText(speed: number): string {
  if (speed < 0) return `${SLOW_RATES[-speed - 1]} a second`;
  return `Step ${speed > LONGEST_SPELT_STEP ? `2^${speed}` : grouped(stepOf(speed))}`;
}
