// Random filters on random records, in every way of storing them and at 1, 2 and 7 threads.
import fc from 'fast-check';
import { Query as Mingo } from 'mingo';
import { range, seeded } from '../support/index.mjs';
import { common, full } from './arbitraries.mjs';
import { fieldAt, matches, order, project, same, typeOf, valuesAt } from './reference.mjs';
import { VARIANTS } from './variants.mjs';

// Chunks of a few records, so that threads have something to share.
const THREADS = [1, 2, 7].map((threads) => ({ threads, grain: 128 }));

const recordsOf = ({ record }) => fc.array(record, { minLength: 10, maxLength: 70, size: 'max' });
const several = (arbitrary, count) => fc.array(arbitrary, { minLength: count, maxLength: count });
const positionsOf = (query) => [...query.encoded()].flatMap(({ positions }) => [...positions]);

/** Runs `check(log, decoded records, other)` on random cases. */
function forAll(open, vocabulary, other, runs, check) {
  const property = fc.asyncProperty(recordsOf(vocabulary), other, async (records, value) => {
    const log = open(records);
    try {
      await check(log, [...open(records)], value);
    } finally {
      log.close();
    }
  });
  return fc.assert(property, seeded(runs));
}

describe.each(Object.entries(VARIANTS))('%s', (_, open) => {
  test('filters match what mingo matches', () =>
    forAll(open, common, several(common.where, 12), 6, (log, records, filters) => {
      for (const where of filters) {
        const mingo = new Mingo(where);
        const positions = range(records.length).filter((i) => mingo.test(records[i]));
        for (const threads of THREADS) {
          const found = positionsOf(log.query({ where, ...threads }));
          expect({ where, positions: found }).toEqual({ where, positions });
        }
      }
    }));

  const option = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const spec = fc.record({
    where: full.where,
    select: option(fc.uniqueArray(full.path, { maxLength: 3 })),
    missing: option(fc.constant(null)),
    start: option(fc.integer({ min: -40, max: 20 })),
    end: option(fc.integer({ min: -10, max: 80 })),
    limit: option(fc.nat(20)),
    reverse: fc.boolean(),
  });

  test('rows and counts are those of the reference', () =>
    forAll(open, full, several(spec, 12), 6, async (log, records, specs) => {
      for (const spec of specs) {
        const { where, select, missing, start, end, limit, reverse } = spec;
        const matching = [...records.entries()]
          .slice(start, end)
          .filter(([, record]) => matches(record, where));
        const rows = (reverse ? matching.toReversed() : matching)
          .slice(0, limit)
          .map(([i, record]) => [i, select ? project(record, select, missing) : record]);

        const [one, two, seven] = THREADS.map((threads) => log.query({ ...spec, ...threads }));
        const awaited = [];
        for await (const entry of two.entries()) awaited.push(entry);
        for (const found of [[...one.entries()], awaited, [...seven.entries()]])
          expect({ spec, rows: found }).toEqual({ spec, rows });
        expect(await seven.count()).toBe(rows.length);
      }
    }));

  const grouping = fc.tuple(option(full.where), full.path, full.path);

  test('groups are those of the reference, and the same bytes at any number of threads', () =>
    forAll(open, full, several(grouping, 4), 5, async (log, records, groupings) => {
      for (const [where = {}, key, path] of groupings) {
        const fields = {
          n: 'count',
          values: { count: path },
          min: { min: path },
          max: { max: path },
        };
        const figures = { sum: { sum: path }, mean: { mean: path }, p: { quantile: path, q: 0.5 } };
        const spec = { by: [{ path: key, as: 'key' }], fields: { ...fields, ...figures } };
        const [one, ...others] = await Promise.all(
          THREADS.map((threads) => log.query({ where, ...threads }).aggregateEncoded(spec)),
        );
        expect(others).toEqual([one, one]);

        const matching = records.filter((record) => matches(record, where));
        const rows = await log.query({ where }).aggregate({ ...spec, fields });
        expect(rows.reduce((sum, { n }) => sum + n, 0)).toBe(matching.length);
        for (const row of rows) {
          const group = matching.filter((record) => same(fieldAt(record, key), row.key));
          const values = group
            .flatMap((record) => valuesAt(record, path))
            .filter((v) => v !== null);
          const sorted = values
            .filter((v) => typeOf(v) !== 'other' && !Number.isNaN(v))
            .sort(order);
          expect([row.n, row.values]).toEqual([group.length, values.length]);
          expect(same(row.min, sorted.at(0) ?? null)).toBe(true);
          expect(same(row.max, sorted.at(-1) ?? null)).toBe(true);
        }
      }
    }));
});
