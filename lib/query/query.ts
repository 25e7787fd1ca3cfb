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

/** Each loop runs the query anew. `for await` scans off the event loop, a little ahead of you. */
export interface Results<T> extends Iterable<T>, AsyncIterable<T> {}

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
  /** The paths whose stored columns would be read, if any would. */
  columns?: string[];
}

/** @internal */
export const BATCH_ROWS = 1000;
const BATCH_BYTES = 256 * 1024;
/** A byte of a row can take hundreds once it is built. */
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
    return this.singly((rows, run) => this.decodeTapes(rows, run))[Symbol.iterator]();
  }

  [Symbol.asyncIterator](): AsyncIterator<Row> {
    return this.singly((rows, run) => this.decodeTapes(rows, run))[Symbol.asyncIterator]();
  }

  /** Arrays of up to 1,000 rows, which spare `for await` a promise for each. */
  batches(): Results<Row[]> {
    return this.results((rows, run) => this.decodeBatches(rows, run));
  }

  /** All the rows. More than the heap can hold are `ERR_LIMIT`. */
  async toArray(): Promise<Row[]> {
    const all: Row[] = [];
    const budget = new HeapBudget(heap, 'the rows', 'set `limit`, or loop over them');
    const tapes = this.results((rows, run) => this.decodeTapes(rows, run, budget));
    for await (const some of tapes) all.push(...some);
    return all;
  }

  /** The rows so far, and then each new one as it is appended, until `limit` or `signal` ends it. */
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

  /** Each row after the position of its record. To resume, start at the last position plus one. */
  entries(): Results<[position: number, row: Row]> {
    return this.singly((rows, run) => this.decodeEntries(rows, run));
  }

  /** The matches with so many records on each side, as `grep -C` gives them. `limit` counts the matches. */
  withContext(options: ContextOptions): Context<Row> {
    return new Context(this.records, this.settings, options);
  }

  /** Rows as CBOR, a megabyte or a few at a time, to print or to copy without building them. */
  encoded(): Results<EncodedRows> {
    return this.results((rows) => [rows], { keepsBytes: true });
  }

  /**
   * Up to 1,000 rows at a time, with the bookmark that `after` resumes from. The last page may have
   * no rows, and pass records that did not match. With `reverse`, the pages go from the newest to the oldest.
   */
  pages(options: PageOptions & { raw: true }): AsyncIterable<Page<Raw>>;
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

  /** The types that columns would have. They are those of the whole log, from its stripes or else from a scan. */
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
    const { records } = this;
    const settings = await withFixedEnd(records, this.settings, given);
    return new Columns(records, settings, await inferSchema(records, settings, given));
  }

  /** The number of matches, up to `limit`. Nothing is built for them. */
  async count(): Promise<number> {
    const [{ count }] = (await this.withSettings({ order: [] }).aggregate({})) as [
      { count: number },
    ];
    return count;
  }

  /** One flat row for each group of the matches. Memory grows with the groups alone. */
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

  /** As {@link aggregate}, but as a CBOR sequence, which keeps times at their full precision. */
  async aggregateEncoded(spec: AggregateSpec): Promise<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for await (const { bytes } of this.grouped(spec).encoded()) pieces.push(bytes);
    return new Uint8Array(unpooled(...pieces).buffer);
  }

  /**
   * What the rows, a count or an aggregate would read if no `limit` ended them. It reads only indexes
   * and summaries, but a file with no index is scanned for its length.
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
   * Why the filter, the selection or an aggregate would pass over values, or find none: a field that is
   * absent or of another type, a time with no zone, and the like. It tests every record in the range, or
   * a sample of a remote log. A {@link Diagnosis} finds the same while the query itself runs.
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

  /** The values of each array in turn. An abort or a `close()` takes effect at the next one. */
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
    // An empty log has no batch in which a bookmark would be found out.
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
      // The record itself fails in the same way, and says where in the file.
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
