// Arithmetic and text for integers of any size.

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return quotient * divisor > dividend ? quotient - 1n : quotient;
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
  const digits = (number < 0n ? -number : number).toString();
  const groups = [];
  for (let end = digits.length; end > 0; end -= 3) {
    groups.unshift(digits.slice(Math.max(0, end - 3), end));
  }
  return (number < 0n ? "-" : "") + groups.join(",");
}

/** The same, or for a long number its first digits and a power of ten. */
export function brief(number: bigint): string {
  const longestWhole = 7;
  const digits = number.toString();
  if (digits.length <= longestWhole) return grouped(number);
  return `${Number(`${digits[0]}.${digits.slice(1, 3)}`)}e${digits.length - 1}`;
}
