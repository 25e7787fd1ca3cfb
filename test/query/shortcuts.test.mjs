// Layouts, raw search and batches give what the general reader does. They start only once a log has
// shown some records, so these logs are long and repeat themselves.
import { isDeepStrictEqual } from 'node:util';
import { Encoder } from 'cbor-x';
import fc from 'fast-check';
import { buildIndex, encode, openSequence } from 'cborseek';
import { fromHex, range, seeded } from '../support/index.mjs';
import { inTinyFrames } from '../support/zstd.mjs';
import { full } from './arbitraries.mjs';
import { fieldAt, matches, project, same } from './reference.mjs';
import { concat, VARIANTS } from './variants.mjs';

const positionsOf = (query) => [...query.encoded()].flatMap(({ positions }) => [...positions]);
const several = (arbitrary, count) => fc.array(arbitrary, { minLength: count, maxLength: count });
/** `toEqual` takes too long over thousands of records, but explains a difference. */
const expectSame = (found, expected) =>
  isDeepStrictEqual(found, expected) || expect(found).toEqual(expected);

/** A few records over and over, with rare strangers, and then a few others. */
const era = fc
  .tuple(several(full.record, 12), fc.noBias(several(fc.nat(99), 200)))
  .map(([records, picks]) => picks.map((pick) => records[pick < 92 ? pick % 4 : pick - 88]));
const repetitive = fc.tuple(era, era).map((eras) => eras.flat());

describe.each(Object.entries(VARIANTS))('%s', (_, open) => {
  test('filters, columns, groups and look-ups are those of the reference', () => {
    const cases = several(fc.tuple(full.where, full.path), 10);
    const property = fc.asyncProperty(repetitive, cases, async (written, questions) => {
      const log = open(written);
      const positions = range(written.length);
      const records = positions.map((position) => log.at(position));
      expectSame([...log], records);
      expectSame([...log.values({ reverse: true })], records.toReversed());

      const shuffled = positions.map((position) => (position * 149) % positions.length);
      for (const [where, path] of questions) {
        const rows = records.filter((record) => matches(record, where));
        expect({ where, found: positionsOf(log.query({ where })) }).toEqual({
          where,
          found: positions.filter((position) => matches(records[position], where)),
        });
        expectSame(
          [...log.query({ where, select: [path] })],
          rows.map((row) => project(row, [path])),
        );

        const by = [{ path, as: 'key' }];
        const groups = await log.query({ where }).aggregate({ by, fields: { n: 'count' } });
        expect(groups.reduce((sum, { n }) => sum + n, 0)).toBe(rows.length);
        for (const { key, n } of groups)
          expect(n).toBe(rows.filter((row) => same(fieldAt(row, path), key)).length);

        const fields = shuffled.map((position) => log.cursor(position).path(path)?.value());
        expectSame(
          shuffled.map((position) => log.get(position, path)),
          fields,
        );
        expectSame(log.getMany(shuffled, path), fields);
      }
      log.close();
    });
    return fc.assert(property, seeded(3));
  });
});

describe('raw search', () => {
  const hay = (n) => encode({ n, text: 'x'.repeat(n % 50) });
  const NEEDLE = 'a needle of more than thirty-two bytes, to be sure';
  const key = encode('text');
  const inChunks = (...chunks) => [
    fromHex('a1'),
    key,
    fromHex('7f'),
    ...chunks.map((chunk) => encode(chunk)),
    fromHex('ff'),
  ];
  const FORMS = {
    plain: [encode({ text: NEEDLE })],
    'in an array': [encode({ text: [1, NEEDLE] })],
    'in a set': [encode({ text: new Set([NEEDLE]) })],
    'self-described': [fromHex('a1'), key, fromHex('d9d9f7'), encode(NEEDLE)],
    'by reference': [encode({ other: NEEDLE, text: NEEDLE }, { stringref: true })],
    'in two chunks': inChunks(NEEDLE.slice(0, 40), NEEDLE.slice(40)),
    'in many chunks': inChunks('', ...NEEDLE),
  };
  const FILTERS = [
    { text: NEEDLE },
    { text: { $in: ['absent', NEEDLE] } },
    { text: { $contains: 'bytes, to be' } },
    { $or: [{ text: { $startsWith: 'a ne' } }, { other: 'absent' }] },
  ];

  test.each(Object.keys(FORMS))('finds text %s across the edges of pages and frames', (form) => {
    const needle = Buffer.concat(FORMS[form]);
    // Each needle starts one byte further into its page than the one before.
    const [items, expected] = [[], []];
    for (let [shift, size] = [0, 0]; shift <= needle.length; shift++) {
      const start = 16384 * (shift + 1) - needle.length + shift;
      while (start - size > 300) size += items[items.push(hay(items.length)) - 1].length;
      items.push(
        Buffer.concat([
          Buffer.of(0x59, (start - size - 3) >> 8, start - size - 3),
          Buffer.alloc(start - size - 3, 1),
        ]),
      );
      expected.push(items.push(needle) - 1);
      size = start + needle.length;
    }
    const sealed = buildIndex(Buffer.concat(items));
    for (const bytes of [sealed, Buffer.concat(items), inTinyFrames(sealed, 65536)]) {
      for (const where of FILTERS) {
        expect(positionsOf(openSequence(bytes).query({ where }))).toEqual(expected);
        const query = openSequence(bytes).query({ where, reverse: true, end: expected.at(-1) });
        expect(positionsOf(query)).toEqual(expected.slice(0, -1).reverse());
      }
    }
  });

  test('tells a value from a key or another field with the same text', async () => {
    const records = range(5000, (n) =>
      n % 1000 === 7 ? { a: 'error' } : { error: 'error', a: 'errors' },
    );
    const log = openSequence(buildIndex(concat(records)));
    expect(positionsOf(log.query({ where: { a: 'error' } }))).toEqual([7, 1007, 2007, 3007, 4007]);
  });
});

test('a record id that changes its meaning changes where a field is', async () => {
  const stream = (make) => {
    const packer = new Encoder({ sequential: true });
    return range(300, (n) => Buffer.from(packer.encode(make(n))));
  };
  const bytes = Buffer.concat([
    ...stream(() => ({ a: 1, b: 2 })),
    ...stream(() => ({ b: 1, a: 2 })),
  ]);
  const log = openSequence(bytes);
  expect(positionsOf(log.query({ where: { a: 2 } }))).toEqual(range(300, (n) => 300 + n));
  expect(log.getMany(range(600), 'a')).toEqual(range(600, (n) => (n < 300 ? 1 : 2)));
});

test('records with no keys in common, and then ones that repeat', async () => {
  const records = range(40_000, (n) =>
    n < 3000 ? { [`k${n}`]: { [n]: n }, n } : { m: { [n]: 1 }, n },
  );
  const log = openSequence(buildIndex(concat(records)));
  const [{ total }] = await log
    .query({ threads: 1 })
    .aggregate({ fields: { total: { sum: 'n' } } });
  expect(total).toBe((40_000 * 39_999) / 2);
});
