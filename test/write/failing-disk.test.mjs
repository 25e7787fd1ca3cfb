import { appendFileSync, existsSync, fstatSync, readFileSync, truncateSync } from 'node:fs';
import { createWriter, seal } from 'cborseek';
import { coded, fromHex, range, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  isForCheckpoint,
  readLog,
  readSegments,
  record,
  records,
  segment,
  siblings,
  starts,
  systemError,
  until,
  withDisk,
  writeLog,
} from './support.mjs';

const newFile = scratch();
const CALLS = [
  'writeSync',
  'fsyncSync',
  'fsync',
  'ftruncateSync',
  'renameSync',
  'linkSync',
  'rmSync',
  'unlinkSync',
];
const full = () => {
  throw systemError('ENOSPC');
};

/** Takes half of each write, and fails at its `failing`th call, or from then on if it is `dead`. */
function failingDisk(failing, dead) {
  const disk = { calls: 0, replacements: {} };
  for (const name of CALLS) {
    disk.replacements[name] = (original, ...parameters) => {
      const call = disk.calls++;
      const error = (call === failing || (dead && call > failing)) && systemError('EIO');
      if (error) disk.failed ??= isForCheckpoint() ? 'checkpoint' : name;
      if (name === 'fsync') return process.nextTick(parameters[1], error || null);
      if (error) throw error;
      // No machine fails in this test, so a real sync would only cost time.
      if (name === 'fsyncSync') return undefined;
      if (name === 'writeSync' && parameters[3] > 32) parameters[3] >>= 1;
      return original(...parameters);
    };
  }
  return disk;
}

/** Writes up to record 16 as a service would, going on after each error. */
async function serve(file, options) {
  const outcome = { acknowledged: 0, errors: [] };
  const attempt = async (action) => {
    try {
      await action();
      return true;
    } catch (error) {
      outcome.errors.push(error.code);
      return false;
    }
  };

  let writer;
  const onError = (error) => outcome.errors.push(error.code);
  if (!(await attempt(() => (writer = createWriter(file, { ...options, onError })))))
    return outcome;
  for (let step = 1; step <= 20 && writer.length < 16; step++) {
    await attempt(() => writer.write(record(writer.length)));
    const call = step % 6 === 0 ? 'sync' : 'flush';
    if (step % 3 === 0 && (await attempt(() => writer[call]())))
      outcome.acknowledged = writer.length;
  }
  if (await attempt(() => writer.close())) outcome.acknowledged = writer.length;
  await writer.closeAsync();
  return outcome;
}

const sealed = (file) => writeLog(file, records(0, 5));
const torn = (file) =>
  appendFileSync(writeLog(file, records(0, 5), { stride: 0 }), fromHex('a261'));
const rotated = (file) => writeLog(file, records(0, 5), { rotate: { items: 4 } });
const rotate = { items: 6, keep: 1 };

describe.each([
  ['creating', () => {}, {}, 0],
  ['creating with a dictionary', () => {}, { dictionary: true }, 0],
  ['overwriting', sealed, { mode: 'overwrite' }, 0],
  ['appending to a sealed log', sealed, { mode: 'append' }, 5],
  ['appending to a torn log', torn, { mode: 'append' }, 5],
  ['rotating', rotated, { mode: 'append', rotate }, 5],
  [
    'rotating with compression',
    rotated,
    { mode: 'append', rotate: { ...rotate, compress: true } },
    5,
  ],
])('%s', (_, prepare, options, earlier) => {
  function expectRecords(file, least) {
    const segments = options.rotate ? readSegments(file) : [{ start: 0, ...readLog(file) }];
    const [{ start }] = segments;
    const values = segments.flatMap((segment) => segment.values);
    expect(values).toEqual(records(start, start + values.length));
    expect(start + values.length).toBeGreaterThanOrEqual(least);
  }

  test.each([
    ['once', false],
    ['for good', true],
  ])('loses nothing if any call fails %s', async (__, dead) => {
    const silent = [];
    for (let failing = 0; ; failing++) {
      const file = inOwnFolder(newFile);
      prepare(file);
      const disk = failingDisk(failing, dead);
      const { acknowledged, errors } = await withDisk(
        disk.replacements,
        () => serve(file, options),
        { checkpoints: true },
      );
      expectRecords(file, Math.max(acknowledged, earlier));
      if (failing >= disk.calls) {
        expect({ acknowledged, errors }).toEqual({ acknowledged: 16, errors: [] });
        break;
      }
      expect(errors.filter((code) => code !== 'EIO')).toEqual([]);
      if (errors.length === 0) silent.push(disk.failed);

      const healthy = failingDisk(Infinity).replacements;
      const restart = await withDisk(healthy, () => serve(file, { ...options, mode: 'append' }));
      expect(restart).toEqual({ acknowledged: 16, errors: [] });
      expectRecords(file, 16);
    }
    // A rename stands in for a link that fails, and a scan for a checkpoint.
    expect(silent.filter((name) => name !== 'linkSync' && name !== 'checkpoint')).toEqual([]);
    if (!dead) expect(silent).toContain('checkpoint');
  });
});

