import { decodeSequence, openSequence, Tagged } from 'cborseek';
import fc from 'fast-check';
import { coded, range, seeded } from '../support/index.mjs';
import { concat } from './variants.mjs';

const PARALLEL = { threads: 7, grain: 64 };

const over = (records, options) => openSequence(concat(records)).query({ ...PARALLEL, ...options });
const values = (list) => list.map((v) => ({ v }));

async function figure(list, metric) {
  const [row] = await over(values(list)).aggregate({ fields: { figure: metric } });
  return row.figure;
}

describe('metrics', () => {
  const fields = {
    n: 'count',
    values: { count: 'v' },
    sum: { sum: 'v' },
    min: { min: 'v' },
    max: { max: 'v' },
    mean: { mean: 'v' },
    median: { quantile: 'v', q: 0.5 },
  };

  test('read the elements of arrays, and pass over what they cannot use', async () => {
    const records = [...values([1, [2, 6], null, 'x']), {}];
    expect(await over(records).aggregate({ fields })).toEqual([
      { n: 5, values: 4, sum: 9, min: 1, max: 'x', mean: 3, median: 2 },
    ]);
  });

  test('with no matches there is one row without keys, and none with', async () => {
    const none = over([{ v: 1 }], { where: { v: 2 } });
    expect(await none.aggregate({ fields })).toEqual([
      { n: 0, values: 0, sum: 0, min: null, max: null, mean: null, median: null },
    ]);
    expect(await none.aggregate({ by: ['v'] })).toEqual([]);
  });

  test.each([
    [[1e100, 1, -1e100], 1],
    [range(10, () => 0.1), 1],
    [[Number.MAX_VALUE, Number.MAX_VALUE, -Number.MAX_VALUE], Number.MAX_VALUE],
    [[Number.MAX_VALUE, Number.MAX_VALUE], Infinity],
    [[5e-324, 5e-324], 1e-323],
    [[2 ** 53, 1, 2 ** -900], 2 ** 53 + 2],
    [[Infinity, 1, -Infinity], NaN],
    [[Number.MAX_SAFE_INTEGER, 2], 2n ** 53n + 1n],
    [[-(2n ** 64n), 2n ** 32n, -(2n ** 32n)], -(2n ** 64n)],
  ])('the sum of %p is %p', async (list, sum) => {
    expect(await figure(list, { sum: 'v' })).toBe(sum);
  });

  test('integer sums are exact, and float sums are rounded once', async () => {
    const term = fc.tuple(fc.integer(), fc.nat(120));
    const property = fc.asyncProperty(fc.array(term, { maxLength: 60 }), async (terms) => {
      const integers = terms.map(([digits, shift]) => BigInt(digits) << BigInt(shift));
      const exact = integers.reduce((sum, integer) => sum + integer, 0n);
      expect(BigInt(await figure(integers, { sum: 'v' }))).toBe(exact);
      const floats = [0.5, ...integers.map((integer) => Number(integer) * 2 ** -70), -0.5];
      expect(await figure(floats, { sum: 'v' })).toBe(Number(exact) * 2 ** -70);
    });
    await fc.assert(property, seeded(150));
  });

  test('a quantile is a value that occurs, within 0.4% of the one at its rank', async () => {
    const number = fc.double({ min: -1e6, max: 1e6, noNaN: true }).map((x) => (x + 1e-3) * 1.001);
    const list = fc.array(number, { minLength: 1, maxLength: 300, size: 'max' });
    const property = fc.asyncProperty(list, fc.nat(16), async (numbers, sixteenths) => {
      const q = sixteenths / 16;
      const exact = numbers.toSorted((a, b) => a - b)[
        Math.max(Math.ceil(q * numbers.length) - 1, 0)
      ];
      const found = await figure(numbers, { quantile: 'v', q });
      expect(numbers).toContain(found);
      expect(Math.abs(found - exact)).toBeLessThanOrEqual(0.004 * Math.abs(exact));
    });
    await fc.assert(property, seeded(100));
    expect(
      await figure(
        range(100, (i) => 401 + i),
        { quantile: 'v', q: 0.07 },
      ),
    ).toBe(407);
  });
});

