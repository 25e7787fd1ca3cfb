import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Query as Mingo } from 'mingo';
import { buildIndex, Fixed, Keyword, openSequence, Tagged } from 'cborseek';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';
import { inTinyFrames } from '../support/zstd.mjs';
import { concat, VARIANTS } from './variants.mjs';

const newFile = scratch();
const positionsOf = (log, where) =>
  Array.from(log.query({ where, select: [] }).entries(), ([at]) => at);
const where = (values, test) => range(values.length).filter((i) => test(values[i]));

const CHARACTERS = [...'abks ASK_1-.éÉßſ\u212aσςΣİı\n\r\u2028\t\u00a0\ufeff😀𐐀𐐨'];
const text = fc.string({
  unit: fc.constantFrom(...CHARACTERS, 'ab', 'ask', ' ab ', '\r\n'),
  maxLength: 7,
});
const ATOMS = [
  ...CHARACTERS.filter((one) => !'.\n\r\u2028'.includes(one)),
  ...String.raw`ab ask . \. \s \S \w \W \d \n \r [^a] [a-k] [^\s] [^] [] [😀é] [[:alpha:]] \p{L} \P{Lu} \ud83d \u212a [Aa] [Kk] [sS] [Bb]`.split(
    ' ',
  ),
];
const { source } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.constantFrom(...ATOMS) },
    tie('source').map((inner) => `(${inner})`),
  ),
  term: fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .tuple(tie('atom'), fc.constantFrom('', '', '', '*', '+', '?', '{2}', '+?'))
        .map((parts) => parts.join('')),
    },
    fc.constantFrom('^', '$', '\\b', '\\b', '\\B'),
  ),
  source: fc
    .array(fc.array(tie('term'), { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 })
    .map((ways) => ways.map((terms) => terms.join('')).join('|')),
}));
const pattern = fc
  .tuple(source, fc.subarray([...'imsu']))
  .map(([body, flags]) => {
    try {
      return new RegExp(body, flags.join(''));
    } catch {
      return undefined;
    }
  })
  // V8 may never finish with one repeated group inside another.
  .filter((regexp) => regexp && regexp.source.split(/\)[*+]/).length <= 2);

/** V8 also tries an empty match between the halves of a character, which the standard does not. */
function matches(regexp, value) {
  if (!regexp.unicode) return regexp.test(value);
  const sticky = new RegExp(regexp, `${regexp.flags}y`);
  const starts = [
    0,
    ...Array.from(value.matchAll(/[^]/gu), ({ index, 0: one }) => index + one.length),
  ];
  return starts.some((start) => ((sticky.lastIndex = start), sticky.test(value)));
}

describe('against V8', () => {
  // Padded with a large number of bytes now and then, so that there are many blocks.
  const texts = fc.sample(text, seeded(240));
  const records = texts.map((t, n) => ({
    t,
    ...(n % 8 === 7 && { pad: new Uint8Array(2 ** 20) }),
  }));
  const small = texts.map((t) => ({ t }));
  const logs = {
    plain: () => openSequence(buildIndex(concat(small), { stride: 1 })),
    'with words and summaries': () =>
      openSequence(buildIndex(concat(records), { words: ['t'], summarize: ['t'] })),
    'with a dictionary, compressed': () =>
      openSequence(
        inTinyFrames(
          readFileSync(appendTo(newFile(), small, { dictionary: true, words: true })),
          200,
        ),
      ),
  };

  test.each(Object.entries(logs))('patterns match as they do there: %s', (name, open) => {
    const log = open();
    fc.assert(
      fc.property(pattern, (regexp) => {
        const expected = where(texts, (value) => matches(regexp, value));
        expect(positionsOf(log, { t: regexp })).toEqual(expected);
        expect(positionsOf(log, { $search: regexp })).toEqual(expected);
      }),
      seeded(Number(process.env.RUNS ?? (name === 'plain' ? 500 : 120))),
    );
  });

  test.each(Object.entries(logs))('text is found as a word, and in any case: %s', (_, open) => {
    const log = open();
    const needle = fc.constantFrom(
      ...CHARACTERS.filter((one) => one !== '1'),
      'ab',
      'ASK',
      ' ab ',
      'a b',
    );
    fc.assert(
      fc.property(needle, fc.boolean(), fc.boolean(), (sought, ignoreCase, word) => {
        const escaped = sought.replace('.', '\\.');
        const edged = word
          ? String.raw`(?<![\p{L}\p{M}\p{N}_])${escaped}(?![\p{L}\p{M}\p{N}_])`
          : escaped;
        const regexp = new RegExp(edged, ignoreCase ? 'iu' : 'u');
        const found = positionsOf(log, { t: { $search: { text: sought, ignoreCase, word } } });
        expect(found).toEqual(where(texts, (value) => regexp.test(value)));
      }),
      seeded(60),
    );
  });
});

test.each([
  [/\d+(?:m|[Mm])B/, '512MB'],
  [/a|[Aa]/, 'A'],
  [/x|k/i, '\u212a'],
  [/x|[Ss]/u, 'ſ'],
])('%p on %s keeps the cases of each alternative apart', (regexp, t) => {
  expect(positionsOf(openSequence(concat([{ t }])), { t: regexp })).toEqual(
    regexp.test(t) ? [0] : [],
  );
});

test('a pattern that takes V8 for ever is answered', () => {
  const log = openSequence(concat([{ t: `${'word '.repeat(200_000)}!` }, { t: 'two words' }]));
  expect(positionsOf(log, { t: /^(\w+\s?)+$/ })).toEqual([1]);
});

