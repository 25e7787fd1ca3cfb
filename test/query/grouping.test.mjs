// Patterns, calendars, empty buckets, the first and last values, and quoted numbers.
import { openSequence, parseTime } from 'cborseek';
import fc from 'fast-check';
import { range, seeded } from '../support/index.mjs';
import { sealed, unsealed } from '../support/logs.mjs';

const logOf = (values) => openSequence(unsealed(values));

test('a pattern has # for each word with a digit', async () => {
  const msg = fc.string({ unit: fc.constantFrom(...'a_Z09 -/#é'), maxLength: 300, size: 'max' });
  await fc.assert(
    fc.asyncProperty(fc.array(msg, { maxLength: 40, size: 'max' }), async (texts) => {
      const groups = await logOf(texts.map((text) => ({ text })))
        .query()
        .aggregate({ by: [{ path: 'text', pattern: true }] });
      expect(groups.flatMap(({ text, count }) => range(count, () => text)).sort()).toEqual(
        texts.map((text) => text.replace(/\w*\d\w*/g, '#')).sort(),
      );
    }),
    seeded(100),
  );
});

test.each(['Asia/Tokyo', 'America/Recife', 'America/Sao_Paulo', 'Australia/Lord_Howe', 'UTC'])(
  'the days, weeks and months of %s are those of Intl',
  async (timeZone) => {
    const times = range(24 * 200, (hour) => Date.UTC(2000, 8, 1, hour, 10));
    const format = new Intl.DateTimeFormat('sv-SE', { timeZone });
    const mondayOf = (day) =>
      new Date(Date.parse(day) - ((new Date(day).getUTCDay() + 6) % 7) * 86_400_000)
        .toISOString()
        .slice(0, 10);
    const starts = { day: (day) => day, week: mondayOf, month: (day) => `${day.slice(0, 8)}01` };
    for (const [calendar, startOf] of Object.entries(starts)) {
      const counts = new Map();
      for (const day of times.map((ts) => startOf(format.format(ts))))
        counts.set(day, (counts.get(day) ?? 0) + 1);
      const groups = await logOf(times.map((ts) => ({ ts })))
        .query({ timeZone })
        .aggregate({ by: [{ path: 'ts', calendar }], emptyBuckets: true });
      expect(groups.map(({ ts, count }) => [format.format(ts), count])).toEqual([...counts]);
      expect(groups.filter(({ ts }) => format.format(ts - 1) === format.format(ts))).toEqual([]);
    }
  },
);

test('summer time that lasted under a week is known', () => {
  expect(parseTime('2000-10-10 12:00', { timeZone: 'America/Recife' })).toEqual(
    new Date('2000-10-10T14:00Z'),
  );
});

test.each([
  ['a number', (time) => [time, new Date(time)]],
  ['a date', (time) => [new Date(time), time]],
])('a bucket of numbers and one of times stay apart, after %s', async (_, pair) => {
  const log = logOf(range(600, (n) => ({ t: pair(5000 + n)[n % 2] })));
  const groups = await log.query().aggregate({ by: [{ path: 't', bucket: 1000 }] });
  expect(groups).toHaveLength(2);
  expect(groups).toEqual(
    expect.arrayContaining([5000, new Date(5000)].map((t) => ({ t, count: 300 }))),
  );
});

test('empty buckets run from since to until, unless they would be too many', async () => {
  const log = logOf([1, 3].map((day) => ({ time: Date.UTC(2025, 0, day), ms: day })));
  const spec = {
    by: [{ path: '$time', calendar: 'day' }],
    fields: { n: 'count', most: { max: 'ms' } },
    emptyBuckets: true,
  };
  const figures = async (window) =>
    (await log.query(window).aggregate(spec)).map(({ n, most }) => `${n} ${most}`);
  expect(await figures({ since: '2024-12-31', until: '2025-01-05' })).toEqual([
    '0 null',
    '1 1',
    '0 null',
    '1 3',
    '0 null',
  ]);
  expect(await figures({ since: '1980-01-01' })).toEqual(['1 1', '0 null', '1 3']);
});

test('first and last go by file order on any number of threads, and by time for $time', async () => {
  const values = range(30_000, (n) => ({
    k: n % 3,
    ts: 2e12 - n,
    v: n < 3 || n > 29_996 ? null : [{ n }],
  }));
  const log = openSequence(await sealed(values));
  const fields = {
    first: { first: 'v' },
    last: { last: 'v.n' },
    from: { first: '$time' },
    none: { last: 'x' },
  };
  for (const spec of [{}, { reverse: true }, { orderBy: 'ts', limit: 30_000 }]) {
    expect(
      await log.query({ ...spec, threads: 4, grain: 4096 }).aggregate({ by: ['k'], fields }),
    ).toEqual(
      range(3, (k) => ({
        k,
        first: [{ n: 3 + k }],
        last: [29_994 + k],
        from: new Date(2e12 - 29_997 - k),
        none: null,
      })),
    );
  }
});

test.each([[[]], [['t']]])(
  'quoted numbers are numbers with numericText, with summaries of %j',
  async (summarize) => {
    const values = range(3000, (n) => ({ t: n % 7 === 0 ? n / 8 : (n / 8).toFixed(3) }));
    const log = openSequence(
      await sealed([...values, { t: '007' }, { t: '1e3' }], {
        summarize,
        words: summarize.length > 0,
      }),
    );
    const query = (spec) => log.query({ numericText: true, ...spec });
    expect(await query({ where: { t: { $gt: 5, $lte: 10 } } }).count()).toBe(40);
    expect(await query({ where: { t: { $in: [9, 300.5] } } }).toArray()).toEqual([
      { t: '9.000' },
      { t: '300.500' },
    ]);
    expect(await query({ end: 3000, orderBy: { t: 'desc' }, limit: 1 }).toArray()).toEqual([
      { t: '374.875' },
    ]);
    const fields = { most: { max: 't' }, total: { sum: 't' }, median: { quantile: 't', q: 0.5 } };
    expect(await query({ end: 3000 }).aggregate({ fields })).toEqual([
      { most: 374.875, total: 562_312.5, median: 187.375 },
    ]);
    expect(await query({ end: 3000 }).aggregate({ by: [{ path: 't', bucket: 200 }] })).toEqual([
      { t: 0, count: 1600 },
      { t: 200, count: 1400 },
    ]);
    expect(log.bisect('t', 100, { numericText: true, end: 3000 })).toBe(800);
    expect(await log.query({ where: { t: 9 } }).count()).toBe(0);
  },
);
