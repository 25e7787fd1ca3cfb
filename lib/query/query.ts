import { Raw } from '../codec/values';
import { flag, invalidArgument } from '../core/arguments';
import { unpooled } from '../core/bytes';
import { checkOptionNames } from '../core/option-names';
import { heap, register } from '../core/addon';
import { checkTaskOptions } from '../core/task-options';
import { HeapBudget } from '../core/heap';
import type { Parts } from '../sources/part';
import { lowerAggregate, type AggregateSpec } from './aggregate';
import { bookmarkOf, type Page, type PageOptions } from './bookmark';
import { arrowChunks } from './columns/arrow';
import type { ColumnBatch } from './columns/batch';
import { Columns } from './columns/columns';
import { givenSchema, inferSchema, withFixedEnd, type ColumnOptions } from './columns/infer';
import type { Schema } from './columns/types';
import { Context, type ContextOptions } from './context';
import { diagnose } from './diagnose';
import type { Doubt } from './doubts';
import { eachOf } from './each';
import { CAUGHT_UP, followRounds, requireFollowable, type FollowQueryOptions } from './following';
import { Resumption } from './resumption';
import { iterate, iterateAsync, type Expand, type LoopOptions } from './rounds';
import type { GroupRow } from './row-types';
import { bytesOfRows, RowDecoder, type EncodedRows } from './rows';
import { Run } from './run';
import { NO_LIMIT, refuseReordering, type Settings } from './spec';

/**
 * Results that can be read with `for` or `for await`. Each loop runs the query again. `for await`
 * scans off the event loop and reads a little ahead of the consumer.
 */
export interface Results<T> extends Iterable<T>, AsyncIterable<T> {}

/** The part of a `Writer` that {@link Query.writeTo} uses. */
export interface RowWriter {
  /** The number of records in the log. */
  readonly length: number;
  /** Hands buffered records to the operating system. */
  flush(): void;
  /** @internal */
  writeEncoded(items: Uint8Array, count: number): void;
}

/**
 * What a query would read, as {@link Query.explain} reports it. A file with no summaries counts as
 * one block.
 */
export interface Explanation {
  /** The number of files that the query covers. */
  files: number;
  /** The number of files from which no block would be read. */
  filesSkipped: number;
  /** The number of blocks that the query covers. */
  blocks: number;
  /** The number of blocks that would be read. */
  blocksRead: number;
  /** The number of blocks that their summaries rule out or answer for. */
  blocksSkipped: number;
  /** The number of records in the query's range. */
  records: number;
  /** The number of records that would be read. */
  recordsRead: number;
  /** The paths whose stored columns would be read. It is absent if there are none. */
  columns?: string[];
}

/** @internal */
export const BATCH_ROWS = 1000;
const BATCH_BYTES = 256 * 1024;
/** Caps a batch by heap size too, since one encoded byte can take hundreds once decoded. */
const BATCH_HEAP_BYTES = 2 * 1024 * 1024;

/** @internal */
export function explanationOf(plans: readonly Native.PartPlan[]): Explanation {
  const total = (name: Exclude<keyof Native.PartPlan, 'stretches' | 'columns'>): number =>
    plans.reduce((sum, plan) => sum + plan[name], 0);
  const columns = [...new Set(plans.flatMap((plan) => plan.columns))].sort();
  return {
    files: plans.length,
    filesSkipped: plans.filter((plan) => plan.blocksRead === 0).length,
    blocks: total('blocks'),
    blocksRead: total('blocksRead'),
    blocksSkipped: total('blocks') - total('blocksRead'),
    records: total('records'),
    recordsRead: total('recordsRead'),
    ...(columns.length > 0 && { columns }),
  };
}

/** A {@link Query} with any type of row, on a local or a remote log. */
export type AnyQuery = Pick<Query, 'count'> & AsyncIterable<unknown>;

/** @internal */
export function queryOf(given: unknown): Query {
  if (given instanceof Query) return given as Query;
  throw invalidArgument('query', 'what `query()` gives', given);
}

/**
 * The records that match a filter, or selected fields of those records. Call `query()` on a log to
 * create one.
 *
 * Rows come in file order unless `orderBy` is given. Nothing is read until you iterate over the
 * query or call one of its methods, and each use runs the query again.
 */
export class Query<Row = unknown, T = Row, Missing = undefined> implements Results<Row> {
  /** @internal */
  constructor(
    /** @internal */
    readonly records: Parts,
    /** @internal */
    readonly settings: Settings,
  ) {}

  /** Iterates over the rows, and blocks the calling thread while it scans. */
  [Symbol.iterator](): Iterator<Row> {
    return this.singly((rows, run) => this.decodeTapes(rows, run))[Symbol.iterator]();
  }

