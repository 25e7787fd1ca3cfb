// A slip in a filter or a change must not destroy records.
import { appendFileSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compress, createWriter, encode, openDataset, openSequence, prune } from 'cborseek';
import { erase, IncompleteError, update } from 'cborseek/edit';
import { ended, records as printed } from '../../cli/support.mjs';
import { cborseek, parseLines } from '../../support/cli.mjs';
import { coded, range, root, scratch } from '../../support/index.mjs';
import {
  appendTo,
  filesBeside,
  loneLog,
  recordsOf,
  segmentName,
  unsealed,
} from '../../support/logs.mjs';

const newFile = scratch();
const sample = parseLines(readFileSync(join(root, 'examples/events.ndjson'), 'utf8'));
const logOf = (values, options) => appendTo(loneLog(newFile), values, options);

test.each([
  [['-w', 'levle!=error'], /levle/],
  [['-w', 'level!=error|warn'], /one value/],
  [['-w', 'level!=error or warn'], /one value/],
  [['-w', 'level!=err*'], /no wildcards/],
  [['-w', 'level!=error,service=api'], /one value/],
  [['-w', 'level!=error or level!=warn'], /leaves out nothing/],
  [['-w', 'service=api, auth'], /may be meant as one text/],
  [['-w', 'level!=error service=api'], /one value/],
  [['-w', 'level!=error;service=api'], /one value/],
  [['-w', 'level!='], /one value/],
  [['--since', '12345'], /neither a date/],
  [['--until', '2024010112'], /could be a date/],
])('erase %j changes nothing', (flags, message) => {
  const log = logOf(sample);
  const before = filesBeside(log);
  expect(cborseek(['erase', log, ...flags])).toEqual(ended(2, message));
  expect(filesBeside(log)).toEqual(before);
});

test('a doubted filter is refused by the library too, unless it is meant', async () => {
  const log = logOf(sample);
  const where = { levle: { $ne: 'error' } };
  await expect(erase(log, where)).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
  await expect(update(log, where, { $set: { a: 1 } })).rejects.toThrow(/ignoreDoubts/);
  expect(recordsOf(log)).toEqual(sample);
  expect(await erase(log, where, { ignoreDoubts: true })).toMatchObject({ changed: 1000 });
});

test('a field that only one late record has is no slip', async () => {
  const log = logOf([
    ...range(30_000, (n) => ({ n })),
    { user: 1 },
    ...range(30_000, (n) => ({ n })),
  ]);
  expect(await erase(log, { user: 1 })).toMatchObject({ changed: 1 });
});

