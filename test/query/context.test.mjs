// The records around matches, and records without some of their fields.
import { merge, openSequence, Printer } from 'cborseek';
import fc from 'fast-check';
import { collect } from '../remote/support.mjs';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo, sealed, unsealed } from '../support/logs.mjs';

const newFile = scratch();

test('each record near a match is given once', async () => {
  const log = openSequence(await sealed(range(1000, (n) => ({ n }))));
  const side = fc.constantFrom(0, 1, 3, 200);
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(999)), side, side, async (matches, before, after) => {
      const near = range(1000).filter((n) =>
        matches.some((one) => n >= one - before && n <= one + after),
      );
      expect(
        await collect(log.query({ where: { n: { $in: matches } } }).withContext({ before, after })),
      ).toEqual(near.map((n) => ({ position: n, match: matches.includes(n), row: { n } })));
    }),
    seeded(60),
  );
  expect(() => log.query({ reverse: true }).withContext(1)).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('the limit of a merge counts the matches, and not their context', async () => {
  const logs = [0, 1].map((k) =>
    openSequence(unsealed(range(20, (n) => ({ ts: 2e12 + 2 * n + k, n: 2 * n + k })))),
  );
  const queries = logs.map((log) =>
    log.query({ where: { n: { $in: [4, 9, 30] } }, select: ['n'] }).withContext(1),
  );
  expect((await collect(merge(queries, { limit: 2 }))).map(({ n }) => n)).toEqual([
    2, 4, 6, 7, 9, 11,
  ]);
});

test.each([{}, { dictionary: true }])(
  'omit takes any path, for any sink, with %j',
  async (options) => {
    const values = range(300, (n) => ({
      time: 2e12,
      a: { b: n, c: 1 },
      list: [{ x: 1, y: n }, 5],
      'd.e': 1,
    }));
    const log = openSequence(appendTo(newFile(), values, options));
    const query = log.query({ omit: ['$time', 'a.c', 'list.x', 'd.e', 'absent'] });
    const left = range(300, (n) => ({ a: { b: n }, list: [{ y: n }, 5] }));
    expect(await query.toArray()).toEqual(left);
    expect(Object.keys(await query.schema())).toEqual(['a', 'list']);
    const printer = new Printer({ format: 'csv' });
    expect(
      Buffer.concat([...(await collect(printer.rows(query))), ...printer.end()]).toString(),
    ).toMatch(/^"a.b","list"\n0,/);
    expect(await query.aggregate({ fields: { total: { sum: 'a.c' } } })).toEqual([{ total: 300 }]);
    log.close();
  },
);
