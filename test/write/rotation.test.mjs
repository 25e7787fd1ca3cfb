import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { compress, createWriter, createWriteStream, encode } from 'cborseek';
import { coded, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  name,
  readLog,
  readSegments,
  record,
  records,
  segment,
  siblings,
  starts,
  until,
  valuesOf,
  writeAndWait,
  writeLog,
} from './support.mjs';

const newFile = scratch();
const newLog = () => inOwnFolder(newFile);

test.each([{}, { dictionary: true }])('segments are sealed and stand alone, with %j', (options) => {
  const log = newLog();
  const closed = [];
  const onRotate = (done) => closed.push({ ...done, sealed: readLog(done.file).sealed });
  writeLog(log, records(0, 30), { ...options, rotate: { items: 10, onRotate } });

  expect(siblings(log)).toEqual([name(0), name(10), name(20)]);
  for (const { start, values, index } of readSegments(log))
    expect({ values, index }).toEqual({ values: records(start, start + 10), index: 'used' });
  expect(closed).toEqual(
    [0, 10].map((start) => ({ file: segment(log, start), start, end: start + 10, sealed: true })),
  );
});

test.each([{}, { dictionary: true }])(
  'the record that reaches `bytes` ends a segment, with %j',
  (options) => {
    const log = writeLog(newLog(), records(0, 300), { ...options, rotate: { bytes: 1000 } });
    expect(valuesOf(log)).toEqual(records(0, 300));
    for (const { dataEnd, values } of readSegments(log).slice(0, -1)) {
      expect(dataEnd).toBeGreaterThanOrEqual(1000);
      expect(dataEnd - encode(values.at(-1)).length).toBeLessThan(1000);
    }
  },
);

test.each([{ items: 7 }, { bytes: 500 }, { bytes: 1 }])(
  'NDJSON rotates where values do, at %j',
  (rotate) => {
    const log = newLog();
    const stream = createWriteStream(log, { input: 'ndjson', rotate });
    stream.write(
      records(0, 40)
        .map((value) => JSON.stringify(value))
        .join('\n'),
    );
    stream.close();
    expect(starts(log)).toEqual(starts(writeLog(newLog(), records(0, 40), { rotate })));
    expect(valuesOf(log)).toEqual(records(0, 40));
  },
);

describe('`ms`', () => {
  test('closes a segment with no further write, and leaves an empty one open', async () => {
    const log = newLog();
    const closed = [];
    const writer = createWriter(log, {
      flushMs: Infinity,
      rotate: { ms: 5, onRotate: ({ end }) => closed.push(end) },
    });
    for (const count of [1, 2]) {
      writer.write(record(count - 1));
      await until(() => closed.length === count);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    writer.close();
    expect(closed).toEqual([1, 2]);
    expect(readSegments(log).map(({ sealed }) => sealed)).toEqual([true, true, false]);
    expect(starts(log)).toEqual([0, 1, 2]);
  });

  test.each(['a free', 'a blocked'])(
    'goes on if the clock is set back, with %s event loop',
    async (loop) => {
      const log = newLog();
      const writer = createWriter(log, { rotate: { ms: 200 } });
      writer.write(record(0));
      const { now } = Date;
      Date.now = () => now() - 3_600_000;
      try {
        if (loop === 'a free') await until(() => starts(log).length > 1);
        else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 210);
        writer.write(record(1));
      } finally {
        Date.now = now;
      }
      writer.close();
      expect(starts(log).slice(0, 2)).toEqual([0, 1]);
    },
  );

  test('holds while the event loop is blocked', () => {
    const log = newLog();
    const writer = createWriter(log, { rotate: { ms: 5 } });
    writer.write(record(0));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    writer.write(record(1));
    writer.close();
    expect(starts(log)).toEqual([0, 1]);
  });
});

test.each([
  [2, [20, 30, 40]],
  [0, [40]],
])('keep: %i leaves the positions as they were', (keep, left) => {
  const log = writeLog(newLog(), records(0, 45), { rotate: { items: 10, keep } });
  expect(starts(log)).toEqual(left);
  expect(valuesOf(log)).toEqual(records(left[0], 45));
});

