import { decode } from '../codec/decode';
import { encode } from '../codec/encode';
import { core } from '../core/addon';

/** The bounds of a field's values of one type. */
export interface ValueRange<T> {
  /** No value is less than this. */
  min: T;
  /** No value is greater than this. */
  max: T;
}

/** What a log's summaries record about one field. For an array, they describe the elements. */
export interface FieldSummary {
  /** The path of the field. */
  path: string;
  /** How many records lack the field. */
  missing: number;
  /** How many records have `null` or `undefined` in the field. */
  nulls: number;
  /** How many records have `NaN` in the field. */
  nans: number;
  /**
   * How many records this summary leaves out, because their block or file has no summary of the
   * field.
   */
  unreadable: number;
  /**
   * The range of values for each type that the field has. Bounds of text and bytes may be
   * truncated, and so be a little wider than the values.
   */
  ranges: {
    /** The range of the numbers. */
    number?: ValueRange<number | bigint>;
    /** The range of the text values. */
    text?: ValueRange<string>;
    /** The range of the byte strings. */
    bytes?: ValueRange<Uint8Array>;
    /** The range of the booleans. */
    boolean?: ValueRange<boolean>;
    /** The range of the dates, and of the text that is recognized as a timestamp. */
    time?: ValueRange<Date>;
  };
  /** The number of distinct values, if there were few enough to count. */
  distinct?: number;
  /**
   * Up to 20 of the distinct values, most common first, each with the number of records that have
   * it.
   */
  commonest?: { value: unknown; count: number }[];
}

const COMMONEST = 20;

type Tally = NonNullable<FieldSummary['commonest']>[number];

/** @internal The summaries of files as those of one log. */
export class SummaryTotals {
  private readonly totals = new Map<string, Total>();
  private records = 0;

  /** `records` is the file's length. */
  add(handle: Native.Handle, records: number): this {
    // A bound may be cut in the middle of a character.
    const fields = decode<FieldSummary[]>(new Uint8Array(core.summaries(handle)), {
      invalidUtf8: 'replace',
    });
    this.records += records;
    for (const field of fields) {
      if (field.ranges.text) field.ranges.text = inWholeCharacters(field.ranges.text);
      const total = this.totals.get(field.path) ?? new Total(field.path);
      this.totals.set(field.path, total);
      total.add(field, records);
    }
    return this;
  }

  result(): FieldSummary[] {
    return [...this.totals.values()]
      .map((total) => total.among(this.records))
      .sort((a, b) => compare(a.path, b.path));
  }
}

class Total {
  private readonly sum: FieldSummary;
  /** By encoded value, for as long as every file has had all of its values counted. */
  private tallies: Map<string, Tally> | undefined = new Map();
  private covered = 0;

  constructor(path: string) {
    this.sum = { path, missing: 0, nulls: 0, nans: 0, unreadable: 0, ranges: {} };
  }

  add(field: FieldSummary, records: number): void {
    this.covered += records;
    for (const count of ['missing', 'nulls', 'nans', 'unreadable'] as const)
      this.sum[count] += field[count];
    const ranges: Record<string, ValueRange<unknown>> = this.sum.ranges;
    for (const [type, range] of Object.entries<ValueRange<unknown>>(field.ranges)) {
      const total = (ranges[type] ??= range);
      if (compare(range.min, total.min) < 0) total.min = range.min;
      if (compare(range.max, total.max) > 0) total.max = range.max;
    }
    if (!field.commonest) this.tallies = undefined;
    for (const { value, count } of field.commonest ?? []) {
      const key = Buffer.from(encode(value)).toString('latin1');
      this.tallies?.set(key, { value, count: count + (this.tallies.get(key)?.count ?? 0) });
    }
  }

  among(records: number): FieldSummary {
    const sum = { ...this.sum, unreadable: this.sum.unreadable + records - this.covered };
    if (!this.tallies || this.covered !== records) return sum;
    const commonest = [...this.tallies.values()].sort((a, b) => b.count - a.count);
    return { ...sum, distinct: commonest.length, commonest: commonest.slice(0, COMMONEST) };
  }
}

/** Widens bounds that end within a character. With U+FFFD there, they could exclude some values. */
function inWholeCharacters({ min, max }: ValueRange<string>): ValueRange<string> {
  const cut = /\uFFFD+$/;
  return { min: min.replace(cut, ''), max: max.replace(cut, '\u{10FFFF}') };
}

/** Two values of one type, in the core's order. */
function compare(a: unknown, b: unknown): number {
  if (typeof a === 'string' || ArrayBuffer.isView(a))
    return Buffer.compare(Buffer.from(a as string), Buffer.from(b as string));
  return Number((a as number) > (b as number)) - Number((a as number) < (b as number));
}
