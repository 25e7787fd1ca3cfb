import { isPlainObject } from '../codec/shapes';
import { flag, integerIn, invalidArgument, oneOf, refuse } from '../core/arguments';
import { checkTaskOptions, type TaskOptions } from '../core/task-options';
import { CborseekError } from '../core/errors';
import { coreCount, MAX_THREADS } from '../core/cores';
import type { Bounds, Range } from '../sources/collection';
import type { Parts } from '../sources/part';
import { bookmarkOf, type Bookmark } from './bookmark';
import type { Doubt } from './doubts';
import { fieldPath, withKeys } from './operands';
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

/**
 * The fields of each row: an array of paths, which also serve as the names, or an object that maps
 * names to paths.
 */
export type Select = readonly string[] | Readonly<Record<string, string>>;

/** A sort direction. As in MongoDB, `1` is ascending and `-1` is descending. */
export type SortOrder = 'asc' | 'desc' | 1 | -1;

/** The options of a query that say which records match. */
export interface FilterOptions extends ReadingOptions {
  /**
   * The filter that records must match.
   *
   * @defaultValue Every record matches.
   */
  where?: Where | undefined;
  /**
   * Keeps only records whose `$time` is this time or later. It takes a `Date`, or text such as
   * `'2024-03-01'`, `'15m'` or `'yesterday'`.
   */
  since?: Time | string | undefined;
  /** Keeps only records whose `$time` is before this time. It takes the same forms as `since`. */
  until?: Time | string | undefined;
}

/** Options for a log's `query` method. `onProgress` counts the bytes of one file after another. */
export interface QuerySpec<
  S extends Select | undefined = Select | undefined,
  M extends null | undefined = null | undefined,
>
  extends Range, FilterOptions, TaskOptions {
  /**
   * The fields to return in each row.
   *
   * @defaultValue Whole records.
   */
  select?: S | undefined;
  /** The paths to remove from whole records. It cannot be used with `select`. */
  omit?: readonly string[] | undefined;
  /**
   * Set this to `null` to get `null` for a selected or grouped field that is absent.
   *
   * @defaultValue An absent field is left out of the row.
   */
  missing?: M | undefined;
  /**
   * The paths in the records by which to sort the rows. Ties keep their order.
   *
   * @defaultValue File order.
   */
  orderBy?: string | Readonly<Record<string, SortOrder>> | undefined;
  /**
   * Keeps only the last match for each value at this path, before any sorting and limit. A match
   * that lacks the field is kept. Memory grows with the number of different values, up to 1 GiB.
   */
  latestBy?: string | undefined;
  /**
   * The maximum number of matches, applied after any sorting.
   *
   * @defaultValue No limit.
   */
  limit?: number | undefined;
  /**
   * `[k, n]` divides the range into `n` even parts, and reads only part `k`, counted from 0. A log
   * that is not sealed also needs `end`.
   */
  shard?: readonly [number, number] | undefined;
  /**
   * Resumes from a bookmark of {@link Query.pages}, and skips the records that the bookmark has
   * passed.
   */
  after?: Bookmark | null | undefined;
  /**
   * The maximum number of threads that scan.
   *
   * @defaultValue The number of cores.
   */
  threads?: number | undefined;
  /** A {@link Diagnosis}, which collects reasons to doubt the answer while the query runs. */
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
  /** Whether the run also tests records that summaries or a search could rule out. */
  readonly testsAll?: boolean;
  /** Chooses the parts of the range to read. By default the whole range is read. */
  readonly stretchesOf?: (bounds: Bounds) => Bounds[];
  readonly watcher: Watcher | undefined;
  /** Called when a run ends, in any way. */
  readonly onReport: ((report: Report) => void) | undefined;
}

/** @internal Has a scan count the sorts of the values that it tests and reads. */
export interface Watcher {
  /** Returns the paths whose text may be meant as a time or a number. */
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

/**
 * @internal Settings for an auxiliary scan of all the matches, with no order, limit or callbacks.
 */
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
  return Array.from(omit, (path) => fieldPath('each of omit', path));
}

function latestByOf({ latestBy, shard }: QuerySpec): string | undefined {
  if (latestBy === undefined) return undefined;
  if (shard !== undefined)
    refuse('a query with `latestBy` cannot be sharded, since a key may be in several shards');
  return fieldPath('latestBy', latestBy);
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
    const paths = new Set(Array.from(select, (path) => fieldPath('each of select', path)));
    return [...paths].map((path) => [path, path]);
  }
  if (!isPlainObject(select))
    throw invalidArgument('select', 'an array of paths, or an object of names and paths', select);
  return Object.entries(select).map(([name, path]) => [name, fieldPath(`select.${name}`, path)]);
}
