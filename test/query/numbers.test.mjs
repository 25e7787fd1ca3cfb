// Exact quantiles, and decimals.
import fc from 'fast-check';
import { buildIndex, decode, encode, openSequence, Tagged, verify } from 'cborseek';
import { writeLog } from '../cli/support.mjs';
import { coded, fromHex, range, scratch, seeded } from '../support/index.mjs';
import { concat } from './variants.mjs';

const newFile = scratch();
const logOf = (values, options) =>
  openSequence(buildIndex(concat(values.map((v, n) => ({ v, odd: n % 2 }))), options));
const ascending = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const PERCENTS = [0, 1, 7, 50, 99, 100];
const FIELDS = Object.fromEntries(PERCENTS.map((p) => [p, { quantile: 'v', q: p / 100 }]));

async function expectQuantiles(values, options) {
  const rows = await logOf(values)
    .query(options)
    .aggregate({ by: ['odd'], fields: FIELDS });
  expect(rows).toHaveLength(Math.min(values.length, 2));
  for (const row of rows) {
    const sorted = values.filter((v, n) => n % 2 === row.odd && v === v).sort(ascending);
    const expected = PERCENTS.map(
      (p) => sorted[Math.max(Math.ceil((p * sorted.length) / 100), 1) - 1] ?? null,
    );
    // A number and a `bigint` are ordered exactly.
    const same = (a, b) => a <= b && a >= b;
    expect(PERCENTS.map((p, k) => (same(row[p], expected[k]) ? expected[k] : row[p]))).toEqual(
      expected,
    );
  }
}

test('quantiles are those of a sort', () => {
  const number = fc.oneof(fc.double(), fc.integer(), fc.bigInt(-(2n ** 64n), 2n ** 64n - 1n));
  return fc.assert(
    fc.asyncProperty(fc.array(number, { maxLength: 220, size: 'max' }), (values) =>
      expectQuantiles(values),
    ),
    seeded(60),
  );
});

// A small `grain` also leaves quantiles no room, so that they take further passes.
test.each([
  ['epoch times', (n) => 1_709_298_000_000 + n * 1000],
  ['nanoseconds that share one float', (n) => 2n ** 63n + BigInt(n % 1000)],
  ['nanoseconds', (n) => -1_709_298_000_000_000_000n - BigInt(n * 7)],
  [
    'a cluster among outliers',
    (n) => (n % 9 === 0 ? (n % 2 ? -1 : 1) * 1.1 ** (n % 7000) : 1 + n * 1e-12),
  ],
  ['few values', (n) => n % 3],
])('quantiles of %s with no room for them', async (_, make) => {
  const values = range(60_000, (n) => make((n * 7919) % 60_000));
  for (const threads of [1, 3]) await expectQuantiles(values, { grain: 4096, threads });
});

test('`approximate` gives the least of a bin', async () => {
  const fields = { p: { quantile: 'v', q: 0.99, approximate: true } };
  expect(
    await logOf(range(1000, (n) => 1.7e9 + n))
      .query()
      .aggregate({ fields }),
  ).toEqual([{ p: 1.7e9 }]);
});

describe('decimals', () => {
  const decimal = (mantissa, exponent) => new Tagged(4, [exponent, mantissa]);
  const some = fc.tuple(
    fc.oneof(fc.bigInt(-999n, 999n), fc.bigInt(-(10n ** 30n), 10n ** 30n)),
    fc.integer({ min: -20, max: 3 }),
  );
  const scaled = ([mantissa, exponent]) => mantissa * 10n ** BigInt(20 + exponent);
  const scaledOf = (value) => {
    if (value instanceof Tagged) return scaled([BigInt(value.value[1]), value.value[0]]);
    if (typeof value === 'bigint' || Number.isInteger(value)) return scaled([BigInt(value), 0]);
    const [digits, power] = value.toExponential().split('e');
    return scaled([
      BigInt(digits.replace('.', '')),
      Number(power) - (digits.split('.')[1]?.length ?? 0),
    ]);
  };

  test('compare, sort and add exactly', () => {
    const property = fc.asyncProperty(
      fc.array(some, { minLength: 1 }),
      some,
      fc.boolean(),
      async (pairs, bound, summarized) => {
        const log = logOf(
          pairs.map((pair) => decimal(...pair)),
          summarized ? { summarize: ['v'] } : {},
        );
        const exact = pairs.map(scaled).sort(ascending);
        for (const operand of [bound, pairs[0]]) {
          const counts = ['$gt', '$eq'].map((op) =>
            log.query({ where: { v: { [op]: decimal(...operand) } } }).count(),
          );
          expect(await Promise.all(counts)).toEqual(
            [1, 0].map(
              (sign) => exact.filter((v) => ascending(v, scaled(operand)) === sign).length,
            ),
          );
        }
        const [{ sum, max }] = await log
          .query()
          .aggregate({ fields: { sum: { sum: 'v' }, max: { max: 'v' } } });
        expect([scaledOf(sum), scaledOf(max)]).toEqual([
          exact.reduce((a, b) => a + b),
          exact.at(-1),
        ]);
        expect((await log.query().aggregate({ by: ['v'] })).map(({ v }) => scaledOf(v))).toEqual([
          ...new Set(exact),
        ]);
      },
    );
    return fc.assert(property, seeded(150));
  });

  test('meet a float as it is printed, and still decode as tags', async () => {
    const log = logOf([
      decimal(1999, -2),
      decimal(19_990, -3),
      19.99,
      decimal(1999n * 10n ** 20n + 1n, -22),
      decimal(2, 1),
    ]);
    const counts = [19.99, { $gt: 19.99 }, 20].map((v) => log.query({ where: { v } }).count());
    expect(await Promise.all(counts)).toEqual([3, 2, 1]);
    expect(log.at(0).v).toEqual(decimal(1999, -2));
  });
});

describe('equal keys', () => {
  test.each([
    [{ '\ud800': 1, '\ud801': 2 }],
    [
      new Map([
        [1, 'a'],
        [1n, 'b'],
      ]),
    ],
    [
      new Map([
        [[1], 'a'],
        [[1], 'b'],
      ]),
    ],
  ])('are never stored: %p', (value) => {
    for (const options of [
      {},
      { stringref: true },
      { shapedMaps: true },
      { shapes: true },
      { profile: 'archival' },
    ])
      expect(() => encode([value, value], options)).toThrow(coded('ERR_DUPLICATE_KEY'));
  });

  test('include 1 and 1.0', () => {
    expect(() => decode(fromHex('a2 01 00 f93c00 00'), { strict: true })).toThrow(
      coded('ERR_DUPLICATE_KEY'),
    );
  });

  test.each([
    ['at the top', 'a2 6161 00 6161 01'],
    ['as 1 and 1.0', 'a2 01 00 f93c00 00'],
    ['within an array', 'a1 6161 81 a2 6162 00 6162 01'],
  ])('are reported by `verify` %s, among records that repeat', async (_, hex) => {
    const usual = range(300, () => ({ a: [{ b: 0, c: 1 }] }));
    const odd = openSequence(fromHex(hex)).cursor(0);
    const { problems } = await verify(writeLog(newFile(), [...usual, odd, ...usual, odd]));
    expect(problems).toMatchObject([300, 601].map((item) => ({ code: 'ERR_DUPLICATE_KEY', item })));
  });
});
