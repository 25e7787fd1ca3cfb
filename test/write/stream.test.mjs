import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Arena, createWriteStream } from 'cborseek';
import { coded, range, runScript, scratch } from '../support/index.mjs';
import { readLog, records, systemError, withDisk, writeLog } from './support.mjs';

const newFile = scratch();

describe('a stream of values', () => {
  test('is sealed when it finishes', async () => {
    const file = newFile();
    const stream = createWriteStream(file);
    await pipeline(Readable.from(records(0, 2000)), stream);
    expect(stream.length).toBe(2000);
    expect(readLog(file)).toMatchObject({ values: records(0, 2000), index: 'used' });
  });

  test.each([
    [
      'a value has no encoding',
      function* () {
        yield* records(0, 5);
        yield () => {};
      },
    ],
    [
      'its source fails',
      function* () {
        yield* records(0, 5);
        throw new Error('source');
      },
    ],
  ])('seals what it took if %s', async (_, source) => {
    const file = newFile();
    const stream = createWriteStream(file);
    await expect(pipeline(source, stream)).rejects.toThrow();
    expect(readLog(file)).toMatchObject({ values: records(0, 5), sealed: true });
  });

  test('is sealed at once by its arena, with what was corked', async () => {
    const [file, arena] = [newFile(), new Arena()];
    const stream = createWriteStream(file, { arena });
    stream.cork();
    for (const value of records(0, 5)) stream.write(value);
    arena.close();
    expect(readLog(file)).toMatchObject({ values: records(0, 5), sealed: true });
    stream.close();
    await once(stream, 'close');
  });

  test('fails if a timed flush does', async () => {
    const stream = createWriteStream(newFile(), { flushMs: 1 });
    stream.write(1);
    const full = () => {
      throw systemError('ENOSPC');
    };
    expect(await withDisk({ writeSync: full }, () => once(stream, 'error'))).toEqual([
      coded('ENOSPC'),
    ]);
  });

  test.each([[{}], [{ flushMs: 60_000 }], [{ input: 'ndjson' }]])(
    'has called back only for what a SIGKILL leaves, with %j',
    (options) => {
      const file = newFile();
      const { signal } = runScript(
        `import { createWriteStream } from 'cborseek';
         const stream = createWriteStream(process.argv[1], ${JSON.stringify(options)});
         const chunk = (n) => (stream.writableObjectMode ? n : n + '\\n');
         await new Promise((resolve) => stream.write(chunk(0), resolve));
         stream.write(chunk(1));
         stream.write(chunk(2), 'utf8', () => process.kill(process.pid, 'SIGKILL'));`,
        { args: [file] },
      );
      expect([signal, readLog(file).values]).toEqual(['SIGKILL', [0, 1, 2]]);
    },
  );

  test('writes full buffers in a loop that never yields, and calls back in order', async () => {
    const stream = createWriteStream(newFile());
    const [sizes, called] = [[], []];
    const writeSync = (original, ...rest) => sizes[sizes.push(original(...rest)) - 1];
    await withDisk({ writeSync }, () => {
      for (let n = 0; n < 1000; n++) stream.write('x'.repeat(1021), () => called.push(n));
      expect([sizes, stream.writableLength]).toEqual([range(3, () => 256 * 1024), 0]);
    });
    await once(stream.end(), 'finish');
    expect(called).toEqual(range(1000));
  });

  test.each([
    ['a flush', () => {}],
    ['destroying', (stream) => stream.destroy()],
  ])('gives a callback the failure of %s', async (_, interrupt) => {
    const stream = createWriteStream(newFile()).on('error', () => {});
    const writeSync = () => {
      throw systemError('ENOSPC');
    };
    const outcome = () =>
      new Promise((resolve) => {
        stream.write(1, resolve);
        interrupt(stream);
      });
    expect(await withDisk({ writeSync }, outcome)).toHaveProperty('code');
  });

  test('refuses a file that exists', () => {
    expect(() => createWriteStream(writeLog(newFile(), [1]))).toThrow(coded('EEXIST'));
  });
});

describe('a stream of NDJSON', () => {
  const NDJSON = { input: 'ndjson' };

  test('may be cut anywhere, and keeps 64-bit integers', async () => {
    const text = Buffer.from('\ufeff{"ns":1700000000123456789}\r\n\n["é😀"]\n3');
    for (const at of range(text.length)) {
      const file = newFile();
      await pipeline([text.subarray(0, at), text.subarray(at)], createWriteStream(file, NDJSON));
      expect(readLog(file).values).toEqual([{ ns: 1700000000123456789n }, ['é😀'], 3]);
    }
  });

  test('names a bad line, or skips and counts it', async () => {
    const text = '{"n":1}\n{"n":\n\n{"n":3}\n';
    const [strict, lenient] = [newFile(), newFile()];
    await expect(pipeline([text], createWriteStream(strict, NDJSON))).rejects.toEqual(
      coded('ERR_BAD_JSON', { message: expect.stringContaining('line 2') }),
    );
    expect(readLog(strict).values).toEqual([{ n: 1 }]);

    const stream = createWriteStream(lenient, { ...NDJSON, skipInvalid: true });
    await pipeline([text], stream);
    expect([stream.skipped, readLog(lenient).values]).toEqual([1, [{ n: 1 }, { n: 3 }]]);
  });

  test('refuses options that it could not honour', () => {
    expect(() => createWriteStream(newFile(), { ...NDJSON, profile: 'canonical' })).toThrow(
      coded('ERR_INVALID_ARGUMENT'),
    );
  });
});
