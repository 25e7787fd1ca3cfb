import { core } from '../core/addon';

const MAX_TIME = 8.64e15;

/** Rounds down to the millisecond. Nothing for NaN, or beyond the range of a `Date`. */
export function dateFromSeconds(seconds: number): Date | undefined {
  // As in the core, the nearest float to a decimal time first becomes that time.
  const steps = Math.abs(seconds) < 2 ** 32 ? 1e6 : 1e3;
  const whole = Math.floor(seconds);
  const time = whole * 1000 + Math.floor((Math.round((seconds - whole) * steps) * 1000) / steps);
  return Math.abs(time) <= MAX_TIME ? new Date(time) : undefined;
}

/**
 * Parses RFC 3339 text, rounding down to the millisecond. A leap second reads as the next second.
 */
export function dateFromText(text: string): Date | undefined {
  const time = core.readRfc3339(text);
  return time === undefined ? undefined : new Date(time);
}

/**
 * Formats a date as boring does, with no fraction on a whole second. Returns `undefined` outside
 * the years 0 to 9999.
 */
export function dateToText(date: Date): string | undefined {
  const text = date.toISOString();
  return /^\d{4}-/.test(text) ? text.replace('.000', '') : undefined;
}
