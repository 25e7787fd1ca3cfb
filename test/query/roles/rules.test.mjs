// Which field has a role, and that neither layouts nor summaries change the answer.
import { readFileSync } from 'node:fs';
import { compress, createWriter, openDataset, openSequence, verify } from 'cborseek';
import { erase, update } from 'cborseek/edit';
import { openRemote } from 'cborseek/remote';
import { sourceOf } from '../../remote/support.mjs';
import { coded, range, scratch } from '../../support/index.mjs';
import { appendTo, loneLog, recordsOf, unsealed } from '../../support/logs.mjs';

const closing = [];
afterAll(() => closing.forEach((open) => open.close()));
const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);
const logOf = (values) => openSequence(unsealed(values));

test.each([
  [{ time: 0.3, timestamp: T0 }, {}, T0],
  [{ time: T0 + 1, ts: T0 }, {}, T0],
  [{ TS: T0 + 1, ts: T0 }, {}, T0],
  [{ ts: 5 }, {}, 5],
  [{ ts: 5 }, { timeUnit: 's' }, 5000],
  [{ ts: Date.UTC(1985, 0) / 1000 }, {}, Date.UTC(1985, 0)],
  [{ t: '0.304', created: 7 }, {}, undefined],
  [{ time: '2025-01-01 01:00' }, {}, undefined],
  [{ time: '2025-01-01 01:00' }, { timeZone: '+01:00' }, T0],
  [{ ts: T0 + 1, a: { b: new Date(T0) } }, { timeField: 'a.b' }, T0],
  [{ ts: T0 }, { timeField: 'a.b' }, T0],
  [[T0], {}, undefined],
])('the time of %j with %j', (record, options, ms) => {
  const rows = [...logOf(range(100, () => record)).query({ select: ['$time'], ...options })];
  expect(rows.map(({ $time }) => $time?.getTime())).toEqual(range(100, () => ms));
});

test.each([
  [{ level: 'Warn' }, 'warn'],
  [{ level: '\x1b[31merror\x1b[39m' }, 'error'],
  [{ level: 'INFO ' }, 'info'],
  [{ level: 35 }, 'info'],
  [{ level: '50' }, 'error'],
  [{ level: 'dpanic' }, 'fatal'],
  [{ level: 'errors' }, undefined],
  [{ level: 3 }, undefined],
  [{ level: 400 }, undefined],
  [{ priority: 1, S: 'E' }, undefined],
  [{ level: 'loud', severity: 'ERROR' }, 'error'],
])('the level of %j', (record, level) => {
  const rows = [...logOf(range(100, () => record)).query({ select: ['$level'] })];
  expect(rows.map(({ $level }) => $level)).toEqual(range(100, () => level));
});

