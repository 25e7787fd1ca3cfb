// How JSON text becomes records.
import { readFileSync, rmSync } from 'node:fs';
import { decodeSequence, encode, importJson, openDocument, Tagged } from 'cborseek';
import fc from 'fast-check';
import { JsonConverter } from '../../../dist/formats/import/converter.js';
import { coded, range, scratch, seeded, toHex } from '../../support/index.mjs';

const file = scratch();

function convert(text, options = {}, size = Infinity) {
  const bytes = Buffer.from(text);
  const parts = [];
  let count = 0;
  const converter = new JsonConverter(options, (items, more) => {
    parts.push(items);
    count += more;
  });
  for (let at = 0; at < bytes.length; at += size) converter.push(bytes.subarray(at, at + size));
  converter.end();
  return { cbor: Buffer.concat(parts), count, skipped: converter.tally().skipped };
}

/** The records, once they have proved the same for several chunkings. */
function read(text, options) {
  const whole = convert(text, options);
  for (const size of [1, 2, 7]) expect(convert(text, options, size)).toEqual(whole);
  const records = [...decodeSequence(whole.cbor)];
  expect(whole.count).toBe(records.length);
  return options?.skipInvalid ? { records, skipped: whole.skipped } : records;
}

function expectRefusal(text, options, code, message) {
  for (const size of [Infinity, 1]) {
    expect(() => convert(text, options, size)).toThrow(
      coded(code, { message: expect.stringMatching(message) }),
    );
  }
}

const hexOf = (text) => toHex(convert(text, { from: 'ndjson' }).cbor);
const pretty = (value) => JSON.stringify(value, null, 2);

describe('values', () => {
  test.each([
    ['1700000000123456789', '1b17979cfe3d85cd15'],
    ['18446744073709551615', '1bffffffffffffffff'],
    ['18446744073709551616', 'c249010000000000000000'],
    ['-18446744073709551616', '3bffffffffffffffff'],
    ['-18446744073709551617', 'c349010000000000000000'],
    ['-0', 'fb8000000000000000'],
    ['2.0', 'fb4000000000000000'],
    ['1E+2', 'fb4059000000000000'],
    ['1e-999', 'fb0000000000000000'],
    ['0e99999999999999999999', 'fb0000000000000000'],
    ['"\\ud83d\\ude00"', '64f09f9880'],
    ['"\\ud83dx\\ude00"', '67efbfbd78efbfbd'],
    ['"\\u0000\\/\\b\\\\"', '64002f085c'],
    ['{"a":1,"b":2,"\\u0061":3}', 'a2616103616202'],
  ])('%s is %s', (text, hex) => expect(hexOf(text)).toBe(hex));

  test('integers of any size are exact', () => {
    const integers = fc
      .nat(400)
      .chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits)));
    fc.assert(
      fc.property(integers, (n) => hexOf(String(n)) === toHex(encode(n))),
      seeded(2000),
    );
  });

  test('fractions of up to 17 digits round as JavaScript rounds them', () => {
    const texts = fc.stringMatching(/^-?(0|[1-9]\d{0,8})\.\d{1,8}0{0,9}(e-?[12]?\d?\d)?$/);
    fc.assert(
      fc.property(texts, (text) => Object.is(convert(text).cbor.readDoubleBE(1), Number(text))),
      seeded(3000),
    );
  });

  test('a float that is written at length stays a float', () => {
    const floats = fc.double({ noNaN: true, noDefaultInfinity: true, min: 1e-300 });
    fc.assert(
      fc.property(floats, fc.integer({ min: 17, max: 60 }), (float, places) => {
        // JavaScript rounds a tie away from zero, and C to the even digit.
        fc.pre(!/50*e/.test(float.toExponential(places + 1)));
        return convert(float.toExponential(places)).cbor.readDoubleBE(1) === float;
      }),
      seeded(1000),
    );
  });

  test.each([
    ['12345678901234567.89', -2, 1234567890123456789n],
    ['-1735689600.123456789', -9, -1735689600123456789n],
    ['0.000123456789012345678901234567', -30, 123456789012345678901234567n],
    ['1.234567890123456789010e30', 10, 123456789012345678901n],
  ])('%s keeps every digit', (text, exponent, mantissa) => {
    expect(read(text)).toEqual([new Tagged(4, [exponent, mantissa])]);
  });

  test.each([3, 23, 24, 129, 300, 65_537])('the last of equal keys wins among %i', (size) => {
    const members = range(size, (i) => `"key${i}":${i}`);
    const text = `{${members},"key1":[${range(30)}],"key0":{"x":1,"x":2},"key1":"last"}`;
    expect(hexOf(text)).toBe(toHex(encode(JSON.parse(text))));
  });

  test('long keys that differ only in the middle are distinct', () => {
    const record = { 'aaaaaaaa-1-bbbbbbbb': 1, 'aaaaaaaa-2-bbbbbbbb': 2 };
    expect(read(JSON.stringify(record))).toEqual([record]);
  });

  test('any damage is accepted or refused as JSON.parse does it', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom('', ...'{}[]",:\\ 0-.eu\n\0é')), {
      maxLength: 2,
    });
    fc.assert(
      fc.property(fc.json({ stringUnit: 'grapheme' }), edits, fc.nat(9), (json, changes, size) => {
        const characters = [...json];
        for (const [at, put] of changes) characters[at % characters.length] = put;
        const text = characters.join('');
        const run = () => convert(text, { document: true }, size + 1).cbor;
        let expected;
        try {
          expected = JSON.parse(text, (_, value) => {
            if (Math.abs(value) === Infinity && typeof value === 'number') throw new RangeError();
            return typeof value === 'string' ? value.toWellFormed() : value;
          });
        } catch {
          return expect(run).toThrow(/^line \d+|UTF-16/);
        }
        const [value] = decodeSequence(run());
        const rounded = JSON.stringify(value, (_, v) => (typeof v === 'bigint' ? Number(v) : v));
        expect(rounded).toBe(JSON.stringify(expected));
      }),
      seeded(2000),
    );
  });
});

