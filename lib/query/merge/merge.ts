import { Raw } from '../../codec/values';
import { flag, integerIn, invalidArgument, oneOf, refuse } from '../../core/arguments';
import { heap } from '../../core/addon';
import { unpooled } from '../../core/bytes';
import { checkOptionNames } from '../../core/option-names';
import { Context, type EncodedContext } from '../context';
import { eachOf } from '../each';
import { followRounds, type FollowQueryOptions } from '../following';
import { fieldPath } from '../operands';
import { BATCH_ROWS, Query, type AnyQuery } from '../query';
import { iterateAsync, type Expand } from '../rounds';
import { limitOf, NO_LIMIT, unheard, type Settings } from '../spec';
import { compare, Feed, Round, type Held } from './feed';
import { Feeds } from './feeds';
import { Heap } from './heap';

/** Where a merged row comes from. */
export interface Origin {
  /** The index of the row's query in the array passed to {@link merge}. */
  source: number;
  /** The position of the record in its log. */
  position: number;
}

/** A batch of {@link Merged.encoded}. */
export interface MergedEncodedRows extends EncodedContext {
  /** The index of each row's query. */
  readonly sources: Uint32Array;
}

/** Options for {@link merge}. */
export interface MergeOptions {
  /**
   * The path of the time to merge by, or an array with one path for each query.
   *
   * @defaultValue `'$time'`
   */
  by?: string | readonly string[] | undefined;
  /**
   * What to do with a query whose rows have no time. `'refuse'` throws `ERR_PATH_ABSENT`, and
   * `'oldest'` treats its rows as older than all others.
   *
   * @defaultValue `'refuse'`
   */
  untimed?: 'refuse' | 'oldest' | undefined;
  /**
   * Returns the newest rows first.
   *
   * @defaultValue `false`
   */
  reverse?: boolean | undefined;
  /**
   * The maximum number of rows. Context rows are not counted.
   *
   * @defaultValue No limit.
   */
  limit?: number | undefined;
  /**
   * How many milliseconds out of order a log may be. It is also how long `follow` waits for a quiet
   * log.
   *
   * @defaultValue 1,000
   */
  lateMs?: number | undefined;
  /**
   * Called for each row that is more than `lateMs` late, and so is returned out of order.
   *
   * @defaultValue The first late row emits a process warning.
   */
  onLate?: ((late: Origin & { ms: number }) => void) | undefined;
  /**
   * Returns each row as `{ source, position, row }`.
   *
   * @defaultValue `false`
   */
  withSource?: boolean | undefined;
  /**
   * Returns each row as a `Raw` of its stored bytes.
   *
   * @defaultValue `false`
   */
  raw?: boolean | undefined;
}

/** The type of the rows that {@link merge} yields, given the queries' row type and the options. */
export type MergedRow<Row, Options> = Options extends { withSource: true }
  ? Origin & { row: Options extends { raw: true } ? Raw : Row }
  : Options extends { raw: true }
    ? Raw
    : Row;

type RowOf<Q> =
  Q extends Context<infer Row> ? Row : Q extends AsyncIterable<infer Row> ? Row : never;

/** Past this many rows within `lateMs`, the earliest is given without waiting. */
const MOST_HELD = 1_000_000;
/**
 * Out-of-order rows are held on the heap, so free heap is checked each time this many more are
 * held.
 */
const [WEIGHED_STEP, HELD_BYTES] = [2 ** 14, 256];

/**
 * The rows of several queries in order of time, as {@link merge} returns them. Each loop runs the
 * queries again.
 */
export class Merged<Row> implements AsyncIterable<Row> {
  /** @internal */
  constructor(
    private readonly queries: readonly (Query | Context<unknown>)[],
    private readonly paths: readonly string[],
    private readonly options: Required<Omit<MergeOptions, 'by'>>,
  ) {}

  /** Iterates over the merged rows. */
  [Symbol.asyncIterator](): AsyncIterator<Row> {
    return eachOf(this.batches());
  }

  /**
   * Yields the existing rows, and then each new row at most `lateMs` after it is appended.
   *
   * @throws `ERR_INVALID_ARGUMENT` if a query has context.
   */
  follow(options: FollowQueryOptions = {}): AsyncGenerator<Row, void> {
    return eachOf(this.batches({ follow: options }));
  }

  /**
   * Yields the rows in arrays of up to 1,000, which saves `for await` a promise for each row. With
   * `follow`, it continues with new rows.
   */
  batches(options: { follow?: FollowQueryOptions } = {}): AsyncGenerator<Row[], void> {
    return this.run((held) => this.rowOf(held), followOf('batches', options));
  }

