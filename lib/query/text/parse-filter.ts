// All the text by which a person chooses records, read against a log.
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

/** What {@link parseFilter} takes. */
export interface FilterText extends ReadingOptions {
  /** Conditions as {@link parseWhere} takes them, which must all hold. */
  where?: readonly string[];
  since?: string;
  until?: string;
}

/** A log, an array, a dataset or a remote log. */
export interface Queryable {
  query(spec: QuerySpec): { toArray(): Promise<unknown[]> };
}

const SAMPLED_RECORDS = 100;

async function firstValues(log: Queryable, path: string): Promise<unknown[]> {
  const rows = (await log.query({ select: { value: path }, limit: SAMPLED_RECORDS }).toArray()) as {
    value?: unknown;
  }[];
  return rows.flatMap(({ value }) => (value === undefined ? [] : [value]));
}

/** As they are stored, which `$time` does not show. */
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
 * The options of a query for conditions and times as people type them, with `numericText` on by default.
 * Where the text leaves something open, it looks at the log's first records: a day stays in UTC if the field
 * holds days, and a number stays as it is if the log's times are counters.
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
