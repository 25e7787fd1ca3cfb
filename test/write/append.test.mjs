import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { compress, createWriter, encode, openSequence } from 'cborseek';
import { goldenFiles } from '../support/boring.mjs';
import { coded, fromHex, range, scratch, seeded, toHex } from '../support/index.mjs';
import { inOwnFolder, readLog, record, records, siblings, writeLog } from './support.mjs';

const newFile = scratch();
const APPEND = { mode: 'append' };
const unsealed = (values) => Buffer.concat(values.map((value) => encode(value)));

function fileOf(...parts) {
  const file = inOwnFolder(newFile);
  writeFileSync(file, Buffer.concat(parts));
  return file;
}

test('a log written in several sittings has the bytes of one written at once', () => {
  const sittings = fc.array(fc.array(fc.jsonValue({ maxDepth: 2 }), { maxLength: 12 }), {
    minLength: 1,
    maxLength: 4,
  });
  const options = fc.record({
    stride: fc.constantFrom(0, 1, 3, 16),
    nodes: fc.constantFrom('large', 'all'),
    dictionary: fc.boolean(),
    checksums: fc.boolean(),
  });
  const agree = (parts, chosen) => {
    const settings = { ...chosen, checksums: chosen.checksums && chosen.stride !== 0 };
    const file = newFile();
    for (const values of parts) writeLog(file, values, { ...settings, ...APPEND });
    const atOnce = writeLog(newFile(), parts.flat(), settings);
    expect(toHex(readFileSync(file))).toBe(toHex(readFileSync(atOnce)));
  };
  fc.assert(fc.property(sittings, options, agree), seeded(60));
});

const sequences = goldenFiles.filter(({ writer, plainJson }) => writer === 'sequence' && plainJson);
test.each(sequences)("two halves make boring's $file", ({ value, options, bytes }) => {
  const file = newFile();
  const half = value.length >> 1;
  for (const values of [value.slice(0, half), value.slice(half)])
    writeLog(file, values, { ...options, nodes: 'all', checksums: false, ...APPEND });
  expect(toHex(readFileSync(file))).toBe(toHex(bytes));
});

test('a frame that does not index the items is replaced by one that does', () => {
  const { bytes, value } = goldenFiles.find(({ file }) => file === 'seq-resealed.cbor');
  const log = readLog(writeLog(fileOf(bytes), ['more'], APPEND));
  expect(log).toMatchObject({ values: [...value, 'more'], index: 'used', strayFrames: 0 });
});

test('a sealed log is continued without a scan, with its own stride', () => {
  const bytes = readFileSync(writeLog(newFile(), records(0, 100), { stride: 4, checksums: false }));
  // No scan gets past this byte.
  bytes[0] = 0xfc;
  const file = fileOf(bytes);
  const writer = createWriter(file, { ...APPEND, checksums: false });
  expect(writer.length).toBe(100);
  writer.write(record(100));
  writer.close();

  const log = openSequence(file);
  expect([...log.values({ start: 4 })]).toEqual(records(4, 101));
  expect(log.info().stride).toBe(4);
  log.close();
});

test('a log keeps its dictionary and its checksums unless told otherwise', () => {
  const options = { dictionary: true, checksums: true };
  const file = writeLog(writeLog(newFile(), records(0, 9), options), records(9, 30), APPEND);
  expect(readFileSync(file)).toEqual(readFileSync(writeLog(newFile(), records(0, 30), options)));
});

