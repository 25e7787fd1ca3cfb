import { decode } from '../codec/decode';
import { Raw } from '../codec/values';
import { flag, invalidArgument } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { heap, register } from '../core/addon';
import { Hoard } from '../core/heap';
import type { Parts } from '../sources/part';
import { lowerAggregate, type AggregateSpec } from './aggregate';
import type { Page, PageOptions } from './bookmark';
import { arrowChunks } from './columns/arrow';
import type { ColumnBatch } from './columns/batch';
import { Columns, givenSchema, inferSchema, type ColumnOptions } from './columns/columns';
import type { Schema } from './columns/types';
import { diagnose } from './diagnose';
import type { Doubt } from './doubts';
import type { GroupRow } from './row-types';
import { CAUGHT_UP, followRounds, type FollowQueryOptions } from './following';
import { Resumption } from './resumption';
import { decodeRow, iterate, iterateAsync, type Expand } from './rounds';
import { bytesOfRow, needsCount, Pacer, Run } from './run';
import { NO_LIMIT, refuseReordering, type Settings } from './spec';

/** Each loop runs the query anew. `for await` scans off the event loop, a little ahead of you. */
export interface Results<T> extends Iterable<T>, AsyncIterable<T> {}

/** Rows that have not been decoded. */
export interface EncodedRows {
  /** A CBOR sequence. Each row stands alone, and its values keep the bytes that they are stored in. */
  readonly bytes: Uint8Array;
  /** The position of each row's record. */
  readonly positions: Float64Array;
  /** Where each row ends in `bytes`, and the next begins. */
  readonly ends: Float64Array;
}

/** What {@link Query.writeTo} takes: a `Writer`. */
export interface RowWriter {
  readonly length: number;
  flush(): void;
  /** @internal */
  writeEncoded(items: Uint8Array, count: number): void;
}

/** What a query would read. A file with no summaries is one block. */
export interface Explanation {
  files: number;
  filesSkipped: number;
  blocks: number;
  blocksRead: number;
  /** Ruled out, or answered from their summaries. */
  blocksSkipped: number;
  /** In the query's range. */
  records: number;
  recordsRead: number;
}

/** @internal */
export const BATCH_ROWS = 1000;
const BATCH_BYTES = 256 * 1024;
/** A byte of a row can take hundreds once it is built. */
const BATCH_HEAP_BYTES = 2 * 1024 * 1024;

/** @internal */
export function explanationOf(plans: readonly Native.PartPlan[]): Explanation {
  const total = (name: Exclude<keyof Native.PartPlan, 'stretches'>): number =>
    plans.reduce((sum, plan) => sum + plan[name], 0);
  return {
    files: plans.length,
    filesSkipped: plans.filter((plan) => plan.blocksRead === 0).length,
    blocks: total('blocks'),
    blocksRead: total('blocksRead'),
    blocksSkipped: total('blocks') - total('blocksRead'),
    records: total('records'),
    recordsRead: total('recordsRead'),
  };
}

/** Any query, whatever its rows. */
export type AnyQuery = Pick<Query, 'count'> & AsyncIterable<unknown>;

/** @internal */
export function queryOf(given: unknown): Query {
  if (given instanceof Query) return given as Query;
  throw invalidArgument('query', 'what `query()` gives', given);
}

/** The records that match a filter, or fields of them, in file order or that of `orderBy`. Nothing is read until it is used. */
export class Query<Row = unknown, T = Row, Missing = undefined> implements Results<Row> {
  /** @internal */
  constructor(
    /** @internal */
    readonly records: Parts,
    /** @internal */
    readonly settings: Settings,
  ) {}

  [Symbol.iterator](): Iterator<Row> {
    return iterate(this.records, this.settings, (rows, run) => this.decodeEach(rows, run));
  }

  [Symbol.asyncIterator](): AsyncIterator<Row> {
    return iterateAsync(this.records, this.settings, (rows, run) => this.decodeEach(rows, run));
  }

  /** Arrays of up to 1,000 rows, which spare `for await` a promise for each. */
  batches(): Results<Row[]> {
    return this.results((rows, run) => this.decodeBatches(rows, run));
  }

  /** All the rows. More than the heap can hold are `ERR_LIMIT`. */
  async toArray(): Promise<Row[]> {
    const all: Row[] = [];
    const hoard = new Hoard(heap, 'the rows', 'set `limit`, or loop over them');
    const batches = (rows: Native.Rows, run: Run): Iterable<Row[]> =>
      this.decodeBatches(rows, run, hoard);
    for await (const batch of this.results(batches)) all.push(...batch);
    return all;
  }

  /** The rows so far, and then each new one as it is appended, until `limit` or `signal` ends it. */
  follow(options: FollowQueryOptions = {}): AsyncGenerator<Row, void> {
    checkOptionNames('follow', options, { signal: true, pollMs: true });
    const rows = followRounds(
      this.records,
      this.settings,
      (some, run) => this.decodeEach(some, run),
      options,
    );
    return (async function* (): AsyncGenerator<Row, void> {
      for await (const row of rows) if (row !== CAUGHT_UP) yield row;
    })();
  }

