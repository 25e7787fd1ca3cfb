// Summaries may change what a query reads, and never what it answers.
import fc from 'fast-check';
import { buildIndex, Keyword, openSequence, Raw, Tagged } from 'cborseek';
import { fromHex, range, seeded } from '../../support/index.mjs';
import { BLOCK, dataOf, positionsOf } from './support.mjs';

const ABSENT = Symbol('absent');
const START = Date.UTC(2025, 0, 1);
const LONG = 'long '.repeat(20);
const raw = (hex) => new Raw(fromHex(hex));
const ones = (length, last) => Uint8Array.from([...range(length, () => 0xff), last]);

const SCALARS = [
  ...[null, true, false, NaN, Infinity, -Infinity, 0, -0, 1, 1.5, -1, 3, 9, 2 ** 53],
  ...[2n ** 53n + 1n, 2n ** 64n, 2n ** 64n + 1n, -(2n ** 70n), 2n ** 600n, 1e18, 10n ** 18n],
  ...['', 'a', 'id', 'id-7', 'größe', '1', LONG, `${LONG}a`, `${LONG}b`],
  ...['2025-01-01T00:00:01Z', '2025-01-01T01:00:01+01:00', new Date(START + 1000)],
  ...[Uint8Array.of(1), ones(12, 1), ones(70, 1)],
];
const CONTAINERS = [[], [1, 9], [1, 1], ['a', null], [[1]], { b: 1 }, [{ b: 1 }, { b: 9 }, {}]];
// 1.0, the bignum 1, a NaN with a payload, and text in chunks.
const SPELLINGS = ['f93c00', 'c24101', 'fa7fc00001', '7f61696164ff'].map(raw);
const ODD = [ABSENT, undefined, new Keyword('id'), new Set([3, 'a']), new Tagged(4000, 1)];
const STORED = [...SCALARS, ...CONTAINERS, ...SPELLINGS, ...ODD];

const shuffled = (i) => Math.imul(i ^ (i >> 3), 0x9e3779b1) >>> 16;

/** The value of record `i`, in fields that call for ranges, filters and tallies. */
const SERIES = {
  rising: (i) => START + i * 20,
  falling: (i) => -i / 4,
  scattered: shuffled,
  few: (i) => shuffled(i) % 5,
  seconds: (i) => START + 1000 * (i >> 6),
  ids: (i) => `id-${shuffled(i)}`,
  counted: (i) => `id-${10_000 + i}`,
  long: (i) => LONG + shuffled(i),
  bytes: (i) => Uint8Array.from([...ones(9, shuffled(i) % 256), i % 256]),
  dates: (i) => new Date(START + i * 20),
  times: (i) => new Date(START + i * 20).toISOString(),
  pairs: (i) => [shuffled(i), i],
};

const anySeries = fc.constantFrom(...Object.keys(SERIES));
const anyStored = fc.constantFrom(...STORED);

// One block of one field: a series, with other values in every record, in a few or in none.
const anyColumn = fc.record({
  series: anySeries,
  others: fc.array(anyStored, { minLength: 1, maxLength: 3 }),
  every: fc.constantFrom(1, 1, 3, 200, Infinity, Infinity),
});

const anyBlocks = fc.array(fc.record({ a: anyColumn, b: anyColumn }), {
  minLength: 2,
  maxLength: 4,
});

function recordAt(blocks, i) {
  const fields = Object.entries(blocks[Math.floor(i / BLOCK)]).map(
    ([name, { series, others, every }]) => [
      name,
      (i + 1) % every === 0 ? others[shuffled(i) % others.length] : SERIES[series](i),
    ],
  );
  return Object.fromEntries(fields.filter(([, value]) => value !== ABSENT));
}

