import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { createWriter, decode, merge, openDataset, openSequence, Tagged } from 'cborseek';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo, loneLog } from '../support/logs.mjs';
import { concat, VARIANTS } from './variants.mjs';

const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);

async function collect(rows) {
  const all = [];
  for await (const row of rows) all.push(row);
  return all;
}

/** Ascending. Those in one inner list are equal. */
const SCALE = [
  ...[
    [null, undefined],
    [NaN],
    [-Infinity],
    [-(2n ** 70n) - 2n],
    [-(2n ** 70n) - 1n],
    [-(2 ** 70), -(2n ** 70n)],
    [-1],
    [0, -0],
    [1, 1n],
    [2.5],
  ],
  ...[[2 ** 53], [2n ** 53n + 1n], [2n ** 64n - 2n], [2n ** 64n - 1n], [2 ** 64], [Infinity]],
  ...[
    [''],
    ['a'],
    ['a\0'],
    ['a\0\0'],
    ['a\x01'],
    ['a rather long text'],
    ['a rather long text, too'],
    ['\uffff'],
    ['😀'],
  ],
  ...[
    [Uint8Array.of(0)],
    [false],
    [true],
    [new Date(-1)],
    [new Date(T0), '2025-01-01T01:00:00+01:00'],
    ['2025-01-01T00:00:00.001Z'],
  ],
];
const ranked = fc.constantFrom(
  ...SCALE.flatMap((equals, rank) => equals.map((value) => ({ rank, value }))),
);

test.each(Object.entries(VARIANTS))('rows are sorted as in plain JavaScript: %s', (name, open) =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom(0, 1, 2), ranked), { minLength: 300, maxLength: 600 }),
      fc.constantFrom(1, -1),
      fc.option(fc.nat(12), { nil: undefined, freq: 2 }),
      fc.boolean(),
      async (pairs, sign, limit, reverse) => {
        const log = open(
          pairs.map(([level, { value }], n) => ({
            n,
            level,
            ...(value !== undefined && { a: value }),
          })),
        );
        const positions = reverse ? range(pairs.length).reverse() : range(pairs.length);
        const expected = positions
          .filter((n) => n > 2)
          .sort((i, j) => pairs[j][0] - pairs[i][0] || sign * (pairs[i][1].rank - pairs[j][1].rank))
          .slice(0, limit);
        for (const threads of [1, 2, 7]) {
          const spec = {
            where: { n: { $gt: 2 } },
            orderBy: { level: 'desc', a: sign },
            select: ['n'],
            limit,
            reverse,
          };
          const query = log.query({ ...spec, threads, grain: 128 });
          const rows = threads === 2 ? [...query] : await query.toArray();
          expect(rows.map(({ n }) => n)).toEqual(expected);
        }
        log.close();
      },
    ),
    seeded(3),
  ),
);

test('decimals sort exactly, an array by its first in that direction, and segments together', async () => {
  const decimal = (mantissa) => new Tagged(4, [-20, mantissa]);
  const values = [decimal(10n ** 19n + 1n), [5, -5], 0.1, decimal(10n ** 19n - 1n), 3, []];
  const log = openDataset(
    appendTo(
      loneLog(newFile),
      values.map((a) => ({ a })),
      { rotate: { items: 2 } },
    ),
    { maxOpen: 2 },
  );
  const order = (a) =>
    Array.from(log.query({ orderBy: { a } }).entries(), ([position]) => position);
  expect([order('asc'), order('desc')]).toEqual([
    [5, 1, 3, 2, 0, 4],
    [1, 4, 0, 2, 3, 5],
  ]);
  expect(await log.query({ orderBy: 'a', limit: 2 }).count()).toBe(2);
  log.close();
});

test('distinct counts values by their meaning, at any number of threads', async () => {
  const values = [1, 1n, 1.5, '1', [1, 2], null, { x: 1 }, { x: 1 }];
  const log = openSequence(
    concat(range(4000, (n) => ({ odd: n % 2 === 1, a: values[n % 8], n: n >> 2 }))),
  );
  for (const threads of [1, 3]) {
    const fields = { a: { distinct: 'a' }, n: { distinct: 'n' } };
    expect(await log.query({ threads, grain: 128 }).aggregate({ by: ['odd'], fields })).toEqual([
      { odd: false, a: 4, n: 1000 },
      { odd: true, a: 3, n: 1000 },
    ]);
  }
});

