const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d):(\d\d)(\.\d+)?([Zz]|[+-]\d\d:\d\d)$/;
const MAX_TIME = 8.64e15;

/** Rounds to the millisecond. Nothing for NaN, or beyond the range of a `Date`. */
export function dateFromSeconds(seconds: number): Date | undefined {
  // The fraction is scaled alone, which is exact where scaling the whole number is not.
  const whole = Math.floor(seconds);
  const time = whole * 1000 + Math.round((seconds - whole) * 1000);
  return Math.abs(time) <= MAX_TIME ? new Date(time) : undefined;
}

/** Rounds to the millisecond, and reads a leap second as the second after it. */
export function dateFromText(text: string): Date | undefined {
  const match = RFC_3339.exec(text);
  if (!match) return undefined;
  const [, day, minute, second, fraction = '0', zone] = match as unknown as string[];
  // `Date.parse` would carry 30 February into March, and 24:00 into the next day.
  const midnight = new Date(`${day}T00:00Z`);
  if (minute! >= '24' || Number(second) > 60 || midnight.getUTCDate() !== Number(day!.slice(-2)))
    return undefined;
  const time = Date.parse(`${day}T${minute}${zone!.toUpperCase()}`);
  return Number.isNaN(time)
    ? undefined
    : new Date(time + Number(second) * 1000 + Math.round(Number(fraction) * 1000));
}

/** As boring writes it, with no fraction on a whole second. Nothing outside the years 0 to 9999. */
export function dateToText(date: Date): string | undefined {
  const text = date.toISOString();
  return /^\d{4}-/.test(text) ? text.replace('.000', '') : undefined;
}
