import { encode, Keyword, openDocument, openSequence, Tagged } from 'cborseek';
import { coded, fromHex, range } from '../support/index.mjs';
import { concat } from './variants.mjs';

/** The positions that match, among records or in encoded bytes. */
function hits(records, where, options) {
  const log = openSequence(Array.isArray(records) ? concat(records) : records);
  return [...log.query({ where, ...options }).entries()].map(([position]) => position);
}

const values = (...list) => list.map((v) => ({ v }));

describe('values', () => {
  test('1, 1.0, a half float and a bignum with leading zeros are one number', () => {
    const bytes = fromHex(
      'a1617601 a16176fb3ff0000000000000 a16176f93c00 a16176c243000001 a161766131',
    );
    expect(hits(bytes, { v: 1n })).toEqual([0, 1, 2, 3]);
  });

  test('integers that share a nearest float stay apart', () => {
    const records = values(2n ** 63n - 1n, 2 ** 63, 2n ** 63n + 1n, 10n ** 400n, -(10n ** 400n));
    expect(hits(records, { v: 2n ** 63n })).toEqual([1]);
    expect(hits(records, { v: { $gt: 2 ** 63, $lt: Infinity } })).toEqual([2, 3]);
    expect(hits(records, { v: { $lt: -Number.MAX_VALUE } })).toEqual([4]);
  });

  test('text is ordered by its UTF-8 bytes, not by UTF-16 units', () => {
    expect(hits(values('\uffff', '😀'), { v: { $gt: '\uffff' } })).toEqual([1]);
  });

  test('each condition may be met by another element of an array', () => {
    expect(hits(values([1, 9], [4], 4), { v: { $gt: 5, $lt: 3 } })).toEqual([0]);
  });

  test('sets and typed arrays are arrays, and a tagged Uint8Array is bytes', () => {
    const records = values(new Set([3]), Float32Array.of(1, 3), new Tagged(64, Uint8Array.of(3)));
    expect(hits(records, { v: 3 })).toEqual([0, 1]);
    expect(hits(records, { v: Uint8Array.of(3) })).toEqual([2]);
  });

  test('null matches null, undefined and absence, and $exists tells them apart', () => {
    const records = [{ v: null }, { v: undefined }, {}, { v: 0 }, { v: [] }, 7];
    expect(hits(records, { v: null })).toEqual([0, 1, 2, 5]);
    expect(hits(records, { v: { $exists: false } })).toEqual([2, 5]);
  });

  test('a long $in is no trouble', () => {
    const where = { v: { $in: range(200_000, (i) => 2 * i) } };
    expect(hits(values(3, 399_998, 400_000), where)).toEqual([1]);
  });

  test('$not negates a whole filter', () => {
    expect(hits([{ a: 1, b: 1 }, { a: 1 }], { $not: { a: 1, b: 1 } })).toEqual([1]);
  });
});

describe('times', () => {
  const time = new Date('2018-03-24T17:15:20.123Z');

  test('a Date meets date tags, RFC 3339 text and milliseconds', () => {
    const records = values(
      time,
      new Tagged(0, '2018-03-24T12:15:20.123-05:00'),
      '2018-03-24 18:15:20.123000+01:00',
      time.getTime(),
      '2018-03-24T17:15:20.123001Z',
      '2018-03-24T17:15:20.123',
      '2018-02-30T17:15:20Z',
    );
    expect(hits(records, { v: time })).toEqual([0, 1, 2, 3]);
    expect(hits(records, { v: { $gt: time } })).toEqual([4]);
    expect(hits(records, { v: { $lt: time } })).toEqual([]);
  });

  test.each([
    ['s', 1521911720.123, 1521911720.1231],
    ['us', 1521911720123000, 1521911720123001],
    ['ns', 1521911720123000000n, 1521911720123000001n],
  ])('numbers count %s when timeUnit says so', (timeUnit, exact, later) => {
    expect(hits(values(exact, later), { v: time }, { timeUnit })).toEqual([0]);
    expect(hits(values(exact, later), { v: { $gt: time } }, { timeUnit })).toEqual([1]);
  });

  test('text under tag 0 is a date that keeps its nanoseconds', () => {
    const records = values(time, '2018-03-24T17:15:20.123456789Z', 1521911720123456789n);
    const where = { v: new Tagged(0, '2018-03-24T17:15:20.123456789Z') };
    expect(hits(records, where, { timeUnit: 'ns' })).toEqual([1, 2]);
  });

  test.each(['1969-12-31T23:59:59.999Z', '9999-12-31T23:59:59.001Z'])('%s is exact', (text) => {
    expect(hits(values(text, new Date(text)), { v: new Date(text) })).toEqual([0, 1]);
  });
});

