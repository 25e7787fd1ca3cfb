import { readFileSync } from 'node:fs';
import { Fixed, Tagged } from 'cborseek';
import {
  Binary,
  Coordinates,
  decode,
  Decimal,
  encode,
  FieldDictionary,
  ObjectId,
  openDocuments,
} from 'cborseek/cbson';
import fc from 'fast-check';
import { coded, describeWithShared, range, seeded, shared, toHex } from '../../support/index.mjs';
import { bytesOf, expected, framed, names, samples, STORED } from './support.mjs';

const hasTable = (sample) => sample.includes('offset-table');

describe("BLite's documents", () => {
  test('are all here', () => expect(samples).toHaveLength(13));

  test.each(samples)('%s decodes to its values, in order', (sample) => {
    const document = decode(bytesOf(sample), names);
    expect(document).toStrictEqual(expected(sample));
    expect(Object.keys(document)).toEqual(Object.keys(expected(sample)));
  });

  test.each(samples)('%s encodes from its stored types to the same bytes', (sample) => {
    const document = expected(sample, STORED);
    if (document.position)
      document.position = new Coordinates(...document.position.map(({ value }) => value));
    expect(decode(bytesOf(sample), names, { types: 'stored' })).toStrictEqual(document);
    const bytes = encode(document, names, { offsetTable: hasTable(sample) });
    expect(toHex(bytes)).toBe(toHex(bytesOf(sample)));
  });
});

describe('values', () => {
  const key = fc.constantFrom('a', 'name', 'città', '__proto__', 'constructor', '', 'x.y', '7');
  const { document } = fc.letrec((tie) => ({
    document: fc.dictionary(key, tie('value'), { maxKeys: 6, noNullPrototype: true }),
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, true, false, 2 ** 31, -(2 ** 31), 2n ** 63n - 1n, -(2n ** 63n)),
      fc.integer(),
      fc.maxSafeInteger(),
      fc.double(),
      fc.string({ unit: 'binary', maxLength: 60 }),
      fc.string({ minLength: 40, maxLength: 60 }),
      fc.uint8Array(),
      fc.uint8Array().map((bytes) => new Binary(bytes, 4)),
      fc.uint8Array({ minLength: 12, maxLength: 12 }).map((bytes) => new ObjectId(toHex(bytes))),
      fc.integer({ min: -62135596800000, max: 253402300799999 }).map((time) => new Date(time)),
      fc
        .tuple(fc.bigInt(0n, 2n ** 96n - 1n), fc.nat(28), fc.boolean())
        .map((parts) => new Decimal(...parts)),
      fc.array(tie('value'), { maxLength: 4 }),
      tie('document'),
    ),
  }));

  test('of all twelve types come back, through decode and through cursors', () => {
    const dictionary = new FieldDictionary();
    fc.assert(
      fc.property(document, fc.boolean(), (value, offsetTable) => {
        const bytes = encode(value, dictionary, { addNames: true, offsetTable });
        expect(decode(bytes, dictionary)).toEqual(value);
        const stored = decode(bytes, dictionary, { types: 'stored' });
        expect(toHex(encode(stored, dictionary, { offsetTable }))).toBe(toHex(bytes));
        const root = openDocuments(bytes, dictionary).cursor(0);
        for (const [name, field] of Object.entries(value))
          expect(root.get(name).value()).toEqual(field);
      }),
      seeded(600),
    );
  });

  test('a number takes the narrowest type that holds it', () => {
    const a = [2 ** 31 - 1, 2 ** 31, 2 ** 53, -0, 1n, new Fixed(1, 'uint32'), new Fixed(1, 'int8')];
    const array = openDocuments(encode({ a }, names), names).cursor(0).get('a');
    expect([...array].map(({ type }) => type).join(' ')).toBe(
      'int32 int64 double double int64 int64 int32',
    );
  });

  test('undefined, classes and Maps are written as JSON would have them', () => {
    class Point {
      n = 1;
    }
    const value = {
      a: [undefined],
      b: undefined,
      f: new Point(),
      s: new URL('file:///x'),
      t: new Map([['N', '\ud800']]),
    };
    expect(decode(encode(value, names), names)).toStrictEqual({
      a: [null],
      f: { n: 1 },
      s: 'file:///x',
      t: { n: '\ufffd' },
    });
  });

  test('array keys wrap, and a field past 64 KiB has no slot', () => {
    const value = { _id: range(70_000), t: 1 };
    const bytes = encode(value, names, { offsetTable: true });
    expect(toHex(bytes.subarray(4, 12))).toBe('cb0265000c00ffff');
    expect(toHex(bytes.subarray(19 + 7 * 65_537).subarray(0, 3))).toBe('100100');
    expect(decode(bytes, names)).toEqual(value);
    expect(openDocuments(bytes, names).cursor(0).get('t').value()).toBe(1);
  });

  test('a table has at most 255 slots, and may have none', () => {
    const dictionary = new FieldDictionary();
    const wide = Object.fromEntries(range(300, (i) => [`k${i}`, i]));
    const bytes = encode(wide, dictionary, { addNames: true, offsetTable: true });
    expect(bytes[5]).toBe(255);
    expect(decode(bytes, dictionary)).toEqual(wide);
    expect(toHex(encode({}, names, { offsetTable: true }))).toBe('09000000cb00ffff00');
  });

  test('a getter may encode', () => {
    const value = {
      n: 1,
      get b() {
        return encode({ n: 2 }, names);
      },
    };
    expect(decode(decode(encode(value, names), names).b, names)).toEqual({ n: 2 });
  });

  test.each([
    '0',
    '-0.0',
    '1.00',
    '0.0000000000000000000000000001',
    '-79228162514264337593543950335',
  ])('the decimal %s keeps its digits', (text) =>
    expect(JSON.stringify(Decimal.parse(text))).toBe(`"${text}"`),
  );

  test.each(['', '1e3', '.5', `0.${'1'.repeat(29)}`, '79228162514264337593543950336', 1.5])(
    '%p is no decimal',
    (text) => expect(() => Decimal.parse(text)).toThrow(coded('ERR_INVALID_ARGUMENT')),
  );

  test("an ObjectId's time is little-endian", () => {
    expect(decode(bytesOf('06-ids-binary'), names).oid.time).toEqual(new Date(1_700_000_000_000));
  });
});

