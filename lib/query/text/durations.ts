import { invalidArgument, refuse } from '../../core/arguments';

const UNITS: [names: RegExp, ms: number][] = [
  [/^(?:ms|msecs?|milliseconds?)$/, 1],
  [/^(?:s|secs?|seconds?)$/, 1000],
  [/^(?:m|mins?|minutes?)$/, 60_000],
  [/^(?:h|hrs?|hours?)$/, 3_600_000],
  [/^(?:d|days?)$/, 86_400_000],
  [/^(?:w|weeks?)$/, 604_800_000],
];

/** Digits may be grouped, as in `1,000` or `1_000`. */
const PART = /((?:\d{1,3}(?:[,_]\d{3})+|\d+)(?:\.\d+)?) ?([a-z]+) ?/giy;

/**
 * Returns the milliseconds in a duration such as `500ms`, `1h30m` or `2 weeks`, or `undefined` for
 * other text.
 *
 * @throws `ERR_INVALID_ARGUMENT` for the unit `M`, which means months to some programs and minutes
 * to others.
 */
export function parseDuration(text: string): number | undefined {
  if (typeof text !== 'string') throw invalidArgument('text', 'a string', text);
  let [total, length] = [0, 0];
  for (const [part, amount = '', unit = ''] of text.matchAll(PART)) {
    if (unit === 'M')
      refuse('M is ambiguous', {
        remedy: `write ${amount}m for minutes, or days in place of months, such as 30d`,
      });
    const [, ms = NaN] = UNITS.find(([names]) => names.test(unit.toLowerCase())) ?? [];
    total += Number(amount.replace(/[,_]/g, '')) * ms;
    length += part.length;
  }
  total = Math.round(total);
  return length > 0 && length === text.length && Number.isSafeInteger(total) ? total : undefined;
}
