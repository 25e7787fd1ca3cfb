// The wire habits of other producers, as docs/reference/reading.md describes them.
import { deepStrictEqual } from 'node:assert/strict';
import { encode as encodeWithCborX, Encoder } from 'cbor-x';
import {
  buildIndex,
  decode,
  decodeSequence,
  encode,
  openDocument,
  openSequence,
  Simple,
  Tagged,
} from 'cborseek';
import { coded, fromHex, range, toHex } from '../support/index.mjs';

const text = (string) => toHex(encode(string));

/** Decoding, a cursor and a query each give `value` for the one item in `bytes`. */
function expectEverywhere(bytes, value, options) {
  deepStrictEqual(decode(bytes, options), value);
  deepStrictEqual(openDocument(bytes, options).root.value(), value);
  deepStrictEqual([...openSequence(bytes, options).query()], [value]);
}

describe('cbor-x', () => {
  test.each([
    ['a 16-bit count', { a: 1 }],
    ['an integer as a float', 2 ** 32],
    ['whole seconds', new Date(1_700_000_000_000)],
    ['milliseconds', new Date(1_700_000_000_123)],
    ['a Map', new Map([['a', 1]])],
    ['a Set', new Set([1])],
    ['a tagged Uint8Array', Uint8Array.of(1)],
    ['a Float32Array', Float32Array.of(1.5)],
    ['a bignum', 2n ** 70n],
  ])('%s comes back', (_, value) => expectEverywhere(encodeWithCborX(value), value));

  test.each([
    ['a small BigInt', '1b0000000000000001', 1],
    ['a RegExp', `d81b83 ${text('RegExp')} 6161 6167`, new Tagged(27, ['RegExp', 'a', 'g'])],
    ['the older record tag', 'd869 83 19e000 816161 01', { a: 1 }],
    [
      'several definitions before a value',
      'd9dffe 84 19e000 816161 816162 d9e000 81 d9e001 81 02',
      { a: { b: 2 } },
    ],
    [
      '`pack`',
      'd83384816568656c6c6f808084e0e0e0e0',
      new Tagged(51, [['hello'], [], [], range(4, () => new Simple(0))]),
    ],
  ])('%s is read', (_, hex, value) => expectEverywhere(fromHex(hex), value));

  test('a self-described header is no item', () => {
    const encoder = new Encoder({ useSelfDescribedHeader: true });
    const log = openSequence(Buffer.concat(range(3, (n) => Buffer.from(encoder.encode({ n })))));
    expect([log.length, log.cursor(2).get('n').value()]).toEqual([3, 2]);
  });

  test('a value with `bundleStrings` is refused', () => {
    const bytes = fromHex('b90001636d7367d9dff9821a00000007cf05 60 6568656c6c6f');
    expect(() => openSequence(bytes).at(0)).toThrow(coded('ERR_UNSUPPORTED'));
    expect(() => [...decodeSequence(bytes)]).toThrow(coded('ERR_UNSUPPORTED'));
  });
});

describe('zerolog', () => {
  const event = fromHex(
    `bf ${text('level')} ${text('info')} ${text('level')} ${text('again')}` +
      `${text('time')} c1fb41d954fc40200000 ${text('none')} 9fff ${text('ip')} d90104 44c0000201` +
      `${text('net')} d90105 a1 44c0000200 1818 ${text('json')} d90106 427b7d` +
      `${text('msg')} 6261ff ff`,
  );
  const lenient = { invalidUtf8: 'replace' };

  test('an event keeps its first key, its tags and what it can of its text', () => {
    const value = {
      level: 'info',
      time: new Date(1_700_000_000_500),
      none: [],
      ip: new Tagged(260, fromHex('c0000201')),
      net: new Tagged(261, new Map([[fromHex('c0000200'), 24]])),
      json: new Tagged(262, fromHex('7b7d')),
      msg: 'a\ufffd',
    };
    expectEverywhere(event, value, lenient);
    expect(() => decode(event)).toThrow(coded('ERR_INVALID_UTF8'));
  });

  test('a log is sealed and queried past its bad text', async () => {
    const log = openSequence(buildIndex(Buffer.concat(range(40, () => event))));
    const time = { $gt: new Date(1_700_000_000_499) };
    expect(await log.query({ where: { level: 'info', time } }).count()).toBe(40);
    expect(await log.query({ where: { level: 'again' } }).count()).toBe(0);
  });
});

describe('Jackson', () => {
  test('long text comes in chunks, a decimal is tag 4, and a bignum may start with a zero', () => {
    const chunk = 'é'.repeat(3996);
    const bytes = fromHex(
      `d9d9f7 bf 6173 7f ${text(chunk)} 6178 ff 6164 c4822119 07c6 6162 c249 00ffffffffffffffff ff`,
    );
    expectEverywhere(bytes, { s: `${chunk}x`, d: new Tagged(4, [-2, 1990]), b: 2n ** 64n - 1n });
  });

  test("a reference to an earlier item's string is an error, and never another string", () => {
    const log = openSequence(fromHex('d90100 9f 63616263 d81900 ff  9f 63646566 d81900 ff'));
    expect(log.at(0)).toEqual(['abc', 'abc']);
    expect(() => log.at(1)).toThrow(coded('ERR_BAD_STRINGREF', { item: 1 }));
  });
});

describe("Python's cbor2", () => {
  test.each([
    ['microseconds', `c0 ${text('2024-03-01T00:00:00.001600Z')}`, new Date(1_709_251_200_001)],
    ['a date', `d903ec ${text('2024-03-01')}`, new Tagged(1004, '2024-03-01')],
    ['NaN', 'f97e00', NaN],
    ['`string_referencing`', 'd901008263616263d81900', ['abc', 'abc']],
    [
      '`value_sharing`',
      'd81c82d81c8101d81d01',
      new Tagged(28, [new Tagged(28, [1]), new Tagged(29, 1)]),
    ],
  ])('%s is read', (_, hex, value) => expectEverywhere(fromHex(hex), value));
});

test('an unfinished C-DNS capture gives its whole blocks, by integer keys', () => {
  const { root } = openDocument(fromHex(`83 ${text('C-DNS')} a10001 9f a10005 a10006 a100`));
  expect(root.get(1, 0).value()).toBe(1);
  const seen = [];
  expect(() => {
    for (const block of root.get(2)) seen.push(block.get(0).value());
  }).toThrow(coded('ERR_TRUNCATED'));
  expect(seen).toEqual([5, 6]);
});

test('an AT Protocol stream has two items for each event, and its links keep their bytes', () => {
  const payload = 'a1 63636964 d82a 43000171';
  const log = openSequence(fromHex(`a1626f7001 ${payload}`.repeat(2)));
  expect(log.length).toBe(4);
  expect(toHex(encode(log.at(3)))).toBe(toHex(fromHex(payload)));
});
