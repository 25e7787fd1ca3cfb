// `--group-by`, `--agg` and `--top`.
import { InvalidArgumentError, type Command } from 'commander';
import { openSequence, type AggregateSpec, type Metric, type Records } from '../..';
import { parseDuration, parseList, parsePositive } from '../flags';
import { reportFlaws } from '../inputs';
import { say, UsageError } from '../messages';
import { withOutput } from '../printing';
import { withProgress } from '../progress';
import { doubtAbout } from './doubts';
import {
  checkTimeUnit,
  explainNoMatch,
  selectWhole,
  UNITS_PER_MS,
  type SelectionFlags,
} from './selection';

interface GroupKey {
  path: string;
  /** A width in the field's own numbers, */
  bucket?: number;
  /** or one in milliseconds, which makes the field a time. */
  ms?: number;
}

export interface GroupFlags extends SelectionFlags {
  groupBy?: GroupKey[];
  agg?: [name: string, metric: Metric][];
  top?: number;
}

type Row = Map<string, unknown>;

const BUCKETED = /^(.+):(\d[\d.]*)([a-z]*)$/i;
const METRIC = /^(?:([^=:(]+)=)?(count|sum|min|max|mean|p\d+(?:\.\d+)?)(?::(.+)|\((.+)\))?$/;
/** A longer histogram keeps only the buckets that have records. */
const MOST_FILLED_BUCKETS = 10_000;

export function groupsRecords(command: Command): Command {
  return command
    .option(
      '--group-by <paths>',
      'a row for each value; ts:1m or http.ms:100 make buckets',
      parseKeys,
    )
    .option(
      '--agg <metrics>',
      'count, or [NAME=]FN:PATH with sum, min, max, mean, count or p99',
      parseMetrics,
    )
    .option('--top <n>', 'only the groups that are highest in the first metric', parsePositive);
}

export function wantsGroups({ groupBy, agg, top }: GroupFlags): boolean {
  if (top !== undefined && !groupBy)
    throw new UsageError('--top ranks groups, so it needs --group-by');
  return Boolean(groupBy ?? agg);
}

function parseKeys(text: string, earlier: readonly GroupKey[] = []): GroupKey[] {
  const keys = parseList(text).map((key): GroupKey => {
    const [, path, width, unit] = BUCKETED.exec(key) ?? [];
    if (path === undefined) return { path: key };
    return unit ? { path, ms: parseDuration(width + unit) } : { path, bucket: Number(width) };
  });
  return [...earlier, ...keys];
}

function parseMetrics(text: string, earlier: GroupFlags['agg'] = []): [string, Metric][] {
  const metrics = parseList(text).map((entry): [string, Metric] => {
    const [, name, kind = '', afterColon, inBrackets] = METRIC.exec(entry) ?? [];
    const path = afterColon ?? inBrackets;
    if (kind === 'count' && path === undefined) return [name ?? kind, 'count'];
    if (path === undefined)
      throw new InvalidArgumentError(
        'Expected metrics such as count, mean:http.ms or slowest=p99:http.ms.',
      );
    const metric = kind.startsWith('p')
      ? { quantile: path, q: Number(`${kind.slice(1)}e-2`) }
      : { [kind]: path };
    return [name ?? `${kind}:${path}`, metric as Metric];
  });
  return [...earlier, ...metrics];
}

export function printGroups(files: string[], flags: GroupFlags): Promise<void> {
  const { groupBy: keys = [], agg: metrics = [['count', 'count']], top, timeUnit, format } = flags;
  const aggregate: AggregateSpec = {
    by: keys.map(({ path, bucket, ms }) => ({
      path,
      bucket: ms === undefined ? bucket : ms * UNITS_PER_MS[timeUnit],
    })),
    fields: Object.fromEntries(metrics),
    ...(top !== undefined && { orderBy: { [metrics[0]![0]]: 'desc' }, limit: top }),
  };
  const columns = [...keys.map(({ path }) => path), ...metrics.map(([name]) => name)];
  if (new Set(columns).size < columns.length)
    throw new UsageError(
      `the columns ${columns.join(', ')} need names of their own, as in --agg NAME=count`,
    );
  const bars = keys.length > 0 ? metrics.find(([, metric]) => metric === 'count')?.[0] : undefined;

  return withOutput(flags.explain ? { format } : { format, columns, bars }, async (output) => {
    const selection = await selectWhole(files, flags);
    const { log, spec } = selection;
    if (flags.explain) return output.values([log.query(spec).explain(aggregate)]);
    for (const { path, ms } of keys) if (ms !== undefined) checkTimeUnit(log, path, timeUnit);

    const encoded = await withProgress('grouping', (task) =>
      log.query({ ...spec, ...task }).aggregateEncoded(aggregate),
    );
    if (encoded.length === 0) explainNoMatch(selection);
    doubtColumns(log, flags);
    if (keys.every(({ ms }) => ms === undefined)) {
      await output.send(output.printer.bytes(encoded));
    } else {
      const rows = withTimes(encoded, flags);
      const histogram = format === 'table' && keys.length === 1 && top === undefined && bars;
      await output.values(histogram ? withEmptyBuckets(rows, keys[0]!, bars) : rows);
    }
    if (flags.limit === undefined) reportFlaws(log);
  });
}

/** A field that is absent, or of the wrong type, gives one group or a sum of 0. */
function doubtColumns(log: Records, { groupBy = [], agg = [] }: GroupFlags): void {
  const measured = agg.flatMap(([, metric]) => (metric === 'count' ? [] : Object.values(metric)));
  const doubts = [
    ...groupBy.map(({ path, ms }) => doubtAbout(log, path, ms === undefined ? [] : [new Date()])),
    ...measured.filter((path) => typeof path === 'string').map((path) => doubtAbout(log, path)),
  ];
  for (const doubt of new Set(doubts)) if (doubt !== undefined) say(doubt);
}

/** A bucket of time is shown as a time, even where the log keeps numbers. */
function withTimes(encoded: Uint8Array, { groupBy = [], timeUnit }: GroupFlags): Row[] {
  const times = groupBy.filter(({ ms }) => ms !== undefined);
  return Array.from(openSequence(encoded).cursors(), (group) => {
    const row: Row = new Map(group.entries<string>());
    for (const { path } of times) {
      const start = group.get(path)?.value();
      const isNumber = typeof start === 'number' || typeof start === 'bigint';
      const time = isNumber ? new Date(Math.round(Number(start) / UNITS_PER_MS[timeUnit])) : start;
      if (time instanceof Date && !Number.isNaN(time.getTime())) row.set(path, time);
    }
    return row;
  });
}

/** A quiet minute is part of a histogram's shape. */
function withEmptyBuckets(rows: Row[], { path, ms = 1 }: GroupKey, count: string): Row[] {
  const filled: Row[] = [];
  let next = Infinity;
  for (const row of rows) {
    const start = row.get(path);
    if (start instanceof Date) {
      if (filled.length + (start.getTime() - next) / ms > MOST_FILLED_BUCKETS) return rows;
      for (; next < start.getTime(); next += ms)
        filled.push(new Map<string, unknown>().set(path, new Date(next)).set(count, 0));
      next = start.getTime() + ms;
    }
    filled.push(row);
  }
  return filled;
}