  /**
   * Yields batches as {@link batches} does, but as CBOR, so that you can print or copy them without
   * decoding.
   */
  encoded(options: { follow?: FollowQueryOptions } = {}): AsyncGenerator<MergedEncodedRows, void> {
    return joinEach(this.run(storedRowOf, followOf('encoded', options)));
  }

  private async *run<T>(
    rowOf: (held: Held) => T,
    follow: FollowQueryOptions | undefined,
  ): AsyncGenerator<T[], void> {
    const { lateMs, onLate } = this.options;
    let { limit } = this.options;
    const hasContext = this.queries.some((query) => query instanceof Context);
    if (hasContext && follow) refuse('a query with context cannot be followed');
    const limits = hasContext && limit !== NO_LIMIT ? await this.matchesWithinLimit() : undefined;
    if (limits) limit = NO_LIMIT;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ...(follow?.signal ? [follow.signal] : [])]);
    const feeds = new Feeds(
      this.queries.map((_, source) =>
        this.feedOf(source, follow && { ...follow, signal }, limits?.[source]),
      ),
    );
    const held = new Heap<Held>((a, b) => (compare(a, b) || a.number - b.number) < 0);
    let heldRows = 0;
    let weighedAt = WEIGHED_STEP;
    const latest = { seconds: -Infinity, nanos: 0 };
    const batch: T[] = [];
    try {
      while (limit > 0) {
        const { top } = held;
        const isFull = heldRows >= MOST_HELD;
        const behind = isFull ? undefined : feeds.furthestBehind(top);
        if (behind?.hasRow) {
          const rows = behind.take();
          feeds.noteProgress();
          heldRows++;
          if (rows) held.push(rows);
          if (held.size < weighedAt) continue;
          weighedAt += WEIGHED_STEP;
          heap.require(2 * WEIGHED_STEP * HELD_BYTES, 'the rows within `lateMs`', 'lower `lateMs`');
          continue;
        }
        const waitMs = !top
          ? Infinity
          : isFull || !feeds.isAnyQuietBefore(top)
            ? 0
            : top.seenAt + lateMs - performance.now();
        if (behind || !top || waitMs > 0) {
          // Feeds may wake while a batch is out, so the decision is then made anew.
          if (batch.length > 0) yield batch.splice(0);
          else if (behind) await feeds.refill();
          else if (!(await feeds.wake(waitMs))) break;
          continue;
        }

        const ms = (latest.seconds - top.seconds) * 1e3 + (latest.nanos - top.nanos) / 1e6;
        if (ms > 0) onLate({ source: top.source, position: top.position, ms });
        else [latest.seconds, latest.nanos] = [top.seconds, top.nanos];
        batch.push(rowOf(top));
        limit--;
        heldRows--;
        if (top.moveTo(top.index + 1)) held.sinkTop();
        else held.pop();
        if (batch.length < BATCH_ROWS) continue;
        yield batch.splice(0);
        signal.throwIfAborted();
      }
      if (batch.length > 0) yield batch;
    } finally {
      stop.abort();
      await feeds.close();
    }
  }

  /** How many of each query's matches are within the limit, which counts no context. */
  private async matchesWithinLimit(): Promise<number[]> {
    const queries = this.queries.map(
      ({ records, settings }) => new Query(records, { ...unheard(settings), columns: [] }),
    );
    const counts = queries.map(() => 0);
    const matches = new Merged(queries, this.paths, { ...this.options, onLate: () => {} });
    for await (const { sources } of matches.encoded())
      for (const source of sources) counts[source]!++;
    return counts;
  }

  private feedOf(source: number, follow: FollowQueryOptions | undefined, limit?: number): Feed {
    const query = this.queries[source]!;
    const { records, settings: own } = query;
    const { reverse } = this.options;
    const timePath = this.paths[source]!;
    const settings: Settings = {
      ...own,
      range: { ...own.range, reverse },
      limit: limit ?? own.limit,
      output: { name: 'rows', timePath },
    };
    const whole: Expand<Round> = (rows, run) => [new Round(rows, run)];
    const rounds =
      query instanceof Context
        ? query.rounds(settings, whole)
        : follow
          ? followRounds(records, settings, whole, { ...follow, keepsBytes: true })
          : iterateAsync(records, settings, whole, { keepsBytes: true });
    return new Feed(source, rounds, timePath, this.options);
  }

  private rowOf(held: Held): Row {
    const { source, round, index, position } = held;
    const row = this.options.raw ? new Raw(round.bytesAt(index)) : round.valueAt(index);
    return (this.options.withSource ? { source, position, row } : row) as Row;
  }
}

