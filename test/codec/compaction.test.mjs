// String references, shaped arrays and shaped maps.
import { decode, encode, encodeIndexed, openDocument } from 'cborseek';
import { coded, fromHex, range, toHex } from '../support/index.mjs';
import { checkCursor } from '../support/walk.mjs';

const check = (hex, value) => checkCursor(openDocument(fromHex(hex)).root, value);

describe('string references', () => {
  test('a string inside a tag takes an index, also when a cursor skips it', () => {
    const hex = 'd9010083 c074323032342d30332d30315430303a30303a30305a 63616263 d81901';
    expect(openDocument(fromHex(hex)).root.get(2).value()).toBe('abc');
    check(hex, [new Date('2024-03-01T00:00:00Z'), 'abc', 'abc']);
  });

  test('a nested namespace starts afresh, and the outer one resumes', () => {
    check('d9010084 63616161 d901008263626262d81900 63636363 82d81900d81901', [
      'aaa',
      ['bbb', 'bbb'],
      'ccc',
      ['aaa', 'ccc'],
    ]);
  });

  test('a reference may name bytes', () => {
    check('d9010082 43010203 d81900', [fromHex('010203'), fromHex('010203')]);
  });

  test.each([
    'd81900',
    'd9010082 63616263 d81901',
    'd9010082 d81900 63616263',
    '82 d9010063616263 d81900',
    'd90100d8196161',
  ])('%s names no string', (hex) =>
    expect(() => decode(fromHex(hex))).toThrow(coded('ERR_BAD_STRINGREF')),
  );
});

describe('shaped arrays', () => {
  test('are ragged as boring writes them', () => {
    const value = [{ a: null, b: 1 }, { b: 2 }, { a: 3 }];
    const hex = toHex(encode(value, { shapes: true }));
    expect(hex).toBe('d99ae182826161616283 82f601 82f702 8103'.replaceAll(' ', ''));
    check(hex, value);
  });

  test.each([
    ['one row', [{ a: 1 }]],
    ['a row that is no object', [{ a: 1 }, new Map([['a', 1]])]],
    ['an undefined value', [{ a: 1 }, { a: undefined }]],
    ['no keys', [{}, {}]],
    ['sparse rows', range(10, (i) => ({ [`k${i}`]: i }))],
  ])('are declined for %s', (_, value) =>
    expect(encode(value, { shapes: true })).toEqual(encode(value)),
  );

  test.each([
    ['no array', '01'],
    ['three parts', '83 816161 80 00'],
    ['no keys', '82 80 80'],
    ['duplicate keys', '82 826161780161 80'],
    ['a long row', '82 816161 81820102'],
    ['a row that is a map', '82 816161 81a0'],
    ['indefinite rows', '82 816161 9fff'],
  ])('with %s are refused', (_, content) => {
    const bytes = fromHex(`d99ae1${content}`);
    expect(() => decode(bytes)).toThrow(coded('ERR_BAD_TAG_CONTENT'));
    expect(() => openDocument(bytes).root.get(0, 'a')).toThrow(coded('ERR_BAD_TAG_CONTENT'));
  });
});

describe('shaped maps', () => {
  const people = Object.fromEntries(
    range(200, (i) => [`p${i}`, { name: `n${i}`, email: i, city: true, score: 1 }]),
  );

  test('are defined, then used by number', () => {
    check('83 d99ae283 8261616162 01f7 d99ae282 816163 d99ae283000304 d99ae2820105', [
      { a: 1, b: undefined },
      { c: { a: 3, b: 4 } },
      { c: 5 },
    ]);
  });

  test('save at least 7 bytes a map over string references', () => {
    const size = (options) => encodeIndexed(people, { stringref: true, ...options }).length;
    expect(size({}) - size({ shapedMaps: true })).toBeGreaterThanOrEqual(7 * 200);
  });

  test('are found through the frame, without reading what comes before', () => {
    const bytes = encodeIndexed(
      { list: Object.values(people) },
      { shapedMaps: true, checksums: false },
    );
    const document = openDocument(bytes);
    expect(document.info().extensions).toEqual(['shapedMaps']);
    bytes[document.root.get('list', 50).offset] = 0x1c;
    expect(openDocument(bytes).root.get('list', 199, 'email').value()).toBe(199);
  });

  test.each([
    ['an unknown number', 'd99ae2820001'],
    ['a later definition', '82 d99ae2820001 d99ae28281616101'],
    ['too few values', 'd99ae282 826161616201'],
    ['too many values', '82 d99ae28281616101 d99ae283000102'],
    ['duplicate keys', 'd99ae283 8261616161 0102'],
    ['nothing', 'd99ae280'],
  ])('with %s are refused', (_, hex) =>
    expect(() => decode(fromHex(hex))).toThrow(coded('ERR_BAD_TAG_CONTENT')),
  );

  test('have a bounded table', () => {
    const bytes = fromHex(`9f${'d99ae28281616101'.repeat(65537)}d99ae2820001ff`);
    expect(() => decode(bytes)).toThrow(coded('ERR_LIMIT'));
  });
});