describe('encode', () => {
  const cycle = { a: [] };
  cycle.a.push(cycle);

  test.each([
    [{ site: { Nope: 1 } }, 'ERR_UNKNOWN_NAME', '$.site.Nope: "nope" is not in'],
    [{ a: [{ Name: 1, site: { name: 2 }, NAME: 3 }] }, 'ERR_DUPLICATE_KEY', '$.a[0]: two names'],
    [{ a: 2n ** 63n }, 'ERR_UNENCODABLE', '$.a: it does not fit'],
    [{ a: new Date(NaN) }, 'ERR_UNENCODABLE', 'invalid Date'],
    [{ a: new Date(253402300800000) }, 'ERR_UNENCODABLE', 'years 1 to 9999'],
    [{ a: new Set([1]) }, 'ERR_UNENCODABLE', 'Set'],
    [{ a: new Tagged(1, 1) }, 'ERR_UNENCODABLE', 'Tagged'],
    [{ a: Float32Array.of(1) }, 'ERR_UNENCODABLE', 'Float32Array'],
    [{ a: Symbol() }, 'ERR_UNENCODABLE', 'symbol'],
    [new Map([[1, 1]]), 'ERR_UNENCODABLE', 'must be a string'],
    [cycle, 'ERR_UNENCODABLE', '$.a[0]: it contains itself'],
    [[1], 'ERR_INVALID_ARGUMENT', 'document must be'],
    [null, 'ERR_INVALID_ARGUMENT', 'document must be'],
  ])('refusal %# names its cause', (value, code, text) => {
    expect(() => encode(value, names)).toThrow(
      coded(code, { message: expect.stringContaining(text) }),
    );
    expect(toHex(encode({}, names))).toBe('0500000000');
  });

  test("writes into the caller's buffer, or leaves it alone", () => {
    const into = new Uint8Array(30).fill(0xee);
    const value = expected('01-minimal');
    expect(() => encode(value, names, { into, offset: 4 })).toThrow(/needs 27 bytes.* has 26/);
    expect(toHex(into)).toBe('ee'.repeat(30));
    expect(encode(value, names, { into, offset: 2 }).buffer).toBe(into.buffer);
    expect(toHex(into)).toBe(`eeee${toHex(bytesOf('01-minimal'))}ee`);
  });
});

