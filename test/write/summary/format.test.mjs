// The bytes of docs/internals/summaries.md, and what happens when they or the data are wrong.
import { decodeMultiple } from 'cbor-x';
import { buildIndex, encode, encodeIndexed, openDocument, openSequence } from 'cborseek';
import { coded, fromHex, range, toHex } from '../../support/index.mjs';
import { BLOCK, blocksRead, dataOf, overwrite, positionsOf, sealed } from './support.mjs';
import { xxh64 } from './xxh64.mjs';

const HASH_SIZE = 8;

/** A view of one extension's bytes. */
function extensionOf(bytes, name) {
  const offset = openSequence(bytes).info().dataEnd;
  const { root } = openDocument(bytes.subarray(offset, bytes.length), { index: 'ignore' });
  const stored = root.get(6, 1, name, 1);
  const end = offset + stored.offset + stored.byteLength;
  return bytes.subarray(end - stored.length, end);
}

function rehash(extension) {
  const hash = xxh64(extension.subarray(0, -HASH_SIZE));
  extension.writeBigUInt64LE(hash, extension.length - HASH_SIZE);
}

const itemsOf = (extension) => decodeMultiple(extension.subarray(0, -HASH_SIZE));
const verified = (bytes) => openSequence(bytes, { index: 'verify' }).info();

describe('the format', () => {
  test('of the example', () => {
    const bytes = sealed([{ a: 'x' }, { a: 'x' }, {}], { summarize: ['a'] });
    const hex = (name) => toHex(extensionOf(bytes, name));
    expect(hex('checksums')).toBe('030b1b011f70a8526b261f' + 'cd5b1016fc8a6617');
    expect(hex('summary:a')).toBe('010101016178010002' + 'a66d1837e51cde95');
    expect(xxh64(bytes.subarray(0, 11))).toBe(0x011f70a8526b261fn);
    expect(xxh64(fromHex('010101016178010002'))).toBe(0x95de1ce537186da6n);
  });

  test('of ranges and a filter', () => {
    const values = range(BLOCK, (i) => (i % 2 ? `the id ${i}` : 1000 + i));
    const records = values.map((v) => ({ v }));
    const bytes = sealed(records, { summarize: ['v'] });
    const data = dataOf(records);
    expect(itemsOf(extensionOf(bytes, 'checksums'))).toEqual([BLOCK, data.length, xxh64(data)]);

    const filter = Buffer.alloc(20 * 64);
    for (const value of values) {
      const hash = typeof value === 'string' ? xxh64(value, 1n) : xxh64(encode(value));
      const line = Number(((hash >> 48n) * 20n) >> 16n);
      for (const word of range(8)) {
        const bit = Number((hash >> BigInt(6 * word)) & 63n);
        filter[64 * line + 8 * word + (bit >> 3)] |= 1 << (bit % 8);
      }
    }
    const items = itemsOf(extensionOf(bytes, 'summary:v'));
    const ranges = [2, 256, 1000, 1510, 3, 256, 'the id 1', 'the id 99'];
    expect(items.slice(0, -1)).toEqual([2, 0, 1, 2, ...ranges]);
    expect(toHex(items.at(-1))).toBe(toHex(filter));
  });

  test('leaves the file plain CBOR', () => {
    const records = range(600, (n) => ({ n }));
    expect(decodeMultiple(sealed(records, { summarize: ['n'] })).slice(0, -1)).toEqual(records);
  });
});

describe("index: 'verify'", () => {
  const records = range(3 * BLOCK, (i) => ({ level: i === 700 ? 'error' : 'debug' }));
  const bytes = sealed(records, { summarize: ['level'] });
  const edited = overwrite(bytes, 'error', 'fatal');

  test('accepts an intact file', () => {
    expect(verified(bytes).index).toBe('used');
  });

  test('finds a same-length edit in a block that a trusting reader rules out', () => {
    const where = { level: 'fatal' };
    expect(positionsOf(openSequence(edited), { where })).toEqual([]);
    const log = openSequence(edited, { index: 'verify' });
    expect(() => positionsOf(log, { where })).toThrow(/do not match their checksum/);
    expect(verified(edited).index).toBe('refused');
  });

  test('finds a stale summary beside fresh checksums', () => {
    const data = edited.subarray(0, verified(bytes).dataEnd);
    const resealed = Buffer.from(buildIndex(data, { summarize: ['level'] }));
    extensionOf(resealed, 'summary:level').set(extensionOf(bytes, 'summary:level'));
    expect(verified(resealed).refusal).toBe('its summary of `level` differs from the records');
  });

  test('finds a flipped bit with checksums alone, in a log or a document', () => {
    const log = sealed(records, { checksums: true });
    expect(verified(log)).toMatchObject({ index: 'used', extensions: ['sums'] });
    expect(verified(overwrite(log, 'error', 'erros')).index).toBe('refused');

    const document = Buffer.from(encodeIndexed({ text: 'error' }, { checksums: true }));
    const stateOf = (source) => openDocument(source, { index: 'verify' }).info().index;
    expect(stateOf(document)).toBe('used');
    expect(stateOf(overwrite(document, 'error', 'erros'))).toBe('refused');
  });
});

