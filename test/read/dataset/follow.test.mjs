import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Arena, createWriter, encode, openDataset, openSequence } from 'cborseek';
import { linesPrinted, parseLines, startCborseek } from '../../support/cli.mjs';
import { coded, scratch } from '../../support/index.mjs';
import { record, records, segmentName, unsealed } from '../../support/logs.mjs';
import { inOwnFolder, writeLog } from '../../write/support.mjs';

const COUNT = 700;
const producer = fileURLToPath(new URL('producer.mjs', import.meta.url));
const newFile = scratch();

let arena;
beforeEach(() => (arena = new Arena()));
afterEach(() => arena.close());

const newLog = (count, options) => writeLog(inOwnFolder(newFile), records(0, count), options);

async function take(iterator, count) {
  const taken = [];
  while (taken.length < count) taken.push((await iterator.next()).value);
  return taken;
}

/** Gives what `read` does while another process fills the log. */
async function whileWriting(log, options, read) {
  const child = spawn(process.execPath, [producer, log, COUNT, JSON.stringify(options)], {
    stdio: 'inherit',
  });
  try {
    const ended = once(child, 'exit').then(([status]) => expect(status).toBe(0));
    return (await Promise.all([read(), ended]))[0];
  } finally {
    child.kill('SIGKILL');
  }
}

describe('while another process appends, seals and reopens', () => {
  const compressing = { items: 60, compress: true };

  test.each([
    [openSequence, {}],
    [openSequence, { dictionary: true, summarize: ['n'] }],
    [openDataset, {}],
    [openDataset, { rotate: { items: 25 } }],
    [openDataset, { rotate: compressing }],
    [openDataset, { rotate: compressing, dictionary: true }],
  ])('%p follows a log written with %j: each record once and in order', async (open, options) => {
    const log = newLog(0, options);
    const reader = open(log, { arena });
    const followed = reader.follow({ pollMs: 1 });
    expect(await whileWriting(log, options, () => take(followed, COUNT))).toEqual(
      records(0, COUNT),
    );
    reader.refresh();
    expect(reader.end).toBe(COUNT);
  });

  test.each([{}, { rotate: compressing, dictionary: true }])(
    'a reader that never waits sees only whole records of a log written with %j',
    async (options) => {
      const log = newLog(1, options);
      await whileWriting(log, options, async () => {
        const dataset = openDataset(log, { arena, maxOpen: 2 });
        for (let seen = 0; seen < COUNT; await new Promise(setImmediate)) {
          dataset.refresh();
          const { end } = dataset;
          expect([...dataset.values({ start: seen })]).toEqual(records(seen, end));
          expect(await dataset.query({ where: { 'at.n': 1 } }).count()).toBe(end);
          seen = end;
        }
      });
    },
  );

  test.each([{ dictionary: true }, { rotate: compressing }])(
    '`tail -f` prints each record of a log written with %j',
    async (options) => {
      const log = newLog(5, options);
      const run = startCborseek(['tail', '-f', '-n', 2, log]);
      try {
        await linesPrinted(run, 2);
        await whileWriting(log, options, () => linesPrinted(run, COUNT - 3));
      } finally {
        run.child.kill();
      }
      const { stdout, stderr } = await run.done;
      expect([parseLines(stdout), stderr]).toEqual([records(3, COUNT), '']);
    },
  );
});

