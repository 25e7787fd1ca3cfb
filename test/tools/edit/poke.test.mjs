import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buildIndex, compress, createWriter, decode, encode, encodeIndexed } from 'cborseek';
import { Fixed, Keyword, openSequence, verify } from 'cborseek';
import { poke } from 'cborseek/edit';
import { coded, fromHex, range, root, scratch, toHex } from '../../support/index.mjs';
import { withDisk, writeLog } from '../../write/support.mjs';
import { DOCUMENT, readDocument, readSequence, saved, SEQUENCE } from './support.mjs';

const newFile = scratch();
const counters = range(100, (n) => ({ n, seen: new Fixed(0, 'uint32') }));

function poked(bytes, steps, value, options = DOCUMENT) {
  poke(bytes, steps, value, options);
  return bytes;
}

/** `source` is bytes or a file, and must be left as it is. */
function expectRefusal(source, steps, value, message, options = DOCUMENT) {
  const content = () => toHex(typeof source === 'string' ? readFileSync(source) : source);
  const before = content();
  expect(() => poke(source, steps, value, options)).toThrow(
    coded('ERR_NOT_POKEABLE', { message: expect.stringMatching(message) }),
  );
  expect(content()).toBe(before);
}

describe('a value', () => {
  test.each([
    ['1903e8', 5, '190005'],
    ['1903e8', -65_536, '39ffff'],
    ['1b0000000000000000', 2n ** 64n - 1n, '1bffffffffffffffff'],
    ['fb3ff8000000000000', 2, 'fb4000000000000000'],
    ['fa3fc00000', 0.25, 'fa3e800000'],
    ['f93e00', -2, 'f9c000'],
    ['f93e00', 2 ** -24, 'f90001'],
    ['f93e00', Infinity, 'f97c00'],
    ['c1fb3ff8000000000000', new Date(2000), 'c1fb4000000000000000'],
    ['f4', true, 'f5'],
    ['63616263', 'xyz', '6378797a'],
    ['9f01ff', [1, 2], '820102'],
  ])('stored as %s takes %p as %s', (stored, value, expected) => {
    expect(toHex(poked(fromHex(`82${stored}07`), [0], value))).toBe(`82${expected}07`);
  });

  test.each([
    ['17', 24],
    ['18ff', 256],
    ['1a00000000', 2 ** 32],
    ['1a00000000', 0.5],
    ['fa3fc00000', 0.1],
    ['f93e00', 65_537],
    ['63616263', 'ab'],
    // Encoding the old value again would give one byte.
    ['1800', true],
  ])('stored as %s refuses %p', (stored, value) => {
    expectRefusal(fromHex(`82${stored}07`), [0], value, /bytes where \d+ are stored/);
  });

  test.each([
    ['uint8', 255],
    ['uint32', 2 ** 32 - 1],
    ['int16', -32_768],
    ['uint64', 2n ** 64n - 1n],
    ['float32', 0.5],
    ['float64', 0.1],
  ])('written as Fixed %s takes %p, and then a small one again', (type, value) => {
    const bytes = encode({ n: new Fixed(0, type) });
    for (const n of [value, 1, value]) expect(decode(poked(bytes, ['n'], n))).toEqual({ n });
  });

  test('is found through keywords, from the end of an array, and with no steps', () => {
    const bytes = encode(new Map([[new Keyword('list'), [1, 2]]]));
    expect(decode(poked(bytes, ['list', -1], 9))).toEqual({ list: [1, 9] });
    expect(decode(poked(encode(1), [], 2))).toBe(2);
  });

  test.each([[['b']], [['a', 1]], [['a', 0, 0]]])('at %j is absent', (steps) => {
    expect(() => poke(encode({ a: [1] }), steps, 1, DOCUMENT)).toThrow(coded('ERR_PATH_ABSENT'));
  });
});