describe('groups', () => {
  test('equal values are one group, and come in order of type and value', async () => {
    const records = [...values(['b', 1n, true, 1, -0, [1], 0, null, NaN, 'a', new Set([1])]), {}];
    expect(await over(records).aggregate({ by: ['v'] })).toStrictEqual([
      { v: null, count: 1 },
      { count: 1 },
      { v: NaN, count: 1 },
      { v: 0, count: 2 },
      { v: 1, count: 2 },
      { v: 'a', count: 1 },
      { v: 'b', count: 1 },
      { v: true, count: 1 },
      { v: [1], count: 2 },
    ]);
  });

  test('missing: null joins the absent to the null', async () => {
    const rows = await over([{}, { v: null }], { missing: null }).aggregate({ by: ['v'] });
    expect(rows).toEqual([{ v: null, count: 2 }]);
  });

  test('orderBy and limit give the top groups, with ties in order of their keys', async () => {
    const query = over(range(100, (i) => ({ a: i % 7, b: i % 2 })));
    const top = await query.aggregate({
      by: ['a', 'b'],
      orderBy: { count: 'desc', a: -1 },
      limit: 3,
    });
    expect(top).toEqual([
      { a: 1, b: 1, count: 8 },
      { a: 0, b: 0, count: 8 },
      { a: 6, b: 0, count: 7 },
    ]);
    const [least] = await query.aggregate({ by: ['a'], orderBy: 'count' });
    expect(least).toEqual({ a: 2, count: 14 });
  });

  test("the query's own limit bounds the matches that are grouped", async () => {
    const query = over(values(range(100)), { where: { v: { $lt: 50 } }, reverse: true, limit: 3 });
    expect(await query.aggregate({ fields: { sum: { sum: 'v' } } })).toEqual([{ sum: 144 }]);
  });

  test('more groups than a thread keeps are merged, up to maxGroups', async () => {
    const query = over(values(range(140_000, (i) => i % 70_000)), { threads: 2, grain: 4096 });
    const rows = await query.aggregate({ by: ['v'], maxGroups: 70_000 });
    expect(rows.length).toBe(70_000);
    expect(rows.every(({ v, count }, i) => v === i && count === 2)).toBe(true);
    await expect(query.aggregate({ by: ['v'], maxGroups: 69_999 })).rejects.toEqual(
      coded('ERR_LIMIT', { message: expect.stringContaining('maxGroups') }),
    );
  });
});

describe('buckets', () => {
  const buckets = async (list, bucket, options) =>
    (await over(values(list), options).aggregate({ by: [{ path: 'v', bucket }] })).map(
      ({ v, count }) => [v, count],
    );

  test('numbers are rounded down, exactly', async () => {
    expect(await buckets([-11, -10, -0.5, 0, 9.5, 2n ** 60n + 5n, 'x', NaN], 10)).toEqual([
      [undefined, 2],
      [-20, 1],
      [-10, 2],
      [0, 2],
      [1152921504606846980n, 1],
    ]);
  });

  test('date tags and RFC 3339 text give dates', async () => {
    const times = [new Date(59_999), '1970-01-01T01:00:30+01:00', new Date(-1)];
    const minutes = [
      [new Date(-60_000), 1],
      [new Date(0), 2],
    ];
    expect(await buckets(times, 60_000)).toEqual(minutes);
    expect(await buckets(times, 60, { timeUnit: 's' })).toEqual(minutes);
    expect(await buckets([new Date(1e12 + 1)], 700)).toEqual([[new Date(999_999_999_600), 1]]);
  });

  test('encoded groups keep nanoseconds', async () => {
    const text = '2018-03-24T17:15:20.123456789Z';
    const bytes = await over([{ v: new Tagged(0, text) }]).aggregateEncoded({ by: ['v'] });
    const tags = [{ tag: 0, decode: String }];
    expect([...decodeSequence(bytes, { tags })]).toEqual([{ v: text, count: 1 }]);
  });
});

test.each([
  [{ by: 'v' }, /by must be an array/],
  [{ by: [{ path: 'v', bucket: 0 }] }, /bucket/],
  [{ by: ['count'] }, /two fields/],
  [{ fields: { n: 'sum' } }, /fields.n/],
  [{ fields: { n: { avg: 'v' } } }, /mean/],
  [{ fields: { n: { quantile: 'v' } } }, /quantile: path, q/],
  [{ fields: { n: { quantile: 'v', q: 99 } } }, /from 0 to 1/],
  [{ orderBy: 'n' }, /one of 'count'/],
  [{ orderBy: { count: 'down' } }, /desc/],
  [{ groupBy: ['v'] }, /no option "groupBy"/],
])('%p is refused', async (spec, message) => {
  await expect(over([{}]).aggregate(spec)).rejects.toEqual(
    coded('ERR_INVALID_ARGUMENT', { message: expect.stringMatching(message) }),
  );
});
