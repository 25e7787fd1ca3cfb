import { isPlainObject } from '../codec/shapes';
import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { pathOf, withKeys } from './operands';
import type { GroupsOutput } from './request';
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
      /** The name in each row. The path by default. */
      as?: string;
    };

/**
 * A figure for each group: its records, or one over the values of a path. `distinct` is how many differ. A quantile, where `q` is
 * from 0 to 1, is the number at that rank. With `approximate` it may be 0.4% less, and never takes
 * a second pass.
 */
export type Metric =
  | 'count'
  | { count: string }
  | { sum: string }
  | { min: string }
  | { max: string }
  | { mean: string }
  | { distinct: string }
  | { quantile: string; q: number; approximate?: boolean };

/** What `aggregate` takes. */
export interface AggregateSpec {
  /** With none, all the matches are one group. */
  by?: readonly GroupBy[];
  /** `{ count: 'count' }` by default. */
  fields?: Readonly<Record<string, Metric>>;
  /** Names in the rows. Ties, and by default all rows, are in ascending order of `by`. */
  orderBy?: string | Readonly<Record<string, SortOrder>>;
  /** The most rows. */
  limit?: number;
  /** More groups than this are `ERR_LIMIT`. 2,000,000 by default. */
  maxGroups?: number;
}

const MAX_GROUPS = 2_000_000;
/** For exact quantiles, at 16 bytes each. */
const MOST_KEPT_NUMBERS = 2 ** 22;

const MEASURES = ['count', 'sum', 'min', 'max', 'mean', 'distinct', 'quantile'] as const;

/** @internal Checks the spec, and gives its part of a request. */
export function lowerAggregate(
  spec: AggregateSpec,
  { timeUnit: unit = 'ms', grain }: Settings,
): GroupsOutput {
  withKeys('an aggregate', spec, ['by', 'fields', 'orderBy', 'limit', 'maxGroups']);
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
  return {
    name: 'groups',
    keys,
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
  const { bucket, ms, as } = withKeys('each of by', key, ['path', 'bucket', 'ms', 'as']);
  const path = pathOf('the path of a group', key.path);
  if (as !== undefined && typeof as !== 'string') throw invalidArgument('as', 'a name', as);
  if (bucket !== undefined && ms !== undefined)
    throw invalidArgument('ms', 'left out with `bucket`', ms);
  const width = bucket ?? ms;
  if (width === undefined) return { name: as ?? path, path };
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
      "'count', { count | sum | min | max | mean | distinct: path } or { quantile: path, q }",
      metric,
    );
  }
  const path = pathOf(`fields.${name}.${measure}`, rest[measure]);
  if (!isQuantile) return { name, measure, path };
  if (typeof q === 'number' && q >= 0 && q <= 1)
    return { name, measure: flag('approximate', approximate) ? 'roughQuantile' : measure, path, q };
  throw invalidArgument(`fields.${name}.q`, 'a number from 0 to 1', q);
}
