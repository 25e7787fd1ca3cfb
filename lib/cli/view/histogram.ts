import { parseWhere, type AggregateSpec, type GroupBy, type Where } from '../..';
import type { Asking } from './choice';
import { jsonOf, withRows } from './json';
import type { Histogram, Question } from './protocol';
import { commonest } from './values';

const MOST_BUCKETS = 120;
const MOST_SERIES = 7;
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const WIDTHS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 91, 365].map((count) => count * DAY),
];

type Axis = Omit<Histogram, 'series' | 'untimed'>;

/** The chosen window, or where that is open, as far as the logs go. So a search leaves it as it is. */
async function axisOf({ log, spec, reading }: Asking): Promise<Axis | undefined> {
  const edge = async (order: 'asc' | 'desc'): Promise<number | undefined> => {
    const bound = order === 'asc' ? spec.since : spec.until;
    if (bound instanceof Date) return bound.getTime() - (order === 'asc' ? 0 : 1);
    const { since, until } = spec;
    const timed = { ...reading, since, until, where: { $time: { $exists: true } } };
    const [row] = await log
      .query({ ...timed, orderBy: { $time: order }, limit: 1, select: ['$time'] })
      .toArray();
    return row && Number(row.$time);
  };
  const [first, last] = await Promise.all([edge('asc'), edge('desc')]);
  if (first === undefined || last === undefined || first > last) return undefined;
  const least = (last - first + 1) / MOST_BUCKETS;
  const width = WIDTHS.find((one) => one >= least) ?? Math.ceil(least / DAY) * DAY;
  const start = Math.floor(first / width) * width;
  return { start, width, buckets: Math.floor((last - start) / width) + 1 };
}

/** One series for each value of `path`, or one in all. */
async function seriesOf(
  { log, spec }: Asking,
  { start, width, buckets }: Axis,
  {
    path,
    only,
    fields = { value: 'count' },
  }: { path?: string; only?: Where } & Pick<AggregateSpec, 'fields'>,
): Promise<Histogram['series']> {
  const by: GroupBy[] = [{ path: '$time', ms: width, as: 'time' }];
  if (path !== undefined) by.push({ path, as: 'key' });
  const where = only ? { $and: [spec.where ?? {}, only] } : spec.where;
  const groups = await log.query({ ...spec, where }).aggregateEncoded({ by, fields });
  const series = new Map<string, (number | null)[]>();
  withRows(groups, (rows) => {
    for (const row of rows.cursors()) {
      const bucket = (Number(row.get('time')?.value()) - start) / width;
      if (!(bucket >= 0 && bucket < buckets)) continue;
      const [key, value] = [row.get('key'), Number(jsonOf(row.get('value')!))];
      const name = key ? jsonOf(key) : 'absent';
      if (!series.has(name)) series.set(name, Array<null>(buckets).fill(null));
      series.get(name)![bucket] = Number.isFinite(value) ? value : null;
    }
  });
  return Array.from(series, ([key, values]) => ({ key, values }));
}

/** A field with many values gets a series for each of its commonest, and one for the rest. */
async function stacked(path: string, asking: Asking, axis: Axis): Promise<Histogram['series']> {
  if (path === '$level') return seriesOf(asking, axis, { path });
  const top = (await commonest(path, asking, MOST_SERIES + 1)) ?? [];
  if (top.length > 0 && top.length <= MOST_SERIES) return seriesOf(asking, axis, { path });

  const shown = top.slice(0, MOST_SERIES - 1).flatMap(({ json }) => json ?? []);
  const equalities = shown.map((json) => `{${JSON.stringify(path)}:{"$eq":${json}}}`);
  const only = shown.length > 0 && parseWhere(`{"$or":[${equalities.join(',')}]}`);
  const [some, [all]] = await Promise.all([
    only ? seriesOf(asking, axis, { path, only }) : [],
    seriesOf(asking, axis, {}),
  ]);
  const series = some.filter(({ key }) => shown.includes(key));
  const rest = all?.values.map(
    (total, bucket) =>
      series.reduce((left, { values }) => left - (values[bucket] ?? 0), total ?? 0) || null,
  );
  return rest ? [...series, { key: 'other', values: rest }] : series;
}

export async function histogram(
  { by, p99 }: Question<'histogram'>,
  asking: Asking,
): Promise<Histogram> {
  const axis = await axisOf(asking);
  if (!axis) return { start: 0, width: 1, buckets: 0, untimed: 0, series: [] };
  const series = p99
    ? await seriesOf(asking, axis, { fields: { value: { quantile: p99, q: 0.99 } } })
    : await stacked(by || '$level', asking, axis);
  const { log, spec } = asking;
  const where = { $and: [spec.where ?? {}, { $time: { $exists: false } }] };
  return { ...axis, series, untimed: await log.query({ ...spec, where }).count() };
}
