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

/** With the requests that the query would make, and their bytes, beside what explaining it has fetched. */
export interface RemoteExplanation extends Explanation, Transfer {}

/** A query whose every result is awaited. It has no bookmarks, and cannot be followed. */
export type RemoteQuery<R = unknown, T = R, Missing = undefined> = Omit<
  Query<R, T, Missing>,
  'explain' | 'pages' | 'follow' | typeof Symbol.iterator
> & {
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

/** A log in S3 or behind HTTP, as it was when it was opened. Each call fetches only what it needs. */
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

  get end(): number {
    return this.records.end;
  }

  get length(): number {
    return this.records.length;
  }

  /** The names of its files, with no query string. */
  get files(): string[] {
    return this.records.members.map(({ entry }) => entry.name);
  }

  /** The name and the range of each log, in order. */
  logs(): LogRange[] {
    return this.records.positions.logs();
  }

  /** One record; a negative position counts from the end. It takes a request or two. */
  async at(position: number): Promise<T | undefined> {
    return (await this.getMany([position]))[0];
  }

  /** One field of one record. */
  get<R, P extends string>(
    this: RemoteLog<R>,
    position: number,
    path: TypedPath<R, P>,
  ): Promise<FieldAt<R, P> | undefined>;
  get<V = unknown>(position: number, path: string): Promise<V | undefined>;
  async get<V>(position: number, path: string): Promise<V | undefined> {
    return (await this.getMany<V>([position], path))[0];
  }

  /** As {@link at} or {@link get} for each position, with several requests at once. */
  getMany(positions: Iterable<number>): Promise<(T | undefined)[]>;
  getMany<R, P extends string>(
    this: RemoteLog<R>,
    positions: Iterable<number>,
    path: TypedPath<R, P>,
  ): Promise<(FieldAt<R, P> | undefined)[]>;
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

  /** Records in order, fetched ahead. */
  values(range?: Range): AsyncIterable<T> {
    checkOptionNames('a range', range, RANGE_OPTIONS);
    return this.query(range) as AsyncIterable<T>;
  }

  [Symbol.asyncIterator](): AsyncIterator<T> {
    return this.values()[Symbol.asyncIterator]();
  }

  /** As a local log's. It takes a request for each probe. */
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

  /** As a local log's. It fetches the summaries that it asks, and the blocks that they do not rule out. */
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

  /** Describes each file, with its summaries, and with `fields` the paths in its first records. It opens each. */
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

  /** The requests and the bytes so far. */
  transfer(): Transfer {
    return { ...this.records.session.transfer };
  }

  /** Stops all its requests, and frees what it has fetched. */
  close(): void {
    this.records.session.options.arena?.release(this);
    this.records.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/**
 * Opens an `http(s)://` or `s3://` URL, a source of your own, or a list of these as one log. In S3 the
 * name may be that of a rotated log, a folder or a glob. It fetches the end of each file,
 * but of a rotated log only that of the last.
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