  /** Iterates over the rows, and scans off the event loop. */
  [Symbol.asyncIterator](): AsyncIterator<Row> {
    return this.singly((rows, run) => this.decodeTapes(rows, run))[Symbol.asyncIterator]();
  }

  /** Returns the rows in arrays of up to 1,000, which saves `for await` a promise for each row. */
  batches(): Results<Row[]> {
    return this.results((rows, run) => this.decodeBatches(rows, run));
  }

  /**
   * Resolves to an array of all the rows.
   *
   * @throws `ERR_LIMIT` if the rows would not fit in the JavaScript heap.
   */
  async toArray(): Promise<Row[]> {
    const all: Row[] = [];
    const budget = new HeapBudget(heap, 'the rows', 'set `limit`, or loop over them');
    const tapes = this.results((rows, run) => this.decodeTapes(rows, run, budget));
    for await (const some of tapes) all.push(...some);
    return all;
  }

  /**
   * Yields the existing rows, and then each new row as it is appended, until `limit` is reached or
   * `signal` aborts.
   *
   * @throws `ERR_INVALID_ARGUMENT` if the query has `end`, `reverse`, `shard`, `orderBy` or
   * `latestBy`.
   */
  follow(options: FollowQueryOptions = {}): AsyncGenerator<Row, void> {
    checkOptionNames('follow', options, { signal: true, pollMs: true });
    const rounds = followRounds(
      this.records,
      this.settings,
      (rows, run) => this.decodeTapes(rows, run),
      options,
    );
    async function* tapes(): AsyncGenerator<Row[], void> {
      for await (const some of rounds) if (some !== CAUGHT_UP) yield some;
    }
    return eachOf(tapes(), () => (options.signal ?? this.settings.signal)?.throwIfAborted());
  }

  /**
   * Returns `[position, row]` pairs. To resume later, set `start` to the last position plus one.
   */
  entries(): Results<[position: number, row: Row]> {
    return this.singly((rows, run) => this.decodeEntries(rows, run));
  }

  /**
   * Returns the matches with the records around them, like `grep -C`. The query's `limit` counts
   * only the matches.
   *
   * @throws `ERR_INVALID_ARGUMENT` if the query has `reverse`, `orderBy` or `latestBy`.
   */
  withContext(options: ContextOptions): Context<Row> {
    return new Context(this.records, this.settings, options);
  }

  /**
   * Returns the rows as CBOR, up to a few megabytes at a time, so that you can print or copy them
   * without decoding.
   */
  encoded(): Results<EncodedRows> {
    return this.results((rows) => [rows], { keepsBytes: true });
  }

  /** Returns pages as the other overload does, but each row is a `Raw` of its stored bytes. */
  pages(options: PageOptions & { raw: true }): AsyncIterable<Page<Raw>>;
  /**
   * Returns pages of up to 1,000 rows, each with a bookmark from which a query's `after` option
   * resumes.
   *
   * The last page may have no rows, and only move the bookmark past records that did not match.
   * With `reverse`, the pages go from the newest to the oldest.
   *
   * @throws `ERR_INVALID_ARGUMENT` if the query has `shard`, `orderBy` or `latestBy`.
   */
  pages(options?: PageOptions): AsyncIterable<Page<Row>>;
  pages(options?: PageOptions): AsyncIterable<Page<Row | Raw>> {
    checkOptionNames('pages', options, { raw: true, follow: true, signal: true, pollMs: true });
    const { signal = this.settings.signal, pollMs } = options ?? {};
    const raw = flag('raw', options?.raw);
    checkTaskOptions({ signal });
    const query = this.withSettings({ signal });
    if (!flag('follow', options?.follow)) {
      refuseReordering(this.settings, 'give pages', { takesReverse: true });
      return { [Symbol.asyncIterator]: () => query.iteratePages(raw) };
    }
    requireFollowable(this.settings);
    return { [Symbol.asyncIterator]: () => query.followPages(raw, pollMs) };
  }

  /**
   * Copies the rows to a writer without decoding them, and resolves to the number of rows. The
   * writer stays open.
   */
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

  /**
   * Resolves to the column types that {@link toColumns} would use. The types are inferred from the
   * whole log: from its stripes if it has them, and otherwise by a scan.
   */
  async schema(options?: ColumnOptions): Promise<Schema> {
    return inferSchema(this.records, this.settings, givenSchema('schema', options));
  }

