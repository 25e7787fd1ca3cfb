// What the core's reader of times must be told: the unit of numbers, and the zone of text with none.
import { encode } from '../codec/encode';
import { Tagged } from '../codec/values';
import { Tag } from '../codec/wire';
import { core, register } from '../core/addon';
import { invalidArgument, oneOf } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { zoneOf } from './zones';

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

/** @internal Unit `k` is 1000^-k seconds, here and in the core. */
export const UNITS = ['s', 'ms', 'us', 'ns'] as const;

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
