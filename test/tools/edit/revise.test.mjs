import { appendFileSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import {
  compress,
  createWriter,
  decompress,
  encode,
  openDataset,
  openSequence,
  Raw,
  verify,
} from 'cborseek';
import { erase, patchFile, update } from 'cborseek/edit';
import { cborseek } from '../../support/cli.mjs';
import { coded, fromHex, scratch, seeded, toHex } from '../../support/index.mjs';
import {
  appendTo,
  filesBeside,
  loneLog,
  records,
  recordsOf,
  segmentName,
  unsealed,
} from '../../support/logs.mjs';

const newFile = scratch();

/** The content of every file in a log's folder, decompressed. */
async function contentBeside(log) {
  let content = '';
  for (const [name, bytes] of Object.entries(filesBeside(log))) {
    const plain =
      name.endsWith('.zst') && (await decompress(join(dirname(log), name), newFile())).output;
    content += plain ? readFileSync(plain, 'latin1') : bytes;
  }
  return content;
}

const FORMS = {
  plain: { summarize: ['secret', 'user'] },
  dictionary: { dictionary: true, summarize: ['secret'] },
  rotated: { rotate: { items: 9 }, summarize: ['secret'], dictionary: true },
  'rotated and compressed': { rotate: { items: 9, compress: true } },
  compressed: {},
  crashed: { summarize: ['secret'] },
};

async function store(form, values) {
  const log = loneLog(newFile);
  const writer = createWriter(log, FORMS[form]);
  for (const value of values) writer.write(value);
  if (form === 'crashed') {
    writer.sync();
    const files = Object.entries(filesBeside(log));
    const copy = loneLog(newFile);
    for (const [name, bytes] of files) writeFileSync(join(dirname(copy), name), bytes, 'latin1');
    writer.close();
    return copy;
  }
  await writer.closeAsync();
  if (form !== 'compressed') return log;
  const { output } = await compress(log);
  rmSync(log);
  return output;
}

const rows = fc
  .array(
    fc.record(
      { user: fc.nat(3), http: fc.record({ ip: fc.nat(), ms: fc.double() }), note: fc.string() },
      { requiredKeys: ['user'], noNullPrototype: true },
    ),
    { minLength: 1, maxLength: 40 },
  )
  .map((values) =>
    values.map((value, n) => ({
      ...structuredClone(value),
      secret: `secret-of-${value.user}-${n}`,
      [`key-of-${value.user}`]: n,
    })),
  );

const ACTIONS = {
  erase: [(log, where) => erase(log, where), () => ({})],
  unset: [
    (log, where) => update(log, where, { $unset: ['secret', 'http.ip', `key-of-${where.user}`] }),
    (row) => {
      delete row.secret;
      delete row.http?.ip;
      delete row[`key-of-${row.user}`];
      return row;
    },
  ],
  'set and rename': [
    (log, where) =>
      update(log, where, {
        $set: { secret: null, 'http.new.deep': [1] },
        $rename: { note: 'moved.note', [`key-of-${where.user}`]: 'key' },
      }),
    ({ note, ...row }) => {
      const { [`key-of-${row.user}`]: key, ...rest } = row;
      return {
        ...rest,
        key,
        secret: null,
        http: { ...row.http, new: { deep: [1] } },
        ...(note !== undefined && { moved: { note } }),
      };
    },
  ],
};

test.each(Object.keys(FORMS))(
  'a %s log ends as in plain JavaScript, and keeps no erased value',
  async (form) => {
    await fc.assert(
      fc.asyncProperty(
        rows,
        fc.nat(3),
        fc.constantFrom(...Object.values(ACTIONS)),
        async (values, user, [run, model]) => {
          const log = await store(form, values);
          const matched = values.filter((row) => row.user === user).length;
          expect(await run(log, { user })).toEqual({ matched, changed: matched, left: [] });
          expect(recordsOf(log)).toEqual(
            values.map((row) => (row.user === user ? model(structuredClone(row)) : row)),
          );
          expect(await contentBeside(log)).not.toMatch(new RegExp(`(secret|key)-of-${user}`));
          const dataset = openDataset(log);
          for (const file of dataset.files) expect((await verify(file)).problems).toEqual([]);
          dataset.close();
          const files = filesBeside(log);
          expect((await run(log, { user })).changed).toBe(0);
          expect(filesBeside(log)).toEqual(files);
        },
      ),
      seeded(15),
    );
  },
);

test('a large log keeps its index and its other bytes, and `compact` drops the places', async () => {
  const all = records(0, 30_000);
  const file = appendTo(newFile(), all, { stride: 4, summarize: ['n'] });
  const where = { n: { $in: [0, 17, 15_000, 29_999] } };
  expect(await erase(file, where, { dryRun: true })).toMatchObject({ matched: 4, changed: 4 });
  await erase(file, where, { compact: true });
  const kept = all.filter(({ n }) => !where.n.$in.includes(n));
  expect(
    readFileSync(file).equals(
      readFileSync(appendTo(newFile(), kept, { stride: 4, summarize: ['n'] })),
    ),
  ).toBe(true);
});

test.each([
  [
    'long heads and floats',
    'b802 6161 1800 6162 fb4000000000000000',
    { $set: { a: 1 } },
    'b802 6161 01 6162 fb4000000000000000',
  ],
  ['an indefinite map', 'bf 6161 01 ff', { $rename: { a: 'b' } }, 'bf 6162 01 ff'],
  ['equal keys, unset', 'a3 6161 01 6162 02 6161 03', { $unset: ['a'] }, 'a1 6162 02'],
  ['equal keys, set', 'a2 6161 01 6161 03', { $set: { a: 2 } }, 'a1 6161 02'],
  [
    'a dotted key and its rival',
    'a2 63612e62 01 6161 a1 6162 02',
    { $unset: ['a.b'] },
    'a1 6161 a0',
  ],
  ['a keyword', 'a1 d827623a61 01', { $set: { a: 2 } }, 'a1 d827623a61 02'],
  [
    'maps in an array',
    'a1 6161 83 a1616201 05 a1616202',
    { $unset: ['a.b'] },
    'a1 6161 83 a0 05 a0',
  ],
  ['elements', 'a1 6161 82 01 02', { $unset: ['a.0'], $set: { '/a/-1': 3 } }, 'a1 6161 82 f6 03'],
  ['a tagged map', 'd90103 a1 01 02', { $set: { 1: 3, b: 4 } }, 'd90103 a2 01 03 6162 04'],
])('update: %s', async (_, before, changes, after) => {
  const file = appendTo(newFile(), [new Raw(fromHex(before))]);
  await update(file, {}, changes, { all: true });
  const log = openSequence(file);
  expect(toHex(log.cursor(0).raw())).toBe(toHex(fromHex(after)));
  log.close();
});

test('what cannot be done changes nothing', async () => {
  const file = appendTo(loneLog(newFile), [{ a: {} }, { a: 1 }]);
  const files = filesBeside(file);
  const all = { all: true };
  await expect(update(file, {}, { $set: { 'a.b': 1 } }, all)).rejects.toEqual(
    coded('ERR_WRONG_TYPE', { file, item: 1 }),
  );
  for (const refused of [
    () => erase(file, { a: { $elemMatch: { $contains: '' } } }),
    () => erase(file, {}),
    ...['$search', '$contains', '$startsWith', '$regex'].map(
      (test) => () => erase(file, { a: { [test]: '' } }),
    ),
    () => erase(file, { $and: [{}] }),
    () => erase(file, undefined, all),
    () => erase(file, { a: undefined }),
    () => update(file, {}, { a: 1 }, all),
    () => update(file, {}, { $set: { '': 1 } }, all),
    () => update(file, {}, { $rename: { a: 'b', b: 'a' } }, all),
    () => update(file, {}, { $set: { 'a.b': 1 }, $unset: ['/a'] }, all),
  ])
    await expect(refused()).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
  const writer = createWriter(file, { mode: 'append' });
  await expect(erase(file, { a: 1 }, { ignoreDoubts: true })).rejects.toEqual(coded('ERR_LOCKED'));
  writer.close();
  expect(filesBeside(file)).toEqual(files);
});

test('torn tails and abandoned copies go, though nothing in them can match', async () => {
  const file = loneLog(newFile);
  const torn = encode({ user: 'secret', more: 1 }).subarray(0, -1);
  writeFileSync(file, Buffer.concat([unsealed(records(0, 5)), torn]));
  appendTo(file, [], { stride: 0, checksums: false });
  appendFileSync(file, torn);
  writeFileSync(join(dirname(file), '.log.cbor.tmp'), torn);
  writeFileSync(`${file}.damaged-7`, 'kept');
  await expect(erase(file, { user: 'secret' })).rejects.toMatchObject({
    code: 'ERR_INCOMPLETE',
    matched: 0,
    changed: 0,
    left: [{ file: `${file}.damaged-7`, reason: 'damaged' }],
  });
  expect(await contentBeside(file)).not.toMatch('secret');
  expect(recordsOf(file)).toEqual(records(0, 5));
});

test('in a rotated log only segments with a match are rewritten, and a live one is left', async () => {
  const log = loneLog(newFile);
  const writer = createWriter(log, { rotate: { items: 10 } });
  for (const record of records(0, 25)) writer.write(record);
  writer.flush();
  const [first, second, live] = [0, 10, 20].map((start) => segmentName(log, start));
  utimesSync(second, 1000, 1000);
  const { ino } = statSync(first);
  const args = ['erase', log, '-w', '{"n":{"$in":[12,22]}}'];
  expect(cborseek(args)).toMatchObject({
    status: 3,
    stdout: '{"matched":2,"changed":1}\n',
    stderr: expect.stringContaining(`left ${live}`),
  });
  expect([statSync(first).ino, statSync(second).mtimeMs]).toEqual([ino, 1e6]);
  writer.close();
  expect(cborseek(args)).toMatchObject({ status: 0, stdout: '{"matched":1,"changed":1}\n' });
  expect(recordsOf(log).filter(({ n }) => n === undefined)).toEqual([{}, {}]);

  for (const name of [log, second])
    expect(cborseek(['erase', name, '-w', 'n=1', '--compact']).status).toBe(2);
  const remove = [{ op: 'remove', path: '/0' }];
  await expect(patchFile(second, remove, { kind: 'sequence' })).rejects.toEqual(
    coded('ERR_UNSUPPORTED'),
  );
  await patchFile(live, remove, { kind: 'sequence' });
  expect(recordsOf(log)).toHaveLength(24);
});

test('a segment that is missing between two others is reported, and the rest are changed', async () => {
  const log = appendTo(loneLog(newFile), records(0, 8), { rotate: { items: 2 } });
  for (const first of [0, 4]) rmSync(segmentName(log, first));
  const left = [{ file: segmentName(log, 4), reason: 'missing' }];
  const where = { n: { $in: [3, 4, 6] } };
  expect(await erase(log, where, { dryRun: true })).toEqual({ matched: 2, changed: 2, left });
  const incomplete = coded('ERR_INCOMPLETE', { changed: 2, left });
  await expect(update(log, where, { $unset: ['text'] })).rejects.toEqual(incomplete);
  await expect(erase(log, where)).rejects.toEqual(incomplete);
});

test('the verbs want a condition, and take values as JSON or text', () => {
  const file = appendTo(newFile(), [{ a: 1, b: 2, c: 3 }, { a: 2 }]);
  expect(cborseek(['erase', file])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--all'),
  });
  expect(cborseek(['erase', file, '--all', '--dry-run']).stdout).toBe(
    '{"matched":2,"changed":2}\n',
  );
  expect(cborseek(['erase', file, '-w', 'typo=1']).stderr).toMatch(/typo/);
  const sets = ['t=[gone]', 'n=9007199254740993', 'q="1"', 'm={"x":null}'].flatMap((set) => [
    '--set',
    set,
  ]);
  expect(
    cborseek(['update', file, '-w', 'a=1', ...sets, '--unset', 'b', '--rename', 'c=d']).status,
  ).toBe(0);
  expect(recordsOf(file)).toEqual([
    { a: 1, d: 3, t: '[gone]', n: 9007199254740993n, q: '1', m: { x: null } },
    { a: 2 },
  ]);
});

test('the other form of a file is reported while it holds a match', async () => {
  const file = appendTo(loneLog(newFile), [{ user: 1 }, { user: 2 }]);
  const { output } = await compress(file);
  await expect(erase(file, { user: 1 })).rejects.toMatchObject({
    left: [{ file: output, reason: 'copy' }],
  });
  expect(await erase(output, { user: 1 })).toEqual({ matched: 1, changed: 1, left: [] });
});

test('segments that are being compressed are erased or reported', async () => {
  const file = loneLog(newFile);
  const writer = createWriter(file, { mkdir: true, rotate: { items: 100, compress: true } });
  for (let n = 0; n < 1500; n++) writer.write({ n, gone: n % 100 === 0 });
  writer.flush();
  const { changed, left } = await erase(file, { gone: true }).catch((incomplete) => incomplete);
  await writer.closeAsync();
  const rest = await erase(file, { gone: true });
  expect([changed + rest.changed, rest.left]).toEqual([15, []]);
  expect(left.length).toBeGreaterThanOrEqual(rest.changed);
});