  /** Each row after the position of its record. To resume, start at the last position plus one. */
  entries(): Results<[position: number, row: Row]> {
    return this.results((rows, run) => this.decodeEntries(rows, run));
  }

  /** Rows as CBOR, a megabyte or a few at a time, to print or to copy without building them. */
  encoded(): Results<EncodedRows> {
    return this.results((rows) => [rows], { keepsBytes: true });
  }

  /**
   * Up to 1,000 rows at a time, with the bookmark that `after` resumes from. The last page may have
   * no rows, and pass records that did not match.
   */
  pages(options: PageOptions & { raw: true }): AsyncIterable<Page<Raw>>;
  pages(options?: PageOptions): AsyncIterable<Page<Row>>;
  pages(options?: PageOptions): AsyncIterable<Page<Row | Raw>> {
    checkOptionNames('pages', options, { raw: true });
    const raw = flag('raw', options?.raw);
    refuseReordering(this.settings, 'give pages');
    return { [Symbol.asyncIterator]: () => this.iteratePages(raw) };
  }

  /** Copies the rows into a log with their bytes, and gives their number. The writer stays open. */
  async writeTo(writer: RowWriter): Promise<number> {
    if (typeof (writer as Partial<RowWriter> | undefined)?.writeEncoded !== 'function')
      throw invalidArgument('writer', 'what `createWriter` gives', writer);
    let count = 0;
    for await (const { bytes, ends } of this.results((rows) => [rows])) {
      writer.writeEncoded(bytes, ends.length);
      count += ends.length;
    }
    return count;
  }

  /** The types that columns would have. It reads a sample, and more of the range if that has few matches. */
  async schema(options?: ColumnOptions): Promise<Schema> {
    return inferSchema(this.records, this.settings, givenSchema('schema', options));
  }

  /**
   * Batches of typed arrays, which the core fills. A value that its column cannot hold exactly is
   * `ERR_WRONG_TYPE`, which names the schema that would take it.
   */
  toColumns(options?: ColumnOptions): AsyncIterable<ColumnBatch> {
    const given = givenSchema('toColumns', options);
    const columns = (): Promise<Columns> => this.columns(given);
    return {
      async *[Symbol.asyncIterator]() {
        yield* await columns();
      },
    };
  }

  /** As {@link toColumns}, as the bytes of an Arrow IPC stream. */
  arrow(options?: ColumnOptions): AsyncIterable<Uint8Array> {
    const given = givenSchema('arrow', options);
    const columns = (): Promise<Columns> => this.columns(given);
    return {
      async *[Symbol.asyncIterator]() {
        yield* arrowChunks(await columns(), 'stream');
      },
    };
  }

  /** @internal */
  async columns(given: Schema): Promise<Columns> {
    return new Columns(
      this.records,
      this.settings,
      await inferSchema(this.records, this.settings, given),
    );
  }

  /** The number of matches, up to `limit`. Nothing is built for them. */
  async count(): Promise<number> {
    const { rows } = await this.collect({});
    return decode<{ count: number }>(rows!.bytes).count;
  }

  /** One flat row for each group of the matches. Memory grows with the groups alone. */
  async aggregate<const Spec extends AggregateSpec>(
    spec: Spec,
  ): Promise<GroupRow<T, Spec, Missing>[]> {
    this.refuseTopRows();
    const { rows, run } = await this.collect(spec);
    const groups: unknown[] = [];
    const hoard = new Hoard(heap, 'the groups', 'set `limit`, use `aggregateEncoded`');
    const pacer = new Pacer();
    for (let i = 0; rows && i < rows.ends.length; i++) {
      groups.push(decodeRow(rows, i, run));
      hoard.add(register(Native.Register.TapeCost));
      if (pacer.due) await pacer.rest();
    }
    return groups as GroupRow<T, Spec, Missing>[];
  }

  /** As {@link aggregate}, but as a CBOR sequence, which keeps times at their full precision. */
  async aggregateEncoded(spec: AggregateSpec): Promise<Uint8Array> {
    this.refuseTopRows();
    return (await this.collect(spec)).rows?.bytes ?? new Uint8Array();
  }

  /**
   * What the rows, a count or an aggregate would read if no `limit` ended them. It reads only indexes
   * and summaries, but a file with no index is scanned for its length.
   */
  explain(aggregate?: AggregateSpec | 'count'): Explanation {
    const run = this.runToExplain(aggregate);
    let plans: Native.PartPlan[];
    try {
      plans = run.explain();
    } finally {
      run.close();
    }
    return explanationOf(plans);
  }

  /**
   * Why the filter, the selection or an aggregate would pass over values, or find none: a field that is
   * absent or of another type, a time with no zone, and the like. It looks at up to 50,000 records, and
   * at a sample of more.
   */
  async diagnose(aggregate?: AggregateSpec): Promise<Doubt[]> {
    if (aggregate) lowerAggregate(aggregate, this.settings);
    return diagnose(this.records, this.settings, aggregate);
  }

