import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Arena, createWriteStream } from 'cborseek';
import { coded, range, runScript, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  readLog,
  readSegments,
  records,
  systemError,
  withDisk,
  writeLog,
} from './support.mjs';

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

describe('pino', () => {
  function run(options, ending = '') {
    const { stderr, status } = runScript(
      `import { createRequire } from 'node:module';
       import pino from 'pino';
       const target = createRequire(process.cwd() + '/').resolve('cborseek/pino');
       const worker = { execArgv: [] };
       const log = pino(pino.transport({ target, worker, options: ${JSON.stringify(options)} }));
       for (let n = 0; n < 500; n++) log.info({ n, id: 2n ** 60n + 1n }, 'héllo');
       ${ending}`,
    );
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  }

  const lines = (runs) =>
    range(500 * runs, (i) =>
      expect.objectContaining({ level: 30, n: i % 500, id: 2n ** 60n + 1n, msg: 'héllo' }),
    );

  test('appends across restarts, and seals however the service ends', () => {
    const file = newFile();
    run({ file });
    run({ file }, 'process.exit(0)');
    expect(readLog(file)).toMatchObject({ values: lines(2), index: 'used' });
  });

  test("takes the writer's options", () => {
    const file = inOwnFolder(newFile);
    run({ file, dictionary: true, rotate: { items: 200, compress: true } });
    const segments = readSegments(file);
    expect(segments.map(({ name }) => name.endsWith('.zst'))).toEqual([true, true, false]);
    expect(segments.flatMap(({ values }) => values)).toEqual(lines(1));
  });
});
