// Every spelling of a time means the same to conditions, buckets, order, `bisect` and summaries.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import {
  buildIndex,
  createWriter,
  decode,
  openSequence,
  parseTime,
  Tagged,
  verify,
} from 'cborseek';
import { coded, range, root, scratch, seeded } from '../support/index.mjs';
import { BASE, NO_TIMES, ZONED, ZONELESS } from './spellings.mjs';
import { concat } from './variants.mjs';

const newFile = scratch();
const logOf = (values, options) =>
  openSequence(buildIndex(concat(values.map((t) => ({ t }))), options));
const count = (log, t, options) => log.query({ where: { t }, ...options }).count();

test.each([
  ...ZONED.map((row) => [...row, {}]),
  ...ZONELESS.map((row) => [...row, { timeZone: 'Europe/Paris' }]),
])('%s', async (_, value, past, options) => {
  const [before, time, after] = [-1, 0, 1].map((step) => new Date(BASE + past + step));
  // With so many other values, a summary has ranges and no tallies.
  const others = range(200, (n) => new Date(n));
  for (const log of [
    logOf([value]),
    logOf([value], { summarize: ['t'] }),
    logOf([value, ...others], { summarize: ['t'] }),
  ]) {
    const filters = [time, { $gt: before, $lt: after }, { $gte: after }, before];
    expect(await Promise.all(filters.map((t) => count(log, t, options)))).toEqual([1, 1, 0, 0]);
    const groups = await log
      .query({ ...options, end: 1 })
      .aggregate({ by: [{ path: 't', ms: 1 }] });
    expect(groups).toEqual([{ t: time, count: 1 }]);
    expect([time, after].map((at) => log.bisect('t', at, { ...options, end: 1 }))).toEqual([0, 1]);
  }
  expect(
    await logOf([value])
      .query({ where: { t: time }, ...options })
      .diagnose(),
  ).toEqual([]);
});

test.each(NO_TIMES)('%j is no time, and `diagnose` says so', async (value) => {
  const query = logOf([value]).query({ where: { t: { $gte: new Date(0) } }, timeZone: 'UTC' });
  expect([await query.count(), await query.diagnose()]).toMatchObject([
    0,
    [{ count: 1, example: value }],
  ]);
});

test.each(ZONELESS)('with no zone, %s is a doubt', async (_, value) => {
  const query = logOf([value]).query({ where: { t: { $gte: new Date(0) } } });
  expect([await query.count(), await query.diagnose()]).toMatchObject([0, [{ reason: 'zone' }]]);
});

