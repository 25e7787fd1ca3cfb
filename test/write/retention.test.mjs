import { randomBytes } from 'node:crypto';
import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { compress, createWriter, prune } from 'cborseek';
import { coded, range, runScript, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  name,
  readLog,
  records,
  segment,
  siblings,
  starts,
  until,
  writeAndWait,
  writeLog,
} from './support.mjs';

const newFile = scratch();
const newLog = () => inOwnFolder(newFile);
const HOUR = 3_600_000;
const hoursAgo = (file, hours) => utimesSync(file, new Date(), new Date(Date.now() - hours * HOUR));
const refuse = () => Promise.reject(new Error('upload'));

/** Closed segments at 0, 10, 20 and 30, of one size, closed 4, 3, 2 and 1 hours ago. */
function agedLog() {
  const values = range(45, () => ({ text: 'x'.repeat(20) }));
  const log = writeLog(newLog(), values, { rotate: { items: 10 } });
  for (const start of [0, 10, 20, 30, 40]) hoursAgo(segment(log, start), 4 - start / 10);
  return log;
}
const size = statSync(segment(agedLog(), 0)).size;

describe.each([
  [
    'a writer',
    (log, limits) => writeLog(log, [], { mode: 'append', rotate: { items: 10, ...limits } }),
  ],
  ['prune', prune],
])('%s', (_, apply) => {
  test.each([
    [{ keep: 3 }, [10, 20, 30, 40]],
    [{ keepMs: 2.5 * HOUR }, [20, 30, 40]],
    [{ keepMs: 0 }, [40]],
    [{ keepBytes: 2 * size }, [20, 30, 40]],
    [{ keepBytes: 2 * size - 1 }, [30, 40]],
    [{ keep: 3, keepMs: 1.5 * HOUR, keepBytes: 2 * size }, [30, 40]],
    [{ keep: 4, keepMs: 5 * HOUR, keepBytes: 4 * size }, [0, 10, 20, 30, 40]],
  ])('applies %j', async (limits, left) => {
    const log = agedLog();
    await apply(log, limits);
    expect(starts(log)).toEqual(left);
  });

  test('leaves no gap, whatever the ages', async () => {
    const log = agedLog();
    hoursAgo(segment(log, 10), 0);
    await apply(log, { keepMs: HOUR / 2 });
    expect(starts(log)).toEqual([10, 20, 30, 40]);
  });

  test('deletes torn tails with their segment, and nothing else', async () => {
    const log = agedLog();
    const staying = [
      name(0, '.bak'),
      name(0, '.damaged-7'),
      name(0, '.torn-7.txt'),
      name(30, '.torn-7'),
    ];
    for (const file of [name(0, '.torn-7'), name(0, '.torn-7-2'), ...staying])
      writeFileSync(log.replace('log.cbor', file), '');
    await apply(log, { keep: 1 });
    expect(siblings(log)).toEqual([...staying, name(30), name(40)].sort());
  });
});

test('keepMs holds with no further write', async () => {
  const log = newLog();
  const writer = createWriter(log, { rotate: { items: 10, keepMs: 50 } });
  for (const value of records(0, 25)) writer.write(value);
  await until(() => !siblings(log).includes(name(10)));
  writer.close();
  expect(starts(log)).toEqual([20]);
});

describe('with compression', () => {
  test('keepBytes counts what segments shrink to', async () => {
    const log = newLog();
    const values = range(45, () => 'x'.repeat(10_000));
    await writeAndWait(log, values, { rotate: { items: 10, compress: true, keepBytes: 50_000 } });
    expect(starts(log)).toEqual([0, 10, 20, 30, 40]);

    const noise = range(20, () => randomBytes(3000));
    const rotate = { items: 10, compress: true, keepBytes: 40_000 };
    await writeAndWait(log, noise, { mode: 'append', rotate });
    expect(starts(log)).toEqual([50, 60]);
  });

  test('keepMs counts from when a segment was closed', async () => {
    const log = agedLog();
    await writeAndWait(log, [], { mode: 'append', rotate: { items: 10, compress: true } });
    await prune(log, { keepMs: 2.5 * HOUR });
    expect(siblings(log)).toEqual([name(20, '.zst'), name(30, '.zst'), name(40)]);
  });

  test('keep bounds the disk in a loop that never yields', async () => {
    const log = newLog();
    const writer = createWriter(log, { rotate: { items: 2, keep: 3, compress: true } });
    for (const value of records(0, 41)) writer.write(value);
    expect(starts(log)).toEqual([34, 36, 38, 40]);
    await writer.closeAsync();
    expect(siblings(log)).toEqual([...[34, 36, 38].map((start) => name(start, '.zst')), name(40)]);
  });
});

