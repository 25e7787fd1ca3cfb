import { isPlainObject } from '../codec/shapes';
import { flag, integerIn, invalidArgument, oneOf, refuse } from '../core/arguments';
import { checkTaskOptions, type TaskOptions } from '../core/task-options';
import { CborseekError } from '../core/errors';
import { coreCount, MAX_THREADS } from '../core/cores';
import type { Bounds, Range } from '../sources/collection';
import type { Parts } from '../sources/part';
import { bookmarkOf, type Bookmark } from './bookmark';
import type { Doubt } from './doubts';
import { pathOf, withKeys } from './operands';
import type { Output, Report } from './request';
import {
  lowerRules,
  READING_OPTIONS,
  readingOptionsOf,
  type ReadingOptions,
  type ValueRules,
} from './rules';
import { boundOf } from './text/bounds';
import type { Time } from './times';
import { lowerWhere, type Filter } from './where';
import type { Where } from './where-types';

/** Paths, which also name the fields of each row; or an object of names and their paths. */
export type Select = readonly string[] | Readonly<Record<string, string>>;

/** Ascending or descending, in SQL's words or MongoDB's. */
export type SortOrder = 'asc' | 'desc' | 1 | -1;

/** The options of a query that say which records match. */
export interface FilterOptions extends ReadingOptions {
  /** Every record matches by default. */
  where?: Where | undefined;
  /** Only records whose `$time` is this or later: a `Date`, or text such as `'2024-03-01'`, `'15m'` or `'yesterday'`. */
  since?: Time | string | undefined;
  /** Only records whose `$time` is before this. */
  until?: Time | string | undefined;
}

/** What `query` takes. `onProgress` counts the bytes of one file after another. */
export interface QuerySpec<
  S extends Select | undefined = Select | undefined,
  M extends null | undefined = null | undefined,
>
  extends Range, FilterOptions, TaskOptions {
  /** Whole records by default. */
  select?: S | undefined;
  /** In place of `select`: the paths that whole records lose. */
  omit?: readonly string[] | undefined;
  /** `null` gives that for a selected or grouped field that is absent, and is otherwise left out. */
  missing?: M | undefined;
  /** Paths of the records, by which rows are sorted. Ties keep their order. */
  orderBy?: string | Readonly<Record<string, SortOrder>> | undefined;
  /**
   * A path. Of the matches that have the same value there, only the last is kept, before any sorting and
   * limit. A match that lacks the field is kept. Memory grows with the different values, up to 1 GiB.
   */
  latestBy?: string | undefined;
  /** The most matches, after any sorting. */
  limit?: number | undefined;
  /** `[k, n]`: part k, counted from 0, of n that divide the range evenly. A log that is not sealed needs an `end`. */
  shard?: readonly [number, number] | undefined;
  /** Leaves out the records that a bookmark from `pages()` has passed. */
  after?: Bookmark | null | undefined;
  /** The most that are used. One for each core by default. */
  threads?: number | undefined;
  /** Gathers the reasons to doubt the answer while the query runs. */
  diagnosis?: { doubts(): Promise<Doubt[]> } | undefined;
  /** @internal For tests, which ask how the scan got past the records. */
  onReport?: ((report: Report) => void) | undefined;
  /** @internal The bytes that a thread takes at a time, which tests make small. */
  grain?: number | undefined;
}

/** @internal A checked `QuerySpec`. */
export interface Settings extends TaskOptions {
  readonly range: Range;
  readonly shard: readonly [number, number] | undefined;
  readonly after: Bookmark | undefined;
  readonly filter: Filter;
  /** Names with their paths. */
  readonly columns: readonly (readonly [string, string])[] | undefined;
  /** Paths, each with whether it descends. */
  readonly order: readonly (readonly [string, boolean])[];
  readonly latestBy: string | undefined;
  readonly output: Output;
  readonly missingAsNull: boolean;
  readonly omitted: readonly string[];
  readonly reading: ReadingOptions;
  readonly rules: ValueRules;
  /** What `since` and `until` have added to the filter. */
  readonly window: { since?: Time; until?: Time };
  readonly limit: number;
  readonly threads: number;
  readonly grain: number | undefined;
  /** Whether it tests the records that summaries or a search could rule out. */
  readonly testsAll?: boolean;
  /** What it reads of its range. All of it by default. */
  readonly stretchesOf?: (bounds: Bounds) => Bounds[];
  readonly watcher: Watcher | undefined;
  /** Called when a run ends, in any way. */
  readonly onReport: ((report: Report) => void) | undefined;
}

/** @internal Has a scan count the sorts of the values that it tests and reads. */
export interface Watcher {
  /** Those whose text may be meant as a time or a number. */
  spelledPaths(settings: Settings): string[];
  note(records: Parts, settings: Settings, report: Report, hasReadAll: boolean): void;
}

const OPTIONS = [
  ...[
    'where',
    'select',
    'omit',
    'missing',
    'since',
    'until',
    'start',
    'end',
    'limit',
    'reverse',
    'shard',
  ],
  ...['after', 'orderBy', 'latestBy', 'threads', 'signal', 'onProgress', 'diagnosis'],
  ...Object.keys(READING_OPTIONS),
];

