// Bookmarks and followers give each record once, or an error.
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { compress, openDataset, prune } from 'cborseek';
import { erase } from 'cborseek/edit';
import { ended } from '../cli/support.mjs';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { coded, range, scratch } from '../support/index.mjs';
import { appendTo, loneLog, records, resume, segmentName } from '../support/logs.mjs';

const newFile = scratch();
const rotate = { items: 10 };

describe('a bookmark', () => {
  test('tells a dump from one that differs only between its first, middle and last rows', async () => {
    const dump = (day) => range(10_000, (n) => ({ n, day: n > 100 && n <= 1100 ? day : 0 }));
    const folder = newFile();
    const first = appendTo(join(folder, '1.cbor'), dump(1));
    const { after } = await resume(folder);
    appendTo(first, dump(2), { mode: 'overwrite' });
    await expect(resume(folder, after)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    renameSync(first, join(folder, '2.cbor'));
    expect((await resume(folder, after)).rows).toHaveLength(10_000);
  });

  test('tells them apart after an erasure in the new one too', async () => {
    const dump = (day) => range(10_000, (n) => ({ n, day: n > 100 && n <= 1100 ? day : 0 }));
    const file = appendTo(loneLog(newFile), dump(1));
    const { after } = await resume(file);
    await erase(appendTo(file, dump(2), { mode: 'overwrite' }), { n: 7 });
    await expect(resume(file, after)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
  });

  test('does not take a new log for a deleted one of its name', async () => {
    const folder = newFile();
    const glob = join(folder, '*/*.cbor');
    appendTo(join(folder, 'd1/app.cbor'), records(0, 35), { rotate });
    const { after } = await resume(glob);
    rmSync(join(folder, 'd1'), { recursive: true });
    appendTo(join(folder, 'd2/app.cbor'), records(100, 165), { rotate });
    expect((await resume(glob, after)).rows).toEqual(records(100, 165));
  });

  test('of a rotated log serves its folder, and a list that has gained a log', async () => {
    const log = appendTo(loneLog(newFile), records(0, 30), { rotate });
    const { after } = await resume(log);
    appendTo(log, records(30, 32), { rotate });
    for (const input of [dirname(log), [0, 10, 20, 30].map((first) => segmentName(log, first))])
      expect((await resume(input, after)).rows).toEqual(records(30, 32));
    expect((await resume([appendTo(newFile(), [1]), log], after)).rows).toEqual([
      1,
      ...records(30, 32),
    ]);
  });

  test('knows renamed files that start alike', async () => {
    const folder = newFile();
    for (const name of 'abc') appendTo(join(folder, `${name}.cbor`), ['header', name, 'end']);
    const { after } = await resume(folder);
    for (const name of 'abc')
      renameSync(join(folder, `${name}.cbor`), join(folder, `old-${name}.cbor`));
    expect((await resume(folder, after)).rows).toEqual([]);
  });

  test('knows a log that has become its first segment', async () => {
    const log = appendTo(loneLog(newFile), records(0, 5));
    const { after } = await resume(log);
    renameSync(log, segmentName(log, 0));
    expect((await resume(appendTo(log, records(5, 25), { rotate }), after)).rows).toEqual(
      records(5, 25),
    );
  });

  test('misses the expired records of a log that it has no mark for', async () => {
    const folder = dirname(appendTo(loneLog(newFile), [1]));
    const { after } = await resume(folder);
    await prune(appendTo(join(folder, 'new.cbor'), records(0, 55), { rotate }), { keep: 1 });
    for (const input of [folder, `${folder}/`])
      await expect(resume(input, after)).rejects.toEqual(coded('ERR_EXPIRED'));
  });

  test('goes on in a folder that has moved, after its own segment was pruned', async () => {
    const log = appendTo(loneLog(newFile), records(0, 10), { rotate });
    const { after } = await resume(log);
    rmSync(segmentName(appendTo(log, records(10, 15), { rotate }), 0));
    const moved = newFile();
    renameSync(dirname(log), moved);
    expect((await resume(join(moved, 'log.cbor'), after)).rows).toEqual(records(10, 15));
  });

  test('stays the size of what is there', async () => {
    const folder = newFile();
    let after;
    for (let n = 0; n < 20; n++) {
      const file = appendTo(join(folder, `${n}.cbor`), [n]);
      const next = await resume(folder, after);
      expect([next.rows, next.after.files.length]).toEqual([[n], 1]);
      after = next.after;
      rmSync(file);
    }
  });
});

describe('tail -f', () => {
  /** Returns what it prints after `first` lines, once `change` has made `more`. */
  async function tail(args, first, change, more) {
    const run = startCborseek(['tail', '-f', '-n', 1, ...args]);
    try {
      await linesPrinted(run, first);
      change();
      await linesPrinted(run, first + more);
      return parseLines(run.stdout).slice(first);
    } finally {
      run.child.kill();
      await run.done;
    }
  }
  const names = ['api', 'auth', 'db', 'web'];
  const byTime = (rows) => rows.sort((a, b) => a.ts - b.ts);
  const at = (n) => ({ ts: 1735689600000 + n });
  const twice = { rotate: { items: 2 } };

  test('follows every log in a folder, and a new one that sorts first', async () => {
    const folder = newFile();
    const add = (name, n) =>
      appendTo(
        join(folder, `${name}.cbor`),
        range(3, (k) => at(3 * n + k)),
        twice,
      );
    names.forEach(add);
    const change = () => ['aaa', ...names].forEach((name, n) => add(name, 4 + n));
    expect(byTime(await tail([folder], 1, change, 15))).toEqual(range(15, (n) => at(12 + n)));
  });

  test('follows segments that a shell has named as one log', async () => {
    const log = appendTo(loneLog(newFile), range(3, at), twice);
    const change = () =>
      appendTo(
        log,
        range(4, (n) => at(3 + n)),
        twice,
      );
    const named = [0, 2].map((first) => segmentName(log, first));
    expect(await tail(named, 1, change, 4)).toEqual(range(4, (n) => at(3 + n)));
  });

  test('merges a new log from its first record', async () => {
    const old = appendTo(loneLog(newFile), [at(0)]);
    const fresh = join(dirname(old), 'fresh.cbor');
    const change = () => [appendTo(fresh, [at(1), at(3)]), appendTo(old, [at(2)])];
    expect(await tail([dirname(old), '--source'], 1, change, 3)).toEqual(
      [fresh, old, fresh].map((source, n) => ({ source, record: at(n + 1) })),
    );
  });

  test('merges on when a log is renamed or deleted', async () => {
    const folder = newFile();
    const [a, b, moved] = ['a', 'b', 'a-1'].map((name) => join(folder, `${name}.cbor`));
    [a, b].forEach((file, n) => appendTo(file, [at(n)]));
    const change = () => {
      renameSync(a, moved);
      rmSync(b);
      [moved, a].forEach((file, n) => appendTo(file, [at(2 + n)]));
    };
    expect(await tail([folder, '--merge'], 2, change, 2)).toEqual([at(2), at(3)]);
  });

  test('ends when an import replaces a rotated log', async () => {
    const [log, input] = [
      appendTo(loneLog(newFile), records(0, 20), { rotate }),
      newFile('in.ndjson'),
    ];
    writeFileSync(input, range(50, (n) => `{"new":${n}}\n`).join(''));
    const run = startCborseek(['tail', '-f', '-n', 1, log]);
    await linesPrinted(run, 1);
    cborseek(['import', input, log, '--force', '--rotate-items', 10]);
    expect(await run.done).toEqual(ended(1, /replaced/));
    expect(parseLines(run.stdout)).toEqual(records(19, 20));
  });
});

test('a follower of a folder stays with a file after a later one appears', async () => {
  const folder = newFile();
  const first = appendTo(join(folder, 'app-0.cbor'), [0]);
  const dataset = openDataset(folder);
  const follower = dataset.follow({ start: 1, pollMs: 1 });
  appendTo(join(folder, 'app-1.cbor'), [1]);
  expect((await follower.next()).value).toBe(1);
  appendTo(first, [2]);
  expect((await follower.next()).value).toBe(2);
  expect([...dataset]).toEqual([0, 1, 2]);
  dataset.close();
});

test('a follower of more logs than stay open gets every record', async () => {
  const folder = newFile();
  const addToEach = (round) =>
    range(40, (n) => appendTo(join(folder, `${n}.cbor`), [40 * round + n]));
  addToEach(0);
  const dataset = openDataset(folder);
  const follower = dataset.follow({ start: dataset.end, pollMs: 1 });
  const seen = [];
  for (const round of [1, 2]) {
    addToEach(round);
    while (seen.length < 40 * round) seen.push((await follower.next()).value);
  }
  expect(seen.sort((a, b) => a - b)).toEqual(range(80, (n) => 40 + n));
  dataset.close();
});

test('a follower waits for a compressed file that is being copied in', async () => {
  const folder = dirname(appendTo(loneLog(newFile), [0]));
  const bytes = readFileSync((await compress(appendTo(newFile(), [1, 2]))).output);
  const dataset = openDataset(folder);
  const next = dataset.follow({ start: 1, pollMs: 1 }).next();
  for (const piece of [bytes.subarray(0, 0), bytes.subarray(0, 30), bytes.subarray(30)]) {
    appendFileSync(join(folder, 'new.cbor.zst'), piece);
    await setTimeout(20);
  }
  expect((await next).value).toBe(1);
  dataset.close();
});