function followOf(
  call: string,
  options: { follow?: FollowQueryOptions },
): FollowQueryOptions | undefined {
  checkOptionNames(call, options, { follow: true });
  checkOptionNames('follow', options.follow, { signal: true, pollMs: true });
  return options.follow;
}

type StoredRow = Origin & { bytes: Uint8Array; match: number };

function storedRowOf({ source, position, round, index }: Held): StoredRow {
  return { source, position, bytes: round.bytesAt(index), match: round.rows.matches?.[index] ?? 1 };
}

async function* joinEach(
  batches: AsyncIterable<StoredRow[]>,
): AsyncGenerator<MergedEncodedRows, void> {
  for await (const rows of batches) {
    let end = 0;
    yield {
      bytes: unpooled(...rows.map(({ bytes }) => bytes)),
      ends: new Float64Array(rows.map(({ bytes }) => (end += bytes.length))),
      positions: new Float64Array(rows.map(({ position }) => position)),
      sources: new Uint32Array(rows.map(({ source }) => source)),
      matches: new Uint8Array(rows.map(({ match }) => match)),
    };
  }
}

function warnOnce(): NonNullable<MergeOptions['onLate']> {
  let hasWarned = false;
  return ({ source, position, ms }) => {
    if (!hasWarned)
      process.emitWarning(
        `record ${position} of query ${source} came ${ms} ms out of order; raise \`lateMs\``,
      );
    hasWarned = true;
  };
}

/**
 * Merges the rows of several queries in order of time. Each log must be roughly in order, but the
 * logs may store their times in different forms.
 *
 * Ties are ordered by query, and then by position. No row is dropped. The merge buffers `lateMs`
 * worth of rows.
 *
 * @throws `ERR_INVALID_ARGUMENT` if a query has `orderBy` or `latestBy`, or has `reverse` when the
 * merge does not.
 * @throws `ERR_PATH_ABSENT` during iteration, if a query's rows have no time and `untimed` is not
 * `'oldest'`.
 * @example
 * ```js
 * import { merge, openSequence } from 'cborseek';
 *
 * const log = openSequence('events.cbor');
 * const queries = ['api', 'web'].map((service) => log.query({ where: { service } }));
 * const services = [];
 * for await (const row of merge(queries, { limit: 2 })) services.push(row.service);
 * console.log(services); // [ 'api', 'web' ]
 * log.close();
 * ```
 */
export function merge<
  const Queries extends readonly (AnyQuery | Context<unknown>)[],
  const Options extends MergeOptions = object,
>(queries: Queries, options?: Options): Merged<MergedRow<RowOf<Queries[number]>, Options>> {
  const given: unknown = queries;
  if (
    !Array.isArray(given) ||
    !given.every((query) => query instanceof Query || query instanceof Context)
  )
    throw invalidArgument('queries', 'an array of what `query()` gives', queries);
  const names = {
    by: true,
    untimed: true,
    reverse: true,
    limit: true,
    lateMs: true,
    onLate: true,
    withSource: true,
    raw: true,
  } as const;
  checkOptionNames<MergeOptions>('merge', options, names);
  const { by, lateMs = 1000, onLate = warnOnce() }: MergeOptions = options ?? {};
  const reverse = flag('reverse', options?.reverse);
  if (typeof by === 'object' && by?.length !== given.length)
    throw invalidArgument('by', 'a path, or one for each query', by);
  if (typeof onLate !== 'function') throw invalidArgument('onLate', 'a function', onLate);
  if (
    given.some(({ settings }) => settings.order.length > 0 || (settings.range.reverse && !reverse))
  )
    throw invalidArgument(
      'each query',
      "in the log's order; `merge` has its own `reverse`",
      queries,
    );
  if (given.some(({ settings }) => settings.latestBy !== undefined))
    throw invalidArgument('each query', 'without `latestBy`', queries);
  if (reverse && given.some((query) => query instanceof Context))
    throw invalidArgument('reverse', 'left out for a query with context', reverse);
  const paths = given.map((_, k) =>
    fieldPath('by', typeof by === 'object' ? by[k] : (by ?? '$time')),
  );
  return new Merged(given, paths, {
    untimed: oneOf('untimed', options?.untimed ?? 'refuse', ['refuse', 'oldest']),
    reverse,
    limit: limitOf(options?.limit),
    lateMs: integerIn('lateMs', lateMs, 0, 2 ** 31 - 1),
    onLate,
    withSource: flag('withSource', options?.withSource),
    raw: flag('raw', options?.raw),
  });
}
