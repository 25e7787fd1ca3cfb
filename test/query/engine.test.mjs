// Every sink and stage against plain JavaScript, on logs that are long enough for each shortcut and
// that cross the edges of batches, blocks, frames and files. Each test also checks that its shortcut ran.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compress, createWriter, Diagnosis, encode, openDataset, Printer } from 'cborseek';
import { openRemote } from 'cborseek/remote';
import { collect, sourceOf } from '../remote/support.mjs';
import { range, scratch } from '../support/index.mjs';
import { appendTo, loneLog } from '../support/logs.mjs';

const closing = [];
afterAll(() => closing.forEach((open) => open.close()));
const newFile = scratch();
const COUNT = 40_000;
const START = Date.UTC(2025, 0, 1);
const LEVELS = ['info', 'info', 'warn', 'info', 'a level with a name of over 23 bytes'];
const mixed = (n, salt) => Math.imul(n + 1, 2654435761 + 2 * salt) >>> 8;

/** A few layouts, with rare strangers whose keys and values no layout or cell has. */
function recordAt(n) {
  const ts = START + 37 * n;
  if (n % 997 === 5) return { [`k${n % 7}`]: [{ n }], n, ts, ms: 2 ** 70, tags: [['retry']] };
  return {
    n,
    ts,
    at: new Date(ts).toISOString(),
    level: LEVELS[mixed(n, 1) % 5],
    id: `id-${mixed(n, 2).toString(36)}`,
    http: { ms: (mixed(n, 3) % 4000) / 8, ok: n % 11 === 0 ? null : n % 3 > 0 },
    ...(n % 10 < 7 && { user: mixed(n, 4) % 30_000 }),
    tags: ['retry', 'slow', 7, 'é "quoted"'].slice(mixed(n, 5) % 5),
  };
}
const records = range(COUNT, recordAt);
const BARE = { summarize: [] };

const written = (options) => appendTo(loneLog(newFile), records, options);

const SOURCES = {
  'a plain log': () => openDataset(written(BARE)),
  'a log with stripes': () => openDataset(written()),
  'a compressed log with a dictionary': async () =>
    openDataset((await compress(written({ ...BARE, dictionary: true }))).output),
  'a compressed log with stripes': async () =>
    openDataset((await compress(written({ summarize: ['id'] }))).output),
  'an unsealed log with stripes': () => {
    const file = loneLog(newFile);
    const writer = createWriter(file);
    for (const record of records) writer.write(record);
    writer.flush();
    writer.abandon();
    return openDataset(file);
  },
  'more segments than may be open': () =>
    openDataset(written({ ...BARE, rotate: { items: 1777 }, dictionary: true }), { maxOpen: 3 }),
  'a folder of logs, one with stripes': () => {
    const folder = dirname(loneLog(newFile));
    appendTo(join(folder, 'a.cbor'), records.slice(0, 9000), { ...BARE, dictionary: true });
    appendTo(join(folder, 'b.cbor'), records.slice(9000, 9001));
    appendTo(join(folder, 'c.cbor'), records.slice(9001));
    return openDataset(folder);
  },
  'a remote log with stripes': () => openRemote(sourceOf(readFileSync(written()))),
};

/** `toEqual` takes too long over thousands of rows. */
const expectSame = (found, expected) =>
  JSON.stringify(found) === JSON.stringify(expected) || expect(found).toEqual(expected);
const byMs = (a, b) => (a.http?.ms ?? -1) - (b.http?.ms ?? -1);
const text = (chunks) => Buffer.concat(chunks).toString();

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}