test('an odd value that a record has, a backfill and a gap are no slips', async () => {
  const log = logOf([{ msg: 'a b' }, { msg: 'gone' }, { msg: 'c' }], { rotate: { items: 1 } });
  rmSync(segmentName(log, 1));
  await expect(update(log, { v: { $exists: false } }, { $set: { v: 1 } })).rejects.toMatchObject({
    changed: 2,
  });
  expect(cborseek(['erase', log, '-w', 'msg!=a b'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining(`left ${segmentName(log, 1)}: this segment is missing`),
  });
  expect(recordsOf([0, 2].map((first) => segmentName(log, first)))).toEqual([
    { msg: 'a b', v: 1 },
    {},
  ]);
});

test('times that are text are ordered only against a time', () => {
  const values = range(5, (day) => ({ time: `2025-01-0${day + 1}T00:00:00Z` }));
  const log = logOf(values);
  expect(cborseek(['erase', log, '-w', 'time<yesterday'])).toEqual(ended(2, /time/));
  expect(recordsOf(log)).toEqual(values);
});

test.each([
  ['1735689615', 250],
  ['1735689615000', 250],
  ['1735689615000000', 250],
  ['20260101', 0],
  ['20250101', 1000],
])('--since %s is a time in whatever unit', (since, count) => {
  const { stdout } = cborseek(['erase', logOf(sample), '--since', since]);
  expect(parseLines(stdout)).toEqual([{ matched: count, changed: count }]);
});

test.each([{ $or: [{ n: 1 }, {}] }, { n: { $nin: [] } }, { $not: { n: { $in: [] } } }])(
  '%j is true of any record',
  async (where) => {
    await expect(erase(logOf([{ n: 1 }, { n: 2 }]), where)).rejects.toThrow(/all: true/);
  },
);

test('a rename replaces no field, in any segment', async () => {
  const values = [{ msg: 'a' }, { msg: 'b' }, { msg: 'c', message: 'kept' }];
  const log = logOf(values, { rotate: { items: 1 } });
  await expect(update(log, {}, { $rename: { msg: 'message' } }, { all: true })).rejects.toEqual(
    coded('ERR_DUPLICATE_KEY'),
  );
  expect(recordsOf(log)).toEqual(values);
});

test.each(['1.10', '1234e56'])('--set v=%s over text is refused with both spellings', (text) => {
  const log = logOf([{ v: '1.9' }]);
  const { status, stderr } = cborseek(['update', log, '--all', '--set', `v=${text}`]);
  const [asText, asNumber] = Array.from(stderr.matchAll(/--set '(.*?)'/g), ([, pair]) => pair);
  expect([status, recordsOf(log)]).toEqual([2, [{ v: '1.9' }]]);
  cborseek(['update', log, '--all', '--set', asText]);
  expect(recordsOf(log)).toEqual([{ v: text }]);
  cborseek(['update', log, '--all', '--set', asNumber]);
  expect(printed(['cat', log])).toEqual([{ v: Number(text) }]);
});

test.each([false, true])('erased records stay empty, with dictionary: %s', async (dictionary) => {
  const log = logOf([{ n: 1 }, { n: 2 }], { dictionary });
  await erase(log, { n: 1 });
  await update(log, {}, { $set: { seen: true } }, { all: true });
  expect(recordsOf(log)).toEqual([{}, { n: 2, seen: true }]);
});

describe('an erased value', () => {
  const secret = { user: 'secret' };
  const holders = (log) =>
    Object.keys(filesBeside(log)).filter((name) => filesBeside(log)[name].includes('secret'));

  test('goes from what a killed job left of a pruned segment', async () => {
    const log = logOf([secret, secret, secret, { user: 'b' }], { rotate: { items: 1 } });
    await prune(log, { keep: 1 });
    const first = segmentName('log.cbor', 0);
    for (const name of [
      `.${first}.tmp`,
      `.${first}.zst.plain.tmp`,
      `.${first}.checkpoint`,
      `${first}.torn-3`,
    ])
      writeFileSync(join(dirname(log), name), encode(secret));
    await erase(log, secret);
    expect(holders(log)).toEqual([]);
  });

  test('goes from the checkpoint beside a compressed file, and from a torn tail inside it', async () => {
    const log = loneLog(newFile);
    writeFileSync(log, unsealed([{ user: 'a' }]));
    appendFileSync(log, encode({ ...secret, more: 1 }).subarray(0, -1));
    const { output } = await compress(log);
    rmSync(log);
    writeFileSync(join(dirname(log), '.log.cbor.checkpoint'), 'secret');
    await erase(output, secret);
    const reader = openSequence(output);
    expect([holders(log), reader.info().tornBytes, [...reader]]).toEqual([[], 0, [{ user: 'a' }]]);
    reader.close();
  });

  test('is looked for in what a failed pipe left, and in no file of another log', async () => {
    const log = logOf([secret]);
    const partial = appendTo(`${log}.partial-1`, [secret]);
    writeFileSync(join(dirname(log), '.other.cbor.checkpoint'), 'secret');
    await expect(erase(log, secret)).rejects.toMatchObject({ left: [{ file: partial }] });
    await erase(partial, secret);
    await erase(log, secret);
    expect(holders(log)).toEqual(['.other.cbor.checkpoint']);
  });

  test('that stays anywhere is an error, after all else is done', async () => {
    const log = loneLog(newFile);
    const writer = createWriter(log, { rotate: { items: 1 } });
    for (let n = 0; n < 4; n++) writer.write(secret);
    writer.flush();
    await prune(log, { keep: 2 });
    writeFileSync(`${segmentName(log, 0)}.damaged-0`, encode(secret));
    linkSync(segmentName(log, 1), newFile());
    const error = await erase(log, secret).catch((caught) => caught);
    writer.close();
    expect(error).toBeInstanceOf(IncompleteError);
    expect(error).toMatchObject({ code: 'ERR_INCOMPLETE', matched: 3, changed: 2 });
    expect(error.left.map(({ reason }) => reason).sort()).toEqual(['damaged', 'link', 'locked']);
    const dataset = openDataset(log);
    expect([...dataset]).toEqual([{}, {}, secret]);
    dataset.close();
    expect(cborseek(['erase', log, '-w', 'user=secret'])).toEqual(ended(3, /left .*damaged-0: /));
  });
});

test('a damaged segment keeps neither the guard nor the change from the others', async () => {
  const log = logOf(
    range(300, (id) => ({ id })),
    { rotate: { items: 100 } },
  );
  const damaged = segmentName(log, 100);
  const bytes = readFileSync(damaged);
  bytes[50] ^= 1;
  writeFileSync(damaged, bytes);
  await expect(erase(log, { di: { $ne: 1 } })).rejects.toThrow(/checksum/);
  await expect(erase(log, { id: { $lt: 2 } })).rejects.toThrow(/checksum/);
  expect(recordsOf(segmentName(log, 0)).slice(0, 3)).toEqual([{}, {}, { id: 2 }]);
});
