// Times as people type them for `since` and `until`.
import { types } from 'node:util';
import { Tagged } from '../../codec/values';
import { invalidArgument, refuse } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import { parseTime, type Time, type TimeOptions } from '../times';
import { dayInZone } from '../zones';
import { parseDuration } from './durations';

/** @internal Matches a number in JSON's syntax. */
export const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** Matches YYYYMMDDHH, which could also be a count of seconds after 2033. */
const DATE_AND_HOUR = /^20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])$/;
const DAY = /^\d{4}-\d\d-\d\d$/;
const EIGHT_DIGIT_DATE = /^(\d{4})(\d\d)(\d\d)$/;
const DAY_AND_CLOCK = /^(?:(yesterday|today|tomorrow)(?: +|$))?(\d\d?:\d\d.*)?$/i;
const DAYS = ['yesterday', 'today', 'tomorrow'];

/** @internal As `parseTime`, but a day that a person types starts at midnight in `timeZone`. */
export function typedTime(text: string, options: TimeOptions): Time | undefined {
  return parseTime(DAY.test(text) ? `${text}T00:00` : text, options);
}

/**
 * Parses a time as `since` and `until` do. It accepts what {@link parseTime} does, and also `now`,
 * `yesterday`, `today 12:00`, `12:02` and ages such as `15m` or `1 hour ago`.
 *
 * It returns `undefined` for any other text, and for a plain number, whose meaning depends on the
 * log.
 */
export function parseMoment(typed: string, options: TimeOptions = {}): Time | undefined {
  checkOptionNames('parseMoment', options, { timeUnit: true, timeZone: true });
  if (typeof typed !== 'string') throw invalidArgument('text', 'a string', typed);
  const { timeUnit, timeZone } = options;
  const text = typed.trim();
  const time = typedTime(text, { timeUnit, timeZone });
  if (time || text === '') return time;
  if (text.toLowerCase() === 'now') return new Date();
  const [whole, day = 'today', clock = '00:00'] = DAY_AND_CLOCK.exec(text) ?? [];
  if (whole)
    return parseTime(`${dayInZone(timeZone, DAYS.indexOf(day.toLowerCase()) - 1)} ${clock}`, {
      timeZone,
    });
  const age = parseDuration(text.replace(/^-|\s+ago$/i, ''));
  const then = new Date(Date.now() - (age ?? NaN));
  return Number.isNaN(then.getTime()) ? undefined : then;
}

/** @internal The time that is given as `since`, as `until`, or as an operand of `$time`. */
export function boundOf(name: string, given: unknown, options: TimeOptions): Time {
  if (given instanceof Tagged || (types.isDate(given) && !Number.isNaN(given.getTime())))
    return given as Time;
  const isText =
    typeof given === 'string' || typeof given === 'number' || typeof given === 'bigint';
  const text = isText ? String(given).trim() : '';
  const { timeUnit, timeZone } = options;
  const time = NUMBER.test(text)
    ? timeOfNumber(text, options)
    : parseMoment(text, { timeUnit, timeZone });
  if (time) return time;
  throw invalidArgument(
    name,
    'a time such as 2024-03-01T12:00:00Z, 2024-03-01, 12:00 or yesterday, or an age such as 15m',
    given,
  );
}

/** A count since 1970 in the unit that its size suggests, a date such as 20260101, or else a count of `timeUnit`. */
function timeOfNumber(text: string, { timeUnit, timeZone }: TimeOptions): Time {
  if (timeUnit === undefined && DATE_AND_HOUR.test(text))
    refuse(`${text} could be a date with its hour, or seconds since 1970`, {
      option: 'timeUnit',
      remedy: 'write a time such as 2024-03-01T12:00, or give `timeUnit` s',
    });
  return (
    parseTime(`@${text}`) ??
    typedTime(text.replace(EIGHT_DIGIT_DATE, '$1-$2-$3'), { timeZone }) ??
    parseTime(`@${text}`, { timeUnit }) ??
    refuse(`${text} is neither a date nor a count since 1970 of a time from 1990 to 2200`, {
      option: 'timeUnit',
      remedy: 'write a time such as 2024-03-01, or give `timeUnit`',
    })
  );
}