describe('layouts', () => {
  const records = [{ a: 1, s: 'é😀' }, { a: [2, { b: null }] }];
  const [first, second] = records.map((record) => JSON.stringify(record));

  test.each([
    ['NDJSON', `${first}\n${second}\n`],
    ['no last line end', `${first}\n${second}`],
    ['CRLF, a mark and blank lines', `\ufeff\r\n${first}\r\n \t\r\n${second}\r\n\r\n`],
    ['CR', `${first}\r${second}\r`],
    ['joined files with a mark each', `\ufeff${first}\n\ufeff${second}\n`],
    ['record separators', `\x1e${first}\n\x1e${second}\n`],
    ['no separators', first + second],
    ['pretty values', records.map(pretty).join('')],
    ['an array', JSON.stringify(records)],
    ['a pretty array after a mark', `\ufeff\n${pretty(records)}\n\n`],
  ])('%s', (_, text) => expect(read(text)).toEqual(records));

  test('no values are no records', () => {
    for (const text of ['', '\n', '\ufeff', '[]', ' [ ] ']) expect(read(text)).toEqual([]);
  });

  test('an array is a record when another value follows, or the input is called NDJSON', () => {
    expect(read('[1,2]\n[3]\n')).toEqual([[1, 2], [3]]);
    expect(read(pretty([1, 2]) + pretty([3]))).toEqual([[1, 2], [3]]);
    expect(read('[1,2]\n')).toEqual([1, 2]);
    expect(read('[1,2]\n', { from: 'ndjson' })).toEqual([[1, 2]]);
    expect(read('[1,2][3]', { items: '' })).toEqual([1, 2, 3]);
  });

  test('a long array is streamed, and a value after it is refused with the way out', () => {
    const text = JSON.stringify(range(50_000, () => 'x'.repeat(100)));
    let delivered = 0;
    const converter = new JsonConverter({}, (_, count) => (delivered += count));
    converter.push(Buffer.from(text.slice(0, -1)));
    expect(delivered).toBe(50_000);
    expect(() => converter.push(Buffer.from(']\n[1]'))).toThrow(/line 2.*--from ndjson/);
    expect(convert(`${text}\n[1]`, { from: 'ndjson' }).count).toBe(2);
  });

  test('`items` follows keys and positions, past look-alikes', () => {
    const text = pretty({
      x: { 'a/b': [[0], [9]] },
      y: 'a/b',
      'a/b': [[1], [2, [3], {}], [4]],
      z: [],
    });
    expect(read(text, { items: '/a~1b/1' })).toEqual([2, [3], {}]);
    expect(read('{"data":[1]}\n{"data":[]}\n{"data":[2]}', { items: 'data' })).toEqual([1, 2]);
  });

  test.each([
    ['{"a":{"c":[]}}', 'ERR_PATH_ABSENT', /the object that ends here has no `b`/],
    ['{"a":5}', 'ERR_PATH_ABSENT', /a number .* has no `b`/],
    ['{"a":{"b":{}}}', 'ERR_WRONG_TYPE', /leads to an object/],
    ['{"a":{"b":[1],"b":[2]}}', 'ERR_DUPLICATE_KEY', /`b` .* twice/],
    ['{"a":{"b":[1]},"c":oops}', 'ERR_BAD_JSON', /column 20: `oops`/],
  ])('`items` refuses %s', (text, code, message) => {
    expectRefusal(text, { items: '/a/b' }, code, message);
  });

  test('a document is one value, with an index', async () => {
    const path = file();
    const value = { rows: range(100, (id) => ({ id })) };
    await importJson(Buffer.from(pretty(value)), path, { document: true });
    const document = openDocument(path, { index: 'verify' });
    expect(document.root.value()).toEqual(value);
    expect(readFileSync(path).length).toBeGreaterThan(encode(value).length);
    document.close();
    rmSync(path);

    expect(read('[1,2]', { document: true })).toEqual([[1, 2]]);
    expectRefusal('1\n2', { document: true }, 'ERR_TRAILING_DATA', /^line 2/);
    expectRefusal(' ', { document: true }, 'ERR_BAD_JSON', /expected a value/);
  });
});

