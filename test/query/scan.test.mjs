// Ranges, shards, stopping, damage and lifetimes.
import { copyFileSync, existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { buildIndex, createWriter, encode, openDocument, openSequence, Raw } from 'cborseek';
import { coded, fromHex, range, runScript, scratch } from '../support/index.mjs';
import { concat } from './variants.mjs';

const COUNT = 60_000;
const record = (n) => ({ n, odd: n % 2 === 1, pad: 'x'.repeat(500) });
const newFile = scratch();
const file = newFile();

beforeAll(() => writeFileSync(file, buildIndex(concat(range(COUNT, record)))));

const positionsOf = (query) => [...query.encoded()].flatMap(({ positions }) => [...positions]);

/** What a loop yields before it throws, and what it throws. */
async function untilError(results) {
  const rows = [];
  try {
    for await (const row of results) rows.push(row);
  } catch (error) {
    return { rows, error };
  }
  return { rows };
}

describe('results', () => {
  test.each([false, true])('come in order over many rounds (reverse: %p)', async (reverse) => {
    const query = openSequence(file).query({ where: { odd: true }, reverse, threads: 7 });
    const wanted = range(COUNT / 2, (i) => (reverse ? COUNT - 1 - 2 * i : 2 * i + 1));
    const batches = [];
    for await (const batch of query.batches()) batches.push(batch.map(({ n }) => n));
    expect(batches.flat()).toEqual(wanted);
    expect(Math.max(...batches.map(({ length }) => length))).toBeLessThanOrEqual(1000);
    expect(positionsOf(query)).toEqual(wanted);
  });

  test.each([false, true])('records larger than a round all come (reverse: %p)', (reverse) => {
    const log = openSequence(concat(range(20, (n) => ({ n, pad: new Uint8Array(1_500_000) }))));
    const steps = [...log.query({ reverse, threads: 3 }).encoded()];
    expect(steps.flatMap(({ positions }) => [...positions])).toEqual(
      range(20, (n) => (reverse ? 19 - n : n)),
    );
    expect(Math.max(...steps.map(({ ends }) => ends.length))).toBeLessThan(8);
  });

  test('encoded rows are copied to another log as they are', () => {
    const copy = newFile();
    const writer = createWriter(copy);
    const query = openSequence(file).query({ where: { n: { $in: [5, 50_000] } } });
    for (const { bytes, ends } of query.encoded())
      ends.forEach((end, i) => writer.write(new Raw(bytes.subarray(ends[i - 1] ?? 0, end))));
    writer.close();
    expect([...openSequence(copy)]).toEqual([record(5), record(50_000)]);
  });

  test('are decoded with the options of their source', () => {
    const log = openSequence(fromHex('a1 6161 d903e7 61ff'), {
      invalidUtf8: 'replace',
      tags: [{ tag: 999, decode: (text) => `<${text}>` }],
    });
    expect([...log.query({ select: ['a'] })]).toEqual([{ a: '<\ufffd>' }]);
  });

  test('explain counts the range, and a plain count reads nothing', () => {
    const query = openSequence(file).query({ start: 100, limit: 1 });
    expect(query.explain()).toMatchObject({ files: 1, blocksSkipped: 0, recordsRead: COUNT - 100 });
    expect(query.explain('count')).toMatchObject({ records: COUNT - 100, recordsRead: 0 });
  });

  test('progress never goes back, and ends at the total', async () => {
    const reports = [];
    const onProgress = (progress) => reports.push(progress);
    await untilError(
      openSequence(file)
        .query({ select: ['pad'], onProgress })
        .encoded(),
    );
    const bytes = reports.map((report) => report.bytes);
    expect(bytes).toEqual(bytes.toSorted((a, b) => a - b));
    expect(bytes.filter((done) => done === reports[0].total)).toHaveLength(1);
    expect(reports[0].total).toBeGreaterThan(500 * COUNT);
  });
});

describe('shards', () => {
  test.each([1, 3, 7, 200])('%d are disjoint, balanced and cover the range', async (n) => {
    const log = openSequence(concat(range(110)));
    const shards = range(n, (k) => positionsOf(log.query({ start: 10, shard: [k, n] })));
    expect(shards.flat()).toEqual(range(100, (i) => i + 10));
    for (const { length } of shards) expect(Math.abs(length - 100 / n)).toBeLessThan(1);
    expect(await log.query({ start: 10, shard: [0, n] }).count()).toBe(shards[0].length);
  });
});

describe('stopping', () => {
  // A reserved initial byte near the end stands for all that must not be reached.
  const tripwire = () => {
    const bytes = buildIndex(readFileSync(file), { checksums: false });
    bytes[openSequence(file).cursor(COUNT - 100).offset] = 0x1c;
    return bytes;
  };

  test('a limit and a break leave the rest unread', async () => {
    const log = openSequence(tripwire());
    await expect(log.query({ where: { odd: true } }).count()).rejects.toEqual(
      coded('ERR_MALFORMED', { item: COUNT - 100 }),
    );
    expect(await log.query({ where: { odd: true }, limit: 9 }).count()).toBe(9);
    for await (const row of log.query()) if (row.n === 5000) break;
  });

  test('a log with no index is scanned only as far as the rows go', () => {
    const copy = newFile();
    writeFileSync(copy, concat(range(20_000, record)));
    const log = openSequence(copy);
    expect([...log.query({ limit: 3 })]).toEqual(range(3, record));
    // Only a scan that has not yet been there can find this.
    writeFileSync(copy, readFileSync(copy).fill(0x1c, 9_000_000), { flag: 'r+' });
    expect(() => log.length).toThrow(coded('ERR_MALFORMED'));
  });

  test('an aborted signal ends rows, counts and aggregates with its reason', async () => {
    const controller = new AbortController();
    const query = openSequence(file).query({ where: { odd: false }, signal: controller.signal });
    const reason = new Error('enough');
    const counting = query.count().catch((error) => error);
    const rows = query[Symbol.iterator]();
    rows.next();
    controller.abort(reason);
    expect(await counting).toBe(reason);
    expect(() => rows.next()).toThrow(reason);
    expect(await untilError(query)).toEqual({ rows: [], error: reason });
    await expect(query.aggregate({ by: ['n'] })).rejects.toBe(reason);
  });

  test('a consumer that waits holds the scan back', async () => {
    const copy = newFile();
    copyFileSync(file, copy);
    const log = openSequence(copy);
    const rows = log.query({ threads: 7 }).entries()[Symbol.asyncIterator]();
    await rows.next();
    // By now a scan that ran ahead freely would have passed the end several times.
    for (let i = 0; i < 3; i++) await log.query({ where: { n: -1 }, threads: 1 }).count();
    const last = log.cursor(-1).get('pad').offset + 3;
    writeFileSync(copy, readFileSync(copy).fill('y', last, last + 1), { flag: 'r+' });
    const { rows: rest } = await untilError({ [Symbol.asyncIterator]: () => rows });
    expect(rest.at(-1)[1].pad[0]).toBe('y');
  });

  test('the event loop runs between the rows of one step', async () => {
    let turned = false;
    const rows = openSequence(concat(range(1000))).query();
    for await (const n of rows) {
      if (n === 0) setImmediate(() => (turned = true));
      if (turned) break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
    expect(turned).toBe(true);
  });
});

describe('closing', () => {
  test('during a query gives ERR_CLOSED, and lets go of the file', async () => {
    const copy = newFile();
    copyFileSync(file, copy);
    const log = openSequence(copy);
    const query = log.query({ where: { odd: true }, threads: 7 });
    const [rows, awaited] = [query[Symbol.iterator](), query[Symbol.asyncIterator]()];
    rows.next();
    await awaited.next();
    const counting = query.count().catch((error) => error);
    log.close();

    expect(() => rows.next()).toThrow(coded('ERR_CLOSED'));
    await expect(awaited.next()).rejects.toEqual(coded('ERR_CLOSED'));
    expect(await counting).toEqual(coded('ERR_CLOSED'));
    expect(() => [...query]).toThrow(coded('ERR_CLOSED'));
    if (existsSync('/proc/self/maps'))
      expect(readFileSync('/proc/self/maps', 'utf8')).not.toContain(copy);
  });

  test('an abandoned loop, an exit and a terminated worker end cleanly', () => {
    const start = `(await import('cborseek')).openSequence(process.argv[1]).query({ where: { odd: true } })`;
    const scripts = [
      `await ${start}[Symbol.asyncIterator]().next();`,
      `${start}.count(); process.exit(0);`,
      `import { Worker } from 'node:worker_threads';
       const code = \`const query = require('cborseek').openSequence(process.argv.at(-1)).query({ where: { odd: true } });
         const again = () => query.count().then(again);
         again(); require('worker_threads').parentPort.postMessage(0);\`;
       const worker = new Worker(code, { eval: true, execArgv: [], argv: [process.argv[1]] });
       worker.on('message', () => worker.terminate());`,
    ];
    for (const script of scripts)
      expect(runScript(script, { args: [file] })).toMatchObject({ status: 0, stderr: '' });
  });
});

describe('damage', () => {
  test('in a log that is read on the event loop gives the rows before it, every time', async () => {
    const values = range(100, (n) => ({ n }));
    const bytes = buildIndex(concat(values), { checksums: false });
    bytes[concat(values.slice(0, 50)).length] = 0xff;
    const query = openSequence(bytes).query({ select: ['n'] });
    for (let i = 0; i < 200; i++) {
      expect(await untilError(query)).toEqual({
        rows: values.slice(0, 50),
        error: coded('ERR_MALFORMED', { item: 50 }),
      });
    }
  });

  const good = concat(range(500, (n) => ({ n })));

  test.each([1, 7])('rows before it come first, at %d threads', async (threads) => {
    const log = openSequence(Buffer.concat([good, fromHex('1c'), good]));
    const { rows, error } = await untilError(log.query({ threads, grain: 64 }));
    expect(rows).toHaveLength(500);
    expect(error).toEqual(coded('ERR_MALFORMED', { item: 500, offset: good.length }));
    expect(await log.query({ end: 500, threads, grain: 64 }).count()).toBe(500);
    expect([...log.query({ limit: 500, threads, grain: 64 })]).toHaveLength(500);
    expect([...log.query({ end: 500, reverse: true, limit: 1 })]).toEqual([{ n: 499 }]);
    await expect(log.query().count()).rejects.toEqual(coded('ERR_MALFORMED'));
  });

  test('the earliest of several errors is the one thrown', async () => {
    const bad = fromHex('a1 616e d81900');
    const log = openSequence(Buffer.concat([good, ...range(500, () => bad)]));
    const query = log.query({ where: { n: 0 }, threads: 7, grain: 64 });
    const first = coded('ERR_BAD_STRINGREF', { item: 500 });
    await expect(query.count()).rejects.toEqual(first);
    expect(await untilError(query)).toEqual({ rows: [{ n: 0 }], error: first });
  });

  test('a torn tail is not a record', async () => {
    const log = openSequence(Buffer.concat([good, fromHex('a1 616e')]));
    expect(await log.query().count()).toBe(500);
  });

  test('a row that cannot be decoded names its place in the file', () => {
    const log = openSequence(Buffer.concat([good, fromHex('a1 616e 61ff')]));
    expect(() => [...log.query({ select: ['n'] })]).toThrow(
      coded('ERR_INVALID_UTF8', { item: 500, offset: good.length + 3 }),
    );
  });

  test('an array that was never finished is read up to its cut', async () => {
    const array = openDocument(encode(range(5000)).subarray(0, 3000)).root.asSequence();
    const { rows, error } = await untilError(array.query({ threads: 7, grain: 64 }));
    expect(rows).toEqual(range(1092));
    expect(error).toEqual(coded('ERR_TRUNCATED'));
  });

  test('a file that is cut under a scan is ERR_FILE_CHANGED', async () => {
    const copy = newFile();
    copyFileSync(file, copy);
    const query = openSequence(copy).query({ where: { odd: true }, threads: 7 });
    const rows = query[Symbol.iterator]();
    rows.next();
    const counting = query.count().catch((error) => error);
    truncateSync(copy, 100_000);
    expect(() => Array.from({ [Symbol.iterator]: () => rows })).toThrow(coded('ERR_FILE_CHANGED'));
    expect([COUNT / 2, 'ERR_FILE_CHANGED']).toContain((await counting).code ?? (await counting));
  });
});

test('what an asynchronous loop keeps is not overwritten by later rows', async () => {
  const log = openSequence(file);
  const { rows: steps } = await untilError(log.query().encoded());
  expect(steps.length).toBeGreaterThan(3);
  expect(steps.flatMap(({ positions }) => [...positions])).toEqual(range(COUNT));
  expect(Buffer.concat(steps.map(({ bytes }) => bytes)).equals(concat(range(COUNT, record)))).toBe(
    true,
  );
  const { rows } = await untilError(log.query().entries());
  expect(rows.every(([position, { n }], i) => position === i && n === i)).toBe(true);
  expect(rows).toHaveLength(COUNT);
  log.close();
});
