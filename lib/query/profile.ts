// The profile of fields, as native/query/profile writes it.
import { decode } from '../codec/decode';

/** @internal What a query could make of a value. */
export type Sort =
  /** Counts the records that lack the field. */
  | 'missing'
  /** Counts the records in which a map has a key of the path twice. The example is that key. */
  | 'repeated'
  | 'null'
  | 'number'
  /** A float of 16 or 32 bits that looks rounded. */
  | 'narrowFloat'
  /** A number that looks like a time, in another unit than the query's. */
  | 'otherUnit'
  /** For `$time`: a number that is too small for any unit to make a likely time of it. */
  | 'earlyNumber'
  /** For a role: a value that has its name, and cannot be read in it. */
  | 'unreadable'
  | 'text'
  | 'quotedNumber'
  /** A quoted number that the query can read as a time. */
  | 'quotedTime'
  | 'timeText'
  /** A time with no zone, in a query with none. */
  | 'zoneless'
  | 'bytes'
  | 'uuid'
  | 'boolean'
  | 'time'
  | 'timeMap'
  | 'map'
  | 'emptyMap'
  | 'array'
  | 'tag';

/** @internal The values of one sort that are stored alike. */
export interface Tally {
  sort: Sort;
  type: Native.ValueType;
  tag?: number | bigint;
  count: number;
  /** An example value, still encoded. */
  example?: Uint8Array;
}

/** @internal What a column would need to hold the numbers and the times at a path. */
export interface Traits {
  hasInteger: boolean;
  /** Integers: under zero, from 2^63 on, and of which a float would change the value. */
  hasNegative: boolean;
  isPastSigned: boolean;
  isPastFloat: boolean;
  hasFloat: boolean;
  /** A decimal fraction, or an integer beyond 64 bits. */
  hasDecimal: boolean;
  /** Times: with a part of a microsecond, and too far from 1970 to count in nanoseconds. */
  hasNanos: boolean;
  hasFarTime: boolean;
  /** The most digits that a number has had before and after its point. */
  digits: number;
  places: number;
}

/** @internal The values at one path. Tallies and members are in the order in which they were first seen. */
export interface ProfileNode {
  /** Text, or else any other key as it is encoded. */
  key: string | Uint8Array;
  /** Orders all the nodes of a profile. */
  step: number;
  records: number;
  /** Whether its scope has left out keys or elements. */
  isPartial: boolean;
  traits: Traits;
  tallies: Tally[];
  elements?: ProfileNode;
  members: ProfileNode[];
}

/**
 * @internal The limits of a profile. An omitted limit is unbounded, but examples are then not kept.
 */
export interface ProfileScope {
  depth: number;
  paths?: number;
  /** The keys of a record, and those of any other map. */
  columns?: number;
  members?: number;
  elements?: number;
  exampleBytes?: number;
}

/** @internal Decodes an example or a key, or returns `undefined` if it cannot be decoded. */
export function decodedIfSound(
  bytes: Uint8Array | undefined,
  read = (sound: Uint8Array): unknown => decode(sound, { invalidUtf8: 'replace' }),
): unknown {
  try {
    return bytes && read(bytes);
  } catch {
    return undefined;
  }
}