test('sealing loses nothing if any call fails', async () => {
  for (let failing = 0, done = false; !done; failing++) {
    const file = inOwnFolder(newFile);
    torn(file);
    const disk = failingDisk(failing, true);
    const outcome = await withDisk(disk.replacements, () => seal(file).catch((error) => error));
    done = failing >= disk.calls;
    if (!done) expect(outcome).toEqual(coded('EIO'));
    const log = readLog(file);
    expect(log.values).toEqual(records(0, 5));
    if (log.tornBytes !== 2)
      expect(siblings(file).some((name) => /^log.cbor.torn/.test(name))).toBe(true);
    await seal(file);
    expect(readLog(file)).toMatchObject({ values: records(0, 5), index: 'used' });
  }
});

test('a cut is synced before it is written over, and the data before its frame', async () => {
  const file = sealed(newFile());
  const calls = [];
  const note =
    (label) =>
    (original, descriptor, ...rest) => {
      calls.push(fstatSync(descriptor).isDirectory() ? 'sync folder' : label);
      return original(descriptor, ...rest);
    };
  const disk = { ftruncateSync: note('cut'), writeSync: note('write'), fsyncSync: note('sync') };
  await withDisk(disk, () => writeLog(file, records(5, 9), { mode: 'append' }));
  expect(calls).toEqual(['cut', 'sync', 'write', 'sync', 'sync folder', 'write', 'sync']);
});

describe('a full disk', () => {
  /** Takes ten more bytes. */
  function fillingDisk() {
    let isFull = false;
    return {
      writeSync(original, descriptor, bytes, from, _length, position) {
        if (isFull) full();
        isFull = true;
        return original(descriptor, bytes, from, 10, position);
      },
    };
  }

  test.each([{}, { dictionary: true }])(
    'delays records until there is room, with %j',
    async (options) => {
      const file = newFile();
      const writer = createWriter(file, options);
      await withDisk(fillingDisk(), () => {
        expect(() => {
          for (;;) writer.write(record(writer.length));
        }).toThrow(coded('ENOSPC'));
        // The buffer does not grow meanwhile.
        const { length } = writer;
        expect(() => writer.write('refused')).toThrow(coded('ENOSPC'));
        expect(writer.length).toBe(length);
      });
      writer.write(record(writer.length));
      writer.close();
      const atOnce = writeLog(newFile(), records(0, writer.length), options);
      expect(readFileSync(file).equals(readFileSync(atOnce))).toBe(true);
    },
  );

  test.each([{}, { dictionary: true }])(
    'takes nothing of a write that throws with flushMs: 0 and %j',
    async (options) => {
      const file = newFile();
      const writer = createWriter(file, { ...options, flushMs: 0 });
      writer.write(record(0));
      const refused = () =>
        expect(() => writer.write({ other: 'x'.repeat(30) })).toThrow(coded('ENOSPC'));
      await withDisk(fillingDisk(), refused);
      await withDisk({ writeSync: full }, refused);
      expect(writer.length).toBe(1);
      writer.write(record(1));
      writer.close();
      expect(readFileSync(file)).toEqual(readFileSync(writeLog(newFile(), records(0, 2), options)));
    },
  );

  test('is pruned before a restart writes to it, and its error names the file', async () => {
    const log = writeLog(inOwnFolder(newFile), records(0, 35), {
      rotate: { items: 10 },
      stride: 0,
    });
    appendFileSync(segment(log, 30), fromHex('a261'));
    const restart = (keep) => createWriter(log, { mode: 'append', rotate: { items: 10, keep } });
    const fullWhileAllAreThere = {
      writeFileSync(original, ...rest) {
        if (!existsSync(segment(log, 0))) return original(...rest);
        throw Object.assign(systemError('ENOSPC'), { syscall: 'write' });
      },
    };
    await withDisk(fullWhileAllAreThere, () => {
      expect(() => restart(3)).toThrow(`'${segment(log, 30)}.torn-`);
      restart(1).close();
    });
    expect(starts(log)).toEqual([20, 30]);
  });

  test('may be emptied by truncating the log', async () => {
    const file = newFile();
    const writer = createWriter(file, { dictionary: true });
    for (const value of records(0, 9)) writer.write(value);
    await withDisk(fillingDisk(), () => expect(() => writer.flush()).toThrow(coded('ENOSPC')));
    truncateSync(file, 0);
    writer.close();
    expect(readLog(file)).toMatchObject({ values: records(0, 9), index: 'used' });
  });

  test('is reported by the timer, which tries again', async () => {
    const file = newFile();
    const errors = [];
    const writer = createWriter(file, { flushMs: 1, onError: ({ code }) => errors.push(code) });
    writer.write(1);
    await withDisk({ writeSync: full }, () => until(() => errors.length > 0));
    await until(() => readLog(file).items === 1);
    expect(errors[0]).toBe('ENOSPC');
    writer.close();
  });

  test('is thrown by the next call if there is no onError', async () => {
    const file = newFile();
    const writer = createWriter(file, { flushMs: 1 });
    writer.write(1);
    let tried = false;
    await withDisk({ writeSync: () => ((tried = true), full()) }, () => until(() => tried));
    expect(() => writer.write(2)).toThrow(coded('ENOSPC'));
    writer.write(3);
    writer.close();
    expect(readLog(file).values).toEqual([1, 3]);
  });
});

test('after a failed sync, no later call claims success', async () => {
  const file = newFile();
  const writer = createWriter(file);
  for (const n of range(5)) writer.write(n);
  await withDisk({ fsyncSync: full }, () => expect(() => writer.sync()).toThrow(coded('ENOSPC')));
  for (const call of ['sync', 'close']) expect(() => writer[call]()).toThrow(coded('ENOSPC'));
  expect(readLog(file).sealed).toBe(false);
});