describe('follow', () => {
  test('gives no part of a record or a frame that arrives byte by byte', async () => {
    const bytes = readFileSync(newLog(5));
    const file = newFile();
    writeFileSync(file, '');
    const log = openSequence(file, { arena });
    for (const byte of bytes) {
      appendFileSync(file, Buffer.of(byte));
      log.refresh();
      expect([...log]).toEqual(records(0, log.length));
    }
    const followed = log.follow({ start: -1, pollMs: 1 });
    writeLog(file, records(5, 7), { mode: 'append' });
    expect(await take(followed, 3)).toEqual(records(4, 7));
  });

  test('goes on when a new writer cuts off what a killed one left', async () => {
    const file = inOwnFolder(newFile);
    writeFileSync(
      file,
      Buffer.concat([unsealed(records(0, 3)), encode('x'.repeat(9000)).subarray(0, -1)]),
    );
    const followed = openSequence(file, { arena }).follow({ pollMs: 1 });
    expect(await take(followed, 1)).toEqual(records(0, 1));
    writeLog(file, records(3, 6), { mode: 'append' });
    expect(await take(followed, 5)).toEqual(records(1, 6));
  });

  test('waits for a start that is past the end, also across segments', async () => {
    const options = { rotate: { items: 10 }, mode: 'append' };
    const log = newLog(3, options);
    const first = openDataset(log, { arena }).follow({ start: 34, pollMs: 1 }).next();
    await setTimeout(5);
    writeLog(log, records(3, 40), options);
    expect((await first).value).toEqual(record(34));
  });

  test('ends with the reason of its signal, or when the log is closed', async () => {
    const log = openSequence(newLog(0), { arena });
    const controller = new AbortController();
    const aborted = log.follow({ signal: controller.signal, pollMs: 1e6 }).next();
    controller.abort(new Error('enough'));
    await expect(aborted).rejects.toThrow('enough');
    const closed = log.follow({ pollMs: 1 }).next();
    log.close();
    await expect(closed).rejects.toEqual(coded('ERR_CLOSED'));
  });

  test.each([
    ['emptied', (file) => truncateSync(file)],
    ['replaced', (file) => writeLog(file, records(0, 30), { mode: 'overwrite' })],
    ['deleted', (file) => rmSync(file)],
  ])('says so when its file is %s, and does not wait for ever', async (_, change) => {
    for (const open of [openSequence, openDataset]) {
      const file = newLog(20);
      const followed = open(file, { arena }).follow({
        pollMs: 1,
        signal: AbortSignal.timeout(5000),
      });
      await take(followed, 20);
      change(file);
      await expect(followed.next()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    }
  });

  const sameSize = (from, count) =>
    Array.from({ length: count }, (_, i) => ({ n: 1000 + from + i }));
  const plain = (values) => Buffer.concat(values.map((value) => encode(value)));

  test.each([
    [1, 2],
    [20, 20],
    [20, 30],
    [3000, 4000],
  ])('says so when %i records are cut and %i of their size follow', async (before, after) => {
    for (const open of [openSequence, openDataset]) {
      for (const sealed of before === after ? [false] : [false, true]) {
        const file = inOwnFolder(newFile);
        if (sealed) writeLog(file, sameSize(0, before));
        else writeFileSync(file, plain(sameSize(0, before)));
        const signal = AbortSignal.timeout(5000);
        const followed = open(file, { arena }).follow({ pollMs: 1, signal });
        await take(followed, before);
        writeFileSync(file, plain(sameSize(before, after)));
        await expect(followed.next()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
      }
    }
  });

  test('gives a slow consumer none of the records that replace its backlog', async () => {
    for (const open of [openSequence, openDataset]) {
      const file = inOwnFolder(newFile);
      writeFileSync(file, plain(sameSize(0, 20)));
      const followed = open(file, { arena }).follow();
      await take(followed, 5);
      writeFileSync(file, plain(sameSize(20, 30)));
      await setTimeout(5);
      await expect(followed.next()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    }
  });

  test('`tail -f` fails when its file is written over and has grown', async () => {
    const file = inOwnFolder(newFile);
    writeFileSync(file, plain(sameSize(0, 10)));
    const run = startCborseek(['tail', '-f', file], { timeout: 20_000 });
    await linesPrinted(run, 10);
    writeFileSync(file, plain(sameSize(10, 30)), { flag: 'r+' });
    const { status, stdout, stderr } = await run.done;
    expect([status, parseLines(stdout)]).toEqual([1, sameSize(0, 10)]);
    expect(stderr).toMatch(/emptied or written over/);
  });

  test('goes on after one value was changed in place', async () => {
    const file = inOwnFolder(newFile);
    writeFileSync(file, plain(sameSize(0, 10)));
    const followed = openSequence(file, { arena }).follow({ pollMs: 1 });
    await take(followed, 10);
    writeFileSync(file, plain([{ n: 9999 }, ...sameSize(1, 10)]), { flag: 'r+' });
    expect(await take(followed, 1)).toEqual(sameSize(10, 1));
  });

  test('throws ERR_EXPIRED, and skips nothing, once it has fallen behind `keep`', async () => {
    const log = inOwnFolder(newFile);
    const writer = createWriter(log, { rotate: { items: 10, keep: 1 } });
    const followed = openDataset(log, { arena }).follow({ pollMs: 1 });
    for (const value of records(0, 55)) writer.write(value);
    await writer.closeAsync();
    const seen = [];
    const reading = (async () => {
      for await (const value of followed) seen.push(value);
    })();
    await expect(reading).rejects.toEqual(coded('ERR_EXPIRED'));
    expect(seen).toEqual(records(0, 10));
  });

  test('takes in new files that match a glob', async () => {
    const log = inOwnFolder(newFile);
    writeLog(segmentName(log, 0), records(0, 5));
    const followed = openDataset(log.replace('log.cbor', '*.cbor'), { arena }).follow({
      pollMs: 1,
    });
    await take(followed, 5);
    writeLog(segmentName(log, 0), records(5, 7), { mode: 'append' });
    writeLog(segmentName(log, 7), records(7, 9));
    expect(await take(followed, 4)).toEqual(records(5, 9));
  });
});
