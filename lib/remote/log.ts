import type { Resource } from '../core/arena';
import { invalidArgument } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import type { AggregateSpec } from '../query/aggregate';
import { probeFor, type BisectOptions } from '../query/bisect';
import type { Comparable } from '../query/operands';
import { explanationOf, Query, type Explanation } from '../query/query';
import type { FieldAt, Row, TypedPath } from '../query/row-types';
import { settingsOf, type QuerySpec, type Select } from '../query/spec';
import type { DatasetInfo } from '../read/dataset/dataset';
import type { FieldsOptions, FieldSurvey } from '../read/fields';
import type { FieldSummary } from '../read/summaries';
import { RANGE_OPTIONS, type Range } from '../sources/collection';
import type { LogRange } from '../sources/positions';
import type { ByteSource } from './byte-source';
import { entriesOf } from './entries';
import { sessionOf, type RemoteOptions, type Transfer } from './options';
import { RemoteRecords } from './records';

/**
 * What a remote query would read. `requests` and `bytes` count what it would fetch beyond what
 * `explain` has already fetched.
 */
export interface RemoteExplanation extends Explanation, Transfer {}

/**
 * A query on a remote log. All of its results are asynchronous, and it has no `pages` or `follow`.
 */
export type RemoteQuery<R = unknown, T = R, Missing = undefined> = Omit<
  Query<R, T, Missing>,
  'explain' | 'pages' | 'follow' | typeof Symbol.iterator
> & {
  /** Resolves to what the query would read, and the requests and bytes that it would need. */
  explain(aggregate?: AggregateSpec | 'count'): Promise<RemoteExplanation>;
};

const MOST_AT_ONCE = 256;

async function explain(
  records: RemoteRecords,
  query: Query,
  aggregate?: AggregateSpec | 'count',
): Promise<RemoteExplanation> {
  const run = query.runToExplain(aggregate);
  const supply = run.supplyOf(records);
  try {
    const transfer = await supply.foresee();
    return { ...explanationOf(supply.plans), ...transfer };
  } finally {
    supply.close();
    run.close();
  }
}

/**
 * A log in S3 or on an HTTP server, as it was when {@link openRemote} opened it. Each call fetches
 * only what it needs.
 */
export class RemoteLog<T = unknown> implements Resource, AsyncIterable<T> {
  /** @internal */
  constructor(
    /** @internal */
    private readonly records: RemoteRecords,
  ) {}

  /** The position of the first record, which is above 0 for a rotated log that has lost old segments. */
  get start(): number {
    return this.records.start;
  }

  /** The position just after the last record. */
  get end(): number {
    return this.records.end;
  }

  /** The number of records. */
  get length(): number {
    return this.records.length;
  }

  /** The names of the log's files, without query strings. */
  get files(): string[] {
    return this.records.members.map(({ entry }) => entry.name);
  }

  /** Returns the name and the range of positions of each log, in order. */
  logs(): LogRange[] {
    return this.records.positions.logs();
  }

  /**
   * Resolves to the record at a position, or `undefined` if there is none. A negative position
   * counts from the end. It takes one or two requests.
   */
  async at(position: number): Promise<T | undefined> {
    return (await this.getMany([position]))[0];
  }

  /** Resolves to one field of one record, or `undefined` if it is absent. */
  get<R, P extends string>(
    this: RemoteLog<R>,
    position: number,
    path: TypedPath<R, P>,
  ): Promise<FieldAt<R, P> | undefined>;
  /** Resolves to one field of one record, as the type `V` that you name. */
  get<V = unknown>(position: number, path: string): Promise<V | undefined>;
  async get<V>(position: number, path: string): Promise<V | undefined> {
    return (await this.getMany<V>([position], path))[0];
  }

  /** Resolves to the record at each position, and makes several requests at once. */
  getMany(positions: Iterable<number>): Promise<(T | undefined)[]>;
  /** Resolves to one field of the record at each position. */
  getMany<R, P extends string>(
    this: RemoteLog<R>,
    positions: Iterable<number>,
    path: TypedPath<R, P>,
  ): Promise<(FieldAt<R, P> | undefined)[]>;
  /** Resolves to one field of the record at each position, as the type `V` that you name. */
  getMany<V = unknown>(positions: Iterable<number>, path: string): Promise<(V | undefined)[]>;
  async getMany(positions: Iterable<number>, path?: string): Promise<unknown[]> {
    const { records } = this;
    const absolute = Array.from(positions, (position) => records.absolute('position', position));
    const read = (position: number): unknown => {
      if (!records.holds(position)) return undefined;
      const [sequence, item] = records.place(position);
      return path === undefined ? sequence.at(item) : sequence.get(item, path);
    };
    const values: unknown[] = [];
    while (values.length < absolute.length) {
      const some = absolute.slice(values.length, values.length + MOST_AT_ONCE);
      values.push(...(await records.withRecords(some, () => some.map(read))));
    }
    return values;
  }

