import { isPlainObject } from '../codec/shapes';
import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { pathOf, withKeys } from './operands';
import type { GroupsOutput } from './request';
import { roleOf } from './rules';
import { limitOf, ordersOf, type Settings, type SortOrder } from './spec';
import { UNITS, type TimeUnit } from './times';

/** A field to group by. */
export type GroupBy =
  | string
  | {
      path: string;
      /** Rounds numbers and times down to a multiple of this, which for a time is in `timeUnit` or else `'ms'`. */
      bucket?: number;
      /** In place of `bucket`: takes each value as a time, numbers too, and rounds it down to a multiple of so many milliseconds. */
      ms?: number;
      /** In place of `bucket`: takes each value as a time, and rounds it down to the start of its day, week or month in `timeZone`. A week starts on Monday. */
      calendar?: 'day' | 'week' | 'month';
      /** In place of `bucket`: groups text by its pattern, which has `#` for each word with a digit in it. */
      pattern?: boolean;
      /** The name in each row. The path by default. */
      as?: string;
    };

/**
 * A figure for each group: its records, or one over the values of a path. `distinct` is how many differ. A quantile, where `q` is
 * from 0 to 1, is the number at that rank. With `approximate` it may be 0.4% less, and never takes
 * a second pass. `first` and `last` go by file order, but of `$time` they are the earliest and the latest.
 */
export type Metric =
  | 'count'
  | { count: string }
  | { sum: string }
  | { min: string }
  | { max: string }
  | { mean: string }
  | { distinct: string }
  | { first: string }
  | { last: string }
  | { quantile: string; q: number; approximate?: boolean };

/** What `aggregate` takes. */
export interface AggregateSpec {
  /** With none, all the matches are one group. */
  by?: readonly GroupBy[] | undefined;
  /** `{ count: 'count' }` by default. */
  fields?: Readonly<Record<string, Metric>> | undefined;
  /** Names in the rows. Ties, and by default all rows, are in ascending order of `by`. */
  orderBy?: string | Readonly<Record<string, SortOrder>> | undefined;
  /** The most rows. */
  limit?: number | undefined;
  /** For one key that is a bucket of time: gives a row for each empty bucket too, from `since` to `until` or else between those with records, if that makes at most 10,000. */
  emptyBuckets?: boolean | undefined;
  /** More groups than this are `ERR_LIMIT`. 2,000,000 by default. */
  maxGroups?: number | undefined;
}

const MAX_GROUPS = 2_000_000;
/** For exact quantiles, at 16 bytes each. */
const MOST_KEPT_NUMBERS = 2 ** 22;

const MEASURES = [
  'count',
  'sum',
  'min',
  'max',
  'mean',
  'distinct',
  'first',
  'last',
  'quantile',
] as const;

/** @internal Checks the spec, and gives its part of a request. */
export function lowerAggregate(
  spec: AggregateSpec,
  { rules: { unit = 'ms' }, window, grain }: Settings,
): GroupsOutput {
  withKeys('an aggregate', spec, ['by', 'fields', 'orderBy', 'limit', 'maxGroups', 'emptyBuckets']);
  const { by = [], fields = { count: 'count' } } = spec;
  if (!Array.isArray(by)) throw invalidArgument('by', 'an array of paths', by);
  if (!isPlainObject(fields)) throw invalidArgument('fields', 'an object of metrics', fields);

  const keys = Array.from(by as GroupBy[], (key) => lowerKey(key, unit));
  const metrics = Object.entries(fields).map(([name, metric]) => lowerMetric(name, metric));
  const names = [...keys, ...metrics].map(({ name }) => name);
  const repeated = names.find((name, column) => names.indexOf(name) !== column);
  if (repeated !== undefined) {
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      `two fields of each row would be named ${JSON.stringify(repeated)}; rename one`,
    );
  }
  const fills = flag('emptyBuckets', spec.emptyBuckets);
  if (fills && (keys.length !== 1 || !(keys[0]!.calendar ?? keys[0]!.bucket)))
    throw invalidArgument('emptyBuckets', 'left out unless `by` is one bucket of time', fills);
  return {
    name: 'groups',
    keys,
    filled: fills ? window : undefined,
    metrics,
    orderBy: ordersOf(spec.orderBy ?? {}).map(([name, descending]) => ({
      column: names.indexOf(oneOf('a name in orderBy', name, names)),
      descending,
    })),
    limit: limitOf(spec.limit),
    maxGroups: integerIn('maxGroups', spec.maxGroups ?? MAX_GROUPS, 1),
    mostKept: grain ?? MOST_KEPT_NUMBERS,
  };
}

function lowerKey(key: GroupBy, unit: TimeUnit): GroupsOutput['keys'][number] {
  if (typeof key === 'string') return { name: key, path: key };
  const { as, ...given } = withKeys('each of by', key, [
    'path',
    'bucket',
    'ms',
    'calendar',
    'pattern',
    'as',
  ]);
  const path = pathOf('the path of a group', key.path);
  if (as !== undefined && typeof as !== 'string') throw invalidArgument('as', 'a name', as);
  const { bucket, ms, calendar } = given;
  const pattern = flag('pattern', given.pattern) || undefined;
  const [first, second] = Object.entries({ bucket, ms, calendar, pattern }).filter(
    ([, value]) => value !== undefined,
  );
  if (second) throw invalidArgument(second[0], `left out with \`${first![0]}\``, second[1]);
  if (calendar !== undefined)
    return {
      name: as ?? path,
      path,
      calendar: oneOf('calendar', calendar, ['day', 'week', 'month']),
    };
  const width = bucket ?? ms;
  if (width === undefined) return { name: as ?? path, path, pattern };
  if (typeof width !== 'number' || !(width >= 1e-9 && width <= 1e18))
    throw invalidArgument(ms === undefined ? 'bucket' : 'ms', 'a number from 1e-9 to 1e18', width);
  const seconds = width / 1000 ** UNITS.indexOf(ms === undefined ? unit : 'ms');
  return { name: as ?? path, path, bucket: { width: ms === undefined ? width : 0, seconds } };
}

function lowerMetric(name: string, metric: unknown): GroupsOutput['metrics'][number] {
  if (metric === 'count') return { name, measure: 'records' };
  const { q, approximate, ...rest } = isPlainObject(metric) ? metric : {};
  const [given, ...others] = Object.keys(rest);
  const measure = MEASURES.find((known) => known === given);
  const isQuantile = measure === 'quantile';
  if (
    !measure ||
    others.length > 0 ||
    isQuantile !== (q !== undefined) ||
    (!isQuantile && approximate !== undefined)
  ) {
    throw invalidArgument(
      `fields.${name}`,
      "'count', { count | sum | min | max | mean | distinct | first | last: path } or { quantile: path, q }",
      metric,
    );
  }
  const path = pathOf(`fields.${name}.${measure}`, rest[measure]);
  // Several logs are not in order of time as a whole.
  if (roleOf(path) === '$time' && (measure === 'first' || measure === 'last'))
    return { name, measure: measure === 'first' ? 'min' : 'max', path };
  if (!isQuantile) return { name, measure, path };
  if (typeof q === 'number' && q >= 0 && q <= 1)
    return { name, measure: flag('approximate', approximate) ? 'roughQuantile' : measure, path, q };
  throw invalidArgument(`fields.${name}.q`, 'a number from 0 to 1', q);
}
