// Arithmetic and text for integers of any size.

const GROUPS_OF_THREE = new Intl.NumberFormat("en");

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return quotient * divisor > dividend ? quotient - 1n : quotient;
}

export function lesser(one: bigint, other: bigint): bigint {
  return one < other ? one : other;
}

export function greater(one: bigint, other: bigint): bigint {
  return one > other ? one : other;
}

export function bitLength(number: bigint): number {
  return number.toString(2).length;
}

/** The quotient, rounded, however large the two are. */
export function ratio(dividend: bigint, divisor: bigint): number {
  const precision = 64n;
  return Number((dividend << precision) / divisor) / 2 ** Number(precision);
}

/** The base-10 logarithm of a positive number. */
export function log10(number: bigint): number {
  const digits = number.toString();
  return digits.length + Math.log10(Number(`0.${digits}`));
}

/** All the digits, in groups of three. */
export function grouped(number: bigint): string {
  return GROUPS_OF_THREE.format(number);
}

/** The same, or for a long number its first digits and a power of ten. */
export function brief(number: bigint): string {
  const longestWhole = 7;
  const digits = number.toString();
  if (digits.length <= longestWhole) return grouped(number);
  return `${Number(`${digits[0]}.${digits.slice(1, 3)}`)}e${digits.length - 1}`;
}