describe.each(Object.keys(SOURCES))('%s', (name) => {
  let log;
  let report;
  const query = (spec) => log.query({ threads: 3, onReport: (one) => (report = one), ...spec });
  const hasStripes = name.includes('stripes');
  const expectVectors = () => {
    const { byLayout, byColumns, bySummaries, bySkipping } = report;
    // A remote log is given only the blocks that its summaries leave.
    const least = name.includes('remote') ? 0 : 0.8 * COUNT;
    expect(byLayout + byColumns + bySummaries).toBeGreaterThan(least);
    if (hasStripes) return;
    expect(byColumns + bySummaries).toBe(0);
    expect(bySkipping).toBeGreaterThan(0);
  };
  beforeAll(async () => closing.push((log = await SOURCES[name]())));

  test.each([
    [{ 'http.ms': { $gt: 250.5 } }, (r) => r.http?.ms > 250.5],
    [{ ms: { $gte: 2 ** 69 } }, (r) => r.ms > 0],
    [{ tags: 7, 'http.ok': null }, (r) => r.tags.includes(7) && r.http.ok === null],
    [{ tags: { $ne: 'retry' } }, (r) => !r.tags.includes('retry')],
    [{ at: { $lt: new Date(START + 1e6) } }, (r) => r.at && r.ts < START + 1e6],
    [{ ts: { $gte: new Date(START + 1e6) } }, (r) => r.ts >= START + 1e6],
    [
      { $or: [{ user: { $exists: false } }, { $not: { 'http.ok': false } }] },
      (r) => r.user === undefined || r.http.ok !== false,
    ],
  ])('%j is tested on vectors', async (where, holds) => {
    const expected = records.filter(holds).map(({ n }) => ({ n }));
    expectSame(await query({ where, select: ['n'] }).toArray(), expected);
    expectVectors();
    expectSame(await query({ where, select: ['n'], reverse: true }).toArray(), expected.reverse());
  });

  test('rare text is found by a search or by summaries', async () => {
    const { id } = records[31_000];
    expect(await query({ where: { id } }).toArray()).toEqual(records.filter((r) => r.id === id));
    // A remote log is given only the blocks that its summaries leave.
    if (!/remote/.test(name))
      expect(hasStripes ? report.bySummaries : report.bySearch).toBeGreaterThan(0.7 * COUNT);
    expect(report.byLayout + report.bySkipping).toBeLessThan(COUNT / 4);
  });

  test('more groups and values than a thread holds at once', async () => {
    const byUser = grouped(records, ({ user }) => user);
    const top = [...byUser]
      .map(([user, rows]) => ({ user, n: rows.length }))
      .sort((a, b) => b.n - a.n || a.user - b.user);
    const spec = { by: ['user'], fields: { n: 'count' }, orderBy: { n: 'desc' } };
    expectSame(await query().aggregate(spec), top);
    expectVectors();
    expectSame(await query().aggregate({ ...spec, limit: 500 }), top.slice(0, 500));

    const fields = { ids: { distinct: 'id' }, p90: { quantile: 'http.ms', q: 0.9 } };
    const known = records.filter(({ level }) => level);
    const expected = [...grouped(known, ({ level }) => level)].sort().map(([level, rows]) => ({
      level,
      ids: new Set(rows.map(({ id }) => id)).size,
      p90: rows.toSorted(byMs)[Math.ceil(0.9 * rows.length) - 1].http.ms,
    }));
    const where = { level: { $exists: true } };
    expect(await query({ where }).aggregate({ by: ['level'], fields })).toEqual(expected);
  });

  test.each(['ts', 'at'])('buckets of %s', async (path) => {
    const timed = records.filter((record) => record[path]);
    const expected = [...grouped(timed, ({ ts }) => ts - (ts % 20_000))].map(([start, rows]) => ({
      [path]: new Date(start),
      count: rows.length,
    }));
    const rows = await query().aggregate({ by: [{ path, ms: 20_000 }] });
    expect(rows.filter((row) => row[path])).toEqual(expected);
  });

  test('any sink follows a limit and an order', async () => {
    const sorted = records.toSorted((a, b) => byMs(b, a));
    const orderBy = { 'http.ms': 'desc' };
    // A small grain makes many slabs. A remote log fetches each record by itself.
    const limit = /remote/.test(name) ? 600 : 30_000;
    const first = sorted.slice(0, limit);
    expectSame(await query({ orderBy, limit, grain: 16_384 }).toArray(), first);

    const top = query({ orderBy, limit, select: ['n'] });
    const lines = first.map(({ n }) => `{"n":${n}}\n`).join('');
    expect(text(await collect(new Printer().rows(top)))).toBe(lines);
    const batches = await collect(top.toColumns());
    expectSame(
      batches.flatMap(({ columns }) => Array.from(columns.n.values, Number)),
      first.map(({ n }) => n),
    );
    const fields = { total: { sum: 'n' }, median: { quantile: 'n', q: 0.5 } };
    const figures = (rows) => ({
      total: rows.reduce((sum, { n }) => sum + n, 0),
      median: rows.map(({ n }) => n).sort((a, b) => a - b)[Math.ceil(rows.length / 2) - 1],
    });
    // With this grain the quantile has no room, and takes all the stages again.
    const grain = /remote/.test(name) ? undefined : 4096;
    expect(await query({ orderBy, limit, grain }).aggregate({ fields })).toEqual([figures(first)]);
    expect(await query({ limit, reverse: true, grain }).aggregate({ fields })).toEqual([
      figures(records.slice(-limit)),
    ]);
  });

  test.each(['ndjson', 'csv', 'pretty'])(
    '%s is printed as one record at a time is',
    async (format) => {
      const plain = new Printer({ format });
      const bytes = Buffer.concat(records.map((record) => encode(record)));
      await plain.rehearse(async () => [...plain.bytes(bytes)]);
      const printer = new Printer({ format });
      const printed = text([...(await collect(printer.rows(query()))), ...printer.end()]);
      expect(printed === text([...plain.bytes(bytes), ...plain.end()])).toBe(true);
      expect([printer.count, printer.losses]).toEqual([COUNT, plain.losses]);
      expectVectors();
    },
  );

  test('the scan counts each value that a metric skips', async () => {
    const diagnosis = new Diagnosis();
    await query({ diagnosis }).aggregate({ fields: { total: { sum: 'tags' } } });
    const skipped = (type) =>
      records.flatMap(({ tags }) => tags).filter((tag) => typeof tag === type);
    const doubts = await diagnosis.doubts();
    expect(
      doubts.map(({ count, complete }) => [count, complete]).sort(([a], [b]) => a - b),
    ).toEqual([
      [skipped('object').length, true],
      [skipped('string').length, true],
    ]);
  });
});

