// What queries need not read.
import { readFileSync, writeFileSync } from 'node:fs';
import { buildIndex, compress, openSequence, Raw, Tagged } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { coded, fromHex, range, scratch } from '../../support/index.mjs';
import { BLOCK, blocksRead, positionsOf, sealed, summarized } from './support.mjs';

const newFile = scratch();
const COUNTS = { fields: { n: 'count' } };

describe('a service log', () => {
  const summarize = ['ts', 'level', 'service', 'trace'];
  const events = range(40 * BLOCK, event);
  const bytes = sealed(events, { summarize });
  const log = openSequence(bytes);
  const countOf = (test) => events.filter(test).length;

  test('grows by at most 8% for its stripes, and 1.5% for the sizes of its records', () => {
    expect(sealed(events).length / sealed(events, { summarize: [] }).length).toBeLessThan(1.095);
  });

  test('finds a trace id in its block', () => {
    const where = { trace: events[9999].trace };
    expect(positionsOf(log, { where })).toEqual([9999]);
    expect(log.query({ where }).explain()).toMatchObject({
      blocks: 40,
      blocksRead: 1,
      blocksSkipped: 39,
      recordsRead: BLOCK,
    });
  });

  test('reads about 3 blocks in 10,000 for ids that are absent', () => {
    const absent = range(2500, (i) => blocksRead(log, { trace: event(1e6 + i).trace }));
    expect(absent.reduce((sum, blocks) => sum + blocks)).toBeLessThan(45);
  });

  test('counts and groups without reading', async () => {
    const errors = log.query({ where: { level: 'error' } });
    expect(await errors.count()).toBe(countOf(({ level }) => level === 'error'));
    expect(errors.explain('count').blocksRead).toBe(0);

    const byService = { by: ['service'], ...COUNTS };
    const names = [...new Set(events.map(({ service }) => service))].sort();
    expect(await log.query({}).aggregate(byService)).toEqual(
      names.map((service) => ({ service, n: countOf((one) => one.service === service) })),
    );
    expect(blocksRead(log, {}, byService)).toBe(0);
  });

  test('counts errors by minute, reading only the blocks in which a minute ends', async () => {
    const byMinute = { by: [{ path: 'ts', bucket: 60_000 }], ...COUNTS };
    const rows = await log.query({ where: { level: 'error' } }).aggregate(byMinute);
    expect(rows).toHaveLength(7);
    for (const { ts, n } of rows)
      expect(n).toBe(countOf((one) => one.level === 'error' && one.ts - (one.ts % 60_000) === ts));
    expect(blocksRead(log, { level: 'error' }, byMinute)).toBe(6);
  });

  test('rules blocks out by a field that nobody has named, unless it has no stripes', () => {
    const where = { 'http.status': 999 };
    expect(blocksRead(log, where)).toBe(0);
    const bare = openSequence(sealed(events, { summarize: [] }));
    expect(bare.query({ where }).explain().recordsRead).toBe(events.length);
  });

  test('never decompresses a block that it skips', async () => {
    const [plain, packed] = [newFile(), newFile('events.cbor.zst')];
    writeFileSync(plain, bytes);
    await compress(plain, packed);
    // Every compressed frame in the middle of the file would now fail.
    const damaged = readFileSync(packed);
    damaged.fill(0xaa, Math.floor(damaged.length * 0.3), Math.floor(damaged.length * 0.6));
    writeFileSync(packed, damaged);

    const opened = openSequence(packed);
    for (const position of [700, 38 * BLOCK])
      expect(positionsOf(opened, { where: { trace: events[position].trace } })).toEqual([position]);
    expect(await opened.query({ where: { level: 'warn' } }).count()).toBe(
      countOf(({ level }) => level === 'warn'),
    );
    expect(() => positionsOf(opened, { where: { msg: 'none' } })).toThrow(
      coded('ERR_BAD_COMPRESSION'),
    );
    opened.close();
  });
});

describe('time windows on a log that is only roughly in order', () => {
  const millis = (i) => Date.UTC(2025, 0, 1) + 10 * (i - ((i * 7919) % 60));
  const [since, until] = [millis(0) + 22_000, millis(0) + 24_000];
  const expected = range(10 * BLOCK).filter((i) => millis(i) >= since && millis(i) < until);
  const inParis = (time) => new Date(time + 3_600_000).toISOString().replace('Z', '+01:00');

  test.each([
    ['numbers', millis],
    ['dates', (i) => new Date(millis(i))],
    ['text in two zones', (i) => (i % 2 ? inParis(millis(i)) : new Date(millis(i)).toISOString())],
  ])('as %s', (_, timeOf) => {
    const records = range(10 * BLOCK, (i) => ({ ts: timeOf(i) }));
    const log = summarized(records, 'ts');
    const where = { ts: { $gte: new Date(since), $lt: new Date(until) } };
    expect(positionsOf(log, { where })).toEqual(expected);
    expect(blocksRead(log, where)).toBe(1);
    expect(log.info().stripes.filters).toEqual([]);
  });
});

