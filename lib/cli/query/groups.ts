// `--group-by`, `--agg` and `--top`.
import { statSync } from 'node:fs';
import { InvalidArgumentError, type Command } from 'commander';
import { Dataset, openSequence, type AggregateSpec, type Cursor, type Metric } from '../..';
import { parseDuration, parseList, parsePositive } from '../flags';
import { reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { printOptions, withOutput } from '../printing';
import { withProgress } from '../progress';
import { sayDoubts } from './doubts';
import { exportQuery, wantsExport } from './export';
import { explained, selectWhole, type SelectionFlags } from './selection';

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
  maxGroups?: number;
}

type Row = Map<string, unknown>;

const BUCKETED = /^(.+):(\d[\d.]*)([a-z]*)$/i;
const METRIC =
  /^(?:([^=:(]+)=)?(count|sum|min|max|mean|distinct|p\d+(?:\.\d+)?)(?::(.+)|\((.+)\))?$/;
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
      'count, or [NAME=]FN:PATH with sum, min, max, mean, count, distinct or p99',
      parseMetrics,
    )
    .option('--top <n>', 'only the groups that are highest in the first metric', parsePositive)
    .option('--max-groups <n>', 'more groups are an error (default: 2,000,000)', parsePositive);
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
  const { groupBy: keys = [], agg: metrics = [['count', 'count']], top, maxGroups, format } = flags;
  const aggregate: AggregateSpec = {
    by: keys,
    maxGroups,
    fields: Object.fromEntries(metrics),
    ...(top !== undefined && { orderBy: { [metrics[0]![0]]: 'desc' }, limit: top }),
  };
  const columns = [...keys.map(({ path }) => path), ...metrics.map(([name]) => name)];
  if (new Set(columns).size < columns.length)
    throw new UsageError(
      `the columns ${columns.join(', ')} need names of their own, as in --agg NAME=count`,
    );
  const bars = keys.length > 0 ? metrics.find(([, metric]) => metric === 'count')?.[0] : undefined;

  const exports = wantsExport(flags);
  return withOutput(
    exports ? {} : { ...printOptions(flags), ...(!flags.explain && { columns, bars }) },
    async (output) => {
      const { input, log, spec, diagnosis } = await selectWhole(files, flags);
      if (flags.explain) return output.values([await explained(log.query(spec), aggregate)]);

      const encoded = await withProgress('grouping', (task) =>
        log.query({ ...spec, ...task, diagnosis }).aggregateEncoded(aggregate),
      );
      await sayDoubts(diagnosis.doubts(), flags.where, () => encoded.length > 0);
      const [key, ...others] = keys;
      const isHistogram = format === 'table' && key?.ms && others.length === 0 && top === undefined;
      const select = Object.fromEntries(
        columns.map((name) => [name, `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`]),
      );
      // The groups are in memory, and so have no file whose permissions the output could follow.
      if (exports && input instanceof Dataset)
        process.umask(process.umask(0o077) | (~statSync(input.files[0]!).mode & 0o077));
      if (exports) await exportQuery(openSequence(encoded).query({ select }), flags);
      else if (isHistogram && bars) await output.values(withEmptyBuckets(encoded, key, bars));
      else await output.send(output.printer.bytes(encoded));
      if (flags.limit === undefined) reportFlaws(input);
    },
  );
}

/** A quiet minute is part of a histogram's shape. */
function withEmptyBuckets(encoded: Uint8Array, { path, ms = 1 }: GroupKey, count: string): Row[] {
  const rows = Array.from(
    openSequence(encoded).cursors(),
    (group): Row => new Map(group.entries<string>()),
  );
  const filled: Row[] = [];
  let next = Infinity;
  for (const row of rows) {
    const start = (row.get(path) as Cursor | undefined)?.value();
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
