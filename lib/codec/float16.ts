// IEEE 754 binary16, which Node 20 has no typed array for.

/** The bits of a number that binary16 holds exactly, or -1. Every NaN is the quiet one. */
export function toFloat16(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const magnitude = Math.abs(value);
  if (magnitude === Infinity) return sign | 0x7c00;

  // Every finite value is a whole number of 2^-24, with at most eleven significant bits.
  let significand = magnitude * 2 ** 24;
  if (magnitude > 65504 || !Number.isInteger(significand)) return -1;
  let exponent = 0;
  for (; significand >= 2048; exponent++) significand /= 2;
  return Number.isInteger(significand) ? sign | ((exponent << 10) + significand) : -1;
}

export function fromFloat16(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  let magnitude = exponent === 0 ? fraction * 2 ** -24 : (fraction + 1024) * 2 ** (exponent - 25);
  if (exponent === 31) magnitude = fraction === 0 ? Infinity : NaN;
  return bits & 0x8000 ? -magnitude : magnitude;
}
