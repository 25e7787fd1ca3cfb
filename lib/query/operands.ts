import { types } from 'node:util';
import { dateFromText } from '../codec/dates';
import { isPlainObject, type PlainObject } from '../codec/shapes';
import { Keyword, Tagged } from '../codec/values';
import { Tag } from '../codec/wire';
import { invalidArgument, isBytes, oneOf } from '../core/arguments';
import { refuseUnknownKeys } from '../core/option-names';

/**
 * A value that has an order. A `Keyword` is its name, and `new Tagged(0, text)` is a date that keeps
 * the nanoseconds of its RFC 3339 text.
 */
export type Comparable =
  string | number | bigint | boolean | Date | Uint8Array | Keyword | Tagged<string>;

/** What a number counts since 1970, where it is read as a time. */
export type TimeUnit = 's' | 'ms' | 'us' | 'ns';

/** @internal */
export const UNITS_PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 } as const;

/** @internal */
export function timeUnitOf(unit: unknown = 'ms'): TimeUnit {
  return oneOf('timeUnit', unit, ['s', 'ms', 'us', 'ns']);
}

/** @internal The forms in which a log may keep a value: a time is an instant or a number. */
export function storedForms(name: string, value: unknown, unit: TimeUnit): Comparable[] {
  if (types.isDate(value)) {
    const time = value.getTime();
    if (Number.isNaN(time)) throw invalidArgument(name, 'a valid date', value);
    return [new Date(time), inUnit(BigInt(time) * 1_000_000n, unit)];
  }
  if (value instanceof Tagged && value.tag === (Tag.DateText as number)) {
    const text = String(value.value);
    const [fraction = '', digits = ''] = /\.(\d+)/.exec(text) ?? [];
    const second = dateFromText(text) && dateFromText(text.replace(fraction, ''));
    if (!second) throw invalidArgument(name, 'an RFC 3339 date and time', value.value);
    const nanos = BigInt(second.getTime()) * 1_000_000n + BigInt(digits.padEnd(9, '0').slice(0, 9));
    return [new Tagged(Tag.DateText, text), inUnit(nanos, unit)];
  }
  const primitive = ['string', 'number', 'bigint', 'boolean'].includes(typeof value);
  if (primitive || isBytes(value) || value instanceof Keyword) return [value as Comparable];
  throw invalidArgument(name, 'text, a number, a boolean, a date or bytes', value);
}

/** An integer where that is exact, and otherwise the nearest float. */
function inUnit(nanos: bigint, unit: TimeUnit): number | bigint {
  const size = BigInt(1e9 / UNITS_PER_SECOND[unit]);
  return nanos % size === 0n ? nanos / size : Number(`${nanos}e-${String(size).length - 1}`);
}

/** @internal */
export function pathOf(name: string, path: unknown): string {
  if (typeof path === 'string') return path;
  throw invalidArgument(name, 'a path, such as "http.status"', path);
}

/** @internal A plain object that has no other keys. */
export function withKeys(name: string, value: unknown, known: readonly string[]): PlainObject {
  if (!isPlainObject(value)) throw invalidArgument(name, 'an object', value);
  refuseUnknownKeys(name, value, known);
  return value;
}
