// `--group-by`, `--agg` and `--top`.
import { InvalidArgumentError, type Command } from 'commander';
import { openSequence, type AggregateSpec, type GroupBy, type Metric } from '../..';
import { parseList, parseDuration, parsePositive } from '../flags';
import { reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { printOptions, withOutput } from '../printing';
import { withProgress } from '../progress';
import { ordersOf } from './columns';
import { sayDoubts } from './doubts';
import { wantsExport } from './export-flags';
import { explained, selectWhole, type SelectionFlags } from './selection';

type GroupKey = Exclude<GroupBy, string> & { as: string };

export interface GroupFlags extends SelectionFlags {
  groupBy?: GroupKey[];
  agg?: [name: string, metric: Metric][];
  top?: number;
  maxGroups?: number;
  sort?: string[];
  reverse?: boolean;
}

const QUALIFIED = /^(.*):(pattern|day|week|month|(\d[\d.]*)([a-z][a-z\d]*)?)$/i;
const PERIODS: Record<string, GroupKey['calendar']> = {
  ...{ '1d': 'day', '1w': 'week', '1mo': 'month' },
  ...{ day: 'day', week: 'week', month: 'month' },
};
const METRIC =
  /^(?:([^=:(]+)=)?(count|sum|min|max|mean|avg|median|distinct|first|last|p\d+(?:\.\d+)?)(?::(.+)|\((.+)\))?$/;

export function groupsRecords(command: Command): Command {
  return command
    .optionsGroup('Grouping:')
    .option(
      '--group-by <paths>',
      'print one row for each value of these fields; ts:1m, ts:1d and http.ms:100 group into buckets, and msg:pattern groups similar messages',
      parseKeys,
    )
    .option(
      '--agg <metrics>',
      'the metrics to compute for each group: count (the default), first, last, or [NAME=]FN:PATH, where FN is sum, min, max, mean, median, a percentile such as p99, count, distinct, first or last',
      parseMetrics,
    )
    .option('--top <n>', 'print only the n groups with the highest first metric', parsePositive)
    .option(
      '--max-groups <n>',
      'fail if there are more groups than this (default: 2,000,000)',
      parsePositive,
    );
}

export function wantsGroups({ groupBy, agg, top }: GroupFlags): boolean {
  if (top !== undefined && !groupBy)
    throw new UsageError('--top ranks groups, so it needs --group-by');
  return Boolean(groupBy ?? agg);
}

function parseKey(text: string): GroupKey {
  const [, path, qualifier = '', width, unit] = QUALIFIED.exec(text) ?? [];
  if (path === undefined) return { path: text, as: text };
  if (path === '')
    throw new InvalidArgumentError(
      `Expected a field before the colon. A shell takes $time for a variable, so quote it: '$time${text}'.`,
    );
  const key = { path, as: path };
  // As `level` does in a condition, `msg` stands for the field under any logger's name.
  if (qualifier === 'pattern')
    return { ...key, path: path === 'msg' ? '$message' : path, pattern: true };
  if (qualifier in PERIODS) return { ...key, calendar: PERIODS[qualifier] };
  return unit ? { ...key, ms: parseDuration(qualifier) } : { ...key, bucket: Number(width) };
}

function parseKeys(text: string, earlier: readonly GroupKey[] = []): GroupKey[] {
  return [...earlier, ...parseList(text).map(parseKey)];
}

function parseMetric(text: string): [string, Metric] {
  const [, name, kind = '', afterColon, inBrackets] = METRIC.exec(text) ?? [];
  const path = afterColon ?? inBrackets;
  if (path === undefined && kind === 'count') return [name ?? kind, 'count'];
  if (path === undefined && (kind === 'first' || kind === 'last'))
    return [name ?? kind, { [kind]: '$time' } as Metric];
  if (path === undefined)
    throw new InvalidArgumentError(
      'Expected metrics such as count, first, mean:http.ms or slowest=p99:http.ms.',
    );
  const percent = kind === 'median' ? '50' : /^p(.+)/.exec(kind)?.[1];
  const metric = percent
    ? { quantile: path, q: Number(`${percent}e-2`) }
    : { [kind === 'avg' ? 'mean' : kind]: path };
  return [name ?? `${kind}:${path}`, metric as Metric];
}

function parseMetrics(text: string, earlier: GroupFlags['agg'] = []): [string, Metric][] {
  return [...earlier, ...parseList(text).map(parseMetric)];
}

function aggregateOf(flags: GroupFlags): AggregateSpec & { columns: string[] } {
  const {
    groupBy: keys = [],
    agg: metrics = [['count', 'count']],
    top,
    maxGroups,
    sort,
    reverse,
  } = flags;
  const columns = [...keys.map(({ as }) => as), ...metrics.map(([name]) => name)];
  if (new Set(columns).size < columns.length)
    throw new UsageError(
      `the columns ${columns.join(', ')} need names of their own, as in --agg NAME=count`,
    );
  const usual =
    top !== undefined ? [`-${metrics[0]![0]}`] : reverse ? columns.slice(0, keys.length) : [];
  const orderBy = ordersOf({ sort: sort ?? usual, reverse });
  const unknown = Object.keys(orderBy).find((name) => !columns.includes(name));
  if (unknown !== undefined)
    throw new UsageError(
      `the groups have no column ${unknown} to sort by; they have ${columns.join(', ')}`,
    );
  const isHistogram =
    keys.length === 1 &&
    (keys[0]!.ms ?? keys[0]!.calendar) !== undefined &&
    (top ?? sort) === undefined;
  const emptyBuckets = isHistogram && flags.format === 'table';
  return {
    columns,
    by: keys,
    fields: Object.fromEntries(metrics),
    orderBy,
    limit: top ?? (sort && flags.limit),
    maxGroups,
    emptyBuckets,
  };
}

async function mixesLevels(groups: Uint8Array, { groupBy = [] }: GroupFlags): Promise<boolean> {
  const has = async ($type: 'number' | 'string'): Promise<boolean> =>
    (await openSequence(groups)
      .query({ where: { level: { $type } }, limit: 1 })
      .count()) > 0;
  return groupBy.some(({ path }) => path === 'level') && (await has('number')) && has('string');
}

export function printGroups(files: string[], flags: GroupFlags): Promise<void> {
  const { columns, ...aggregate } = aggregateOf(flags);
  const isAmount = ([, metric]: [string, Metric]): boolean =>
    metric === 'count' || !('first' in metric || 'last' in metric);
  const bars = flags.groupBy && Object.entries(aggregate.fields!).find(isAmount)?.[0];

  const limit = flags.sort ? undefined : flags.limit;
  const exports = wantsExport(flags);
  return withOutput(
    exports ? {} : { ...printOptions(flags), ...(!flags.explain && { columns, bars }) },
    async (output) => {
      const { input, log, spec, diagnosis } = await selectWhole(files, { ...flags, limit });
      if (flags.explain) return output.values([await explained(log.query(spec), aggregate)]);

      const group = (by = aggregate.by): Promise<Uint8Array> =>
        withProgress('grouping', (task) =>
          log.query({ ...spec, ...task, diagnosis }).aggregateEncoded({ ...aggregate, by }),
        );
      let encoded = await group();
      // A table shows 50 as error, so the level 50 and the level "error" must share a row.
      if (flags.format === 'table' && (await mixesLevels(encoded, flags)))
        encoded = await group(
          flags.groupBy!.map((key) => (key.path === 'level' ? { ...key, path: '$level' } : key)),
        );
      await sayDoubts(diagnosis.doubts());
      await (exports
        ? (await import('./export.js')).exportDerived(encoded, columns, [input], flags)
        : output.send(output.printer.bytes(encoded)));
      reportFlaws(input);
    },
  );
}