test.each([
  ['plain', (file) => file],
  ['compressed', async (file) => (await compress(file)).output],
])('a %s log with no layouts is walked in lanes', async (_, stored) => {
  const strangers = records.map((record) => ({ [`key ${mixed(record.n, 6)}`]: [], ...record }));
  const log = openDataset(await stored(appendTo(loneLog(newFile), strangers, BARE)));
  closing.push(log);
  let report;
  const where = { 'http.ms': { $lt: 100 } };
  const query = log.query({ where, start: 77, threads: 3, onReport: (one) => (report = one) });
  expectSame(
    await query.toArray(),
    strangers.slice(77).filter(({ http }) => http?.ms < 100),
  );
  expect(report.byLanes).toBeGreaterThan(COUNT / 2);
});

test('a dictionary that is learnt during the scan hides no field', async () => {
  const log = openDataset(written({ dictionary: true }), { index: 'ignore' });
  closing.push(log);
  const query = log.query({ orderBy: { 'http.ms': 'asc' }, select: ['n'], threads: 1 });
  expectSame(
    await query.toArray(),
    records.toSorted(byMs).map(({ n }) => ({ n })),
  );
});

test('a printer with a limit prints the last records first, wherever the range ends', () => {
  const log = openDataset(written());
  closing.push(log);
  for (const end of [undefined, 2 * COUNT])
    expect(text([...new Printer({ limit: 2 }).records(log, { reverse: true, end })])).toMatch(
      /^{"n":39999,.*\n{"n":39998,.*\n$/,
    );
});