describe.each(['checksums', 'summary:v'])('damage to %s', (name) => {
  const records = range(BLOCK + 9, (i) => ({ v: i < BLOCK ? i : `value ${i % 3}` }));
  const bytes = sealed(records, { summarize: ['v'] });
  const where = { v: { $in: [7, 'value 1'] } };

  function* damaged() {
    for (const at of range(extensionOf(bytes, name).length)) {
      for (const bit of [0x01, 0x20, 0x80]) {
        const copy = Buffer.from(bytes);
        const extension = extensionOf(copy, name);
        extension[at] ^= bit;
        yield { copy, extension };
      }
    }
  }

  test('is ignored by queries, and found by verifying', () => {
    for (const { copy } of damaged()) {
      const log = openSequence(copy);
      expect(log.summaries()).toEqual([]);
      expect(positionsOf(log, { where })).toEqual([7, 514, 517, 520]);
      expect(verified(copy).index).toBe('refused');
    }
  });

  test('does no harm if its hash was made to fit, and is still found', async () => {
    for (const { copy, extension } of damaged()) {
      rehash(extension);
      const log = openSequence(copy);
      log.summaries();
      expect(await log.query({ where }).count()).toBeLessThanOrEqual(records.length);
      expect(verified(copy).index).toBe(copy.equals(bytes) ? 'used' : 'refused');
    }
  });
});

test("index: 'ignore' uses no summary", () => {
  const log = openSequence(sealed([{ v: 1 }], { summarize: ['v'] }), { index: 'ignore' });
  expect(log.summaries()).toEqual([]);
  expect(blocksRead(log, { v: 2 })).toBe(1);
});

test('blocks count from the end of a header', () => {
  const bytes = buildIndex(Buffer.concat([Buffer.from('head'), dataOf([{ v: 1 }, { v: 2 }])]), {
    offset: 4,
    summarize: ['v'],
  });
  const log = openSequence(bytes, { offset: 4, index: 'verify' });
  expect(blocksRead(log, { v: 3 })).toBe(0);
  expect(positionsOf(log, { where: { v: 2 } })).toEqual([1]);
});

test('summaries() adds up the blocks', () => {
  const odd = [null, NaN, true, [-5, 2n ** 70n + 1n], '2025-01-01T01:00:00+01:00', new Date(5)];
  const records = [
    ...range(2 * BLOCK, (v) => ({ v, few: v % 4 === 0 })),
    ...odd.map((v) => ({ v })),
  ];
  const none = { nulls: 0, nans: 0, unreadable: 0 };
  expect(openSequence(sealed(records, { summarize: ['v', 'few', 'v'] })).summaries()).toEqual([
    {
      ...none,
      path: 'few',
      missing: 6,
      ranges: { boolean: { min: false, max: true } },
      distinct: 2,
      commonest: [
        { value: false, count: 768 },
        { value: true, count: 256 },
      ],
    },
    {
      ...none,
      path: 'v',
      missing: 0,
      nulls: 1,
      nans: 1,
      ranges: {
        number: { min: -5, max: 2n ** 70n + 1n },
        text: { min: odd[4], max: odd[4] },
        boolean: { min: true, max: true },
        time: { min: new Date(5), max: new Date('2025-01-01T00:00:00Z') },
      },
    },
  ]);
});

test.each([
  [{ summarize: 'ts' }, /summarize must be an array of paths/],
  [{ summarize: ['ts', ''] }, /summarize must be an array of paths/],
  [{ summarize: range(65, String) }, /at most 64 paths/],
  [{ summarize: ['/a~'] }, /JSON Pointer/],
  [{ summarize: ['a'], kind: 'document' }, /left out for a document/],
  [{ summarize: ['a'], checksums: false }, /checksums must be true or left out/],
  [{ checksums: true, stride: 0 }, /stride must be 1 or more/],
  [{ checksums: 'yes' }, /checksums must be true or false/],
])('refuses the options %j', (options, message) => {
  expect(() => sealed([1], options)).toThrow(
    coded('ERR_INVALID_ARGUMENT', { message: expect.stringMatching(message) }),
  );
});
