// The records on each side of a query's matches.
import { integerIn } from '../core/arguments';
import type { Parts } from '../sources/part';
import { eachOf } from './each';
import { withKeys } from './operands';
import { iterateAsync, type Expand } from './rounds';
import { bytesOfRows, RowDecoder, type EncodedRows } from './rows';
import type { Run } from './run';
import { NO_LIMIT, plainly, type Settings } from './spec';
import { lowerWhere } from './where';
import { CborseekError } from '../core/errors';

/**
 * How many records {@link Query.withContext} returns `before` and `after` each match. A number
 * applies to both sides. A side that is left out is 0.
 */
export type ContextOptions = number | { before?: number; after?: number };

/** A match, or a record near one. */
export interface ContextRow<Row> {
  /** The position of the record in the log. */
  position: number;
  /** Whether the record is a match, and not only near one. */
  match: boolean;
  /** The record, or its selected fields. */
  row: Row;
}

/** A batch of {@link Context.encoded}. */
export interface EncodedContext extends EncodedRows {
  /** Holds 1 for each row that is a match, and 0 for each other row. */
  readonly matches: Uint8Array;
}

/** Matches that are this many and close together are read without waiting for a gap. */
const LONGEST_RUN = 4096;
/** Skipping up to this many records is quicker than starting another query. */
const WIDEST_GAP = 128;

/**
 * The matches of a query with the records around them, as {@link Query.withContext} returns them.
 * Each record comes once, in file order. Each loop runs the query again.
 */
export class Context<Row> implements AsyncIterable<ContextRow<Row>> {
  private readonly before: number;
  private readonly after: number;

  /** @internal */
  constructor(
    /** @internal */
    readonly records: Parts,
    /** @internal */
    readonly settings: Settings,
    options: ContextOptions,
  ) {
    const { before = 0, after = 0 } =
      typeof options === 'number'
        ? { before: options, after: options }
        : withKeys('context', options, ['before', 'after']);
    this.before = integerIn('before', before, 0);
    this.after = integerIn('after', after, 0);
    if (settings.range.reverse || settings.order.length > 0 || settings.latestBy !== undefined)
      throw new CborseekError(
        'ERR_INVALID_ARGUMENT',
        'a query with `reverse`, `orderBy` or `latestBy` cannot be given context records',
      );
  }

  /** Iterates over the matches and the records around them. */
  [Symbol.asyncIterator](): AsyncIterator<ContextRow<Row>> {
    return eachOf(this.rounds(this.settings, decoded<Row>));
  }

  /** Yields the rows as CBOR, so that you can print or copy them without decoding. */
  encoded(): AsyncGenerator<EncodedContext, void> {
    return this.rounds(this.settings, (rows) => [rows]);
  }

  /** @internal */
  async *rounds<U>(
    settings: Settings,
    expand: (rows: EncodedContext, run: Run) => Iterable<U>,
  ): AsyncGenerator<U, void> {
    const { records, before, after } = this;
    const all = {
      ...plainly(settings),
      filter: lowerWhere({}),
      shard: undefined,
      after: undefined,
    };
    let run: number[] = [];
    let start = records.start;
    const readRun = (end: number): AsyncGenerator<U, void> => {
      const near = nearest(run, before, after);
      const some: Expand<U> = (rows, own) => {
        const kept = near(rows);
        return kept.ends.length > 0 ? expand(kept, own) : [];
      };
      run = [];
      return iterateAsync(records, { ...all, range: { start, end, reverse: false } }, some);
    };

    const matches = iterateAsync(
      records,
      { ...settings, omitted: [], output: { name: 'rows' } },
      (rows) => [rows.positions],
    );
    for await (const positions of matches) {
      for (const position of positions) {
        const end = run.length > 0 ? run.at(-1)! + after + 1 : start;
        if (position - before > end + WIDEST_GAP || run.length === LONGEST_RUN) {
          const stop = Math.min(end, position);
          if (run.length > 0) yield* readRun(stop);
          start = Math.max(stop, position - before);
        }
        run.push(position);
      }
    }
    if (run.length > 0) yield* readRun(Math.min(run.at(-1)! + after + 1, NO_LIMIT));
  }
}

/** Gives a copy of the rows that are near one of the matches. The rounds must come in order. */
function nearest(
  matches: number[],
  before: number,
  after: number,
): (rows: EncodedRows) => EncodedContext {
  const isMatch = new Set(matches);
  let next = 0;
  const isNear = (position: number): boolean => {
    while (matches[next]! + after < position) next++;
    return matches[next]! - before <= position;
  };
  return (rows) => {
    const kept = [...rows.positions.keys()].filter((row) => isNear(rows.positions[row]!));
    const items = kept.map((row) => bytesOfRows(rows, row));
    const positions = Float64Array.from(kept, (row) => rows.positions[row]!);
    let end = 0;
    const ends = Float64Array.from(items, ({ length }) => (end += length));
    const bytes = new Uint8Array(end);
    items.forEach((item, row) => bytes.set(item, ends[row]! - item.length));
    return {
      bytes,
      positions,
      ends,
      matches: Uint8Array.from(positions, (position) => Number(isMatch.has(position))),
    };
  };
}

function* decoded<Row>(rows: EncodedContext, run: Run): Generator<ContextRow<Row>[], void> {
  const decoder = new RowDecoder(rows, run.handle);
  for (let index = 0; index < rows.ends.length;) {
    yield decoder.from(index).map((row) => ({
      position: rows.positions[index]!,
      match: rows.matches[index++] === 1,
      row: row as Row,
    }));
  }
}
