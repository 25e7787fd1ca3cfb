import { types } from 'node:util';
import { dateFromText } from '../codec/dates';
import { isPlainObject, type PlainObject } from '../codec/shapes';
import { Keyword, Tagged } from '../codec/values';
import { Tag } from '../codec/wire';
import { invalidArgument, isBytes } from '../core/arguments';
import { refuseUnknownKeys } from '../core/option-names';

/**
 * A value that a filter can compare by order. A `Keyword` compares as its name.
 * `new Tagged(0, text)` is a date that keeps the nanoseconds of its RFC 3339 text, and
 * `new Tagged(4, [exponent, mantissa])` is an exact decimal.
 */
export type Comparable = string | number | bigint | boolean | Date | Uint8Array | Keyword | Tagged;

/** @internal What an operand is compared with. */
export type OperandType = 'number' | 'text' | 'bytes' | 'boolean' | 'time' | 'container';

const isInteger = (value: unknown): boolean => typeof value === 'bigint' || Number.isInteger(value);
const isText = (value: unknown): value is string => typeof value === 'string';

/** The tags that the core takes by their meaning, with a test of their content. */
const TAGS = new Map<unknown, [OperandType, (content: unknown) => boolean]>([
  [Tag.DateText, ['time', (text) => isText(text) && dateFromText(text) !== undefined]],
  [4, ['number', (pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isInteger)]],
  [37, ['bytes', (bytes) => isBytes(bytes) && bytes.length === 16]],
  [100, ['time', isInteger]],
  [1001, ['time', (map) => map instanceof Map && (map.has(1) || map.has(4))]],
  [1004, ['time', (text) => isText(text) && dateFromText(`${text}T00:00:00Z`) !== undefined]],
]);

/** @internal Throws unless it is a `Comparable`. */
export function typeOfOperand(name: string, value: unknown): OperandType {
  if (isText(value) || value instanceof Keyword) return 'text';
  if (typeof value === 'number' || typeof value === 'bigint') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (isBytes(value)) return 'bytes';
  if (types.isDate(value)) {
    if (Number.isNaN(value.getTime())) throw invalidArgument(name, 'a valid date', value);
    return 'time';
  }
  const [type, fits] = (value instanceof Tagged && TAGS.get(value.tag)) || [];
  if (type && fits?.((value as Tagged).value)) return type;
  if (value instanceof Tagged && value.tag === (Tag.DateText as number))
    throw invalidArgument(name, 'an RFC 3339 date and time', value.value);
  throw invalidArgument(name, 'text, a number, a boolean, a date or bytes', value);
}

/**
 * @internal Copies a `Date` operand, so that later changes and subclass overrides have no effect.
 */
export function settled(value: unknown): unknown {
  return types.isDate(value) ? new Date(value.getTime()) : value;
}

/** @internal */
export function fieldPath(name: string, path: unknown): string {
  if (typeof path === 'string') return path;
  throw invalidArgument(name, 'a path, such as "http.status"', path);
}

/** @internal A plain object that has no other keys. */
export function withKeys(name: string, value: unknown, known: readonly string[]): PlainObject {
  if (!isPlainObject(value)) throw invalidArgument(name, 'an object', value);
  refuseUnknownKeys(name, value, known);
  return value;
}

/** @internal The JSON Pointer through these keys. */
export function pointerTo(keys: readonly string[]): string {
  return keys.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}
