// The types of columns: as users write them, as a profile suggests them, and as the core takes them.
import { isPlainObject } from '../../codec/shapes';
import { invalidArgument } from '../../core/arguments';
import type { ProfileNode, Sort, Traits } from '../profile';
import type { LoweredType } from '../request';
import { UNITS, type TimeUnit } from '../times';

/**
 * The type of a column. `[type]` is a list, and an object is a struct.
 *
 * `'timestamp'` counts microseconds in UTC, and accepts any time that a query reads. `'json'`
 * stores any value as JSON text.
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

/** The names and types of columns, or of a struct's members. */
export interface Schema {
  /** The type of the column with this name. */
  readonly [name: string]: ColumnType;
}

const MOST_DIGITS = 38;
const MOST_DEPTH = 32;
const PLAIN: readonly unknown[] = ['boolean', 'text', 'bytes', 'json'];
const ALIKE: Partial<Record<Sort, Sort>> = { emptyMap: 'map', uuid: 'bytes' };

/** The one sort of all the values that are not null, if there is one, and if nothing was left out. */
function soleSortOf(node: ProfileNode | undefined): Sort | undefined {
  if (!node || node.isPartial || node.members.some(({ key }) => typeof key !== 'string'))
    return undefined;
  const sorts = new Set(node.tallies.map(({ sort }) => ALIKE[sort] ?? sort));
  sorts.delete('null');
  return sorts.size === 1 ? [...sorts][0] : undefined;
}

/** The type that takes all that was seen. What is given wins, at any depth. */
function typeFor(node: ProfileNode | undefined, given?: ColumnType): ColumnType {
  const sort = soleSortOf(node);
  if (typeof given === 'string') return given;
  if (given ? isList(given) : sort === 'array')
    return [typeFor(node?.elements, (given as [ColumnType] | undefined)?.[0])];
  if (given ?? (sort === 'map' && node!.members.length > 0))
    return schemaFor(node, given as Schema | undefined);
  if (sort === 'boolean' || sort === 'text' || sort === 'bytes') return sort;
  if (sort === 'number') return typeOfNumbers(node!.traits);
  if (sort !== 'time') return 'json';
  const { hasNanos, hasFarTime } = node!.traits;
  return !hasNanos ? 'timestamp' : hasFarTime ? 'json' : 'timestamp(ns)';
}

function typeOfNumbers(traits: Traits): ColumnType {
  const { hasFloat, hasDecimal, hasNegative, isPastFloat, isPastSigned, digits, places } = traits;
  // Integers may be ids, which rounding would spoil. Decimals among floats are measurements.
  if (hasFloat) return (hasDecimal && places === 0) || isPastFloat ? 'json' : 'float64';
  if (hasDecimal || (hasNegative && isPastSigned))
    return digits + places > MOST_DIGITS ? 'json' : `decimal(${MOST_DIGITS},${places})`;
  return isPastSigned ? 'uint64' : 'int64';
}

/** @internal The types of a map's members. */
export function schemaFor(map: ProfileNode | undefined, given: Schema = {}): Schema {
  const named = (map?.members ?? []).filter(({ key }) => typeof key === 'string');
  const seen = new Map(named.map((member) => [member.key as string, member]));
  const wanted = new Map(Object.entries(given));
  const names = new Set([...seen.keys(), ...wanted.keys()]);
  return Object.fromEntries(
    Array.from(names, (name) => [name, typeFor(seen.get(name), wanted.get(name))]),
  );
}

/** @internal */
export function isList(type: ColumnType): type is readonly [ColumnType] {
  return Array.isArray(type);
}

/** @internal Throws unless it is a type. */
export function lowerType(type: ColumnType, name = '', depth = 0): LoweredType {
  const of = (
    kind: LoweredType['kind'],
    width = 0,
    scale = 0,
    children: LoweredType[] = [],
  ): LoweredType => ({ name, kind, width, scale, children });
  const given: unknown = type;
  if (depth < MOST_DEPTH && isList(type) && type.length === 1)
    return of('list', 0, 0, [lowerType(type[0], 'item', depth + 1)]);
  if (depth < MOST_DEPTH && isPlainObject(given)) {
    const members = Object.entries(given as Schema).map(([key, member]) =>
      lowerType(member, key, depth + 1),
    );
    return of('struct', 0, 0, members);
  }
  if (PLAIN.includes(type)) return of(type as LoweredType['kind']);
  const text = typeof type === 'string' ? type.replaceAll(' ', '') : '';
  const [, family, bits] = /^(u?int|float(?=32|64))(8|16|32|64)$/.exec(text) ?? [];
  const kinds = {
    int: 'signed',
    uint: 'unsigned',
    float: 'float',
  } as const;
  if (family) return of(kinds[family as keyof typeof kinds], Number(bits) / 8);
  const [time, unit = 'us'] = /^timestamp(?:\(([mun]?s)\))?$/.exec(text) ?? [];
  if (time) return of('timestamp', 8, 3 * UNITS.indexOf(unit as TimeUnit));
  const [digits = 0, places = 0] =
    /^decimal\((\d+),(\d+)\)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (digits >= Math.max(places, 1) && digits <= MOST_DIGITS) return of('decimal', digits, places);
  const expected =
    'boolean, int8 to uint64, float32, float64, timestamp, timestamp(ns), decimal(38,2), text, bytes, json, [type] or { name: type }';
  throw invalidArgument(
    name === '' ? 'schema' : `the type of ${JSON.stringify(name)}`,
    expected,
    type,
  );
}
