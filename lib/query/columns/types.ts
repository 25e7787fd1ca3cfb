// The types of columns: as users write them, as a sample suggests them, and as the core takes them.
import { isPlainObject } from '../../codec/shapes';
import { invalidArgument } from '../../core/arguments';
import { UNITS, type TimeUnit } from '../times';

/**
 * `'timestamp'` counts microseconds in UTC, and takes any time that a query reads. `'json'` is text, and
 * takes any value. `[type]` is a list, and an object a struct.
 */
export type ColumnType =
  | 'boolean'
  | `${'int' | 'uint'}${8 | 16 | 32 | 64}`
  | 'float32'
  | 'float64'
  | 'timestamp'
  | `timestamp(${TimeUnit})`
  | `decimal(${number},${number})`
  | 'text'
  | 'bytes'
  | 'json'
  | readonly [ColumnType]
  | Schema;

/** Names with their types. */
export interface Schema {
  readonly [name: string]: ColumnType;
}

/** @internal As the core's sink of types gives it. */
export type Observed = [
  seen: number,
  digits: number,
  places: number,
  elements: Observed | null,
  members: [string, Observed][],
];

const MOST_DIGITS = 38;
const MOST_DEPTH = 32;
const NUMBERS =
  Native.Seen.Integer |
  Native.Seen.Negative |
  Native.Seen.PastSigned |
  Native.Seen.PastFloat |
  Native.Seen.Float |
  Native.Seen.Decimal;
const TIMES = Native.Seen.Time | Native.Seen.Nanos | Native.Seen.FarTime;
const PLAIN = new Map<unknown, Native.ColumnKind>([
  ['boolean', Native.ColumnKind.Boolean],
  ['text', Native.ColumnKind.Text],
  ['bytes', Native.ColumnKind.Bytes],
  ['json', Native.ColumnKind.Json],
]);

/** @internal The type that takes all that was seen with no change. What is given wins, at any depth. */
export function typeFor(observed: Observed | null | undefined, given?: ColumnType): ColumnType {
  const [seen = 0, digits = 0, places = 0, elements, members = []] = observed ?? [];
  if (typeof given === 'string') return given;
  if (given ? isList(given) : seen === Number(Native.Seen.Array))
    return [typeFor(elements, (given as [ColumnType] | undefined)?.[0])];
  if (given ?? (seen === Number(Native.Seen.Map) && members.length > 0))
    return schemaFor(members, given as Schema | undefined);

  const has = (bit: Native.Seen): boolean => (seen & bit) !== 0;
  const only = (bits: number): boolean => seen !== 0 && (seen & ~bits) === 0;
  if (only(Native.Seen.Boolean)) return 'boolean';
  if (only(Native.Seen.Text)) return 'text';
  if (only(Native.Seen.Bytes)) return 'bytes';
  if (only(TIMES))
    return !has(Native.Seen.Nanos)
      ? 'timestamp'
      : has(Native.Seen.FarTime)
        ? 'json'
        : 'timestamp(ns)';
  if (!only(NUMBERS)) return 'json';
  if (has(Native.Seen.Float))
    return has(Native.Seen.Decimal) || has(Native.Seen.PastFloat) ? 'json' : 'float64';
  if (has(Native.Seen.Decimal) || (has(Native.Seen.Negative) && has(Native.Seen.PastSigned)))
    return digits + places > MOST_DIGITS ? 'json' : `decimal(${MOST_DIGITS},${places})`;
  return has(Native.Seen.PastSigned) ? 'uint64' : 'int64';
}

/** @internal */
export function schemaFor(members: Observed[4], given: Schema = {}): Schema {
  const [observed, wanted] = [new Map(members), new Map(Object.entries(given))];
  const names = new Set([...observed.keys(), ...wanted.keys()]);
  return Object.fromEntries(
    Array.from(names, (name) => [name, typeFor(observed.get(name), wanted.get(name))]),
  );
}

/** @internal */
export function isList(type: ColumnType): type is readonly [ColumnType] {
  return Array.isArray(type);
}

/** @internal Throws unless it is a type. */
export function lowerType(type: ColumnType, name = '', depth = 0): Native.ColumnType {
  const of = (
    kind: Native.ColumnKind,
    width = 0,
    scale = 0,
    children: Native.ColumnType[] = [],
  ): Native.ColumnType => ({ name, kind, width, scale, children });
  const given: unknown = type;
  if (depth < MOST_DEPTH && isList(type) && type.length === 1)
    return of(Native.ColumnKind.List, 0, 0, [lowerType(type[0], 'item', depth + 1)]);
  if (depth < MOST_DEPTH && isPlainObject(given)) {
    const members = Object.entries(given as Schema).map(([key, member]) =>
      lowerType(member, key, depth + 1),
    );
    return of(Native.ColumnKind.Struct, 0, 0, members);
  }
  if (PLAIN.has(type)) return of(PLAIN.get(type)!);
  const text = typeof type === 'string' ? type.replaceAll(' ', '') : '';
  const [, family, bits] = /^(u?int|float(?=32|64))(8|16|32|64)$/.exec(text) ?? [];
  const kinds = {
    int: Native.ColumnKind.Signed,
    uint: Native.ColumnKind.Unsigned,
    float: Native.ColumnKind.Float,
  };
  if (family) return of(kinds[family as keyof typeof kinds], Number(bits) / 8);
  const [time, unit = 'us'] = /^timestamp(?:\(([mun]?s)\))?$/.exec(text) ?? [];
  if (time) return of(Native.ColumnKind.Timestamp, 8, 3 * UNITS.indexOf(unit as TimeUnit));
  const [digits = 0, places = 0] =
    /^decimal\((\d+),(\d+)\)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (digits >= Math.max(places, 1) && digits <= MOST_DIGITS)
    return of(Native.ColumnKind.Decimal, digits, places);
  const expected =
    'boolean, int8 to uint64, float32, float64, timestamp, timestamp(ns), decimal(38,2), text, bytes, json, [type] or { name: type }';
  throw invalidArgument(
    name === '' ? 'schema' : `the type of ${JSON.stringify(name)}`,
    expected,
    type,
  );
}