  /**
   * Returns the rows as batches of columns in typed arrays.
   *
   * @throws `ERR_WRONG_TYPE` during iteration, if a column cannot hold a value exactly. The message
   * names a schema that would accept the value.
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

  /** Returns the batches of {@link toColumns} as the bytes of an Arrow IPC stream. */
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
    const { records } = this;
    const settings = await withFixedEnd(records, this.settings, given);
    return new Columns(records, settings, await inferSchema(records, settings, given));
  }

  /**
   * Resolves to the number of matches, up to `limit`. No record is decoded.
   *
   * @example
   * ```js
   * import { openSequence } from 'cborseek';
   *
   * const log = openSequence('events.cbor');
   * const errors = await log.query({ where: { level: 'error' } }).count();
   * console.log(errors); // 6
   * log.close();
   * ```
   */
  async count(): Promise<number> {
    const [{ count }] = (await this.withSettings({ order: [] }).aggregate({})) as [
      { count: number },
    ];
    return count;
  }

  /**
   * Groups the matches, and resolves to one flat row for each group. Memory grows with the number
   * of groups, not the number of records.
   *
   * @throws `ERR_LIMIT` if there are more than `maxGroups` groups, or they would not fit in the
   * heap.
   * @example
   * ```js
   * import { openSequence } from 'cborseek';
   *
   * const log = openSequence('events.cbor');
   * const [busiest] = await log.query().aggregate({ by: ['service'], orderBy: { count: 'desc' } });
   * console.log(busiest); // { service: 'api', count: 273 }
   * log.close();
   * ```
   */
  async aggregate<const Spec extends AggregateSpec>(
    spec: Spec,
  ): Promise<GroupRow<T, Spec, Missing>[]> {
    const groups: unknown[] = [];
    const budget = new HeapBudget(heap, 'the groups', 'set `limit`, use `aggregateEncoded`');
    const query = this.grouped(spec);
    const tapes = query.results((rows, run) => query.decodeTapes(rows, run, budget));
    for await (const some of tapes) groups.push(...some);
    return groups as GroupRow<T, Spec, Missing>[];
  }

  /**
   * Resolves to the rows of {@link aggregate} as a CBOR sequence, which keeps times at their full
   * precision.
   */
  async aggregateEncoded(spec: AggregateSpec): Promise<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for await (const { bytes } of this.grouped(spec).encoded()) pieces.push(bytes);
    return new Uint8Array(unpooled(...pieces).buffer);
  }

  /**
   * Reports what the query would read if it had no `limit`. Pass `'count'` or an aggregate to
   * explain that call instead of the rows.
   *
   * Only indexes and summaries are read, except that a file with no index is scanned for its
   * length.
   */
  explain(aggregate?: AggregateSpec | 'count'): Explanation {
    const run = this.runToExplain(aggregate);
    let plans: Native.PartPlan[];
    try {
      plans = [...run.plans()];
    } finally {
      run.close();
    }
    return explanationOf(plans);
  }

  /**
   * Resolves to the reasons why the filter, the selection or an aggregate would skip values or find
   * none. Examples are an absent field, a value of another type and a time with no zone.
   *
   * It tests every record in the range of a local log, and a sample of a remote log. Use a
   * {@link Diagnosis} to collect these reasons while the query itself runs.
   */
  async diagnose(aggregate?: AggregateSpec): Promise<Doubt[]> {
    const { records, settings } = this;
    return diagnose(
      records,
      aggregate ? { ...settings, output: lowerAggregate(aggregate, settings) } : settings,
    );
  }

  /** @internal */
  runToExplain(aggregate?: AggregateSpec | 'count'): Run {
    const all = this.withSettings({
      limit: NO_LIMIT,
      watcher: undefined,
      ...(aggregate && { order: [] }),
    });
    const { settings } = aggregate ? all.grouped(aggregate === 'count' ? {} : aggregate) : all;
    return new Run(this.records, settings);
  }

  private withSettings(changes: Partial<Settings>): Query<Row, T, Missing> {
    return new Query(this.records, { ...this.settings, ...changes });
  }

  /** A query whose rows are the groups. The order of the matches counts only where a limit follows it. */
  private grouped(spec: AggregateSpec): Query<Row, T, Missing> {
    const { settings } = this;
    const order = settings.limit === NO_LIMIT ? [] : settings.order;
    return this.withSettings({ output: lowerAggregate(spec, settings), columns: undefined, order });
  }

  private results<U>(expand: Expand<U>, options?: LoopOptions): Results<U> {
    return {
      [Symbol.iterator]: () => iterate(this.records, this.settings, expand, options),
      [Symbol.asyncIterator]: () => iterateAsync(this.records, this.settings, expand, options),
    };
  }

  /**
   * Yields the values of each array one by one, and checks for an abort or `close()` before each.
   */
  private singly<U>(expand: Expand<U[]>): Results<U> {
    const { records, settings } = this;
    function* each(rows: EncodedRows, run: Run): Generator<U, void> {
      for (const values of expand(rows, run))
        for (let index = 0; index < values.length; index++) {
          run.check();
          yield values[index]!;
        }
    }
    return {
      [Symbol.iterator]: () => iterate(records, settings, each),
      [Symbol.asyncIterator]() {
        let current: Run;
        const arrays = iterateAsync(records, settings, (rows, run) =>
          expand(rows, (current = run)),
        );
        return eachOf(arrays, () => current.check());
      },
    };
  }

  private async *iteratePages(raw: boolean): AsyncGenerator<Page<Row | Raw>, void> {
    const { records, settings } = this;
    await records.ready({ signal: settings.signal });
    const resumption = new Resumption(records, settings, { givesPages: true });
    const { start, end, reverse } = records.bounds(settings.range);
    let count = 0;
    const cut = (rows: EncodedRows, run: Run): Iterable<(Row | Raw)[]> =>
      raw ? rawBatches(rows) : this.decodeBatches(rows, run);
    function* paginate(rows: EncodedRows, run: Run): Generator<Page<Row | Raw>, void> {
      const before = count;
      for (const batch of cut(rows, run)) {
        count += batch.length;
        const last = rows.positions[count - before - 1]!;
        yield { rows: batch, bookmark: resumption.moveTo(reverse ? last : last + 1)! };
      }
    }
    yield* iterateAsync(records, settings, paginate, { keepsBytes: raw, resumption });
    const bookmark =
      count < settings.limit && resumption.moveTo(reverse ? start : Math.min(end, resumption.end));
    if (bookmark) yield { rows: [], bookmark };
  }

  /** Each batch of new records resumes from the last bookmark, which also proves that the log is the same. */
  private async *followPages(raw: boolean, pollMs?: number): AsyncGenerator<Page<Row | Raw>, void> {
    const { records, settings } = this;
    let { after, limit } = settings;
    if (limit === 0) return;
    await records.ready({ signal: settings.signal });
    // An empty log yields no batch, so the bookmark must be checked here.
    if (after) new Resumption(records, settings);
    const { start } = records.bounds(settings.range);
    for await (const range of records.followRanges({ start, signal: settings.signal, pollMs })) {
      const batch = this.withSettings({ after, limit, range: { ...range, reverse: false } });
      for await (const page of batch.iteratePages(raw)) {
        after = bookmarkOf(page.bookmark);
        if (limit !== NO_LIMIT) limit -= page.rows.length;
        yield page;
      }
      if (limit === 0) return;
    }
  }

  /** The rows of a round, in the arrays in which they are decoded. */
  private *decodeTapes(rows: EncodedRows, run: Run, budget?: HeapBudget): Generator<Row[], void> {
    const decoder = new RowDecoder(rows, run.handle);
    for (let first = 0; first < rows.ends.length;) {
      const some = this.decodeFrom(decoder, run, first);
      budget?.add(register(Native.Register.TapeCost), some.length);
      first += some.length;
      yield some;
    }
  }

  private *decodeEntries(rows: EncodedRows, run: Run): Generator<[number, Row][], void> {
    let index = 0;
    for (const some of this.decodeTapes(rows, run))
      yield some.map((row) => [rows.positions[index++]!, row]);
  }

  private *decodeBatches(rows: EncodedRows, run: Run): Generator<Row[], void> {
    const decoder = new RowDecoder(rows, run.handle);
    const { ends } = rows;
    for (let next = 0; next < ends.length;) {
      const batch: Row[] = [];
      const end = Math.min(next + BATCH_ROWS, ends.length);
      const fullAt = ends[next]! + BATCH_BYTES;
      let room = BATCH_HEAP_BYTES;
      do {
        const some = this.decodeFrom(decoder, run, next, end);
        room -= register(Native.Register.TapeCost);
        batch.push(...some);
        next += some.length;
      } while (next < end && ends[next]! <= fullAt && room > 0);
      yield batch;
    }
  }

  private decodeFrom(decoder: RowDecoder, run: Run, first: number, end?: number): Row[] {
    run.check();
    try {
      return decoder.from(first, end) as Row[];
    } catch (error) {
      // Reading the record itself throws the same error, with its place in the file.
      if (this.settings.output.name === 'rows') this.records.read(decoder.rows.positions[first]!);
      throw error;
    }
  }
}

function* rawBatches(rows: EncodedRows): Generator<Raw[], void> {
  const { ends } = rows;
  for (let first = 0; first < ends.length; first += BATCH_ROWS) {
    yield Array.from(
      ends.subarray(first, first + BATCH_ROWS),
      (_, k) => new Raw(bytesOfRows(rows, first + k)),
    );
  }
}