describe.each([false, true])('onRotate with keep, and compress: %s', (compress) => {
  const rotate = { items: 10, keep: 0, compress };

  test('holds a segment, and those after it, until its call has succeeded', async () => {
    const log = newLog();
    const calls = [];
    const onRotate = () => new Promise((resolve) => calls.push(resolve));
    const writer = createWriter(log, { rotate: { ...rotate, onRotate } });
    for (const value of records(0, 35)) writer.write(value);
    await until(() => calls.length === 3);
    expect(await prune(log, { keep: 0 })).toMatchObject({ removed: [], heldBy: 'onRotate' });

    calls[2]();
    calls[0]();
    await until(() => starts(log)[0] > 0);
    expect(starts(log)).toEqual([10, 20, 30]);
    calls[1]();
    await writer.closeAsync();
    expect(siblings(log)).toEqual([name(30)]);
  });

  test('makes a failed call again', async () => {
    const log = newLog();
    const [errors, uploaded] = [[], []];
    const onRotate = ({ file }) =>
      errors.length === 0 ? refuse() : uploaded.push(readLog(file).values);
    const onError = ({ message }) => errors.push(message);
    const writer = createWriter(log, { rotate: { ...rotate, onRotate }, onError });
    for (const value of records(0, 15)) writer.write(value);
    await until(() => uploaded.length > 0);
    await writer.closeAsync();
    expect({ errors, uploaded }).toEqual({ errors: ['upload'], uploaded: [records(0, 10)] });
    expect(siblings(log)).toEqual([name(10)]);
  });

  test('makes it after a restart, once the writer exists, and only for what is owed', async () => {
    const log = newLog();
    const first = { ...rotate, keep: 9, onRotate: ({ start }) => start === 10 && refuse() };
    await writeAndWait(log, records(0, 35), { rotate: first, onError() {} });

    const calls = [];
    const onRotate = (closed) => calls.push({ ...closed, length: writer.length });
    const writer = createWriter(log, { mode: 'append', rotate: { ...rotate, onRotate } });
    expect(starts(log)).toEqual([10, 20, 30]);
    await writer.closeAsync();
    const file = segment(log, 10, compress ? '.zst' : '');
    expect(calls).toEqual([{ file, start: 10, end: 20, length: 35 }]);
    expect(siblings(log)).toEqual([name(30)]);
  });
});

test('a backlog is handed over a few segments at a time, in order', async () => {
  const order = [];
  let [running, most] = [0, 0];
  const onRotate = async ({ start }) => {
    order.push(start);
    most = Math.max(most, ++running);
    await null;
    running--;
  };
  await writeAndWait(newLog(), range(41), { rotate: { items: 1, onRotate } });
  expect({ order, most }).toEqual({ order: range(40), most: 16 });
});

test('a writer with no onRotate keeps what an earlier one owes, and says how to let it go', async () => {
  const log = newLog();
  await writeAndWait(log, records(0, 15), {
    rotate: { items: 10, onRotate: refuse },
    onError() {},
  });
  const restart = `
    import { createWriter } from 'cborseek';
    createWriter(process.argv[1], { mode: 'append', rotate: { items: 10, keep: 0 } }).close();`;
  const { stderr } = runScript(restart, { args: [log] });
  expect(starts(log)).toEqual([0, 10]);
  rmSync(/or delete (.*)/.exec(stderr)[1]);
  expect(runScript(restart, { args: [log] }).stderr).toBe('');
  expect(starts(log)).toEqual([10]);
});

describe('prune', () => {
  test('tells what it deletes, and with dryRun deletes nothing', async () => {
    const log = agedLog();
    const removed = [0, 10].map((start) => ({
      file: segment(log, start),
      start,
      end: start + 10,
      bytes: size,
    }));
    expect(await prune(log, { keep: 2, dryRun: true })).toEqual({ removed, held: [] });
    expect(starts(log)).toHaveLength(5);
    expect(await prune(log, { keep: 2 })).toEqual({ removed, held: [] });
  });

  test('goes on beside the writer, and stops at a segment that is in use', async () => {
    const log = agedLog();
    const writer = createWriter(log, { mode: 'append', rotate: { items: 10 } });
    const inUse = createWriter(segment(log, 10), { mode: 'append' });
    const { held, heldBy } = await prune(log, { keep: 1 });
    expect({ held: held.map(({ start }) => start), heldBy }).toEqual({
      held: [10, 20],
      heldBy: 'lock',
    });
    inUse.close();
    await prune(log, { keep: 0 });
    for (const value of records(45, 55)) writer.write(value);
    writer.close();
    expect(starts(log)).toEqual([40, 50]);
  });

  test('keeps the last segment, which tells the position', async () => {
    const log = agedLog();
    await compress(segment(log, 40));
    rmSync(segment(log, 40));
    await prune(log, { keep: 0 });
    expect(siblings(log)).toEqual([name(40, '.zst')]);
  });

  test('refuses no limit, a file and a missing log', async () => {
    const log = agedLog();
    for (const options of [undefined, {}, { kepp: 1 }, { keep: -1 }])
      await expect(prune(log, options)).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
    await expect(prune(segment(log, 0), { keep: 0 })).rejects.toEqual(coded('ERR_UNSUPPORTED'));
    await expect(prune(newLog(), { keep: 0 })).rejects.toEqual(coded('ENOENT'));
    expect(starts(log)).toHaveLength(5);
  });
});