describe('paths', () => {
  test.each([
    ['the longer key wins', { a: { b: 1 }, 'a.b': 2 }, 'a.b'],
    ['a longer key that leads nowhere is given up', { 'a.b': 1, a: { b: { c: 2 } } }, 'a.b.c'],
    ['a pointer takes its segments literally', { 'a.b': 1, a: { b: 2, '/': 3 } }, '/a/b'],
    ['a pointer has escapes', { a: { '/': 2 } }, '/a/~1'],
    ['a pointer reaches a key that starts with $', { $id: 2 }, '/$id'],
    ['a number is an integer key', new Map([[-7, 2]]), '-7'],
    ['a number is a position', [1, Int16Array.of(5, 2)], '1.-1'],
    ['the empty path is the record', 2, ''],
    ['a named object is entered', new Tagged(27, ['Point', { x: 2 }]), 'x'],
    ['a Map is entered', new Tagged(259, new Map([['x', 2]])), 'x'],
    [
      'text wins over a keyword',
      new Map([
        [new Keyword('a'), 1],
        ['a', 2],
      ]),
      'a',
    ],
  ])('%s, as for a cursor', (_, record, path) => {
    const log = openSequence(concat([record, record]));
    expect(log.cursor(0).path(path).value()).toBe(2);
    const rows = log.query({ where: { [path]: 2 }, select: { v: path } });
    expect([...rows]).toEqual([{ v: 2 }, { v: 2 }]);
  });

  test('of duplicate keys the first wins', () => {
    expect(hits(fromHex('a2 616101 616102 a2 616102 616101'), { a: 2 })).toEqual([1]);
  });

  test('a tag is entered if its handler keeps its structure', async () => {
    const bytes = encode({ p: new Tagged(999, { x: 1 }) });
    const count = (options) =>
      openSequence(bytes, options)
        .query({ where: { 'p.x': 1 } })
        .count();
    expect(await count({ tags: [{ tag: 999, keepsStructure: true }] })).toBe(1);
    expect(await count()).toBe(0);
  });

  test('the cells of a typed array are records', () => {
    const cells = openDocument(encode(Int16Array.from(range(300)))).root.asSequence();
    const query = cells.query({ where: { '': { $gt: 297 } }, threads: 3, grain: 16 });
    expect([...query]).toEqual([298, 299]);
  });
});

describe('select', () => {
  const log = openSequence(concat([{ a: { b: 1 }, items: [{ n: 1 }, {}, { n: 2 }] }, {}]));

  test('renames, and leaves out what is absent', () => {
    const select = { b: 'a.b', ns: 'items.n' };
    expect([...log.query({ select })]).toStrictEqual([{ b: 1, ns: [1, 2] }, {}]);
    expect([...log.query({ select, missing: null })][1]).toStrictEqual({ b: null, ns: null });
  });

  test('a name of __proto__ is an own property', () => {
    const [row] = log.query({ select: JSON.parse('{"__proto__":"a"}') });
    expect(Object.entries(row)).toEqual([['__proto__', { b: 1 }]]);
  });

  test('takes hundreds of fields', () => {
    const record = Object.fromEntries(range(300, (i) => [`k${i}`, i]));
    const select = [...Object.keys(record), 'absent'];
    expect([...openSequence(encode(record)).query({ select })]).toEqual([record]);
  });

  test('encoded rows keep the bytes of their values', () => {
    const stored = fromHex('a2 6161 f94000 6162 c1fb41d6ada16a07e6b7');
    const [rows] = openSequence(stored)
      .query({ select: ['a', 'b'] })
      .encoded();
    expect([...rows.bytes]).toEqual([...stored]);
    expect([...rows.positions, ...rows.ends]).toEqual([0, stored.length]);
  });
});

describe('mistakes', () => {
  const log = openSequence(encode({}));
  const cyclic = {};
  cyclic.$and = [cyclic];

  test.each([
    [{ where: { a: undefined } }, /"a" must be .* not undefined/],
    [{ where: { a: { $gt: undefined } } }, /\$gt of "a"/],
    [{ where: { a: { $in: [1, undefined] } } }, /each of \$in/],
    [{ where: { a: { $eq: { b: [undefined] } } } }, /\$eq of "a" holds undefined/],
    [{ where: { a: { $in: 1 } } }, /an array/],
    [{ where: { a: { $mod: [2, 0] } } }, /\$mod is not an operator/],
    [{ where: { a: { $eq: /x/ } } }, /\$regex/],
    [{ where: { http: { status: 500 } } }, /"http.status"/],
    [{ where: { a: {} } }, /operators/],
    [{ where: { a: { $not: 1 } } }, /operators/],
    [{ where: { a: { $exists: 1 } } }, /true or false/],
    [{ where: { a: { $contains: 1 } } }, /a string/],
    [{ where: { a: new Date(NaN) } }, /valid date/],
    [{ where: { $where: 'x' } }, /\$where is not/],
    [{ where: { $or: [] } }, /one or more/],
    [{ where: () => true }, /an object/],
    [{ where: null }, /an object/],
    [{ filter: { a: 1 } }, /no option "filter"/],
    [{ select: 'a' }, /select/],
    [{ missing: 0 }, /missing/],
    [{ timeUnit: 'm' }, /timeUnit/],
    [{ limit: -1 }, /limit/],
    [{ threads: 0 }, /threads/],
    [{ shard: [2, 2] }, /counted from 0/],
    [{ start: 0.5 }, /start/],
    [{ signal: new AbortController() }, /AbortSignal/],
    [{ onProgress: true }, /a function/],
  ])('%p is refused at once', (spec, message) => {
    const error = coded('ERR_INVALID_ARGUMENT', { message: expect.stringMatching(message) });
    expect(() => log.query(spec)).toThrow(error);
  });

  test('a filter that contains itself and an endless path are past the limits', () => {
    expect(() => log.query({ where: cyclic })).toThrow(coded('ERR_LIMIT'));
    expect(() => [...log.query({ select: ['a.'.repeat(64)] })]).toThrow(coded('ERR_LIMIT'));
  });
});
