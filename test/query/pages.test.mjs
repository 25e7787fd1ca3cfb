import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import {
  compress,
  createWriter,
  encode,
  Fixed,
  openDataset,
  openSequence,
  openShared,
  prune,
} from 'cborseek';
import { erase, patchFile } from 'cborseek/edit';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo, loneLog, records, resume, segmentName, unsealed } from '../support/logs.mjs';

const newFile = scratch();

test('each record comes once while files grow, appear and are compressed', async () => {
  const step = fc.record({
    file: fc.constantFrom('a', 'm', 'rotated', 'z'),
    count: fc.constantFrom(0, 1, 30, 1500),
    compresses: fc.boolean(),
    pages: fc.nat(2),
    limit: fc.option(fc.nat(40), { nil: undefined }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 6 }), async (steps) => {
      const folder = dirname(appendTo(loneLog(newFile), []));
      const closed = new Set();
      const [seen, where] = [[], { keep: true }];
      let [after, written] = [undefined, 0];
      for (const { file, count, compresses, pages, limit } of steps) {
        const name = join(folder, `${file}.cbor`);
        if (closed.has(file)) continue;
        const rotate = file === 'rotated' ? { items: 700 } : undefined;
        appendTo(
          name,
          range(count, () => ({ n: written, keep: written++ % 3 > 0 })),
          { rotate },
        );
        const read = await resume(folder, after, { where, limit }, pages + 1);
        after = read.after;
        seen.push(...read.rows);
        if (!compresses || rotate || count === 0) continue;
        await compress(name);
        rmSync(name);
        closed.add(file);
      }
      seen.push(...(await resume(folder, after, { where })).rows);
      expect(seen.map(({ n }) => n).sort((a, b) => a - b)).toEqual(
        range(written).filter((n) => n % 3 > 0),
      );
    }),
    seeded(25),
  );
});

test('the last page passes records that did not match, and `after` serves any query', async () => {
  const file = appendTo(newFile(), records(0, 100));
  const { rows, after } = await resume(file, null, { where: { n: 3 } });
  expect([rows.length, after.files[0].records]).toEqual([1, 100]);
  appendTo(file, records(100, 110));
  const log = openSequence(file);
  expect(await log.query({ after }).count()).toBe(10);
  expect([...log.query({ after, reverse: true })]).toEqual(records(100, 110).reverse());
  expect(log.query({ after }).explain().records).toBe(10);
  expect(() => log.query({ after: { position: 3 } })).toThrow(coded('ERR_INVALID_ARGUMENT'));
  expect(() => log.query({ reverse: true, orderBy: 'n' }).pages()).toThrow(
    coded('ERR_INVALID_ARGUMENT'),
  );
  log.close();
});

test('raw rows keep their bytes', async () => {
  const value = { two: new Fixed(2, 'float64') };
  const log = openSequence(unsealed([value]));
  const pages = [];
  for await (const page of log.query().pages({ raw: true })) pages.push(page);
  expect(pages.map(({ rows }) => encode(rows[0]))).toEqual([encode(value)]);
});

