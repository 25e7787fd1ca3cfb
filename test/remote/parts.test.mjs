// Logs long enough that their anchors, seek table and filters are stored to be read in parts.
import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { compress, openSequence, verify } from 'cborseek';
import { poke } from 'cborseek/edit';
import { openRemote } from 'cborseek/remote';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';
import { pieceOf } from '../support/stripes.mjs';
import { flipped, readSeekTable, zstd } from '../support/zstd.mjs';
import { collect, sourceOf } from './support.mjs';

const COUNT = 150_000;
const idOf = (n) => (Math.imul(n, 0x9e3779b1) >>> 0).toString(36);
/** Some blocks have half as many ids, and so shorter filters. A few records get nodes of their own. */
const records = range(COUNT, (n) => ({
  n,
  id: idOf(n % 5000 < 1500 ? n - (n % 2) : n),
  ...(n % 40_000 === 9 && { list: range(9000) }),
}));
const OPTIONS = { stride: 1, summarize: ['id'] };

const newFile = scratch();
const files = {};
beforeAll(async () => {
  const file = appendTo(newFile(), records, OPTIONS);
  files.plain = readFileSync(file);
  files.compressed = readFileSync((await compress(file, undefined, { frameSize: 400 })).output);
});

/** An offset within an extension's content. */
const within = (name, offset) => files.plain.indexOf(name) + name.length + 8 + offset;
const withId = (n) => records.filter(({ id }) => id === records[n].id);
const byId = (log, n) => log.query({ where: { id: records[n].id } }).toArray();

describe.each(['plain', 'compressed'])('%s', (form) => {
  test('a record costs less than the index, and an id less than the filters', async () => {
    const log = await openRemote(sourceOf(files[form]));
    expect(await log.at(-1)).toEqual(records.at(-1));
    expect(log.transfer().requests).toBeLessThanOrEqual(6);
    const { bytes } = log.transfer();
    expect(bytes).toBeLessThan(2 * COUNT);
    expect(await byId(log, 77_777)).toEqual(withId(77_777));
    expect(log.transfer().bytes - bytes).toBeLessThan(COUNT);
    expect(await log.info()).toMatchObject([{ items: COUNT, nodes: 4, tornBytes: 0 }]);
    log.close();
  });

  test('reads and queries give what was written, from a cold start', () => {
    const nearEdge = fc.tuple(fc.nat(18), fc.integer({ min: -2, max: 2 }));
    const position = fc.oneof(
      fc.nat(COUNT - 1),
      nearEdge.map(([page, step]) => Math.max(page * 8192 + step, 0)),
    );
    const positions = fc.array(position, { minLength: 2, maxLength: 30 });
    return fc.assert(
      fc.asyncProperty(positions, fc.boolean(), async (some, reverse) => {
        const open = () => openRemote(sourceOf(files[form]), { cacheBytes: 0 });
        const logs = await Promise.all(range(3, open));
        const inOrder = (list) => (reverse ? list.toReversed() : list);
        const ids = new Set(some.map((n) => records[n].id));
        expect(await logs[0].getMany(some)).toEqual(some.map((n) => records[n]));
        expect(
          await collect(logs[0].values({ start: some[0], end: some[0] + 9, reverse })),
        ).toEqual(inOrder(records.slice(some[0], some[0] + 9)));
        expect(
          await logs[1].query({ where: { id: { $in: [...ids] } }, reverse }).toArray(),
        ).toEqual(inOrder(records.filter(({ id }) => ids.has(id))));
        expect(
          await logs[2].query({ start: some[0], where: { n: { $lt: some[1] } }, reverse }).count(),
        ).toBe(Math.max(some[1] - some[0], 0));
        for (const log of logs) log.close();
      }),
      seeded(8),
    );
  });

  test('a scan, a bisection and a node work', async () => {
    const log = await openRemote(sourceOf(files[form]), { cacheBytes: 0 });
    expect(await log.bisect('n', 123_456)).toBe(123_456);
    expect(await log.get(40_009, 'list.8999')).toBe(8999);
    expect(await log.query({ where: { $search: records[99_999].id } }).toArray()).toEqual([
      records[99_999],
    ]);
    expect(await log.query({ select: ['n'], reverse: true }).toArray()).toHaveLength(COUNT);
    log.close();
  });
});