  /** Returns the records of a range in order, and fetches ahead of the consumer. */
  values(range?: Range): AsyncIterable<T> {
    checkOptionNames('a range', range, RANGE_OPTIONS);
    return this.query(range) as AsyncIterable<T>;
  }

  /** Iterates over all the records in order. */
  [Symbol.asyncIterator](): AsyncIterator<T> {
    return this.values()[Symbol.asyncIterator]();
  }

  /**
   * Resolves to the first position whose field is at or past the value, in a log sorted by that
   * field. Each probe takes a request.
   *
   * @throws `ERR_NOT_SORTED` if the search meets records that are out of order.
   */
  bisect(path: string, value: Comparable, options?: BisectOptions): Promise<number> {
    const { records } = this;
    return records.withTask(undefined, async (task) => {
      const { answer, earlier, isAtOrPast } = await records.settle(task, () =>
        probeFor(records, path, value, options),
      );
      for await (const [position] of earlier?.entries() ?? [])
        if (await records.settle(task, () => isAtOrPast!(position))) return position;
      return answer;
    });
  }

  /**
   * Creates a query, as on a local log. The query fetches the summaries that it needs, and then the
   * blocks that they do not rule out.
   */
  query<R, const S extends Select | undefined = undefined, M extends null | undefined = undefined>(
    this: RemoteLog<R>,
    spec?: QuerySpec<S, M>,
  ): RemoteQuery<Row<R, S, M>, R, M> {
    const { records } = this;
    const query = new Query<Row<R, S, M>, R, M>(records, settingsOf(spec));
    const explained = {
      explain: (aggregate?: AggregateSpec | 'count') => explain(records, query, aggregate),
    };
    return Object.assign(query as Omit<typeof query, 'explain'>, explained);
  }

  /**
   * Opens each file, and resolves to its description and summaries. With `fields`, it also lists
   * the paths in each file's first 1,000 records.
   */
  async info(
    options?: Pick<FieldsOptions, 'raw'> & { fields?: boolean },
  ): Promise<
    (DatasetInfo['files'][number] & Partial<FieldSurvey> & { summaries: FieldSummary[] })[]
  > {
    checkOptionNames('info', options, { fields: true, raw: true });
    const { records } = this;
    const files = [];
    for (const [index, { entry }] of records.members.entries()) {
      const described = await records.withTask(undefined, async (task) => {
        const { sequence } = await records.use(index, task);
        const fields = (): FieldSurvey =>
          sequence.fields({ end: Math.min(sequence.length, 1000), raw: options?.raw });
        return records.settle(task, () => ({
          summaries: sequence.summaries(),
          ...sequence.info(),
          ...(options?.fields && fields()),
        }));
      });
      files.push({ ...described, file: entry.name, start: records.positions.originOf(index) });
    }
    return files;
  }

  /** Returns the number of requests made and bytes fetched so far. */
  transfer(): Transfer {
    return { ...this.records.session.transfer };
  }

  /** Aborts all requests, and frees the fetched data. */
  close(): void {
    this.records.session.options.arena?.release(this);
    this.records.close();
  }

  /** Calls {@link close} at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }
}

/**
 * Opens an `http(s)://` URL, an `s3://` URL or a {@link ByteSource}, or a list of them as one log.
 * An S3 URL may name a rotated log, a folder or a glob.
 *
 * Opening fetches the end of each file. For a rotated log, it fetches only the end of the last
 * segment.
 *
 * @throws `ERR_REMOTE` if the server refuses or keeps failing.
 * @example
 * ```js
 * import { openRemote } from 'cborseek/remote';
 *
 * const log = await openRemote('http://localhost:8080/events.cbor');
 * console.log(log.length, await log.get(0, 'service')); // 1000 api
 * log.close();
 * ```
 */
export async function openRemote<T = unknown>(
  source: string | URL | ByteSource | readonly (string | URL | ByteSource)[],
  options: RemoteOptions = {},
): Promise<RemoteLog<T>> {
  const records = new RemoteRecords(sessionOf(options));
  if (options.signal && typeof options.signal.throwIfAborted !== 'function')
    throw invalidArgument('signal', 'an AbortSignal', options.signal);
  try {
    await records.withTask(options.signal, async (task) =>
      records.take(await entriesOf(records.session, [source].flat(), task.signal), task),
    );
    const log = new RemoteLog<T>(records);
    options.arena?.requireOpen();
    options.arena?.adopt(log);
    return log;
  } catch (error) {
    records.close();
    throw error;
  }
}
