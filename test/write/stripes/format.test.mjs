// The bytes of docs/internals/stripes.md, and what happens when they or the data are wrong.
import { decodeMultiple } from 'cbor-x';
import { buildIndex, encode, encodeIndexed, openDocument, openSequence } from 'cborseek';
import { coded, range, toHex } from '../../support/index.mjs';
import { extensionOf, HASH_SIZE, pieceOf, stripesOf } from '../../support/stripes.mjs';
import { BLOCK, blocksRead, dataOf, overwrite, positionsOf, sealed } from './support.mjs';
import { xxh64 } from './xxh64.mjs';

const verified = (bytes) => openSequence(bytes, { index: 'verify' }).info();
const PADDING = 'x'.repeat(300);

describe('the format', () => {
  test('of a directory and a summary', () => {
    const bytes = sealed([{ a: 'x' }, { a: 'x' }, {}], { summarize: ['a'] });
    expect(stripesOf(bytes)).toMatchObject([
      { blocks: [{ records: 3, bytes: 11 }], pieces: [{ kind: 'summary', path: 'a' }] },
    ]);
    expect(toHex(pieceOf(bytes, 'summary', 'a').bytes)).toBe('010101016178010002');
    const directory = extensionOf(bytes, 'stripes');
    expect(directory.readBigUInt64LE(directory.length - HASH_SIZE)).toBe(
      xxh64(directory.subarray(0, -HASH_SIZE)),
    );
  });

  test('of ranges and a filter', () => {
    const values = range(BLOCK, (i) => (i % 2 ? `the id ${i}` : 1000 + i));
    const bytes = sealed(
      values.map((v) => ({ v })),
      { summarize: ['v'] },
    );
    const ranges = [2, 256, 1000, 1510, 3, 256, 'the id 1', 'the id 99'];
    expect(decodeMultiple(pieceOf(bytes, 'summary', 'v').bytes)).toEqual([2, 0, 1, 2, ...ranges]);

    const [lines, row] = [20, 64 + HASH_SIZE];
    const stored = pieceOf(bytes, 'filter', 'v').bytes;
    const filter = Buffer.from(stored);
    for (const line of range(lines)) filter.fill(0, row * line, row * line + 64);
    for (const value of values) {
      const hash = typeof value === 'string' ? xxh64(value, 1n) : xxh64(encode(value));
      const line = Number(((hash >> 48n) * BigInt(lines)) >> 16n);
      for (const word of range(8)) {
        const bit = Number((hash >> BigInt(6 * word)) & 63n);
        filter[row * line + 8 * word + (bit >> 3)] |= 1 << (bit % 8);
      }
    }
    expect(toHex(stored)).toBe(toHex(filter));
  });

  test('of a column of decimals, some of which are null', () => {
    const values = range(2 * BLOCK, (i) => (i % 7 === 3 ? null : (1001 + 13 * i) / 100));
    const bytes = sealed(values.map((v) => ({ v, PADDING })));
    const [meaning, scale, , dictionary, bits, ...blocks] = decodeMultiple(
      pieceOf(bytes, 'column', 'v').bytes,
    );
    expect([meaning, scale]).toEqual([1, 2]);
    const entries = [undefined, undefined, ...decodeMultiple(dictionary)];
    let rest = BigInt(`0x${toHex(Buffer.from(bits).reverse())}`);
    const unpacked = range(2).flatMap(() => {
      const [listed, width, firstCode, codes, base] = blocks.splice(0, 5);
      return range(listed, () => {
        const packed = Number(BigInt.asUintN(width, rest));
        rest >>= BigInt(width);
        return packed < codes ? entries[firstCode + packed] : (base + packed - codes) / 100;
      });
    });
    expect(unpacked).toEqual(values);
  });

  test.each([NaN, Infinity, 1e300, -0, 0.1 + 0.2])(
    'keeps a column of integers beside %d',
    (odd) => {
      const values = range(2 * BLOCK, (i) => (i === 777 ? odd : ((i * 7919) % 5000) - 2000));
      const log = openSequence(sealed(values.map((v) => ({ v, PADDING }))));
      expect(log.info().stripes.columns).toContain('v');
      expect(positionsOf(log, { where: { v: { $gte: 0 } } })).toEqual(
        range(values.length).filter((i) => values[i] >= 0),
      );
    },
  );

  test('leaves the file plain CBOR', () => {
    const records = range(1000, (n) => ({ n, PADDING }));
    const bytes = sealed(records);
    expect(stripesOf(bytes)).toHaveLength(1);
    expect(decodeMultiple(bytes).slice(0, -1)).toEqual(records);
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

  test('finds stale stripes beside fresh checksums', () => {
    const stale = range(3 * BLOCK, (i) => ({ level: i === 700 ? 'fatal' : 'debug' }));
    const resealed = sealed(stale, { summarize: ['level'] });
    for (const name of ['stripes', 'stripePieces:0'])
      extensionOf(resealed, name).set(extensionOf(bytes, name));
    expect(verified(resealed).refusal).toMatch(/level` is damaged, or differs from the records/);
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

describe('a flipped bit', () => {
  const records = range(BLOCK + 90, (i) => ({
    v: i < BLOCK ? i % 200 : `value ${i % 3}`,
    id: `id ${i * 7919}`,
    at: new Date(1e12 + 1000 * i).toISOString(),
    PADDING,
  }));
  const bytes = sealed(records, { summarize: ['id'], words: ['v'] });
  const answersOf = async (log) => [
    positionsOf(log, { where: { v: { $in: [7, 'value 1'] } } }),
    positionsOf(log, { where: { id: records[300].id } }),
    positionsOf(log, { where: { v: /\bvalue\b/ } }).length,
    await log.query({ since: new Date(1e12 + 99_000) }).aggregate({ fields: { n: { sum: 'v' } } }),
    log.fields(),
  ];

  test('can fall in a piece of each kind', () => {
    const kinds = new Set(stripesOf(bytes)[0].pieces.map(({ kind }) => kind));
    expect(kinds.size).toBe(7);
  });

  test.each([
    ['stripes', 1],
    ['stripeState', 1],
    ['stripePieces:0', 7],
  ])('in %s changes no answer', async (name, step) => {
    const expected = await answersOf(openSequence(bytes, { index: 'ignore' }));
    const extension = extensionOf(bytes, name);
    for (let at = 0; at < extension.length; at += step) {
      extension[at] ^= 1 << (at % 8);
      const log = openSequence(bytes);
      expect(await answersOf(log)).toEqual(expected);
      log.close();
      // A stripe that seems to be void is only slower.
      if (name !== 'stripeState') expect(verified(bytes).index).toBe('refused');
      extension[at] ^= 1 << (at % 8);
    }
  });

  test('in a directory whose hash was made to fit does no harm', async () => {
    for (const at of range(extensionOf(bytes, 'stripes').length - HASH_SIZE)) {
      const copy = Buffer.from(bytes);
      const directory = extensionOf(copy, 'stripes');
      directory[at] ^= 1 << (at % 8);
      const hash = xxh64(directory.subarray(0, -HASH_SIZE));
      directory.writeBigUInt64LE(hash, directory.length - HASH_SIZE);
      const log = openSequence(copy);
      const outcome = await log
        .query({ where: { v: 7 } })
        .count()
        .catch((error) => error);
      if (typeof outcome === 'number') expect(outcome).toBeLessThanOrEqual(records.length);
      else expect(outcome.name).toBe('CborseekError');
      log.close();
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
