// Takes a census of the fields that a query uses, in all of its records or in a sample.
import { decode } from '../codec/decode';
import type { Parts } from '../sources/part';
import type { AggregateSpec } from './aggregate';
import { doubtsAbout, rowsInOneRecord, type Census, type Doubt, type Need } from './doubts';
import { bytesOfRow, Run } from './run';
import { windowsOf } from './sample';
import { NO_LIMIT, type Settings } from './spec';
import { lowerWhere } from './where';

/** @internal */
export async function diagnose(
  records: Parts,
  settings: Settings,
  { by = [], fields = {} }: AggregateSpec = {},
): Promise<Doubt[]> {
  const tested = [...settings.filter.uses].map(([path, { types, operands, bounds }]): Need => ({
    path,
    role: 'condition',
    types: [...types],
    operands,
    bounds,
  }));
  const need = (path: string, role: Need['role'], types: Need['types'] = []): Need => ({
    path,
    role,
    types,
    operands: [],
    bounds: [],
  });
  const read = [
    ...(settings.columns ?? []).map(([, path]) => need(path, 'column')),
    ...settings.order.map(([path]) => need(path, 'column')),
    ...by.map((key) => {
      if (typeof key === 'string') return need(key, 'group');
      return need(key.path, 'group', key.ms ? ['time'] : key.bucket ? ['number', 'time'] : []);
    }),
    ...Object.values(fields).flatMap((metric) => {
      if (metric === 'count') return [];
      const [measure, path] = Object.entries(metric).find(
        ([, value]) => typeof value === 'string',
      ) as [string, string];
      if (measure === 'count' || measure === 'distinct') return need(path, 'metric');
      const ordered = measure === 'min' || measure === 'max';
      return need(
        path,
        'metric',
        ordered ? ['number', 'text', 'bytes', 'boolean', 'time'] : ['number'],
      );
    }),
  ];

  const everything = { ...settings, filter: lowerWhere({}) };
  const doubts: Doubt[] = [];
  if (records.holds(records.start) && !records.holds(records.start + 1))
    doubts.push(...rowsInOneRecord((await takeCensus(records, everything, [''])).get('')));
  // What is read of the matches is judged by the matches alone.
  for (const [needs, among] of [
    [tested, everything],
    [read, settings],
  ] as const) {
    if (needs.length === 0) continue;
    const censuses = await takeCensus(
      records,
      among,
      needs.map(({ path }) => path),
    );
    doubts.push(...needs.flatMap((one) => doubtsAbout(one, censuses.get(one.path))));
  }
  return [...new Map(doubts.map((doubt) => [doubt.message, doubt])).values()];
}

async function takeCensus(
  records: Parts,
  settings: Settings,
  paths: string[],
): Promise<Map<string, Census>> {
  const range = { ...settings.range, reverse: false };
  const own = { ...settings, range, threads: 1, limit: NO_LIMIT, onProgress: undefined };
  const run = new Run(records, own, [Native.Output.Census, paths.length, ...paths]);
  try {
    const windows = windowsOf(records, run.bounds);
    for (const window of windows) await run.readAll(window);
    const rows = await run.finish();
    const censuses = new Map<string, Census>();
    rows?.ends.forEach((_, index) => {
      const row = bytesOfRow(rows, index);
      const [path, sort, count, example] = decode<[string, Native.Sort, number, Uint8Array]>(row);
      if (!censuses.has(path))
        censuses.set(path, {
          complete: windows.length === 1,
          filtered: !settings.filter.matchesAll,
          tallies: new Map(),
        });
      censuses.get(path)!.tallies.set(sort, { count, example: decodedIfSound(example) });
    });
    return censuses;
  } finally {
    run.close();
  }
}

function decodedIfSound(bytes: Uint8Array): unknown {
  try {
    return decode(bytes, { invalidUtf8: 'replace' });
  } catch {
    return undefined;
  }
}
