// What an encoder must not leak, and must not store.
import { deepStrictEqual } from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import {
  buildIndex,
  decode,
  encode,
  encodeIndexed,
  encodeStream,
  Fixed,
  Printer,
  Raw,
  Tagged,
} from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { coded, fromHex, range } from '../support/index.mjs';

const OPTIONS = [{}, { profile: 'canonical' }, { shapes: true, stringref: true, shapedMaps: true }];
const throughCbson = (value) => {
  const dictionary = new cbson.FieldDictionary();
  return cbson.decode(cbson.encode(value, dictionary, { addNames: true }), dictionary);
};
const nest = (levels, wrap, inner = 0) => range(levels).reduce((value) => wrap(value), inner);

describe('toJSON', () => {
  const secret = { password: 'hunter2' };
  const redacting = (Base) =>
    class extends Base {
      toJSON() {
        return { user: 'ann' };
      }
    };
  const toJSON = () => ({ user: 'ann' });

  test.each([
    ['on a prototype', () => Object.assign(Object.create({ toJSON }), secret)],
    [
      'on a prototype that has none itself',
      () => Object.assign(Object.create({ __proto__: null, toJSON }), secret),
    ],
    ['of an object literal', () => ({ ...secret, toJSON })],
    ['that is hidden', () => Object.defineProperty({ ...secret }, 'toJSON', { value: toJSON })],
    ['of an Array', () => redacting(Array).of(secret)],
    ['of a Map', () => new (redacting(Map))(Object.entries(secret))],
    ['of a Set', () => new (redacting(Set))([secret])],
    ['of a Date', () => new (redacting(Date))(0)],
    ['of a typed array', () => new (redacting(Uint8Array))(4)],
    ['of one Buffer', () => Object.assign(Buffer.from('hunter2'), { toJSON })],
    ['of an Error', () => new (redacting(Error))('hunter2')],
    ['of an ObjectId', () => new (redacting(cbson.ObjectId))('0'.repeat(24))],
    ['of a function', () => Object.assign(() => {}, { toJSON })],
    ['that uses its key', () => ({ ...secret, toJSON: (key) => ({ key }) })],
    [
      'that copies itself',
      () => ({
        ...secret,
        toJSON() {
          return { ...this, password: '***' };
        },
      }),
    ],
    [
      'that returns its object',
      () => Object.assign(Object.create({ toJSON: Object.prototype.valueOf }), { n: 1 }),
    ],
  ])('%s is called as JSON calls it', (_, make) => {
    for (const value of [make(), { one: make(), rows: [make(), make(), make()] }]) {
      const expected = JSON.parse(JSON.stringify(value));
      for (const options of OPTIONS) expect(decode(encode(value, options))).toEqual(expected);
      expect(throughCbson(value)).toEqual(expected);
    }
  });

  test('is called inside an error, and on what another returns', () => {
    const user = { ...secret, toJSON };
    const value = { error: Object.assign(new Error(), { user }), via: { toJSON: () => user } };
    for (const read of [decode(encode(value)), throughCbson(value)])
      expect([read.error.user, read.via]).toEqual([{ user: 'ann' }, { user: 'ann' }]);
  });

  test('leaves a Date and a Buffer their encodings, and a field of that name its value', () => {
    const value = { at: new Date(5), far: runInNewContext('new Date(6)'), raw: Buffer.of(1) };
    for (const read of [decode(encode(value)), throughCbson(value)])
      deepStrictEqual(read, { at: new Date(5), far: new Date(6), raw: Uint8Array.of(1) });
    expect(decode(encode({ toJSON: 1 }))).toEqual({ toJSON: 1 });
  });

  test('comes after a tag handler', () => {
    const tags = [{ tag: 32, type: URL, encode: (url) => url.host }];
    expect(decode(encode(new URL('https://example.com/'), { tags }))).toEqual(
      new Tagged(32, 'example.com'),
    );
  });
});