describe('a torn tail', () => {
  test('at any byte of a sealed log costs only the record that was cut', () => {
    const values = records(0, 6);
    const bytes = readFileSync(writeLog(newFile(), values));
    const ends = range(7, (count) => unsealed(values.slice(0, count)).length);
    for (const size of range(bytes.length)) {
      const file = fileOf(bytes.subarray(0, size));
      const tails = [];
      writeLog(file, ['next'], { ...APPEND, onTornTail: (tail) => tails.push(tail) });

      const kept = ends.findLastIndex((end) => end <= size);
      const offset = ends[kept];
      expect(readLog(file).values).toEqual([...values.slice(0, kept), 'next']);
      const side = `${file}.torn-${offset}`;
      expect(tails).toEqual(size === offset ? [] : [{ file: side, offset, bytes: size - offset }]);
      if (size !== offset) expect(readFileSync(side)).toEqual(bytes.subarray(offset, size));
    }
  });

  test('never replaces one that was saved before', () => {
    const file = fileOf(fromHex('01'));
    for (const tail of ['6261', '6262']) {
      appendFileSync(file, fromHex(tail));
      writeLog(file, [], { ...APPEND, checksums: false });
    }
    expect(siblings(file)).toEqual(['log.cbor', 'log.cbor.torn-1', 'log.cbor.torn-1-2']);
    expect(toHex(readFileSync(`${file}.torn-1`))).toBe('6261');
  });

  test('of zeros, as a power loss leaves, is not taken for records', () => {
    const file = fileOf(fromHex('a1616e01'), Buffer.alloc(4096));
    expect(readLog(writeLog(file, [{ n: 2 }], APPEND)).values).toEqual([{ n: 1 }, { n: 2 }]);
    expect(readFileSync(`${file}.torn-4`)).toHaveLength(4096);
  });

  test('is cut at any size if it is a frame, or if maxTornBytes allows it', () => {
    const sealed = readFileSync(writeLog(newFile(), records(0, 500), { stride: 1 }));
    const tornFrame = fileOf(sealed.subarray(0, -1));
    expect(readLog(writeLog(tornFrame, [], { ...APPEND, maxTornBytes: 0 })).items).toBe(500);

    const large = fileOf(fromHex('01 5a00400000'), Buffer.alloc(3 * 2 ** 20, 1));
    expect(readLog(writeLog(large, [2], { ...APPEND, maxTornBytes: 2 ** 22 })).values).toEqual([
      1, 2,
    ]);
    expect(readFileSync(`${large}.torn-1`)).toHaveLength(5 + 3 * 2 ** 20);
  });
});

describe('appending refuses, and leaves as it was', () => {
  const first = fromHex('a1616e01');
  const sealed = () => readFileSync(writeLog(newFile(), records(0, 10)));

  function expectRefusal(file, code, message) {
    const before = readFileSync(file);
    // Twice, since a refusal must not keep the lock.
    for (let i = 0; i < 2; i++) {
      expect(() => createWriter(file, APPEND)).toThrow(
        coded(code, { file, message: expect.stringMatching(message) }),
      );
    }
    expect(readFileSync(file).equals(before)).toBe(true);
    expect(siblings(file)).toHaveLength(1);
  }

  test.each([
    [
      'a large tail',
      () => [first, fromHex('5a7fffffff'), Buffer.alloc(2 ** 20, 1)],
      'ERR_DAMAGED',
      /recover/,
    ],
    [
      'a bad byte before the tail',
      () => [first, fromHex('fc'), first],
      'ERR_MALFORMED',
      /recover.*item 1, byte 4/,
    ],
    ['zeros between records', () => [first, Buffer.alloc(4096), first], 'ERR_DAMAGED', /recover/],
    ['sealed logs that were joined', () => [sealed(), sealed()], 'ERR_BAD_INDEX', /recover/],
    ['JSON', () => [Buffer.from('{"n":1}\n')], 'ERR_NOT_CBOR', /import/],
    ['gzip', () => [gzipSync(first)], 'ERR_NOT_CBOR', /gzip/],
  ])('%s', (_, parts, code, message) => expectRefusal(fileOf(...parts()), code, message));

  test.each(['log.cbor.zst', 'log.cbor'])('a compressed log named %s', async (name) => {
    const file = inOwnFolder(newFile, name);
    renameSync((await compress(writeLog(newFile(), records(0, 10)))).output, file);
    expectRefusal(file, 'ERR_UNSUPPORTED', /decompress/);
  });
});
