import { Raw } from '../../codec/values';
import { flag, integerIn, invalidArgument } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import { followRounds, type FollowQueryOptions } from '../following';
import { pathOf } from '../operands';
import { BATCH_ROWS, Query, type AnyQuery } from '../query';
import { decodeRow, iterateAsync } from '../rounds';
import { bytesOfRow, type Run } from '../run';
import { limitOf } from '../spec';
import { compare, Feed, type Held, type Round } from './feed';
import { Heap } from './heap';

/** Where a merged row comes from. */
export interface Origin {
  /** The index of its query. */
  source: number;
  position: number;
}

/** For {@link merge}. */
export interface MergeOptions {
  /** The path of the time, or one for each query. By default, the first of `ts`, `time`, `timestamp` and `@timestamp` that a record has. */
  by?: string | readonly string[];
  /** The newest first. */
  reverse?: boolean;
  limit?: number;
  /** How far out of order a log may be, and how long following waits for a quiet one. 1,000 by default. */
  lateMs?: number;
  /** Called for a row that is later than that, and so comes out of order. By default the first is a process warning. */
  onLate?: (late: Origin & { ms: number }) => void;
  /** Gives each row as `{ source, position, row }`. */
  withSource?: boolean;
  /** Each row is a `Raw` of its stored bytes. */
  raw?: boolean;
}

/** What {@link merge} gives for rows `Row` under these options. */
export type MergedRow<Row, Options> = Options extends { withSource: true }
  ? Origin & { row: Options extends { raw: true } ? Raw : Row }
  : Options extends { raw: true }
    ? Raw
    : Row;

type RowOf<Q> = Q extends AsyncIterable<infer Row> ? Row : never;

const TIME_PATHS = ['ts', 'time', 'timestamp', '@timestamp'];
/** Past this many rows within `lateMs`, the earliest is given without waiting. */
const MOST_HELD = 1_000_000;

/** The rows of several queries, in order of time. Each loop runs them anew. */
export class Merged<Row> implements AsyncIterable<Row> {
  /** @internal */
  constructor(
    private readonly queries: readonly Query[],
    private readonly paths: readonly (readonly string[])[],
    private readonly options: Required<Omit<MergeOptions, 'by'>>,
  ) {}

  [Symbol.asyncIterator](): AsyncIterator<Row> {
    return singly(this.run());
  }

  /** Goes on with new rows as they are appended, each after at most `lateMs`. */
  follow(options: FollowQueryOptions = {}): AsyncGenerator<Row, void> {
    return singly(this.batches({ follow: options }));
  }

  /** Arrays of up to 1,000 rows, which spare `for await` a promise for each. */
  batches(options: { follow?: FollowQueryOptions } = {}): AsyncGenerator<Row[], void> {
    checkOptionNames('batches', options, { follow: true });
    checkOptionNames('follow', options.follow, { signal: true, pollMs: true });
    return this.run(options.follow);
  }