test('levels sort by rank, and other names come first when they are given', async () => {
  const log = logOf(
    ['warn', 'fatal', 'debug', 'error'].map((rank) => ({ level: 'info', rank, what: rank })),
  );
  const options = { levelField: 'rank', messageField: 'what' };
  const sorted = await log.query({ ...options, orderBy: '$level', select: ['$message'] }).toArray();
  expect(sorted.map(({ $message }) => $message)).toEqual(['debug', 'warn', 'error', 'fatal']);
  const groups = await log.query(options).aggregate({ by: ['$level'] });
  expect(groups.map(({ $level }) => $level)).toEqual(['debug', 'warn', 'error', 'fatal']);
  const fields = { least: { min: '$level:rank' }, most: { max: '$level:rank' } };
  expect(await log.query().aggregate({ fields })).toEqual([{ least: 'debug', most: 'fatal' }]);
  expect(await log.query({ where: { level: { $gte: 'error' } } }).count()).toBe(4);
  expect(() => log.query({ where: { $level: 'loud' } })).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test.each([
  [[{ ts: T0 }, { text: 'a' }, {}], { since: '2024-01-01' }, { reason: 'no time', count: 1 }],
  [[{ n: 1 }, {}], { until: '1h' }, { reason: 'absent', option: 'timeField' }],
  [[{ ts: T0 }], { since: '1h', timeField: 'tiem' }, { reason: 'absent', path: 'tiem' }],
  [[{ ts: 5e7 }], { since: '1980-01-01' }, { reason: 'unit', option: 'timeUnit' }],
  [
    [{ level: 400 }, { level: 50 }],
    { where: { $level: 'error' } },
    { reason: 'level', example: 400 },
  ],
])('%j with %j is doubted', async (values, spec, doubt) => {
  expect(await logOf(values).query(spec).diagnose()).toMatchObject([doubt]);
});

describe('on a log whose blocks differ', () => {
  const NAMES = ['debug', 'info', 'warn', 'error'];
  /** A few records have a name that takes precedence over the summarized one, or no time at all. */
  const entries = range(20_000, (n) => {
    const [ms, rank] = [T0 + 1000 * n, n % 4001 === 7 ? 3 : n % 3];
    if (n === 3000) return { record: { n } };
    if (n === 9000)
      return {
        record: { n, time: ms, ts: T0 / 1000, severity: 'DEBUG', level: 50 },
        ms: T0,
        rank: 3,
      };
    if (n >= 15_000) return { record: { n, ts: new Date(ms), level: 20 + 10 * rank }, ms, rank };
    return { record: { n, time: ms, severity: NAMES[rank].toUpperCase() }, ms, rank };
  });
  const values = entries.map(({ record }) => record);
  const written = (options) => appendTo(loneLog(newFile), values, options);
  const [FIRST, LATER] = [{ summarize: ['ts', 'level'] }, { summarize: ['time', 'severity'] }];
  const SOURCES = {
    plain: () => openDataset(written()),
    'with summaries of the first names': () => openDataset(written(FIRST)),
    'with summaries of later names': () => openDataset(written(LATER)),
    'rotated, with a dictionary': () =>
      openDataset(written({ ...LATER, dictionary: true, rotate: { items: 7000 } })),
    compressed: async () => openDataset((await compress(written(LATER))).output),
    remote: () => openRemote(sourceOf(readFileSync(written(LATER)))),
    live: () => {
      const file = loneLog(newFile);
      const writer = createWriter(file, LATER);
      closing.push(writer);
      for (const record of values) writer.write(record);
      writer.flush();
      return openDataset(file);
    },
  };

  test.each(Object.keys(SOURCES))('%s', async (name) => {
    const log = await SOURCES[name]();
    closing.push(log);
    const found = async (spec) =>
      (await log.query({ ...spec, select: ['n'] }).toArray()).map(({ n }) => n);
    const where = (holds) => entries.filter(holds).map(({ record }) => record.n);
    for (const options of [{}, { timeZone: '+09:00' }]) {
      const until = new Date(T0 + 5000);
      expect(await found({ until, ...options })).toEqual(where(({ ms }) => ms < until));
      const since = new Date(T0 + 19_990_000);
      expect(await found({ since, ...options })).toEqual(where(({ ms }) => ms >= since));
      const { blocks, blocksRead } = await log.query({ until, ...options }).explain();
      if (name !== 'plain')
        expect(blocksRead).toBeLessThan(name.includes('first') ? blocks - 5 : 7);
    }
    expect(await found({ where: { $level: { $gt: 'warn' } } })).toEqual(
      where(({ rank }) => rank === 3),
    );
    expect(await log.query().aggregate({ by: ['$level'] })).toEqual([
      { count: 1 },
      ...NAMES.map(($level, k) => ({ $level, count: where(({ rank }) => rank === k).length })),
    ]);
    const hours = await log.query().aggregate({ by: [{ path: '$time', ms: 3_600_000 }] });
    expect(hours.map(({ count }) => count)).toEqual([1, 3600, 3600, 3599, 3600, 3600, 2000]);
  });

  test('the summary that is kept for a role is not listed, and outlasts an append and an erase', async () => {
    const file = written(LATER);
    appendTo(file, [{ time: T0 }]);
    expect(await erase(file, {}, { until: new Date(T0 + 5000) })).toMatchObject({ changed: 7 });
    const log = openSequence(file);
    closing.push(log);
    expect(log.summaries().map(({ path }) => path)).toEqual([
      'level',
      'n',
      'severity',
      'time',
      'ts',
    ]);
    expect(log.query({ until: new Date(T0 + 5000) }).explain().blocksRead).toBe(0);
    expect((await verify(file)).problems).toEqual([]);
  });
});

test('a change with `timeField` goes by that field alone, and cannot set a role', async () => {
  const values = [{ ts: T0, expires: T0 }, { ts: T0 }];
  const file = appendTo(loneLog(newFile), values);
  const doubts = [];
  await erase(
    file,
    {},
    { until: '2026-01-01', timeField: 'expires', onDoubt: (doubt) => doubts.push(doubt) },
  );
  expect([recordsOf(file), doubts]).toMatchObject([
    [{}, { ts: T0 }],
    [{ reason: 'no time', count: 1 }],
  ]);
  await expect(update(file, { ts: T0 }, { $unset: ['$time'] })).rejects.toEqual(
    coded('ERR_INVALID_ARGUMENT'),
  );
});
