// What the core's reader of times must be told: the unit of numbers, and the zone of text with none.
import { encode } from '../codec/encode';
import { Tagged } from '../codec/values';
import { Tag } from '../codec/wire';
import { core, register } from '../core/addon';
import { invalidArgument, oneOf } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';

/** The unit of a number that is read as a time since 1970. */
export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

/** How numbers and text are read as times. */
export interface TimeOptions {
  /**
   * The unit of numbers that are read as times.
   *
   * @defaultValue The unit that puts the number between 1973 and 2200, or `'ms'` if none does.
   */
  timeUnit?: TimeUnit | undefined;
  /**
   * The zone of timestamps that have no offset, and of calendar buckets. It is an offset such as
   * `'+01:00'`, an IANA name such as `'Europe/Paris'`, or `'local'`.
   */
  timeZone?: string | undefined;
}

/** @internal Each is a thousandth of the one before. */
export const UNITS = ['s', 'ms', 'us', 'ns'] as const;

const DAY = 86_400;
/** In seconds since 1970: the years 1900 and 2200, and past any date. */
const [FIRST, LAST, EVER] = [-2_208_988_800, 7_258_118_400, 2 ** 45];
/** No offset has lasted less than this, and from the year 2090 on the shifts follow yearly rules. */
const [SHORTEST_OFFSET, YEARLY_FROM] = [6 * DAY, 3_786_912_000];
const OFFSET = /^(?:UTC|GMT|Z)?(?:([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?)?$/i;

/** For each shift of a zone: what its clocks then show, and the new offset. */
const zones = new Map<string, number[]>();

function secondsEast(text: string): number | undefined {
  const [whole, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(text) ?? [];
  if (!whole) return undefined;
  return (
    (sign === '-' ? -1 : 1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds)) + 0
  );
}

/** `Intl` tells only the offset at one time, so the shifts are found by asking about one time after another. */
function shiftsOf(format: Intl.DateTimeFormat): number[] {
  const offsetAt = (time: number): number =>
    secondsEast(
      format
        .format(time * 1000)
        .split(' ')
        .at(-1)!,
    )!;
  let offset = offsetAt(FIRST);
  const shifts = [FIRST, offset];
  for (let time = FIRST; time < LAST;) {
    let later = time + (time < YEARLY_FROM ? SHORTEST_OFFSET : 30 * DAY);
    if (offsetAt(later) !== offset) {
      while (later - time > 1) {
        const middle = Math.floor((time + later) / 2);
        if (offsetAt(middle) === offset) time = middle;
        else later = middle;
      }
      // A time that the clocks show twice, or skip, has the offset from before the shift.
      const next = offsetAt(later);
      shifts.push(later + Math.max(offset, next), (offset = next));
    }
    time = later;
  }
  return [...shifts, LAST, 0];
}

function zoneOf(timeZone: unknown): number[] {
  const refusal = (): Error =>
    invalidArgument(
      'timeZone',
      "an offset such as '+01:00', a name such as 'Europe/Paris', or 'local'",
      timeZone,
    );
  if (typeof timeZone !== 'string') throw refusal();
  const offset = secondsEast(timeZone);
  if (offset !== undefined) return [-EVER, offset, EVER, 0];
  // `Intl` takes IST for India and BST for Bangladesh.
  if (!timeZone.includes('/') && /^[A-Z]{3}$/i.test(timeZone)) throw refusal();
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', {
      timeZone: timeZone === 'local' ? undefined : timeZone,
      timeZoneName: 'longOffset',
      year: 'numeric',
    });
  } catch {
    throw refusal();
  }
  const name = format.resolvedOptions().timeZone;
  if (!zones.has(name)) zones.set(name, shiftsOf(format));
  return zones.get(name)!;
}

/** @internal */
export interface TimeRules {
  unit: TimeUnit | undefined;
  /** For each shift: what the zone's clocks show then, and the new offset. */
  zone: readonly number[];
}

/** @internal Checks the options, and gives their part of a request. */
export function lowerTimes({ timeUnit, timeZone }: TimeOptions): TimeRules {
  return {
    unit: timeUnit === undefined ? undefined : oneOf('timeUnit', timeUnit, UNITS),
    zone: timeZone === undefined ? [] : zoneOf(timeZone),
  };
}

/** @internal The day that a zone's clocks show now, as `2024-03-01`, or a day so many after it. */
export function dayInZone(timeZone: string | undefined, daysLater = 0): string {
  const now = Date.now() / 1000;
  const shifts = timeZone === undefined ? [] : zoneOf(timeZone);
  let offset = 0;
  for (
    let at = 0;
    at < shifts.length && shifts[at]! - Math.max(offset, shifts[at + 1]!) <= now;
    at += 2
  )
    offset = shifts[at + 1]!;
  return new Date((now + offset + daysLater * DAY) * 1000).toISOString().slice(0, 10);
}

/**
 * A time to compare with in a filter. It is a `Date`, or RFC 3339 text in tag 0 if it is finer than
 * a millisecond.
 */
export type Time = Date | Tagged<string>;

/** @internal The one unit that puts a number between 1990 and 2200, if there is one. */
export function likelyUnitOf(value: unknown): TimeUnit | undefined {
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined;
  return UNITS[core.likelyUnitOf(Number(value)) ?? -1];
}

/**
 * Parses a timestamp in any form that a query reads. It returns a `Date`, or tag 0 if the time is
 * finer than a millisecond, or `undefined` if the text is not a time.
 *
 * Text with no offset is read in `timeZone`, which is UTC by default. Text such as `@1735689615` is
 * a count since 1970. Its unit is `timeUnit`, or else the unit that puts it between 1990 and 2200.
 */
export function parseTime(text: string, options?: TimeOptions): Time | undefined {
  checkOptionNames('parseTime', options, { timeUnit: true, timeZone: true });
  if (typeof text !== 'string') throw invalidArgument('text', 'a string', text);
  const times = lowerTimes({ ...options, timeZone: options?.timeZone ?? 'UTC' });
  const seconds = core.readTime(text, encode(times));
  if (seconds === undefined) return undefined;
  const nanos = register(Native.Register.A);
  if (nanos % 1e6 === 0) return new Date(seconds * 1000 + nanos / 1e6);
  const fraction = `.${String(nanos).padStart(9, '0')}`;
  return new Tagged(Tag.DateText, new Date(seconds * 1000).toISOString().replace('.000', fraction));
}