describe('a cell of a typed array', () => {
  test.each([
    [Int8Array, -128, 128],
    [Uint16Array, 65_535, -1],
    [Int32Array, -(2 ** 31), 0.5],
    [BigUint64Array, 2n ** 64n - 1n, 2n ** 64n],
    [Float32Array, 0.5, 0.1],
    [Float64Array, 0.1, 'text'],
  ])('%p takes %p and refuses %p', (Type, fitting, other) => {
    const bytes = encode({ cells: new Type(3) });
    const cells = new Type(3).fill(fitting, 1, 2);
    expect(decode(poked(bytes, ['cells', 1], fitting))).toEqual({ cells });
    expectRefusal(bytes, ['cells', 1], other, /cannot hold the value exactly/);
  });

  test('keeps its byte order', () => {
    expect(toHex(poked(fromHex('d841 44 0001 0002'), [1], 0x1234))).toBe('d8414400011234');
  });

  test('is refused if a reference names its bytes', () => {
    expectRefusal(fromHex('d90100 82 d84544 01000200 d81900'), [0, 1], 9, /references/);
  });
});

describe('shapes and references', () => {
  const rows = () => range(100, (n) => ({ n, name: `row ${100 + n}`, level: 'info' }));

  test.each([{ shapes: true }, { shapedMaps: true }, { stringref: true, shapes: true }])(
    'a field is poked under %j',
    (options) => {
      const bytes = encodeIndexed(rows(), options);
      poke(bytes, [50, 'n'], 200, DOCUMENT);
      poke(bytes, [1, 'name'], 'ROW ONE', DOCUMENT);
      const expected = rows();
      expected[50].n = 200;
      expected[1].name = 'ROW ONE';
      expect(readDocument(bytes).value).toEqual(expected);
    },
  );

  test('a shaped row keeps its keys', () => {
    const bytes = encode(rows(), { shapes: true });
    expectRefusal(bytes, [0, 'n'], undefined, /would remove the key/);
    expectRefusal(bytes, [0], 'x'.repeat(14), /no keys of its own/);
  });

  test('a map that defines keys for others stays', () => {
    const document = encode(rows(), { shapedMaps: true });
    const { byteLength } = openSequence(document).cursor(0).get(1);
    expectRefusal(document, [1], 'x'.repeat(byteLength - 2), /defines keys/);
    const log = writeLog(newFile(), [{ a: 1 }, { a: 2 }], { dictionary: true });
    expectRefusal(log, [0], 'x'.repeat(10), /defines keys/, SEQUENCE);
  });

  test.each([encode, encodeIndexed])('strings keep their numbers and meanings after %p', (make) => {
    const bytes = make(rows(), { stringref: true });
    expectRefusal(bytes, [0, 'level'], 'warn', /references elsewhere/);
    expectRefusal(bytes, [1, 'level'], 'ab', /uses string references/);
    expectRefusal(bytes, [0, 'name'], range(7), /renumber/);
  });

  test('a namespace within another is not dissolved into it', () => {
    const bytes = fromHex('d90100 83 81 d90100 63616263 63646566 d81900');
    expectRefusal(bytes, [0], ['xyz', 1, 2, 3], /string references/);
  });
});