describe('decode', () => {
  const decimal = (flags) => framed(`13 6500 ${'00'.repeat(12)} ${flags}`);

  test.each([
    ['no bytes', Buffer.of(), 'ERR_TRUNCATED', 0],
    ['a cut document', bytesOf('01-minimal').subarray(0, 26), 'ERR_TRUNCATED', 0],
    ['two documents', Buffer.concat([framed(''), framed('')]), 'ERR_TRAILING_DATA', 5],
    ['a negative size', Buffer.from('ffffffff00', 'hex'), 'ERR_MALFORMED', 0],
    ['no terminator', Buffer.from('0500000001', 'hex'), 'ERR_MALFORMED', 0],
    ['an early terminator', framed('00 000000'), 'ERR_MALFORMED', 4],
    ['an unknown id', framed('0a e703'), 'ERR_UNKNOWN_NAME', 4],
    ['an id twice', framed('0a 6500 0a 6500'), 'ERR_DUPLICATE_KEY', 7],
    ['a timestamp', framed('11 6500 0000000000000000'), 'ERR_UNSUPPORTED', 4],
    ['a value past its parent', framed('10 6500 000000'), 'ERR_MALFORMED', 4],
    ['a string of length 0', framed('02 6500 00000000'), 'ERR_MALFORMED', 7],
    ['a string with no zero', framed('02 6500 01000000 61'), 'ERR_MALFORMED', 7],
    ['invalid UTF-8', framed('02 6500 02000000 ff00'), 'ERR_INVALID_UTF8', 7],
    ['a scale of 29', decimal('00001d00'), 'ERR_MALFORMED', 7],
    ['a bad sign', decimal('00000001'), 'ERR_MALFORMED', 7],
    ['bits that a decimal reserves', decimal('01000000'), 'ERR_MALFORMED', 7],
    ['a date past 9999', framed('09 6500 00dc1fd277e60000'), 'ERR_MALFORMED', 7],
    ['a table that does not fit', framed('cb 01 6500'), 'ERR_MALFORMED', 0],
    ['a slot of another field', framed('cb 01 6500 0a00 0a 6600'), 'ERR_MALFORMED', 0],
  ])('refuses %s', (_, bytes, code, offset) => {
    expect(() => decode(bytes, names)).toThrow(coded(code, { offset }));
  });

  test('is as lenient as BLite with booleans, array keys and nested tables', () => {
    const bytes = framed(`08 6500 7f 04 6600 ${toHex(framed('cb 00 ffff 0a 6e00'))}`);
    expect(decode(bytes, names)).toEqual({ _id: true, t: [null] });
  });

  test('can replace invalid UTF-8', () => {
    const bytes = framed('02 6500 02000000 ff00');
    expect(decode(bytes, names, { invalidUtf8: 'replace' })).toEqual({ _id: '\ufffd' });
  });

  test.each([
    ['maxDepth', 2],
    ['maxElements', 3],
    ['maxItemBytes', 22],
    ['maxExpansion', 2],
  ])('keeps to %s', (limit, needed) => {
    const bytes = encode({ a: [null, null, null] }, names);
    expect(decode(bytes, names, { [limit]: needed }).a).toHaveLength(3);
    expect(() => decode(bytes, names, { [limit]: needed - 1 })).toThrow(coded('ERR_LIMIT'));
  });

  test('takes the deepest document that encode gives', () => {
    const nested = (depth) => range(depth).reduce((a) => ({ a }), new Decimal(2n ** 90n));
    const bytes = encode(nested(1024), names);
    expect(toHex(encode(decode(bytes, names), names))).toBe(toHex(bytes));
    expect(() => encode(nested(1025), names)).toThrow(coded('ERR_LIMIT'));
  });
});

describeWithShared('corpus/zeek-dns.ndjson', 'zeek-dns.ndjson', () => {
  test('is at least 24% smaller than as BSON', () => {
    const dictionary = new FieldDictionary();
    let size = 0;
    let extraInBson = 0;
    // BSON differs only in its keys, which are C strings.
    const countKey = (key, value) => {
      if (key !== '') extraInBson += Buffer.byteLength(key) + 1 - 2;
      return value;
    };
    for (const line of readFileSync(shared('corpus/zeek-dns.ndjson'), 'utf8').trim().split('\n'))
      size += encode(JSON.parse(line, countKey), dictionary, { addNames: true }).length;
    expect(size / (size + extraInBson)).toBeLessThan(0.76);
  });
});