  /** @internal */
  runToExplain(aggregate?: AggregateSpec | 'count'): Run {
    const spec = aggregate === 'count' ? {} : aggregate;
    return new Run(
      this.records,
      { ...this.settings, limit: NO_LIMIT },
      spec && lowerAggregate(spec, this.settings),
    );
  }

  private results<U>(expand: Expand<U>, { keepsBytes = false } = {}): Results<U> {
    return {
      [Symbol.iterator]: () => iterate(this.records, this.settings, expand),
      [Symbol.asyncIterator]: () =>
        iterateAsync(this.records, this.settings, expand, { keepsBytes }),
    };
  }

  private async *iteratePages(raw: boolean): AsyncGenerator<Page<Row | Raw>, void> {
    const { records, settings } = this;
    await records.ready({ signal: settings.signal });
    const resumption = new Resumption(records, settings.after);
    const end = Math.min(records.bounds(settings.range).end, resumption.end);
    let count = 0;
    const cut = (rows: Native.Rows, run: Run): Iterable<(Row | Raw)[]> =>
      raw ? rawBatches(rows) : this.decodeBatches(rows, run);
    function* paginate(rows: Native.Rows, run: Run): Generator<Page<Row | Raw>, void> {
      const before = count;
      for (const batch of cut(rows, run)) {
        count += batch.length;
        yield {
          rows: batch,
          bookmark: resumption.advanceTo(rows.positions[count - before - 1]! + 1)!,
        };
      }
    }
    yield* iterateAsync(records, settings, paginate, { keepsBytes: raw, resumption });
    const bookmark = count < settings.limit && resumption.advanceTo(end);
    if (bookmark) yield { rows: [], bookmark };
  }

  private refuseTopRows(): void {
    const { order, limit } = this.settings;
    if (order.length > 0 && limit !== NO_LIMIT)
      throw invalidArgument(
        'limit',
        'left out with `orderBy` for an aggregate, which has its own',
        limit,
      );
  }

  private async collect(spec: AggregateSpec): Promise<{ rows?: Native.Rows; run: Run }> {
    const aggregate = lowerAggregate(spec, this.settings);
    const { records, settings } = this;
    if (needsCount(settings)) await records.ready({ signal: settings.signal });
    const unlimited = settings.limit === NO_LIMIT ? settings : await this.withoutLimit();
    const run = new Run(records, unlimited, aggregate);
    try {
      for (;;) {
        await run.readAll(run.bounds);
        const rows = await run.finish();
        if (!run.wantsAnotherPass) return { rows, run };
      }
    } finally {
      run.close();
    }
  }

  /** The same matches, bounded by their positions. */
  private async withoutLimit(): Promise<Settings> {
    const { records, settings } = this;
    let [start, end] = [Infinity, records.start];
    for await (const { positions } of new Query(records, {
      ...settings,
      columns: [],
      order: [],
    }).encoded()) {
      start = Math.min(start, positions[0]!, positions.at(-1)!);
      end = Math.max(end, positions[0]! + 1, positions.at(-1)! + 1);
    }
    const range = { start: Math.min(start, end), end, reverse: false };
    return { ...settings, range, shard: undefined, limit: NO_LIMIT, onProgress: undefined };
  }

  private *decodeEach(rows: Native.Rows, run: Run): Generator<Row, void> {
    for (let i = 0; i < rows.ends.length; i++) yield this.decode(rows, i, run);
  }

  private *decodeEntries(rows: Native.Rows, run: Run): Generator<[number, Row], void> {
    for (let i = 0; i < rows.ends.length; i++)
      yield [rows.positions[i]!, this.decode(rows, i, run)];
  }

  private *decodeBatches(rows: Native.Rows, run: Run, hoard?: Hoard): Generator<Row[], void> {
    const { ends } = rows;
    for (let i = 0; i < ends.length;) {
      const batch: Row[] = [];
      const fullAt = ends[i]! + BATCH_BYTES;
      let room = BATCH_HEAP_BYTES;
      do {
        batch.push(this.decode(rows, i++, run));
        room -= register(Native.Register.TapeCost);
        hoard?.add(register(Native.Register.TapeCost));
      } while (i < ends.length && batch.length < BATCH_ROWS && ends[i]! <= fullAt && room > 0);
      yield batch;
    }
  }

  private decode(rows: Native.Rows, index: number, run: Run): Row {
    run.check();
    try {
      return decodeRow(rows, index, run) as Row;
    } catch (error) {
      // The record itself fails in the same way, and says where in the file.
      this.records.read(rows.positions[index]!);
      throw error;
    }
  }
}

function* rawBatches(rows: Native.Rows): Generator<Raw[], void> {
  const { ends } = rows;
  for (let first = 0; first < ends.length; first += BATCH_ROWS) {
    yield Array.from(
      ends.subarray(first, first + BATCH_ROWS),
      (_, k) => new Raw(bytesOfRow(rows, first + k)),
    );
  }
}