test('zstd passes over the directory of the seek table', () => {
  const content = zstd(files.compressed, '-d');
  expect(readSeekTable(files.compressed).frames.at(-1)).toMatchObject({ begin: content.length });
  const log = openSequence(content, { index: 'verify' });
  expect(log.info()).toMatchObject({ index: 'used', items: COUNT });
});

test('filters that are stored by rows rule blocks out, and appends carry them over', async () => {
  const file = appendTo(newFile(), records.slice(0, 140_000), OPTIONS);
  expect(openSequence(readFileSync(file)).info().stripes.filters).toContain('id');
  appendTo(file, records.slice(140_000));
  expect(readFileSync(file).equals(files.plain)).toBe(true);
  expect(await verify(file)).toMatchObject({ ok: true });
  const log = openSequence(files.plain);
  for (const n of range(40, (k) => k * 3700))
    expect(log.query({ where: { id: records[n].id } }).explain().blocksRead).toBeLessThan(4);
});

test('a log with a directory of anchors can be poked', async () => {
  const file = appendTo(newFile(), records, { stride: 1 });
  poke(file, [100_000, 'n'], 100_001, { kind: 'sequence' });
  const log = await openRemote(sourceOf(readFileSync(file)));
  expect(await log.get(100_000, 'n')).toBe(100_001);
  expect(log.transfer().bytes).toBeLessThan(2 * COUNT);
  log.close();
});

describe('damage', () => {
  const open = (bytes) => openRemote(sourceOf(bytes), { onDownload() {} });

  test('to rows of filters costs only time, and verify names it', async () => {
    const damaged = Buffer.from(files.plain);
    pieceOf(damaged, 'filter', 'id').bytes.fill(0, 100);
    const log = await open(damaged);
    for (const n of [0, 3000, 149_999]) {
      expect(await byId(log, n)).toEqual(withId(n));
      expect(await byId(openSequence(damaged), n)).toEqual(withId(n));
    }
    log.close();
    const file = newFile();
    writeFileSync(file, damaged);
    expect((await verify(file)).problems[0].message).toContain('`id`');
  });

  test('to a directory, or to the index around the anchors, gives the same records', async () => {
    const { dataEnd } = openSequence(files.plain).info();
    const directory = readSeekTable(files.compressed).frames.at(-1);
    for (const damaged of [
      ...range(8, (k) => flipped(files.plain, within('anchorPages', k * 13))),
      ...[24, 48, 75].map((at) => flipped(files.plain, dataEnd + at)),
      ...range(8, (k) => flipped(files.compressed, directory.at + k * 17)),
    ]) {
      const log = await open(damaged);
      expect([log.length, await log.at(70_000)]).toEqual([COUNT, records[70_000]]);
      log.close();
    }
  });

  test('to a later page of anchors spares the rows before it', async () => {
    const { dataEnd } = openSequence(files.plain).info();
    const log = await open(flipped(files.plain, dataEnd + 2 * (10 * 8192 + 4000)));
    expect(await log.query({ limit: 3 }).toArray()).toEqual(records.slice(0, 3));
    expect(await log.query({ limit: 1, reverse: true }).toArray()).toEqual(records.slice(-1));
    expect(await log.at(10 * 8192 - 1)).toEqual(records[10 * 8192 - 1]);
    let count = 0;
    const readAll = async () => {
      for await (const { n } of log) count = n + 1;
    };
    await expect(readAll()).rejects.toEqual(coded('ERR_BAD_INDEX'));
    expect(count).toBe(10 * 8192);
    log.close();
  });

  test('to a page is an error for its records alone', async () => {
    const { dataEnd } = openSequence(files.plain).info();
    const { frames } = readSeekTable(files.compressed);
    for (const [damaged, code] of [
      [flipped(files.plain, dataEnd + 1000), 'ERR_BAD_INDEX'],
      [flipped(files.compressed, frames[100].entryAt + 4), 'ERR_BAD_COMPRESSION'],
      [flipped(files.compressed, frames[0].at + 30), 'ERR_BAD_COMPRESSION'],
    ]) {
      const log = await open(damaged);
      await expect(log.at(0)).rejects.toEqual(coded(code));
      await expect(log.query().toArray()).rejects.toEqual(coded(code));
      expect(await log.at(100_000)).toEqual(records[100_000]);
      log.close();
    }
  });
});