describe('the index', () => {
  test('keeps a container with anchors from being overwritten', () => {
    const texts = range(200, (i) => 'x'.repeat(i % 23));
    expectRefusal(encodeIndexed({ texts }), ['texts'], texts.toReversed(), /anchors/);
  });

  test('loses the stripe of the value, and the next append builds it again', async () => {
    const values = range(70_000, (n) => ({ n, owner: n === 40_000 ? 'secret' : `user ${n % 9}` }));
    const file = writeLog(newFile(), values);
    const where = { owner: 'nobody' };
    const found = (log) => [[...log.query({ where })], log.query({ where }).explain().blocksRead];
    const earlier = openSequence(file);
    expect(found(earlier)).toEqual([[], 0]);

    poke(file, [40_000, 'owner'], 'nobody', SEQUENCE);
    const changed = [{ n: 40_000, owner: 'nobody' }];
    expect(found(earlier)).toEqual([changed, 64]);
    expect(readFileSync(file).includes('secret')).toBe(false);
    expect((await verify(file)).problems).toEqual([]);

    writeLog(file, [{}], { mode: 'append' });
    expect(found(earlier)).toEqual([changed, 1]);
    earlier.close();
  });

  test('with summaries of an older format forbids pokes', () => {
    const bytes = readFileSync(join(root, 'test/frozen/summarized-2.cbor'));
    expectRefusal(bytes, [3, 'n'], 1, /older format/, SEQUENCE);
  });

  test('of other data does not aim the write', () => {
    const log = (values) => Buffer.concat(values.map((value) => encode(value)));
    const bytes = buildIndex(log(range(64, () => [1])), { checksums: false });
    log(range(128, () => 1)).copy(bytes);
    expect(() => poke(bytes, [20], 2, SEQUENCE)).toThrow(coded('ERR_BAD_INDEX'));
  });
});

describe('a file', () => {
  test.each([{}, { stride: 0 }, { stride: 1 }, { dictionary: true }])(
    'written with %j is changed in place, and an open reader sees it',
    (options) => {
      const file = writeLog(newFile(), counters, options);
      const { ino, size } = statSync(file);
      const reader = openSequence(file);
      for (const position of [0, 47, -1]) poke(file, [position, 'seen'], 70_000, SEQUENCE);
      const seen = readSequence(file).value.filter(({ seen }) => seen === 70_000);
      expect(seen.map(({ n }) => n)).toEqual([0, 47, 99]);
      expect(reader.at(47).seen).toBe(70_000);
      reader.close();
      expect(statSync(file)).toMatchObject({ ino, size });
      for (const position of [100, -101])
        expect(() => poke(file, [position], 1, SEQUENCE)).toThrow(coded('ERR_PATH_ABSENT'));
    },
  );

  test('may start with a header of your own', () => {
    const log = readFileSync(writeLog(newFile(), counters));
    const file = saved(newFile(), Buffer.concat([Buffer.from('HEAD'), log]));
    poke(file, [40, 'seen'], 5, { ...SEQUENCE, offset: 4 });
    expect(readSequence(file, { offset: 4 }).value[40]).toEqual({ n: 40, seen: 5 });
  });

  test('with no checksums gets one write and then a sync', async () => {
    const file = writeLog(newFile(), counters, { checksums: false });
    const calls = [];
    const note = (original, ...rest) => (calls.push(original.name), original(...rest));
    await withDisk({ writeSync: note, fdatasyncSync: note }, () =>
      poke(file, [1, 'seen'], 1, SEQUENCE),
    );
    expect(calls).toEqual(['writeSync', 'fdatasyncSync']);
  });

  test('is not poked while a writer has it', () => {
    const file = writeLog(newFile(), counters);
    const writer = createWriter(file, { mode: 'append' });
    expect(() => poke(file, [1, 'seen'], 1, SEQUENCE)).toThrow(coded('ERR_LOCKED', { file }));
    writer.close();
    poke(file, [1, 'seen'], 1, SEQUENCE);
    expect(readSequence(file).value[1].seen).toBe(1);
  });

  test('is not poked if it is compressed', async () => {
    const { output } = await compress(writeLog(newFile(), counters));
    expectRefusal(output, [1, 'seen'], 1, /compressed/, SEQUENCE);
  });
});

test.each([
  ['no kind', [0], undefined],
  ['steps that are no array', 'a', DOCUMENT],
  ['no position in a log', ['a'], SEQUENCE],
])('%s is an invalid argument', (_, steps, options) => {
  expect(() => poke(encode([1]), steps, 1, options)).toThrow(coded('ERR_INVALID_ARGUMENT'));
});
