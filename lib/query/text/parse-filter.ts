// Turns typed conditions and times into query options, using the log to settle ambiguous text.
import { isPlainObject } from '../../codec/shapes';
import { Tagged } from '../../codec/values';
import { core } from '../../core/addon';
import { invalidArgument } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import { READING_OPTIONS, readingOptionsOf, type ReadingOptions } from '../rules';
import type { FilterOptions, QuerySpec } from '../spec';
import { likelyUnitOf } from '../times';
import { lowerWhere } from '../where';
import { boundOf, NUMBER } from './bounds';
import { readWhere } from './parse-where';

/** The conditions and times that {@link parseFilter} parses. */
export interface FilterText extends ReadingOptions {
  /** Conditions in the syntax of {@link parseWhere}, all of which must hold. */
  where?: readonly string[];
  /** The earliest time to include, such as `2024-03-01` or `15m`. */
  since?: string;
  /** The first time to exclude, in the same forms as `since`. */
  until?: string;
}

/** Anything that can be queried: a log, an array, a dataset or a remote log. */
export interface Queryable {
  /** Creates a query, with which {@link parseFilter} samples the first records. */
  query(spec: QuerySpec): { toArray(): Promise<unknown[]> };
}

const SAMPLED_RECORDS = 100;

async function firstValues(log: Queryable, path: string): Promise<unknown[]> {
  const rows = (await log.query({ select: { value: path }, limit: SAMPLED_RECORDS }).toArray()) as {
    value?: unknown;
  }[];
  return rows.flatMap(({ value }) => (value === undefined ? [] : [value]));
}

/** Returns the first records' times as they are stored, since `$time` would convert them. */
async function firstTimes(log: Queryable, { timeField }: ReadingOptions): Promise<unknown[]> {
  if (timeField !== undefined) return firstValues(log, timeField);
  const records = await log.query({ limit: SAMPLED_RECORDS }).toArray();
  return records
    .filter(isPlainObject)
    .flatMap((record) =>
      Object.keys(record).flatMap((key) => (core.roleOfName(key) === '$time' ? [record[key]] : [])),
    );
}

function isDay(value: unknown): boolean {
  if (value instanceof Tagged) return value.tag === 100 || value.tag === 1004;
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value);
}

/** A number that is no likely time, such as the seconds since a start. */
function isCounter(value: unknown): boolean {
  return (typeof value === 'number' || typeof value === 'bigint') && !likelyUnitOf(value);
}

/**
 * Parses typed conditions and times, and resolves to options for `query`. `numericText` is on by
 * default.
 *
 * Where the text is ambiguous, the log's first 100 records decide. A day stays in UTC if the field
 * holds days, and a number is taken as it is if the log's times are counters.
 *
 * @throws `ERR_INVALID_ARGUMENT` if a condition or a time cannot be parsed.
 */
export async function parseFilter(log: Queryable, text: FilterText): Promise<FilterOptions> {
  checkOptionNames('parseFilter', text, {
    where: true,
    since: true,
    until: true,
    ...READING_OPTIONS,
  });
  const { where: conditions = [], since, until, numericText = true } = text;
  if (!Array.isArray(conditions))
    throw invalidArgument('where', 'an array of conditions as text', conditions);
  const options = readingOptionsOf({ ...text, numericText });
  const { timeZone } = options;

  const dayFields = new Set<string>();
  const read = (): ReturnType<typeof readWhere>[] =>
    conditions.map((one: string) => readWhere(one, options, dayFields));
  for (const filter of timeZone === undefined ? [] : read()) {
    for (const [path, { types }] of lowerWhere(filter, options).uses)
      if (types.has('time') && (await firstValues(log, path)).some(isDay)) dayFields.add(path);
  }

  const bounds = [since, until].filter((bound) => bound !== undefined);
  const isOpen = bounds.some((bound) => timeZone !== undefined || NUMBER.test(bound));
  const times = isOpen ? await firstTimes(log, options) : [];
  const timeOf = (name: string, bound: string | undefined): FilterOptions['since'] => {
    if (bound === undefined) return undefined;
    const isCount = NUMBER.test(bound) && times.length > 0 && times.every(isCounter);
    return boundOf(name, isCount ? `@${bound}` : bound, {
      timeUnit: options.timeUnit ?? (isCount ? 'ms' : undefined),
      timeZone: times.some(isDay) ? undefined : timeZone,
    });
  };
  const filters = read();
  return {
    ...options,
    where: filters.length > 1 ? { $and: filters } : filters[0],
    since: timeOf('since', since),
    until: timeOf('until', until),
  };
}