test('a rotated log has one mark, and records that expired unread are an error', async () => {
  const rotate = { items: 10 };
  const log = appendTo(loneLog(newFile), records(0, 35), { rotate });
  const { after } = await resume(log);
  expect(after.files).toMatchObject([{ name: segmentName(log, 30), records: 5 }]);
  appendTo(log, records(35, 65), { rotate });
  const whole = (await resume(log, after, { end: 40 })).after;
  expect((await resume(log, after)).rows).toEqual(records(35, 65));
  await prune(log, { keep: 2 });
  expect((await resume(log, whole)).rows).toEqual(records(40, 65));
  await expect(resume(log, after)).rejects.toEqual(coded('ERR_EXPIRED'));
  const { after: last } = await resume(log, whole);
  appendTo(log, records(0, 5), { rotate, mode: 'overwrite' });
  await expect(resume(log, last)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
});

test('a bookmark outlives a move and an erasure, but not a replacement', async () => {
  const first = appendTo(loneLog(newFile), records(0, 20));
  const { after } = await resume(first);
  const file = newFile();
  renameSync(first, file);
  await erase(appendTo(file, records(20, 25)), { n: { $in: [10, 19] } });
  const read = await resume(file, after);
  expect(read.rows).toEqual(records(20, 25));
  await erase(appendTo(file, records(25, 30)), { n: 3 }, { compact: true });
  await expect(resume(file, read.after)).rejects.toEqual(coded('ERR_FILE_CHANGED', { file }));
});

test.each([openSequence, openDataset])(
  'refresh() after a replacement is an error (%#)',
  async (open) => {
    const file = appendTo(newFile(), records(0, 5));
    const log = open(file);
    await patchFile(file, [{ op: 'remove', path: '/0' }], { kind: 'sequence' });
    expect(() => log.refresh()).toThrow(coded('ERR_FILE_CHANGED', { file }));
    log.close();
  },
);

test('a shard of a log that may grow needs an end', async () => {
  const writer = createWriter(newFile('growing.cbor'));
  for (const record of records(0, 300)) writer.write(record);
  writer.flush();
  const log = openSequence(newFile('growing.cbor'));
  for (const end of [undefined, -1, 301])
    await expect(log.query({ shard: [0, 3], end }).count()).rejects.toThrow(
      /the same `end`, such as 300/,
    );
  expect(await log.query({ shard: [0, 3], end: 300 }).count()).toBe(100);
  const shared = openShared(log.share());
  expect(await shared.query({ shard: [0, 3] }).count()).toBe(100);
  for (const open of [shared, log, writer]) open.close();
});

test('a renamed file is known by what `erase` has left of it', async () => {
  const file = appendTo(join(newFile(), 'b.cbor'), records(0, 5));
  const [folder, renamed] = [dirname(file), join(dirname(file), 'z.cbor')];
  const { after } = await resume(folder);
  renameSync(appendTo(file, records(5, 6)), renamed);
  await erase(renamed, { n: 0 });
  expect((await resume(folder, after)).rows).toEqual(records(5, 6));
  await erase(renamed, { n: { $in: [2, 4] } });
  expect((await resume(folder, after)).rows).toEqual(records(5, 6));
});

describe('in reverse', () => {
  const reverse = true;
  const numbers = (rows) => rows.map(({ n }) => n);

  test('each older record comes once while logs grow and are compressed', async () => {
    const folder = dirname(loneLog(newFile));
    const [lone, rotated] = ['a', 'b'].map((name) => join(folder, `${name}.cbor`));
    const rotate = { items: 700 };
    appendTo(lone, records(0, 1500));
    appendTo(rotated, records(1500, 4000), { rotate });
    const spec = { where: { n: { $nin: [2999, 3000, 1499] } }, reverse, limit: 333 };
    const seen = [];
    for (let page = { rows: [0] }, round = 0; page.rows.length > 0; round++) {
      page = await resume(folder, page.after, spec);
      seen.push(...numbers(page.rows));
      appendTo(rotated, records(9000, 9100), { rotate });
      appendTo(join(folder, `new-${round}.cbor`), records(9000, 9001));
      if (round < 3) appendTo(lone, records(9000, 9010));
      if (round === 3) {
        await compress(segmentName(rotated, 0));
        rmSync(segmentName(rotated, 0), { force: true });
      }
    }
    expect(seen).toEqual(
      range(4000, (n) => 3999 - n).filter((n) => !spec.where.n.$nin.includes(n)),
    );
  });

  test('records that have expired since are no error, since they are the oldest', async () => {
    const log = appendTo(loneLog(newFile), records(0, 100), { rotate: { items: 30 } });
    const { after } = await resume(log, undefined, { reverse, limit: 55 });
    rmSync(segmentName(log, 0));
    expect(numbers((await resume(log, after, { reverse })).rows)).toEqual(range(15, (n) => 44 - n));
    rmSync(segmentName(log, 30));
    expect((await resume(log, after, { reverse })).rows).toEqual([]);
  });

  test.each([
    ['the marked segment', 4],
    ['an earlier segment', 2],
  ])('a gap at %s is an error, since older records remain', async (_, first) => {
    const log = appendTo(loneLog(newFile), records(0, 8), { rotate: { items: 2 } });
    const { after } = await resume(log, undefined, { reverse, limit: 3 });
    rmSync(segmentName(log, first));
    await expect(resume(log, after, { reverse })).rejects.toEqual(coded('ERR_EXPIRED'));
  });

  test('a bookmark keeps its direction', async () => {
    const log = appendTo(newFile(), records(0, 10));
    const back = await resume(log, undefined, { reverse, limit: 3 });
    const forth = await resume(log, undefined, { limit: 3 });
    await expect(resume(log, back.after)).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
    await expect(resume(log, forth.after, { reverse })).rejects.toEqual(
      coded('ERR_INVALID_ARGUMENT'),
    );
  });
});