/** Filters whose operands are mostly in the blocks, and often at their edges. */
function filtersOf(blocks) {
  const within = fc.oneof(fc.constantFrom(0, 1, BLOCK - 1), fc.nat(BLOCK - 1));
  const filterOf = (path) => {
    const present = fc.tuple(fc.nat(blocks.length - 1), within).map(([block, at]) => {
      const value = SERIES[blocks[block][path[0]].series](block * BLOCK + at);
      return Array.isArray(value) ? value[0] : value;
    });
    const time = fc.nat(4 * BLOCK).map(SERIES.dates);
    const operand = fc.oneof(present, present, time, fc.constantFrom(...SCALARS));
    const ordered = operand.filter((value) => value !== null);
    const text = fc
      .tuple(present, fc.nat(110))
      .map(([value, length]) => String(value).slice(0, length));
    const test = fc.oneof(
      ...['$eq', '$ne'].map((name) => fc.record({ [name]: operand })),
      ...['$gt', '$gte', '$lt', '$lte'].map((name) => fc.record({ [name]: ordered })),
      ...['$in', '$nin'].map((name) => fc.record({ [name]: fc.array(operand, { maxLength: 4 }) })),
      ...['$startsWith', '$contains'].map((name) => fc.record({ [name]: text })),
      fc.record({ $exists: fc.boolean() }),
      fc.record({ $eq: fc.constantFrom(...CONTAINERS) }),
      fc.record({ $gt: ordered, $lt: ordered }),
    );
    return fc.record({ [path]: fc.oneof(test, test, fc.record({ $not: test })) });
  };
  const leaf = fc.oneof(...['a', 'a', 'b', 'a.b'].map(filterOf));
  const joined = (part) =>
    fc.oneof(...['$and', '$or', '$nor'].map((name) => fc.record({ [name]: fc.tuple(part, part) })));
  return fc.oneof(fc.constant({}), leaf, leaf, leaf, joined(leaf), joined(joined(leaf)));
}

const anyGrouping = fc
  .array(fc.constantFrom('a', 'b', { path: 'a', bucket: 60_000 }, { path: 'b', bucket: 15_000 }), {
    minLength: 1,
    maxLength: 2,
  })
  .filter(([first, second]) => (first.path ?? first) !== (second?.path ?? second));

const anyRange = fc.oneof(
  fc.constant({}),
  fc.record({ start: fc.nat(BLOCK + 9), end: fc.integer({ min: BLOCK, max: 4 * BLOCK }) }),
);

const anyCase = anyBlocks.chain((blocks) =>
  fc.record({
    blocks: fc.constant(blocks),
    short: fc.constantFrom(0, 1, 400, BLOCK - 1),
    stringref: fc.boolean(),
    queries: fc.array(
      fc.record({
        where: filtersOf(blocks),
        bounds: anyRange,
        by: anyGrouping,
        reverse: fc.boolean(),
      }),
      { minLength: 25, maxLength: 25 },
    ),
  }),
);

test('queries give the same results with and without summaries', async () => {
  const saved = { skipped: 0, counted: 0, grouped: 0 };

  const property = fc.asyncProperty(anyCase, async ({ blocks, short, stringref, queries }) => {
    const records = range(blocks.length * BLOCK - short, (i) => recordAt(blocks, i));
    const data = dataOf(records, { stringref });
    const plain = openSequence(buildIndex(data, { summarize: [] }));
    const bytes = buildIndex(data, { summarize: ['a', 'b', 'a.b'] });
    const log = openSequence(bytes, { index: 'verify' });
    expect(log.summaries().map(({ path }) => path)).toEqual(expect.arrayContaining(['a', 'b']));

    for (const { where, bounds, by, reverse } of queries) {
      const spec = { where, ...bounds, reverse };
      const expected = positionsOf(plain, spec);
      expect(positionsOf(log, spec).join()).toBe(expected.join());
      const query = log.query(spec);
      expect(await query.count()).toBe(expected.length);
      const grouping = { by, fields: { n: 'count' } };
      const groups = await plain.query(spec).aggregateEncoded(grouping);
      expect(Buffer.compare(await query.aggregateEncoded(grouping), groups)).toBe(0);

      const { blocksRead, blocksSkipped } = query.explain();
      saved.skipped += blocksSkipped;
      saved.counted += blocksRead - query.explain('count').blocksRead;
      saved.grouped += blocksRead - query.explain(grouping).blocksRead;
    }
    for (const opened of [plain, log]) opened.close();
  });
  await fc.assert(property, { ...seeded(Number(process.env.RUNS ?? 60)), endOnFailure: true });

  // The comparison would mean nothing if every block were read.
  for (const blocks of Object.values(saved)) expect(blocks).toBeGreaterThan(200);
}, 300_000);