describe('an Error', () => {
  test('keeps its name, message, stack, cause and own fields, wherever it is', () => {
    const cause = runInNewContext('new RangeError("inner")');
    const error = Object.assign(new TypeError('outer', { cause }), { code: 7, at: new Date(1) });
    Object.defineProperty(error, 'credentials', { value: 'hunter2' });
    const all = new AggregateError([error], 'all');
    const fields = {
      name: 'TypeError',
      message: 'outer',
      stack: error.stack,
      cause: { name: 'RangeError', message: 'inner', stack: cause.stack },
      code: 7,
      at: new Date(1),
    };
    const value = { list: [error], all };
    const expected = {
      list: [fields],
      all: { name: 'AggregateError', message: 'all', stack: all.stack, errors: [fields] },
    };
    for (const options of OPTIONS) expect(decode(encode(value, options))).toEqual(expected);
    expect(throughCbson(value)).toEqual(expected);
  });

  test('has text in place of each field that has no encoding', () => {
    const error = new Error('odd');
    Object.assign(error, {
      cause: error,
      retry: function retry() {},
      kinds: new Set([Symbol('s'), /x/g, new Date(NaN), Promise.resolve(), Object(1)]),
      byName: new Map([['self', error]]),
      request: {
        get body() {
          throw new Error('consumed');
        },
      },
    });
    expect(decode(encode(error))).toMatchObject({
      cause: '[Circular]',
      retry: '[Function: retry]',
      kinds: new Set(['Symbol(s)', '/x/g', 'Invalid Date', '[Promise]', 1]),
      byName: { self: '[Circular]' },
      request: { body: '[Threw: consumed]' },
    });
  });

  test('is cut at maxDepth, and where its objects repeat without end', () => {
    const deep = Object.assign(new Error(), { deep: nest(9, (value) => [value]) });
    expect(decode(encode(deep, { maxDepth: 3 }), { maxDepth: 3 }).deep).toEqual([['[Too deep]']]);
    const web = Object.assign(new Error(), { web: nest(60, (value) => [value, value]) });
    expect(decode(encode(web)).web[1]).toBe('[Repeated]');
  });
});

describe('what could not be read back', () => {
  test.each([
    [0, 'yesterday', '2024-03-01T00:00:00.123456Z'],
    [0, 5, { toJSON: () => '2024-03-01T00:00:00Z' }],
    [1, 'x', 1.000001],
    [1, new Raw(fromHex('6178')), new Fixed(1, 'uint32')],
    [1, undefined, 2n ** 70n],
    [2, 'x', Uint8Array.of(1)],
    [3, [1], new Tagged(64, Uint8Array.of(1))],
    [64, 'x', Uint8Array.of(1)],
    [78, new Uint8Array(3), new Uint8Array(4)],
    [80, new Uint8Array(1), new Uint8Array(2)],
    [105, [57344, ['a'], 1], [1, 2]],
    [258, { a: 1 }, ['again', 'again']],
    [259, [1], { again: 'again' }],
  ])('tag %i around %p is refused', (tag, bad, good) => {
    class Box {}
    const tags = [{ tag, type: Box, encode: () => bad }];
    const around = (content) => ['again', new Tagged(tag, content), 'after', 'after', 'again'];
    for (const options of OPTIONS) {
      const refusal = coded('ERR_UNENCODABLE', { message: expect.stringContaining('$[1]: ') });
      expect(() => encode(around(bad), options)).toThrow(refusal);
      expect(() => encode([0, new Box()], { ...options, tags })).toThrow(refusal);
      expect(decode(encode(around(good), options))).toEqual(decode(encode(around(good))));
    }
  });

  test('levels are counted as a reader counts them', () => {
    const sets = nest(3, (value) => new Set([value]));
    for (const [value, maxDepth] of [
      [sets, 6],
      [[2n ** 64n], 2],
    ]) {
      expect(decode(encode(value, { maxDepth }), { maxDepth })).toEqual(value);
      expect(() => encode(value, { maxDepth: maxDepth - 1 })).toThrow(coded('ERR_LIMIT'));
    }
  });
});

test('returned bytes have memory of their own', async () => {
  const value = { numbers: range(100) };
  const printer = new Printer({ format: 'table' });
  const results = [
    encode(1),
    encode(value),
    encodeIndexed(value),
    buildIndex(encode(value)),
    cbson.encode(value, new cbson.FieldDictionary(), { addNames: true }),
    ...printer.bytes(encode(value)),
    ...printer.end(),
  ];
  for await (const chunk of encodeStream(range(10), { index: true })) results.push(chunk);
  expect(results.map(({ buffer }) => buffer.byteLength)).toEqual(
    results.map(({ length }) => length),
  );
});