describe.each([
  ['tallies', () => 'other'],
  ['ranges and filters', (i) => `other ${i}`],
])('with %s', (_, filler) => {
  /** A block that ends with the records given, and one without them. */
  function logWith(records) {
    const fill = (length) => range(length, (i) => ({ v: filler(i) }));
    return summarized([...fill(BLOCK - records.length), ...records, ...fill(BLOCK)], 'v');
  }
  const holding = (...values) => values.map((v) => ({ v }));
  const one = [1, new Raw(fromHex('f93c00')), new Raw(fromHex('c24101'))];
  const long = 'x'.repeat(500);

  test.each([
    ['1, 1.0 and 1n are equal', holding(...one, '1', 1.5), 1, 3],
    ['the operand 1n finds them all', holding(...one), 1n, 3],
    ['NaN equals NaN', holding(NaN, 0), NaN, 1],
    ['NaN is in no range', holding(NaN, 2), { $gte: -Infinity }, 1],
    ['null finds a missing field', [{ v: null }, {}, { v: 0 }], null, 2],
    ['$exists does not find null', [{ v: null }, {}], { $exists: false }, 1],
    ['types do not mix', holding(7, '7', true, new Date(7)), { $gt: 5 }, 1],
    ['long strings differ at their ends', holding(`${long}a`, `${long}b`), `${long}b`, 1],
    ['long strings have an upper bound', holding(`${long}a`, `${long}b`), { $gt: `${long}a` }, 1],
    ['elements meet conditions one by one', holding([1, 9], 4), { $gt: 5, $lt: 3 }, 1],
    ['a record counts once', holding([2, 2, 3], [3]), { $in: [2, 3] }, 2],
  ])('%s', async (_name, records, v, count) => {
    const log = logWith(records);
    expect(await log.query({ where: { v } }).count()).toBe(count);
    expect(await log.query({ where: { $nor: [{ v }] } }).count()).toBe(2 * BLOCK - count);
    expect(blocksRead(log, { v })).toBe(1);
  });
});

test('counts a range of one field, and an element of arrays, without reading', async () => {
  const events = range(4 * BLOCK, event);
  const log = summarized(events, 'http.status', 'tags');
  for (const [where, test] of [
    [{ 'http.status': { $gte: 400, $lt: 500 } }, ({ level }) => level === 'warn'],
    [{ tags: 'canary' }, ({ tags }) => tags.includes('canary')],
  ]) {
    expect(await log.query({ where }).count()).toBe(events.filter(test).length);
    expect(blocksRead(log, where, 'count')).toBe(0);
  }
});

test('large records make smaller blocks', () => {
  const records = range(40, (id) => ({ id, body: 'x'.repeat(2 ** 17) }));
  const { blocks, recordsRead } = summarized(records, 'id')
    .query({ where: { id: 20 } })
    .explain();
  expect({ blocks, recordsRead }).toEqual({ blocks: 5, recordsRead: 8 });
});

test('a record that cannot be resolved is sealed, and then reported by a query', () => {
  const bytes = sealed([{ v: 1 }, { v: new Tagged(24, 0) }], { stride: 0 });
  // Tag 24 becomes tag 25, a reference to a string that does not exist.
  bytes[bytes.length - 2] = 25;
  const log = openSequence(buildIndex(bytes, { summarize: ['v'] }), { index: 'verify' });
  expect(log.summaries()).toMatchObject([{ path: 'v', unreadable: 2 }]);
  expect(() => positionsOf(log, { where: { v: 2 } })).toThrow(coded('ERR_BAD_STRINGREF'));
});

test('summaries are not used by a reader that sees through other tags', () => {
  const bytes = sealed([{ v: new Tagged(4000, { n: 1 }) }], { summarize: ['v.n'] });
  const where = { 'v.n': 1 };
  expect(positionsOf(openSequence(bytes), { where })).toEqual([]);
  const tags = [{ tag: 4000, keepsStructure: true }];
  expect(positionsOf(openSequence(bytes, { tags }), { where })).toEqual([0]);
});