describe('bad input', () => {
  const torn = '{"n":1}\n{"n":\n\n{"n":3}\n';

  test.each([
    [torn, {}, /^line 2 starts/],
    [torn.replaceAll('\n', '\r\n'), { from: 'ndjson' }, /^line 2: the line ends inside a value/],
    ['{}\r\n\r\n{"a":nan}', {}, /^line 3, column 6: `nan` is not/],
    ['{}\n{"a":"b\n{}', {}, /^line 2, .*ends inside a string/],
    ['{"a":1,}', {}, /a quoted key after the comma, found `}`/],
    ['{},\n{}', {}, /no commas between/],
    ["{'a':1}", {}, /double quotes/],
    ['// note\n{}', {}, /no comments/],
    ['"C:\\Users"', {}, /column 4: this backslash/],
    ['"a\x1b[2J"', {}, /U\+001B must be escaped/],
    ['007', {}, /`007`/],
    ['[\n1,\n2', {}, /line 3.*the end of the input/],
    ['[\n1, x,\n2]', { skipInvalid: true }, /^line 2.*only whole lines can be skipped/],
    [Buffer.of(0x1f, 0x8b, 8), { skipInvalid: true }, /gzip/],
  ])('%j is named', (text, options, message) => {
    expectRefusal(text, options, 'ERR_BAD_JSON', message);
  });

  test.each([
    [
      'Latin-1',
      Buffer.from('{}\n{"a":"café"}', 'latin1'),
      /^line 2, column 10: .*not UTF-8.*Latin-1/,
    ],
    ['an overlong form', Buffer.of(0x22, 0xc1, 0x81, 0x22), /not UTF-8/],
    ['UTF-16 with a mark', Buffer.from('\ufeff{}', 'utf16le'), /UTF-16, not UTF-8/],
    ['UTF-16LE', Buffer.from('{}', 'utf16le'), /-f UTF-16LE/],
    ['UTF-16BE', Buffer.from('{}', 'utf16le').swap16(), /-f UTF-16BE/],
    ['CBOR', encode({ a: 1 }), /may be CBOR/],
  ])('%s is not UTF-8', (_, bytes, message) =>
    expectRefusal(bytes, {}, 'ERR_INVALID_UTF8', message),
  );

  test.each([
    ['a torn line', torn, 1],
    ['a torn line that ends in a brace', '{"n":1}\n{"n":{\n{"n":3}', 1],
    ['text that starts as JSON', '[INFO] up\n{"n":1}\n404 not found\n[1] done\n{"n":3}\n', 3],
    ['a stack trace', '{"n":1}\nError: x\n    at f (a.js:1)\n  {"n":3}', 2],
    ['a run of zeros', `\0\0\0\0\n{"n":1}\n${'\0'.repeat(100)}\n{"n":3}`, 2],
    ['Latin-1', Buffer.from('{"n":1}\n"é"\né\n{"n":3}', 'latin1'), 2],
    ['a cut last line', '{"n":1}\n{"n":3}\n{"n":"', 1],
    [
      'a pretty value',
      `{"n":1}\n${pretty({ a: [{}, 5], b: 'X' }).replace('"X"', 'X')}\n{"n":3}`,
      7,
    ],
    ['a deep line', `{"n":1}\n${'['.repeat(2000)}1\n{"n":3}`, 1],
  ])('skipping %s keeps the records around it, and invents none', (_, text, skipped) => {
    expect(read(text, { skipInvalid: true })).toEqual({ records: [{ n: 1 }, { n: 3 }], skipped });
  });

  test('limits refuse at once, and let the largest allowed value pass', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(convert(nested(1024), { document: true }).count).toBe(1);
    expect(convert(nested(1025)).count).toBe(1);
    expectRefusal(nested(1025), { document: true }, 'ERR_LIMIT', /maxDepth/);
    expect(() => convert('['.repeat(1e6))).toThrow(coded('ERR_LIMIT'));

    expect(read('{"a":"12"}\n'.repeat(3), { maxItemBytes: 10 })).toHaveLength(3);
    expectRefusal('{"a":"123"}', { maxItemBytes: 10 }, 'ERR_LIMIT', /maxItemBytes/);
    const endless = new JsonConverter({ maxItemBytes: 100 }, () => {});
    expect(() => endless.push(Buffer.from(`"${'x'.repeat(200)}`))).toThrow(coded('ERR_LIMIT'));

    expectRefusal('1e999', {}, 'ERR_LIMIT', /too large for a 64-bit float/);
    expectRefusal('9'.repeat(4097), {}, 'ERR_LIMIT', /4096 characters/);
  });
});