  private async *run(follow?: FollowQueryOptions): AsyncGenerator<Row[], void> {
    const { lateMs, onLate } = this.options;
    let { limit } = this.options;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ...(follow?.signal ? [follow.signal] : [])]);
    const feeds = this.queries.map((_, source) =>
      this.feedOf(source, follow && { ...follow, signal }),
    );
    const held = new Heap<Held>((a, b) => (compare(a, b) || a.number - b.number) < 0);
    let latest: Held | undefined;
    const batch: Row[] = [];
    try {
      while (limit > 0) {
        const { top } = held;
        const isFull = held.size >= MOST_HELD;
        const behind = isFull ? undefined : furthestBehind(feeds, top);
        const row = behind?.take();
        if (row) {
          held.push(row);
          continue;
        }
        const waitMs = !top
          ? Infinity
          : isFull || !feeds.some((feed) => isQuietBefore(feed, top))
            ? 0
            : top.seenAt + lateMs - performance.now();
        if (behind || waitMs > 0) {
          // Feeds may wake while a batch is out, so the decision is then made anew.
          if (batch.length > 0) yield batch.splice(0);
          else if (behind) await behind.refill();
          else if (!(await wake(feeds, waitMs))) break;
          continue;
        }

        held.pop();
        const ms = latest
          ? (latest.seconds - top!.seconds) * 1e3 + (latest.nanos - top!.nanos) / 1e6
          : 0;
        if (ms > 0) onLate({ ...originOf(top!), ms });
        else latest = top;
        limit--;
        if (batch.push(this.rowOf(top!)) < BATCH_ROWS) continue;
        yield batch.splice(0);
        signal.throwIfAborted();
      }
      if (batch.length > 0) yield batch;
    } finally {
      stop.abort();
      await Promise.all(feeds.map((feed) => feed.close()));
    }
  }

  private feedOf(source: number, follow: FollowQueryOptions | undefined): Feed {
    const { records, settings: own } = this.queries[source]!;
    const { reverse, lateMs } = this.options;
    const timePaths = this.paths[source]!;
    const settings = { ...own, range: { ...own.range, reverse }, timePaths };
    const whole = (rows: Native.Rows, run: Run): Round[] => [{ rows, run }];
    const rounds = follow
      ? followRounds(records, settings, whole, { ...follow, keepsBytes: true })
      : iterateAsync(records, settings, whole, { keepsBytes: true });
    return new Feed(source, rounds, timePaths, reverse ? -1 : 1, lateMs);
  }

  private rowOf(held: Held): Row {
    const { rows, run } = held.round;
    const row = this.options.raw
      ? new Raw(bytesOfRow(rows, held.index))
      : decodeRow(rows, held.index, run);
    return (this.options.withSource ? { ...originOf(held), row } : row) as Row;
  }
}

/** Of the feeds that have more at hand, and could give a row before `top`. */
function furthestBehind(feeds: readonly Feed[], top: Held | undefined): Feed | undefined {
  let found: Feed | undefined;
  for (const feed of feeds)
    if (feed.state === 'reading' && (!found || compare(feed.horizon, found.horizon) < 0))
      found = feed;
  return found && (!top || compare(found.horizon, top) < 0) ? found : undefined;
}

function isQuietBefore(feed: Feed, top: Held): boolean {
  return feed.state === 'idle' && compare(feed.horizon, top) < 0;
}

/** Waits that long, or until a quiet feed has more. False if nothing can come. */
async function wake(feeds: readonly Feed[], ms: number): Promise<boolean> {
  const quiet = feeds.filter(({ state }) => state === 'idle');
  if (quiet.length === 0) return false;
  let timer: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve) => {
    for (const feed of quiet) feed.onWake = resolve;
    if (ms !== Infinity) timer = setTimeout(resolve, ms);
  });
  clearTimeout(timer);
  return true;
}

function originOf({ source, round, index }: Held): Origin {
  return { source, position: round.rows.positions[index]! };
}

async function* singly<Row>(batches: AsyncIterable<Row[]>): AsyncGenerator<Row, void> {
  for await (const batch of batches) yield* batch;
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
 * Merges queries on logs that are each roughly in order of time, however they spell it. Ties go by query,
 * then by position. No row is dropped, and memory grows with those within `lateMs`.
 */
export function merge<
  const Queries extends readonly AnyQuery[],
  const Options extends MergeOptions = object,
>(queries: Queries, options?: Options): Merged<MergedRow<RowOf<Queries[number]>, Options>> {
  const given: unknown = queries;
  if (!Array.isArray(given) || !given.every((query): query is Query => query instanceof Query))
    throw invalidArgument('queries', 'an array of what `query()` gives', queries);
  const names = {
    by: true,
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
  const paths = given.map((_, k) =>
    by === undefined ? TIME_PATHS : [pathOf('by', typeof by === 'object' ? by[k] : by)],
  );
  return new Merged(given, paths, {
    reverse,
    limit: limitOf(options?.limit),
    lateMs: integerIn('lateMs', lateMs, 0, 2 ** 31 - 1),
    onLate,
    withSource: flag('withSource', options?.withSource),
    raw: flag('raw', options?.raw),
  });
}
