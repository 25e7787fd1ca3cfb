import { decode } from '../codec/decode';
import { core } from '../core/addon';

/** No value of a type is below `min` or above `max`. */
export interface ValueRange<T> {
  min: T;
  max: T;
}

/** What a log's summaries say of one field. An array stands for its elements. */
export interface FieldSummary {
  path: string;
  /** How many records lack the field. */
  missing: number;
  /** How many have `null` or `undefined` in it. */
  nulls: number;
  nans: number;
  /** How many are left out of all this, since a record in their block could not be summarized. */
  unreadable: number;
  /**
   * One for each type that the field has. Those of text and bytes may be cut short, and so be a
   * little wider than the values. `time` covers dates and RFC 3339 text.
   */
  ranges: {
    number?: ValueRange<number | bigint>;
    text?: ValueRange<string>;
    bytes?: ValueRange<Uint8Array>;
    boolean?: ValueRange<boolean>;
    time?: ValueRange<Date>;
  };
  /** How many different values it has, if they are few enough to have been counted. */
  distinct?: number;
  /** Up to 20 of those, commonest first, each with the number of records that have it. */
  commonest?: { value: unknown; count: number }[];
}

/** @internal */
export function readSummaries(handle: Native.Handle): FieldSummary[] {
  // A bound may be cut in the middle of a character.
  return decode<FieldSummary[]>(new Uint8Array(core.summaries(handle)), { invalidUtf8: 'replace' });
}
