import { isPlainObject } from '../codec/shapes';
import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { fieldPath, withKeys } from './operands';
import type { GroupsOutput } from './request';
import { roleOf } from './rules';
import { limitOf, ordersOf, type Settings, type SortOrder } from './spec';
import { UNITS, type TimeUnit } from './times';

/**
 * A field to group by: a path, or an object that also says how to bucket the values. At most one of
 * `bucket`, `ms`, `calendar` and `pattern` may be given.
 */
export type GroupBy =
  | string
  | {
      /** The path of the field. */
      path: string;
      /**
       * Rounds numbers and times down to a multiple of this width. For times, the width is in
       * `timeUnit`, or in milliseconds if that is not set.
       */
      bucket?: number;
      /**
       * Reads each value as a time, even a number, and rounds it down to a multiple of this many
       * milliseconds.
       */
      ms?: number;
      /**
       * Reads each value as a time, and rounds it down to the start of its day, week or month in
       * `timeZone`. A week starts on Monday.
       */
      calendar?: 'day' | 'week' | 'month';
      /** Groups text by its pattern, in which `#` replaces each word that contains a digit. */
      pattern?: boolean;
      /**
       * The name of this key in each row.
       *
       * @defaultValue The path.
       */
      as?: string;
    };

/**
 * A figure to compute for each group. `'count'` counts the group's records. The other forms work on
 * the values at a path.
 *
 * `distinct` counts the different values. `first` and `last` follow file order, except that for
 * `$time` they return the earliest and the latest time.
 *
 * `quantile` returns the number at rank `q`, which is from 0 to 1. With `approximate`, the result
 * may be 0.4% too low, but never needs a second pass.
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

/** The groups and the figures that {@link Query.aggregate} computes. */
export interface AggregateSpec {
  /**
   * The fields to group by.
   *
   * @defaultValue All the matches form one group.
   */
  by?: readonly GroupBy[] | undefined;
  /**
   * The figures to compute, each under the name that it has in the rows.
   *
   * @defaultValue `{ count: 'count' }`
   */
  fields?: Readonly<Record<string, Metric>> | undefined;
  /**
   * The keys or figures to sort the groups by. Ties are in ascending order of `by`.
   *
   * @defaultValue Ascending order of `by`.
   */
  orderBy?: string | Readonly<Record<string, SortOrder>> | undefined;
  /**
   * The maximum number of groups to return.
   *
   * @defaultValue No limit.
   */
  limit?: number | undefined;
  /**
   * Adds a row for each empty time bucket, if that makes at most 10,000 rows. `by` must be a single
   * bucket of time. The rows run from `since` to `until`, or else between the first and last
   * buckets that have records.
   *
   * @defaultValue `false`
   */
  emptyBuckets?: boolean | undefined;
  /**
   * The maximum number of groups to hold in memory. One more throws `ERR_LIMIT`.
   *
   * @defaultValue 2,000,000
   */
  maxGroups?: number | undefined;
}

const MAX_GROUPS = 2_000_000;
/** How many numbers are kept for exact quantiles, at 16 bytes each. */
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
  const path = fieldPath('the path of a group', key.path);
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
  const path = fieldPath(`fields.${name}.${measure}`, rest[measure]);
  // Several logs are not in order of time as a whole.
  if (roleOf(path) === '$time' && (measure === 'first' || measure === 'last'))
    return { name, measure: measure === 'first' ? 'min' : 'max', path };
  if (!isQuantile) return { name, measure, path };
  if (typeof q === 'number' && q >= 0 && q <= 1)
    return { name, measure: flag('approximate', approximate) ? 'roughQuantile' : measure, path, q };
  throw invalidArgument(`fields.${name}.q`, 'a number from 0 to 1', q);
}
