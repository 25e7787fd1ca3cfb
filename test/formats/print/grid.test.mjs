import { encode, Printer, Raw } from 'cborseek';
import { range } from '../../support/index.mjs';
import { logOf, printText } from './support.mjs';

const lines = (values, options) => printText(logOf(values), options).split('\n').slice(0, -1);
const csv = (values, options) => lines(values, { format: 'csv', ...options });
const table = (values, options) => lines(values, { format: 'table', ...options });
/** Any text under the tag of a date, as another producer might store it. */
const asDate = (text) => new Raw(Uint8Array.of(0xc0, ...encode(text)));

describe('CSV', () => {
  test('has a column for each path, in the order in which they appear', () => {
    const records = [
      { ts: new Date(0), http: { status: 200, ok: true }, tags: ['a'] },
      { user: 2n ** 63n, http: { status: -1.5 }, tags: null, none: {} },
    ];
    expect(csv(records)).toEqual([
      '"ts","http.status","http.ok","tags","user","none"',
      '1970-01-01T00:00:00.000Z,200,true,"[""a""]",,',
      ',-1.5,,,9223372036854775808,"{}"',
    ]);
  });

  test('given columns choose and order the paths', () => {
    const columns = ['b', 'a.x', 'absent'];
    expect(csv([{ a: { x: 1, y: 2 }, b: { z: 3 } }], { columns })).toEqual([
      '"b","a.x","absent"',
      '"{""z"":3}",1,',
    ]);
    expect(csv([], { columns })).toEqual(['"b","a.x","absent"']);
  });

  test('a record that is no map is a value, and no row is an empty line', () => {
    expect(csv([1, null, {}])).toEqual(['"value"', '1', '""', '""']);
    expect(csv([])).toEqual([]);
  });

  test.each(['=1+1', '+1', '-x', '@SUM(A1)', '\t=1', ' =1', '007', '1e5', '1.50', "'x"])(
    '%j stays text, as a key too',
    (text) => {
      expect(csv([{ [text]: text }, { [text]: asDate(text) }])).toEqual(
        range(3, () => `"'${text}"`),
      );
    },
  );

  test.each(['a=1', '10.0.0.1', '2024-03-01T00:00:00Z', '', '日本語'])(
    '%j is left alone',
    (text) => {
      expect(csv([text])[1]).toBe(`"${text}"`);
    },
  );

  test('quotes are doubled, and commas and line ends kept', () => {
    expect(printText(encode('a,"b"\r\nc'), { format: 'csv' })).toBe('"value"\n"a,""b""\r\nc"\n');
  });

  test('fields that get no cell are reported', () => {
    const printer = new Printer({ format: 'csv' });
    const early = range(10_000, () => ({ a: { b: 1 }, 'a.b': 2 }));
    const chunks = [...printer.bytes(logOf([...early, { late: 1 }])), ...printer.end()];
    expect(Buffer.concat(chunks).toString()).toBe(`"a.b"\n${'2\n'.repeat(10_000)}""\n`);
    expect(printer.losses.omittedFields).toEqual(['a.b', 'late']);
  });
});

describe('a table', () => {
  test('aligns text to the left and numbers to the right, by their width on a terminal', () => {
    const records = [
      { name: '日本語', n: 5, note: 'x' },
      { name: 'e\u0301', n: 1200, note: null },
    ];
    expect(table(records)).toEqual([
      'name       n  note',
      '日本語     5  x',
      'e\u0301       1200  null',
    ]);
  });

  test('escapes control characters', () => {
    expect(table([{ 'a\tb': '\x1b[2J\n\u009b"' }])).toEqual(['a\\tb', '\\u001b[2J\\n\\u009b"']);
  });

  test('cuts a long cell, unless it is the last', () => {
    const long = 'x'.repeat(100);
    expect(table([{ a: long, b: long }])[1]).toBe(`${'x'.repeat(59)}…  ${long}`);
  });

  test('draws bars to scale', () => {
    const counts = [1000, 500, 1, 0].map((count, i) => ({ key: `k${i}`, count }));
    expect(table(counts, { bars: 'count' })).toEqual([
      'key  count',
      `k0    1000  ${'█'.repeat(40)}`,
      `k1     500  ${'█'.repeat(20)}`,
      'k2       1  ▏',
      'k3       0',
    ]);
  });
});