/** @internal */
export function settingsOf(options: QuerySpec = {}): Settings {
  const given: unknown = options;
  if (!isPlainObject(given)) throw invalidArgument('a query', 'an object', options);
  const { grain, onReport, ...spec } = options;
  withKeys('a query', spec, OPTIONS);
  checkTaskOptions(spec);
  const { start, end, missing } = spec;
  if (start !== undefined) integerIn('start', start, Number.MIN_SAFE_INTEGER);
  if (end !== undefined && end !== Infinity) integerIn('end', end, Number.MIN_SAFE_INTEGER);
  if (missing !== undefined && missing !== null) throw invalidArgument('missing', 'null', missing);
  const [reading, rules] = [readingOptionsOf(spec), lowerRules(spec)];
  const window = windowOf(spec);
  return {
    range: { start, end, reverse: flag('reverse', spec.reverse) },
    shard: shardOf(spec.shard),
    after: bookmarkOf(spec.after),
    filter: lowerWhere(withinWindow(spec.where, window), reading),
    columns: columnsOf(spec.select),
    order: ordersOf(spec.orderBy ?? {}),
    latestBy: latestByOf(spec),
    missingAsNull: missing === null,
    omitted: omittedOf(spec),
    reading,
    rules,
    window,
    limit: limitOf(spec.limit),
    threads: integerIn('threads', spec.threads ?? coreCount(), 1, MAX_THREADS),
    output: { name: 'rows' },
    grain,
    watcher: watcherOf(spec.diagnosis),
    onReport,
    signal: spec.signal,
    onProgress: spec.onProgress,
  };
}

/** @internal */
export const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** @internal For a side look at all the matches of a query, of which its caller hears nothing. */
export function plainly(settings: Settings): Settings {
  return {
    ...unheard(settings),
    range: { ...settings.range, reverse: false },
    order: [],
    latestBy: undefined,
    limit: NO_LIMIT,
  };
}

/** @internal */
export function unheard(settings: Settings): Settings {
  return { ...settings, onProgress: undefined, onReport: undefined, watcher: undefined };
}

/** @internal */
export function limitOf(limit: unknown = Infinity): number {
  return limit === Infinity ? NO_LIMIT : integerIn('limit', limit, 0);
}

/** @internal */
export function ordersOf(orderBy: unknown): [name: string, descending: boolean][] {
  const orders = typeof orderBy === 'string' ? { [orderBy]: 'asc' } : orderBy;
  if (!isPlainObject(orders))
    throw invalidArgument('orderBy', "a name, or an object such as { count: 'desc' }", orderBy);
  return Object.entries(orders).map(([name, order]) => [
    name,
    order !== 1 && (order === -1 || oneOf(`orderBy.${name}`, order, ['asc', 'desc']) === 'desc'),
  ]);
}

/** @internal For calls that go through the records in their order. */
export function refuseReordering(
  { range, shard, order, latestBy }: Settings,
  call: string,
  { takesReverse = false } = {},
): void {
  const given = {
    reverse: range.reverse && !takesReverse,
    shard,
    orderBy: order.length > 0,
    latestBy: latestBy !== undefined,
  };
  for (const [name, value] of Object.entries(given))
    if (value)
      throw new CborseekError('ERR_INVALID_ARGUMENT', `a query with \`${name}\` cannot ${call}`);
}

/** @internal */
export function windowOf(options: FilterOptions): Settings['window'] {
  const timeAt = (name: 'since' | 'until'): Time | undefined =>
    options[name] === undefined ? undefined : boundOf(name, options[name], options);
  return { since: timeAt('since'), until: timeAt('until') };
}

/** @internal */
export function withinWindow(
  where: Where | undefined,
  { since, until }: Settings['window'],
  path = '$time',
): Where | undefined {
  if (!since && !until) return where;
  const window = { [path]: { ...(since && { $gte: since }), ...(until && { $lt: until }) } };
  return where === undefined ? window : { $and: [where, window] };
}

function omittedOf({ omit = [], select }: QuerySpec): string[] {
  if (!Array.isArray(omit)) throw invalidArgument('omit', 'an array of paths', omit);
  if (omit.length > 0 && select !== undefined)
    throw invalidArgument('omit', 'left out with `select`', omit);
  return Array.from(omit, (path) => pathOf('each of omit', path));
}

function latestByOf({ latestBy, shard }: QuerySpec): string | undefined {
  if (latestBy === undefined) return undefined;
  if (shard !== undefined)
    refuse('a query with `latestBy` cannot be sharded, since a key may be in several shards');
  return pathOf('latestBy', latestBy);
}

function watcherOf(diagnosis: unknown): Watcher | undefined {
  const watcher = diagnosis as Watcher | undefined;
  if (watcher === undefined || typeof watcher?.note === 'function') return watcher;
  throw invalidArgument('diagnosis', 'what `new Diagnosis()` gives', diagnosis);
}

function shardOf(shard: unknown): Settings['shard'] {
  if (shard === undefined) return undefined;
  if (!Array.isArray(shard) || shard.length !== 2) throw invalidArgument('shard', '[k, n]', shard);
  const count = integerIn('the number of shards', shard[1], 1);
  return [integerIn('a shard, which is counted from 0,', shard[0], 0, count - 1), count];
}

function columnsOf(select: unknown): Settings['columns'] {
  if (select === undefined) return undefined;
  if (Array.isArray(select)) {
    const paths = new Set(Array.from(select, (path) => pathOf('each of select', path)));
    return [...paths].map((path) => [path, path]);
  }
  if (!isPlainObject(select))
    throw invalidArgument('select', 'an array of paths, or an object of names and paths', select);
  return Object.entries(select).map(([name, path]) => [name, pathOf(`select.${name}`, path)]);
}