describe.each(['json', 'ndjson'])('keepText, from %s', (from) => {
  const options = { from, keepText: true };
  const asText = (lines) => lines.map((text) => ({ text }));

  test.each([
    ['a banner', ['> app@1.0.0 start', '[INFO] up', '404 not found', '200 "OK"', '[1] {"a":1}']],
    ['a stack trace', ['Error: x', '\tat f (a.js:1) {', "  code: 'E',", '  errno: 5 ', '}']],
    ['an inspected array', ['[', "  'a',", '  5', ']']],
    ['a torn line', ['{"n":']],
    ['a torn string', ['{"n":"é']],
    ['a bad value', ['{"a":1,"msg":undefined}', '{"n":1e999}', '\0\0\0', 'a \ufeff mark']],
    ['a mark between tokens', ['{"a": \ufeff x}']],
    ['a deep line', ['['.repeat(1100) + ']'.repeat(1100)]],
  ])('%s stays in its place', (_, lines) => {
    for (const end of ['\n', '\r\n']) {
      const text = [...lines, '{"n":1}', '', ...lines, '{"n":2}', ...lines].join(end);
      const kept = asText(lines);
      expect(read(text, options)).toEqual([...kept, { n: 1 }, ...kept, { n: 2 }, ...kept]);
    }
  });

  test('a line that is not UTF-8 keeps its bytes', () => {
    const bytes = Buffer.from('{"a":"café"}', 'latin1');
    const [record] = read(bytes, options);
    expect([record.text, toHex(record.bytes)]).toEqual(['{"a":"caf\ufffd"}', toHex(bytes)]);
  });

  test('a line past maxItemBytes is text, and a huge one is cut between characters', () => {
    expect(read('{"a":"123"}\n{}', { ...options, maxItemBytes: 10 })).toEqual([
      { text: '{"a":"123"}' },
      {},
    ]);
    const line = '€'.repeat(6e6);
    const texts = [...decodeSequence(convert(line, options, 2 ** 18).cbor)].map(({ text }) => text);
    expect([texts.length, texts.join('') === line]).toEqual([2, true]);
  });

  test('no line of any text is lost or invented', () => {
    const line = fc.string({ unit: fc.constantFrom(...'{}[]",: \\x\té') }).map((end) => `${end}!`);
    const lines = fc.array(fc.oneof(line, fc.record({ n: fc.nat() }, { noNullPrototype: true })));
    fc.assert(
      fc.property(lines, (items) => {
        const isText = (item) => typeof item === 'string';
        const text = items.map((item) => (isText(item) ? item : JSON.stringify(item))).join('\n');
        expect(read(text, options)).toEqual(
          items.map((item) => (isText(item) ? { text: item } : item)),
        );
      }),
      seeded(300),
    );
  });

  test.each(['{"n":', ' 12', 'Error: cut', '[IN'])('stopping inside %j keeps it', async (text) => {
    const output = file();
    const stop = AbortSignal.abort();
    const result = await importJson([`{"n":1}\n${text}`], output, { ...options, stop });
    expect(result).toEqual({ records: 2, skipped: 0, problems: [], keptAsText: 1 });
    expect([...decodeSequence(readFileSync(output))].slice(0, 2)).toEqual([{ n: 1 }, { text }]);
  });
});

test('keepText leaves sound JSON of any layout as it is, and needs lines', () => {
  const records = [{ a: [1, 2] }, { b: null }];
  for (const text of [
    pretty(records),
    records.map(pretty).join('\n'),
    records.map(pretty).join(''),
  ])
    expect(read(text, { keepText: true })).toEqual(records);
  for (const layout of [{ items: '' }, { document: true }])
    expectRefusal('[]', { keepText: true, ...layout }, 'ERR_INVALID_ARGUMENT', /text is kept/);
});