describe('a restart', () => {
  const rotate = { items: 10 };

  test('fills the last segment and goes on from its position', () => {
    const log = writeLog(newLog(), records(0, 25), { rotate });
    const writer = createWriter(log, { mode: 'append', rotate: { ...rotate, keep: 1 } });
    expect(writer.length).toBe(25);
    expect(starts(log)).toEqual([10, 20]);
    for (const value of records(25, 35)) writer.write(value);
    writer.close();
    expect(starts(log)).toEqual([20, 30]);
    expect(valuesOf(log)).toEqual(records(20, 35));
  });

  test('is refused by default, and starts again with overwrite', () => {
    const log = writeLog(newLog(), records(0, 25), { rotate });
    expect(() => createWriter(log, { rotate })).toThrow(coded('EEXIST'));
    writeLog(log, ['new'], { rotate, mode: 'overwrite' });
    expect(siblings(log)).toEqual([name(0)]);
    expect(valuesOf(log)).toEqual(['new']);
  });

  test('is refused while the first writer lives', () => {
    const log = newLog();
    const writer = createWriter(log, { rotate });
    for (const value of records(0, 25)) writer.write(value);
    for (const mode of ['append', 'overwrite'])
      expect(() => createWriter(log, { rotate, mode })).toThrow(coded('ERR_LOCKED', { file: log }));
    writer.close();
    expect(valuesOf(log)).toEqual(records(0, 25));
  });

  test('on a log that had no rotation says what to do', () => {
    const log = writeLog(newLog(), records(0, 5));
    expect(() => createWriter(log, { rotate, mode: 'append' })).toThrow(`rename it to ${name(0)}`);
    expect(siblings(log)).toEqual(['log.cbor']);
  });

  test('starts a new segment after one that was compressed by hand', async () => {
    const log = writeLog(newLog(), records(0, 15), { rotate });
    await compress(segment(log, 10));
    rmSync(segment(log, 10));
    writeLog(log, records(15, 18), { rotate, mode: 'append' });
    expect(siblings(log)).toEqual([name(0), name(10, '.zst'), name(15)]);
  });
});

describe('`onRotate`', () => {
  test('may write to the log', () => {
    const log = newLog();
    const writer = createWriter(log, {
      rotate: { items: 3, onRotate: () => writer.write('rotated') },
    });
    for (const n of [0, 1, 2, 3]) writer.write(n);
    writer.close();
    expect(readSegments(log).map(({ values }) => values)).toEqual([
      [0, 1, 2],
      ['rotated', 3],
    ]);
  });

  test.each([
    [
      'throws',
      () => {
        throw new Error('upload');
      },
    ],
    ['rejects', () => Promise.reject(new Error('upload'))],
  ])('that %s costs no record', async (_, onRotate) => {
    const log = newLog();
    const errors = [];
    await writeAndWait(log, records(0, 25), {
      rotate: { items: 10, onRotate },
      onError: ({ message }) => errors.push(message),
    });
    expect(errors).toEqual(['upload', 'upload']);
    expect(valuesOf(log)).toEqual(records(0, 25));
    await expect(
      writeAndWait(newLog(), [1, 2], { rotate: { items: 1, onRotate } }),
    ).rejects.toThrow('upload');
  });
});

describe('`compress`', () => {
  const rotate = { items: 10, compress: { level: 1 } };

  test('replaces each closed segment, and announces the compressed file', async () => {
    const log = newLog();
    const closed = [];
    const onRotate = ({ file }) => closed.push(readLog(file).values);
    await writeAndWait(log, records(0, 45), { rotate: { ...rotate, keep: 2, onRotate } });
    expect(closed.flat()).toEqual(records(0, 40));
    expect(siblings(log)).toEqual([name(20, '.zst'), name(30, '.zst'), name(40)]);
    expect(valuesOf(log)).toEqual(records(20, 45));
  });

  test('finishes after a restart what a crash left', async () => {
    const log = writeLog(newLog(), records(0, 35), { rotate: { items: 10 } });
    await compress(segment(log, 0));
    copyFileSync(segment(log, 10), log.replace('log.cbor', `.${name(10, '.zst.tmp')}`));
    await writeAndWait(log, [], { rotate, mode: 'append' });
    expect(siblings(log)).toEqual([...[0, 10, 20].map((start) => name(start, '.zst')), name(30)]);
    expect(valuesOf(log)).toEqual(records(0, 35));
  });

  test('goes on after close(), beside the next writer, and announces each segment once', async () => {
    const log = newLog();
    const closed = [];
    const options = {
      mode: 'append',
      rotate: { ...rotate, onRotate: ({ start }) => closed.push(start) },
    };
    const first = createWriter(log, options);
    for (const value of records(0, 45)) first.write(value);
    first.close();
    await Promise.all([writeAndWait(log, records(45, 65), options), first.closeAsync()]);
    expect(closed.sort((a, b) => a - b)).toEqual([0, 10, 20, 30, 40, 50]);
    expect(siblings(log)).toEqual([...closed.map((start) => name(start, '.zst')), name(60)]);
    expect(valuesOf(log)).toEqual(records(0, 65));
  });

  test('leaves other files in the folder alone', async () => {
    const log = newLog();
    const others = ['log.1.cbor', 'log.cbor.bak', `other${name(0)}`];
    for (const other of others) writeFileSync(log.replace('log.cbor', other), '');
    await writeAndWait(log, records(0, 25), { mode: 'overwrite', rotate: { ...rotate, keep: 0 } });
    expect(siblings(log)).toEqual([name(20), ...others]);
  });
});
