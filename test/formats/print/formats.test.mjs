import { readdirSync, readFileSync } from 'node:fs';
import { Encoder } from 'cbor-x';
import { encode, openDocument, Printer, Tagged } from 'cborseek';
import fc from 'fast-check';
import { event } from '../../../bench/events.mjs';
import {
  coded,
  describeWithShared,
  fixture,
  fromHex,
  range,
  seeded,
  shared,
  toHex,
} from '../../support/index.mjs';
import { parseDiagnostic } from './diagnostic-parser.mjs';
import { logOf, printBytes, printText } from './support.mjs';

const json = (bytes, options) => printText(bytes, options).slice(0, -1);
const diag = (bytes) => json(bytes, { format: 'diag' });

describe('NDJSON', () => {
  test.each([
    ['1b17979cfe3d85cd15', '1700000000123456789'],
    ['1bffffffffffffffff', '18446744073709551615'],
    ['3bffffffffffffffff', '-18446744073709551616'],
    ['c249010000000000000000', '18446744073709551616'],
    ['c349010000000000000000', '-18446744073709551617'],
    ['c240', '0'],
    ['f94000', '2.0'],
    ['f98000', '-0.0'],
    ['fa3dcccccd', '0.10000000149011612'],
    ['fb7e37e43c8800759c', '1e+300'],
    ['f97e00', '{"$float":"NaN"}'],
    ['f9fc00', '{"$float":"-Infinity"}'],
    ['83f4f6f7', '[false,null,null]'],
    ['f0', '{"$simple":16}'],
    ['4401020304', '{"$bytes":"AQIDBA=="}'],
    ['5f4101420203ff', '{"$bytes":"AQID"}'],
    ['7f61616162ff', '"ab"'],
    ['c11a514b67b0', '"2013-03-21T20:04:00.000Z"'],
    ['c1fb41e017df80001062', '"2038-06-13T00:00:00.002Z"'],
    ['c1f9bd00', '"1969-12-31T23:59:58.750Z"'],
    ['c11b0000003afff44180', '{"$tag":1,"value":253402300800}'],
    ['c16161', '{"$tag":1,"value":"a"}'],
    ['d901028101', '[1]'],
    ['d90103a1616101', '{"a":1}'],
    ['d84d44ffff0200', '[-1,2]'],
    ['d84d43ffff02', '{"$tag":77,"value":{"$bytes":"//8C"}}'],
    ['d8206161', '{"$tag":32,"value":"a"}'],
    ['a1d827623a61d827623a62', '{"a":"b"}'],
    ['a2016161416b6162', `{"1":"a","h'6b'":"b"}`],
    ['bf616101616202616103ff', '{"a":1,"b":2}'],
    ['a261610178016102', '{"a":1}'],
    ['d9d9f7d901008263616263d81900', '["abc","abc"]'],
  ])('%s is %s', (hex, text) => expect(json(fromHex(hex))).toBe(text));

  test('a time keeps every stored digit', () => {
    const text = '2024-03-01T00:00:00.123456789+02:00';
    expect(json(encode(new Tagged(0, text)))).toBe(`"${text}"`);
    expect(json(encode(new Tagged(1, 1521911720.865716)))).toBe('"2018-03-24T17:15:20.865716Z"');
  });

  test('dates, bignums and bytes are as JavaScript writes them', () => {
    const years = { min: new Date('0000-01-01'), max: new Date('9999-12-31'), noInvalidDate: true };
    const big = fc.bigInt({ min: -(2n ** 400n), max: 2n ** 400n });
    fc.assert(
      fc.property(fc.date(years), big, fc.uint8Array(), (date, integer, bytes) => {
        const base64 = Buffer.from(bytes).toString('base64');
        expect(json(encode([date, integer, bytes]))).toBe(
          `["${date.toISOString()}",${integer},{"$bytes":"${base64}"}]`,
        );
      }),
      seeded(300),
    );
  });

  test('a bignum too long for decimal digits is shown as its bytes', () => {
    expect(json(encode(2n ** 8192n - 1n))).toBe(String(2n ** 8192n - 1n));
    expect(json(encode(2n ** 8192n))).toMatch(/^\{"\$tag":2,"value":\{"\$bytes":"AQAA/);
  });

  test('any JSON value parses back, through references and shapes too', () => {
    const packings = fc.record({
      stringref: fc.boolean(),
      shapes: fc.boolean(),
      shapedMaps: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'binary' }), packings, (value, packing) => {
        const thrice = [{ value }, { value }, { value }];
        expect(JSON.parse(json(encode(thrice, packing)))).toEqual(thrice);
      }),
      seeded(300),
    );
  });

  test('nothing that a terminal obeys gets through, wherever it is in a string', () => {
    const special = [...range(32), 0x22, 0x5c, 0x7f, 0x9b, 0x2028, 0x202e, 0x2066];
    const texts = special.flatMap((code) =>
      [1, 2, 3, 4, 7, 8, 9, 17].flatMap((length) =>
        range(length, (at) => ('a'.repeat(at) + String.fromCharCode(code)).padEnd(length, 'b')),
      ),
    );
    const line = json(encode(texts));
    expect(line).toMatch(/^[ -~]+$/);
    expect(JSON.parse(line)).toEqual(texts);
  });

  test('the first of duplicate keys wins in a map of any size', () => {
    const entries = (value) => range(300, (i) => logOf([`k${i}`, value]));
    const map = Buffer.concat([fromHex('b90258'), ...entries(1), ...entries(2)]);
    expect(json(map)).toBe(`{${range(300, (i) => `"k${i}":1`)}}`);
  });
});

describe('diagnostic notation', () => {
  test.each([
    ['1801', '1_0'],
    ['fb3ff8000000000000', '1.5_3'],
    ['f94000', '2.0'],
    ['f97e01', "float'7e01'"],
    ['bf61619f01ffff', '{_ "a": [_ 1]}'],
    ['b90001616101', '{_1 "a": 1}'],
    ['5f4101420203ff', "(_ h'01', h'0203')"],
    ['7fff', '""_'],
    ['c11a514b67b0', '1(1363896240)'],
    ['82f7f0', '[undefined, simple(16)]'],
    ['62c0ae', `"" h'c0ae'`],
  ])('%s is %s', (hex, text) => {
    expect(diag(fromHex(hex))).toBe(text);
    expect(parseDiagnostic(text)).toBe(hex);
  });
});

describeWithShared('fixtures/cbor', 'the conformance vectors', () => {
  test.each(['appendix-a', 'good', 'spike'])(
    '%s: notation and CBOR give the bytes back',
    (name) => {
      for (const { hex } of JSON.parse(
        readFileSync(shared(`fixtures/cbor/cbor-wg/${name}.json`)),
      )) {
        const bytes = fromHex(hex);
        expect(parseDiagnostic(diag(bytes))).toBe(toHex(bytes));
        expect(toHex(printBytes(bytes, { format: 'cbor' }))).toBe(toHex(bytes));
        expect(() => JSON.parse(json(bytes))).not.toThrow();
      }
    },
  );
});

describe('CBOR', () => {
  test('a log whose keys are in a dictionary comes out plain', () => {
    const events = range(50, event);
    const encoder = new Encoder({ sequential: true });
    const packed = Buffer.concat(events.map((value) => Buffer.from(encoder.encode(value))));
    const last = printBytes(packed, { format: 'cbor' }, { start: -1 });
    expect(JSON.parse(json(last))).toEqual(events.at(-1));
  });

  // One fixture starts after a header of its own.
  const documents = readdirSync(fixture('boring')).filter((name) =>
    /^doc-(?!resealed-base).*cbor$/.test(name),
  );
  test("boring's documents print the same before and after", () => {
    for (const name of documents) {
      const document = openDocument(fixture('boring', name));
      const print = (format) => Buffer.concat([...new Printer({ format }).cursor(document.root)]);
      expect(printText(print('cbor'))).toBe(print('ndjson').toString());
      expect(parseDiagnostic(print('diag').toString())).toBe(toHex(print('cbor')));
      document.close();
    }
    expect(documents.length).toBeGreaterThan(30);
  });
});

describe.each(['ndjson', 'diag', 'csv', 'table'])('limits of %s', (format) => {
  test.each(['81', 'c6', 'a16161'])('a million levels of %s', (level) => {
    const deep = fromHex(`${level.repeat(1e6)}00`);
    expect(() => printText(deep, { format })).toThrow(coded('ERR_LIMIT'));
  });

  test('maxItemBytes', () => {
    const options = { format, maxItemBytes: 100 };
    expect(() => printText(encode('x'.repeat(200)), options)).toThrow(coded('ERR_LIMIT'));
  });
});
