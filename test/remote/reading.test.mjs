import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { buildIndex, exportRows, merge, openSequence } from 'cborseek';
import { openRemote } from 'cborseek/remote';
import { full } from '../query/arbitraries.mjs';
import { concat } from '../query/variants.mjs';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo, recordsOf } from '../support/logs.mjs';
import { inTinyFrames, zstd } from '../support/zstd.mjs';
import { collect, errors, events, expectEvents, sourceOf, writeEvents } from './support.mjs';

const newFile = scratch();
const files = {};
beforeAll(async () => {
  Object.assign(files, await writeEvents(newFile()));
  files.dictionary = (await writeEvents(newFile(), { dictionary: true, stride: 4 })).compressed;
  files['no checksums'] = readFileSync(appendTo(newFile(), events, { checksums: false }));
});

describe.each(['plain', 'compressed', 'dictionary', 'no checksums'])('%s', (form) => {
  const open = (options) => openRemote(sourceOf(files[form]), { cacheBytes: 0, ...options });

  test('reads as a local log does, with no cache', async () => {
    const [log, local] = [await open(), openSequence(files[form])];
    const { ts } = events[12_345];
    expect(await log.bisect('ts', ts)).toBe(local.bisect('ts', ts));
    expect(await collect(log.values({ start: -3, reverse: true }))).toEqual(
      events.slice(-3).reverse(),
    );
    expect(await log.getMany([29_000, 3, 30_000, -30_001], 'ts')).toEqual([
      events[29_000].ts,
      events[3].ts,
      undefined,
      undefined,
    ]);
    const groups = {
      by: ['level', { path: 'ts', bucket: 600_000 }],
      fields: { p: { quantile: 'http.ms', q: 0.9 } },
    };
    for (const spec of [
      { orderBy: { 'http.ms': -1 }, limit: 70 },
      { where: { msg: /\bdeadlock\b/ }, reverse: true },
      { where: { $not: { msg: /\bzebra\b/ } }, shard: [1, 9] },
    ])
      expect(await log.query(spec).toArray()).toEqual(await local.query(spec).toArray());
    for (const spec of [groups, { by: ['level'] }])
      expect(await log.query({ grain: 999 }).aggregate(spec)).toEqual(
        await local.query().aggregate(spec),
      );
    expect(await log.query().schema()).toEqual(await local.query().schema());
    expect(await log.info()).toMatchObject([{ items: 30_000, summaries: local.summaries() }]);
    await expectEvents(log);
  });

  test('a limit fetches little, and explain foretells a query', async () => {
    const log = await open({ cacheBytes: 2 ** 26 });
    const before = log.transfer().bytes;
    expect(await log.query({ limit: 5 }).toArray()).toEqual(events.slice(0, 5));
    expect(log.transfer().bytes - before).toBeLessThan(files[form].length / 3);
    const query = log.query({ where: { trace: events[20_000].trace } });
    const { bytes, blocksRead } = await query.explain();
    const explained = log.transfer().bytes;
    expect(await query.count()).toBe(1);
    expect(log.transfer().bytes - explained).toBeLessThanOrEqual(bytes);
    expect(log.transfer().bytes - explained).toBeGreaterThan(bytes * 0.7);
    expect(blocksRead).toBe(1);
    log.close();
  });
});

test.each([
  [
    'a summarized log',
    (records) => buildIndex(concat(records), { summarize: ['a', 'level'], words: true, stride: 2 }),
  ],
  [
    'a compressed log with a dictionary',
    (records) =>
      inTinyFrames(
        readFileSync(appendTo(newFile(), records, { dictionary: true, stride: 1 })),
        5000,
      ),
  ],
])('random queries give what they give locally: %s', (_, write) => {
  const option = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const spec = fc.record({
    where: full.where,
    select: option(fc.uniqueArray(full.path, { maxLength: 3 })),
    start: option(fc.integer({ min: -40, max: 20 })),
    end: option(fc.integer({ min: -10, max: 120 })),
    limit: option(fc.nat(20)),
    reverse: fc.boolean(),
    threads: fc.constantFrom(1, 2, 7),
  });
  // Random padding, so that the records do not all come with the end of the file.
  const padding = fc.noShrink(fc.noBias(fc.uint8Array({ minLength: 4000, maxLength: 4000 })));
  const records = fc
    .array(fc.tuple(full.record, padding), { minLength: 30, maxLength: 60 })
    .map((pairs) => pairs.map(([one, pad]) => ({ ...one, pad })));
  return fc.assert(
    fc.asyncProperty(
      records,
      fc.array(spec, { minLength: 12, maxLength: 12 }),
      async (values, specs) => {
        const bytes = write(values);
        const log = await openRemote([sourceOf(bytes), sourceOf(bytes)], { cacheBytes: 0 });
        const local = openSequence(concat([...values, ...values]));
        for (const one of specs) {
          expect(await collect(log.query(one).entries())).toEqual([...local.query(one).entries()]);
          expect(await log.query(one).count()).toBe(await local.query(one).count());
        }
        log.close();
      },
    ),
    seeded(5),
  );
});