test.each([
  [/(?<=a)b/, 'ERR_UNSUPPORTED', /look-behind/],
  [/a(?!b)/, 'ERR_UNSUPPORTED', /look-ahead/],
  [/(a)\1/, 'ERR_UNSUPPORTED', /back-reference/],
  [new RegExp('[\\q{ab}]', 'v'), 'ERR_UNSUPPORTED', /class of strings/],
  [/a{1001}/, 'ERR_LIMIT', /1,000 times/],
  [/(a{100}){100}/, 'ERR_LIMIT', /1,000 times/],
  [new RegExp('a'.repeat(10_001)), 'ERR_LIMIT', /10,000 characters/],
  [{ $regex: '(' }, 'ERR_INVALID_ARGUMENT', /Unterminated group/],
  [{ $regex: 'a', $options: 'x' }, 'ERR_INVALID_ARGUMENT', /flags/],
])('%#: what cannot be run is refused by name', (t, code, message) => {
  const log = openSequence(concat([{ t: 'a' }]));
  expect(() => positionsOf(log, { t })).toThrow(
    coded(code, { message: expect.stringMatching(message) }),
  );
});

test.each(Object.entries(VARIANTS))(
  '$search reads values at any depth, and numbers: %s',
  (_, open) => {
    const log = open([
      { needle: 1 },
      { a: [{ b: ['x', 'a needle here'] }], level: 'info' },
      { a: 404, b: 'needles' },
      { a: { b: 4040 }, b: 'got 404' },
      { b: new Fixed(404, 'float32') },
    ]);
    expect(positionsOf(log, { $search: 'needle' })).toEqual([1, 2]);
    expect(positionsOf(log, { a: { $search: { text: 'NEEDLE', ignoreCase: true } } })).toEqual([1]);
    expect(positionsOf(log, { $search: { text: '404', word: true } })).toEqual([2, 3, 4]);
    expect(positionsOf(log, { $not: { $search: /needle\b/ } })).toEqual([0, 2, 3, 4]);
  },
);

test('$search enters sets, errors and other tags', () => {
  const values = [
    new Set(['hit']),
    new Error('hit'),
    new Tagged(32, 'hit'),
    new Keyword('hit'),
    new Map([[1, 'hit']]),
  ];
  const log = openSequence(
    concat([
      ...values.map((v) => ({ v, after: 'x' })),
      { v: new Set([1]), after: 'hit' },
      new Date(5000),
    ]),
  );
  expect(positionsOf(log, { $search: 'hit' })).toEqual(range(6));
  expect(positionsOf(log, { $search: '5' }).includes(6)).toBe(false);
});

describe.each(Object.entries(VARIANTS))('%s', (_, open) => {
  const scalar = fc.constantFrom(0, 1, 5, 2.5, 'a', 'ab', true, null);
  const list = (value) => fc.array(value, { maxLength: 3 });
  const pair = fc.record({ x: scalar, y: scalar }, { requiredKeys: ['x'], noNullPrototype: true });
  const record = fc.record(
    { a: fc.oneof(scalar, list(scalar)), b: list(pair) },
    { requiredKeys: [], noNullPrototype: true },
  );
  const number = fc.constantFrom(0, 1, 5);
  const filter = fc.oneof(
    fc.record({ a: fc.record({ $size: fc.nat(3) }) }),
    fc.record({ a: fc.record({ $elemMatch: fc.record({ $gt: number, $lte: number }) }) }),
    fc.record({
      b: fc.record({ $elemMatch: fc.record({ x: scalar, y: fc.record({ $ne: scalar }) }) }),
    }),
    fc.record({
      b: fc.record({ $all: list(fc.record({ $elemMatch: fc.record({ x: number }) })) }),
    }),
    fc.record({
      'b.0.x': fc.record({
        $type: fc.constantFrom('string', 'number', 'bool', ['null', 'string']),
      }),
    }),
    fc.record({
      a: fc.constantFrom(/^a$/, { $not: /b/ }, { $regex: 'B', $options: 'i' }, { $type: 'array' }),
    }),
    // mingo, unlike MongoDB, wants an array.
    fc.record({ a: fc.record({ $all: list(number), $type: fc.constant('array') }) }),
  );

  test('the operators on arrays and types match what mingo matches', () =>
    fc.assert(
      fc.property(
        fc.array(record, { minLength: 20, maxLength: 40 }),
        fc.array(filter, { minLength: 10 }),
        (records, filters) => {
          const log = open(records);
          for (const one of filters) {
            const mingo = new Mingo(one);
            expect([one, positionsOf(log, one)]).toEqual([
              one,
              where(records, (each) => mingo.test(each)),
            ]);
          }
          log.close();
        },
      ),
      seeded(6),
    ));
});

test('$type, $all and $elemMatch take scalars and nested arrays as MongoDB does', () => {
  const log = openSequence(
    concat([1, 2 ** 40, 1.5, ['s'], [[1]], new Date(0), {}, Uint8Array.of(1)].map((a) => ({ a }))),
  );
  const typed = ($type) => positionsOf(log, { a: { $type } });
  expect(['int', 'long', 1, 'string', 'array', 'date', 'object', 'binData'].map(typed)).toEqual([
    [0],
    [1],
    [2],
    [3],
    [3, 4],
    [5],
    [6],
    [7],
  ]);
  expect(positionsOf(log, { a: { $all: [1] } })).toEqual([0]);
  expect(positionsOf(log, { a: { $in: [/s/, 1] } })).toEqual([0, 3]);
  expect(positionsOf(log, { a: { $elemMatch: { $gt: 0 } } })).toEqual([]);
  expect(positionsOf(log, { a: { $elemMatch: { $elemMatch: { $gt: 0 } } } })).toEqual([4]);
});