test('a zone is that of `Intl`, also around its shifts', () => {
  const zone = fc.constantFrom('America/New_York', 'Australia/Lord_Howe', 'Asia/Kolkata');
  const property = fc.property(
    zone,
    fc.noBias(fc.integer({ min: 0, max: 4e9 })),
    (timeZone, seconds) => {
      const shown = (date) => date.toLocaleString('sv', { timeZone });
      const text = shown(new Date(seconds * 1000));
      expect(shown(parseTime(text, { timeZone }))).toBe(text);
    },
  );
  fc.assert(property, seeded(150));
  const inNewYork = (text) => parseTime(text, { timeZone: 'America/New_York' }).toISOString();
  expect(
    ['2024-03-10 01:59', '2024-03-10 02:30', '2024-11-03 01:30', '2024-11-03 02:00'].map(inNewYork),
  ).toEqual([
    '2024-03-10T06:59:00.000Z',
    '2024-03-10T07:30:00.000Z',
    '2024-11-03T05:30:00.000Z',
    '2024-11-03T07:00:00.000Z',
  ]);
  expect(parseTime('2024-03-01 00:00:00.000000001', { timeZone: '-0530' })).toEqual(
    new Tagged(0, '2024-03-01T05:30:00.000000001Z'),
  );
  for (const timeZone of ['IST', 'Mars/Olympus', '', '+25:00', 1])
    expect(() => parseTime('2024-03-01', { timeZone })).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('`timeUnit` prevails over the size of a number, quoted or not', async () => {
  const log = logOf([5, '5', BASE / 1000]);
  expect(await count(log, new Date(5000), { timeUnit: 's' })).toBe(2);
  expect(await count(log, new Date(5))).toBe(1);
  expect(await count(log, new Date(BASE), { timeUnit: 'ms' })).toBe(0);
});

test('text that spells times sorts by them', async () => {
  const times = [
    '2024-03-01T14:00:00+02:00',
    '2024-03-01T13:00:00Z',
    '2024-03-01T13:00:00.5Z',
    '2024-03-01T09:00:00-05:00',
  ];
  const query = logOf(times.toReversed()).query();
  expect(await query.aggregate({ fields: { min: { min: 't' }, max: { max: 't' } } })).toEqual([
    { min: times[0], max: times[3] },
  ]);
  expect((await query.aggregate({ by: ['t'] })).map(({ t }) => t)).toEqual(times);
});

test.each([
  ['seconds', (n) => BASE / 1000 + n],
  ['RFC 3339', (n) => new Date(BASE + 1000 * n).toISOString()],
  ['an offset with no colon', (n) => new Date(BASE + 1000 * n).toISOString().replace('Z', '+0000')],
  ['`$date`', (n) => ({ $date: BASE + 1000 * n })],
])('summaries skip blocks of %s', async (_, make) => {
  const log = logOf(range(5000, make), { summarize: ['t'] });
  const query = log.query({
    where: { t: { $gte: new Date(BASE + 1e6), $lt: new Date(BASE + 1.01e6) } },
  });
  expect([await query.count(), query.explain().blocksRead]).toEqual([10, 1]);
});

test('a summary of numbers in several units rules out no match', async () => {
  const log = logOf([...range(300, (n) => BASE / 1000 + n), ...range(200, (n) => BASE - 1e9 + n)], {
    summarize: ['t'],
  });
  expect(await count(log, { $gt: new Date(BASE + 100_000) })).toBe(199);
  expect(await log.query().aggregate({ by: [{ path: 't', ms: 86_400_000 }] })).toHaveLength(2);
});

describe('a log with the first version of summaries', () => {
  const frozen = join(root, 'test/frozen/spellings.cbor');
  const time = (n) => new Date(BASE + 1000 * n);
  const FILTERS = [
    ...['offset', 'quoted', 'seconds', 'map', 'extended'].flatMap((path) => [
      [{ [path]: { $gte: time(600) } }, 500],
      [{ [path]: time(7) }, 1],
      [{ [path]: { $not: { $lt: time(600) } } }, 500],
    ]),
    [{ price: { $gt: 10 } }, 99],
    [{ price: 0.07 }, 1],
    [{ id: '00000000-0000-0000-0000-000000000007' }, 5],
    [{ day: { $gte: new Date('2024-03-03') } }, 366],
  ];

  test.each(FILTERS)('answers %j as a scan does', async (where, expected) => {
    for (const index of ['trust', 'ignore'])
      expect(await openSequence(frozen, { index }).query({ where }).count()).toBe(expected);
  });

  test('passes `verify`, also after an append', async () => {
    const file = newFile();
    copyFileSync(frozen, file);
    expect(await verify(file)).toMatchObject({ ok: true });
    const writer = createWriter(file, { mode: 'append' });
    for (const record of openSequence(frozen).cursors()) writer.write(record);
    writer.close();
    expect(await verify(file)).toMatchObject({ ok: true });
    for (const [where, expected] of FILTERS)
      expect(await openSequence(file).query({ where }).count()).toBe(2 * expected);
  });
});

describe('`bisect` on times that are out of order', () => {
  const shuffled = (reach) =>
    fc
      .noBias(fc.array(fc.nat(reach), { minLength: 5000, maxLength: 5000, size: 'max' }))
      .map((delays) => delays.map((delay, n) => n - delay));

  test.each([
    [3, {}],
    [1000, {}],
    [5000, { summarize: ['t'] }],
  ])('by up to %i positions, with %j', (reach, options) => {
    const property = fc.property(shuffled(reach), (times) => {
      const [log, falling] = [
        logOf(times, options),
        logOf(
          times.map((t) => -t),
          options,
        ),
      ];
      for (let value = -10; value < 5050; value += 17) {
        const first = times.findIndex((t) => t >= value);
        expect([log.bisect('t', value), falling.bisect('t', -value, { order: 'desc' })]).toEqual(
          [first, first].map((at) => (at < 0 ? 5000 : at)),
        );
      }
    });
    fc.assert(property, { ...seeded(2), endOnFailure: true });
  });
});

test('buckets have the width that was written', async () => {
  const groups = (values, key, options) =>
    logOf(values)
      .query(options)
      .aggregate({ by: [{ path: 't', ...key }] });
  const tenths = range(1000, (n) => n / 10);
  expect(await groups(tenths, { bucket: 0.1 })).toEqual(tenths.map((t) => ({ t, count: 1 })));
  expect(
    await groups(
      tenths.map((t) => BASE / 1000 + t),
      { ms: 100 },
      { timeUnit: 's' },
    ),
  ).toHaveLength(1000);
});

test('decoding rounds a time down', () => {
  for (const tagged of [
    new Tagged(0, '2024-12-31T23:59:59.9996Z'),
    new Tagged(1, 1_735_689_599.9996),
  ])
    expect(decode(concat([tagged]))).toEqual(new Date('2024-12-31T23:59:59.999Z'));
});