test('many files are one log, which can be merged and exported', async () => {
  const parts = range(50, (k) => sourceOf(buildIndex(concat(events.slice(10 * k, 10 * k + 10)))));
  const log = await openRemote(parts);
  expect([log.length, await log.at(123)]).toEqual([500, events[123]]);
  expect(await collect(merge([log.query()], { lateMs: 60_000 }))).toHaveLength(500);
  await exportRows(log.query(), newFile('copy.cbor'));
  expect(recordsOf(newFile('copy.cbor'))).toEqual(events.slice(0, 500));
  expect(() => [...log.query()]).toThrow(coded('ERR_UNSUPPORTED'));
  log.close();
  await expect(log.at(0)).rejects.toEqual(coded('ERR_CLOSED'));
});

test.each([
  ['no index', () => concat(events)],
  ['one zstd frame', () => zstd(files.plain)],
])('a file with %s is fetched once, and says so', async (_, make) => {
  const [bytes, said] = [make(), []];
  const log = await openRemote(
    { ...sourceOf(bytes), name: 'x' },
    { onDownload: (...args) => said.push(args) },
  );
  await expectEvents(log);
  expect(said).toEqual([['x', expect.stringContaining('no index')]]);
  expect(log.transfer().bytes).toBeLessThan(bytes.length + 100_000);
});

test.each(['abort', 'close'])('%s stops the requests', async (how) => {
  const signals = [];
  let stalls = false;
  const read = (offset, length, signal) =>
    stalls
      ? new Promise(() => signals.push(signal))
      : files.plain.subarray(offset, offset + length);
  const [log, stop] = [await openRemote({ size: files.plain.length, read }), new AbortController()];
  stalls = true;
  const rows = log.query({ signal: stop.signal }).toArray();
  while (signals.length === 0) await setTimeout(1);
  if (how === 'abort') stop.abort();
  else log.close();
  await expect(rows).rejects.toMatchObject(
    how === 'abort' ? { name: 'AbortError' } : { code: 'ERR_CLOSED' },
  );
  expect(signals.filter(({ aborted }) => !aborted)).toEqual([]);
  log.close();
});

test('damage and short reads are errors, and a failed read can be made again', async () => {
  const damaged = Buffer.from(files.plain);
  damaged[100] ^= 1;
  let isShort = false;
  const read = (offset, length) => damaged.subarray(offset, offset + length - Number(isShort));
  const log = await openRemote({ size: damaged.length, read });
  await expect(log.at(0)).rejects.toEqual(coded('ERR_DAMAGED'));
  await expect(log.query().toArray()).rejects.toEqual(coded('ERR_DAMAGED'));
  isShort = true;
  await expect(log.at(15_000)).rejects.toEqual(coded('ERR_REMOTE'));
  isShort = false;
  expect(await log.at(15_000)).toEqual(events[15_000]);
  expect(await log.query({ where: { level: 'error' } }).count()).toBe(errors.length);
  log.close();
});

test('a read that fails while the columns of CSV are sought is the error', async () => {
  let failure;
  const read = (offset, length) => {
    const thrown = offset < 2 ** 20 && failure;
    if (!thrown) return files.plain.subarray(offset, offset + length);
    failure = undefined;
    throw thrown;
  };
  const log = await openRemote({ size: files.plain.length, read });
  failure = new Error('the line is down');
  await expect(exportRows(log.query(), newFile('rows.csv'))).rejects.toThrow('the line is down');
  log.close();
});

describe('a long frame', () => {
  const records = range(40_000, (n) => ({ a: `a${n}`, b: `b${n}`, c: `c${n}` }));
  let bytes;
  beforeAll(() => {
    bytes = readFileSync(appendTo(newFile(), records, { summarize: ['a', 'b', 'c'] }));
  });
  async function requestsToOpen(file) {
    const log = await openRemote(sourceOf(file));
    expect(await log.at(-1)).toEqual(records.at(-1));
    const { requests } = log.transfer();
    expect(await log.query({ where: { b: 'b777' } }).toArray()).toEqual([records[777]]);
    log.close();
    return requests;
  }

  test('opens in two requests, by its outline', async () => {
    expect(await requestsToOpen(bytes)).toBe(2);
  });

  test('opens without an outline that is damaged', async () => {
    for (let back = 10; back < 170; back += 7) {
      const damaged = Buffer.from(bytes);
      damaged[damaged.length - back] ^= 0x10;
      expect(await requestsToOpen(damaged)).toBeGreaterThan(2);
    }
  });
});