describe('merge', () => {
  const SPELLINGS = [
    (ms) => ({ ts: ms }),
    (ms) => ({ time: new Date(ms).toISOString() }),
    (ms) => ({ '@timestamp': new Date(ms) }),
    (ms) => ({ timestamp: BigInt(ms) * 1_000_000n }),
  ];
  /** Each time is up to 1,500 ms before the latest so far. */
  const times = fc
    .array(fc.tuple(fc.nat(400), fc.nat(1500)), { maxLength: 120, size: 'max' })
    .map((steps) => {
      let latest = T0;
      return steps.map(([ahead, back]) => (latest += ahead - (ahead % 100)) - back + (back % 100));
    });
  const logOf = (list, source = 0) => openSequence(concat(list.map(SPELLINGS[source])));

  test('logs that are roughly in order come out in order, however they spell it', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(times, { maxLength: 4 }),
        fc.boolean(),
        fc.constantFrom(1, 2, 7),
        fc.option(fc.nat(50), { nil: undefined }),
        async (lists, reverse, threads, limit) => {
          const sign = reverse ? -1 : 1;
          const expected = lists
            .flatMap((list, source) => list.map((ms, position) => ({ ms, source, position })))
            .sort(
              (a, b) =>
                sign * (a.ms - b.ms) || a.source - b.source || sign * (a.position - b.position),
            )
            .slice(0, limit);
          const queries = lists.map((list, source) =>
            logOf(list, source).query({ threads, grain: 128 }),
          );
          const onLate = () => expect('a row').toBe('in time');
          const merged = merge(queries, { reverse, limit, lateMs: 1500, withSource: true, onLate });
          const rows = await collect(merged);
          expect(
            (await collect(merged.encoded())).flatMap(({ bytes, ends, positions, sources }) =>
              Array.from(ends, (end, k) => ({
                source: sources[k],
                position: positions[k],
                row: decode(bytes.subarray(ends[k - 1], end)),
              })),
            ),
          ).toEqual(rows);
          expect(rows.map(({ source, position }) => [source, position])).toEqual(
            expected.map(({ source, position }) => [source, position]),
          );
        },
      ),
      seeded(60),
    ));

  test('a later record is reported and kept, and one with no time stays in its place', async () => {
    const one = openSequence(
      concat([
        { t: T0 },
        { text: 'a trace' },
        { t: T0 + 9000 },
        { t: T0 + 20_000 },
        { t: T0 + 1000 },
      ]),
    );
    const late = [];
    const queries = [one.query(), logOf([T0 + 5000]).query()];
    const rows = await collect(
      merge(queries, { by: ['t', 'ts'], onLate: (row) => late.push(row) }),
    );
    expect(rows.map((row) => row.text ?? (row.t ?? row.ts) - T0)).toEqual([
      0,
      'a trace',
      5000,
      9000,
      1000,
      20_000,
    ]);
    expect(late).toEqual([{ source: 0, position: 4, ms: 8000 }]);
    await expect(collect(merge(queries, { by: 'ts' }))).rejects.toEqual(coded('ERR_PATH_ABSENT'));
  });

  test('following does not wait for a quiet log, and ends at an abort', async () => {
    const files = [newFile(), newFile()];
    const writers = files.map((file) => createWriter(file, { flushMs: 0 }));
    const logs = files.map((file) => openSequence(file));
    writers[0].write({ ts: T0 + 2 });
    const stop = new AbortController();
    const rows = merge(
      logs.map((log) => log.query()),
      { lateMs: 300 },
    ).follow({ signal: stop.signal, pollMs: 1 });
    const first = rows.next();
    writers[1].write({ ts: T0 + 1 });
    expect([(await first).value, (await rows.next()).value]).toEqual([
      { ts: T0 + 1 },
      { ts: T0 + 2 },
    ]);
    writers[0].write({ ts: T0 + 3 });
    expect((await rows.next()).value).toEqual({ ts: T0 + 3 });
    const waiting = rows.next();
    stop.abort(new Error('enough'));
    await expect(waiting).rejects.toThrow('enough');
    for (const open of [...writers, ...logs]) open.close();
  });
});

test('a query follows a rotated log up to its limit', async () => {
  const file = loneLog(newFile);
  const writer = createWriter(file, { rotate: { items: 7 }, flushMs: 0 });
  for (const n of range(10)) writer.write({ n, even: n % 2 === 0 });
  const log = openDataset(file);
  const rows = collect(
    log.query({ where: { even: true }, select: ['n'], start: -4, limit: 10 }).follow({ pollMs: 1 }),
  );
  for (let n = 10; n < 30; n++, await setTimeout(1)) writer.write({ n, even: n % 2 === 0 });
  expect(await rows).toEqual(range(10, (k) => ({ n: 6 + 2 * k })));
  expect(() => log.query({ orderBy: 'n' }).follow()).toThrow(coded('ERR_INVALID_ARGUMENT'));
  for (const open of [writer, log]) open.close();
});
