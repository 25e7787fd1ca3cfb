// What releases wrote and offered. No file in test/frozen ever changes, but flags.txt may grow.
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  compress,
  createWriter,
  decode,
  openDataset,
  openDocument,
  openSequence,
  verify,
} from 'cborseek';
import { FieldDictionary, openDocuments } from 'cborseek/cbson';
import { openJournal } from 'cborseek/edit';
import { openRemote } from 'cborseek/remote';
import { sourceOf } from './remote/support.mjs';
import { cborseek } from './support/cli.mjs';
import { range, root, scratch } from './support/index.mjs';
import { appendTo, recordsOf } from './support/logs.mjs';
import { zstd } from './support/zstd.mjs';

const newFile = scratch();
const frozen = (name) => join(root, 'test/frozen', name);
const linesOf = (name) => readFileSync(frozen(name), 'utf8').trimEnd().split('\n');
const records = linesOf('records.ndjson').map((line) => JSON.parse(line));

const PLAIN_LOGS = [
  'plain.cbor',
  'summarized.cbor',
  'summarized-2.cbor',
  'dictionary.cbor',
  'summed.cbor',
  'worded.cbor',
];

test.each([...PLAIN_LOGS, 'compressed.cbor.zst'])('%s reads through its index', async (name) => {
  const log = openSequence(frozen(name), { index: 'verify' });
  expect(log.info().index).toBe('used');
  expect([...log.values({ reverse: true })]).toEqual(records.toReversed());
  log.close();
  expect(await verify(frozen(name))).toMatchObject({ ok: true });
});

test.each(PLAIN_LOGS)('%s can be appended to', async (name) => {
  const file = newFile();
  copyFileSync(frozen(name), file);
  const writer = createWriter(file, { mode: 'append' });
  writer.write(records[0]);
  writer.close();
  expect([...openSequence(file)]).toEqual([...records, records[0]]);
  expect(await verify(file)).toMatchObject({ ok: true });
});

test('word filters still rule blocks out', () => {
  const log = openSequence(frozen('worded.cbor'));
  const search = (text) => log.query({ where: { $search: { text, word: true } } });
  expect(search('zebra').explain()).toMatchObject({ blocksRead: 0 });
  expect([...search(records.at(-1).level)]).toEqual([records.at(-1)]);
  log.close();
});

test.each(['summarized.cbor', 'summarized-2.cbor'])('the summaries of %s still answer', (name) => {
  const log = openSequence(frozen(name));
  const last = records.at(-1);
  for (const where of [{ id: last.id }, { n: { $gte: last.n } }, { level: last.level }]) {
    expect([...log.query({ where })]).toEqual([last]);
    expect(log.query({ where }).explain()).toMatchObject({ blocksSkipped: 1 });
  }
});

const stripedRecord = (n) => ({
  ts: new Date(1_735_689_600_000 + n * 1000).toISOString(),
  level: n % 50 === 0 ? 'error' : 'info',
  id: `k${(n * 7919) % 3001}`,
  ms: (n % 97) / 4,
  ...(n % 40 === 0 && { retries: n % 3 }),
  msg: `${n === 2500 ? 'zebra' : 'request'} ${'was served '.repeat(6)}`,
});

test.each(['striped.cbor', 'striped.cbor.zst'])('the stripes of %s still answer', async (name) => {
  const log = openSequence(frozen(name));
  expect([...log]).toEqual(range(3000, stripedRecord));
  const spec = {
    by: [{ path: '$time', ms: 1_200_000 }],
    fields: { ms: { sum: 'ms' }, retries: { sum: 'retries' } },
  };
  const errors = (some) => some.query({ where: { level: 'error' } });
  const scanned = openSequence(frozen(name), { index: 'ignore' });
  expect(await errors(log).aggregate(spec)).toEqual(await errors(scanned).aggregate(spec));
  expect(errors(log).explain(spec).columns).toEqual(['level', 'ms', 'retries', 'ts']);
  const zebra = log.query({ where: { msg: { $search: { text: 'zebra', word: true } } } });
  expect([[...zebra], zebra.explain().blocksRead]).toEqual([[stripedRecord(2500)], 1]);
  for (const some of [log, scanned]) some.close();
  expect(await verify(frozen(name))).toMatchObject({ ok: true });
});

test('a log with stripes can be appended to, and its filters still find an id', async () => {
  const file = newFile();
  copyFileSync(frozen('striped.cbor'), file);
  const log = openSequence(appendTo(file, [{}]));
  const query = log.query({ where: { id: stripedRecord(1234).id } });
  expect([[...query], log.length]).toEqual([[stripedRecord(1234)], 3001]);
  expect(query.explain().recordsRead).toBeLessThan(600);
  log.close();
  expect(await verify(file)).toMatchObject({ ok: true });
});

test('the stripe file of a live log still serves readers and the next writer', async () => {
  const file = join(newFile(), 'log.cbor');
  cpSync(frozen('live-3'), dirname(file), { recursive: true });
  const log = openSequence(file);
  expect(log.info().stripes).toMatchObject({ outside: 1, records: 32_768 });
  expect(log.query({ where: { n: 7 } }).explain().blocksSkipped).toBe(63);
  log.close();
  expect(recordsOf(appendTo(file, [{}]))).toEqual([...range(33_001, (n) => ({ n: n >> 9 })), {}]);
  expect(await verify(file)).toMatchObject({ ok: true });
});

test('compressing a log from before stripes gives it some', async () => {
  const plain = newFile();
  writeFileSync(plain, zstd(readFileSync(frozen('long.cbor.zst')), '-d'));
  const { output } = await compress(plain);
  const log = openSequence(output);
  expect(log.info().stripes).toMatchObject({ records: 270_000, filters: ['id'] });
  expect([...log.query({ where: { id: 'k77777' } })]).toEqual([{ id: 'k77777' }]);
  log.close();
  expect(await verify(output)).toMatchObject({ ok: true });
});

test('the outline, the pages of anchors and the rows of filters still spare fetching', async () => {
  const bytes = readFileSync(frozen('long.cbor.zst'));
  const log = await openRemote(sourceOf(bytes));
  const [{ extensions }] = await log.info();
  expect(extensions).toEqual(expect.arrayContaining(['anchorPages', 'filterRows:id', 'outline']));
  expect(await log.getMany([0, 119_999, -1])).toEqual([{ id: 'k0' }, { id: 'k119999' }, {}]);
  const query = log.query({ where: { id: 'k77777' } });
  expect(await query.explain()).toMatchObject({ blocksRead: 1 });
  expect(await query.toArray()).toEqual([{ id: 'k77777' }]);
  log.close();
  expect(await verify(frozen('long.cbor.zst'))).toMatchObject({ ok: true, items: 270_000 });
});

test('the directory of a seek table still spares fetching the table', async () => {
  const log = await openRemote(sourceOf(readFileSync(frozen('frames.cbor.zst'))));
  expect(await log.get(-1, 'n')).toBe(8099);
  const [{ compression }] = await log.info();
  expect(log.transfer().bytes).toBeLessThan(12 * compression.frames);
  log.close();
  expect(await verify(frozen('frames.cbor.zst'))).toMatchObject({ ok: true, items: 8100 });
});

test.each([
  ['single.cbor', undefined],
  ['series.cbor', { items: 10 }],
])('the marker of %s still hides a killed append, which a writer takes back', (name, rotate) => {
  const folder = newFile();
  cpSync(frozen('killed'), folder, { recursive: true });
  const log = join(folder, name);
  expect(recordsOf(log)).toEqual(records.slice(0, 15));
  appendTo(log, records.slice(100, 130), { rotate });
  expect(recordsOf(log)).toEqual([...records.slice(0, 15), ...records.slice(100, 130)]);
  expect(readdirSync(folder).filter((file) => file.startsWith(`.${name.slice(0, 6)}`))).toEqual([]);
});

test.each([
  ['single.cbor', 15, undefined],
  ['series.cbor', 45, { items: 10 }],
])('the guard or the plan of %s still says what was committed', (name, count, rotate) => {
  const folder = newFile();
  cpSync(frozen('killed-3'), folder, { recursive: true });
  const log = join(folder, name);
  expect(recordsOf(log)).toEqual(records.slice(0, count));
  appendTo(log, records.slice(100, 130), { rotate });
  expect(recordsOf(log)).toEqual([...records.slice(0, count), ...records.slice(100, 130)]);
  expect(readdirSync(folder).filter((file) => file.startsWith(`.${name.slice(0, 6)}`))).toEqual([]);
});

function bookmarkOf(file, kind, folder) {
  const bookmark = JSON.parse(readFileSync(frozen(file), 'utf8'))[kind];
  for (const mark of bookmark.files) mark.name = join(folder, mark.name.slice('/logs/'.length));
  return bookmark;
}

describe.each(['bookmarks.json', 'bookmarks-3.json'])('in %s', (file) => {
  test.each([
    ['folder', '', [100, 101]],
    ['file', 'a.cbor', [100]],
    ['rotated', 'b.cbor', [101]],
  ])('the bookmark of a %s still resumes', (kind, name, unread) => {
    const folder = newFile();
    appendTo(join(folder, 'a.cbor'), [...records.slice(0, 30), records[100]]);
    const rotate = { items: 10 };
    appendTo(join(folder, 'b.cbor'), [...records.slice(30, 55), records[101]], { rotate });
    const log = openDataset(join(folder, name));
    expect([...log.query({ after: bookmarkOf(file, kind, folder) })]).toEqual(
      unread.map((n) => records[n]),
    );
    log.close();
  });

  test('a bookmark still knows a log after its revision', () => {
    const revised = join(newFile(), 'a.cbor');
    cpSync(frozen('revised.cbor'), revised);
    const log = openSequence(appendTo(revised, [records[100]]));
    expect([log.at(3), log.info().extensions]).toEqual([{}, expect.arrayContaining(['revisions'])]);
    expect([...log.query({ after: bookmarkOf(file, 'file', dirname(revised)) })]).toEqual([
      records[100],
    ]);
    log.close();
  });
});

test('a checkpoint still describes its log', () => {
  const log = openSequence(frozen('live.cbor'));
  expect(log.info().summedBytes).toBe(readFileSync(frozen('live.cbor')).length);
  expect([...log.values({ reverse: true })]).toEqual(records.toReversed());
  expect(log.query({ where: { id: records.at(-1).id } }).explain().blocksSkipped).toBe(1);
});

test.each(['summarized.cbor', 'summed.cbor'])('%s still shows a changed letter', async (name) => {
  const file = newFile();
  const bytes = readFileSync(frozen(name));
  bytes[bytes.indexOf('info')] ^= 1;
  writeFileSync(file, bytes);
  expect(await verify(file)).toMatchObject({ ok: false });
});

test('the segments of a rotated log keep their positions', () => {
  const log = openDataset(frozen('rotated.cbor'));
  expect([log.start, log.end]).toEqual([20, 50]);
  expect([...log]).toEqual(records.slice(20, 50));
});

test.each(['document.cbor', 'shaped-arrays.cbor', 'shaped-maps.cbor'])('%s reads', (name) => {
  const rows = records.slice(0, 100);
  expect(decode(readFileSync(frozen(name)))).toEqual({ rows });
  const document = openDocument(frozen(name), { index: 'verify' });
  expect(document.info().index).toBe('used');
  expect(document.root.get('rows', 99).value()).toEqual(rows[99]);
});

test.each(['journal.cbor', 'summed-journal.cbor'])('%s folds', (name) => {
  const journal = openJournal(frozen(name));
  expect(journal.patches).toBe(2);
  expect(journal.value()).toEqual({ owner: 'bob', rows: records.slice(1, 4) });
});

test('a field dictionary names its documents', () => {
  const names = FieldDictionary.open(frozen('fields.names'), { readOnly: true });
  expect([...openDocuments(frozen('documents.cbson'), names)]).toEqual(records.slice(0, 10));
});

test.each(linesOf('flags.txt').map((line) => line.split(/ (.*)/, 2)))(
  '`cborseek %s` has the flags that it had',
  (verb, flags) => {
    const offered = cborseek([verb, '--help']).stdout.match(/(?<=^ {2}(?:-\w, )?)--?[\w-]+/gm);
    expect(offered).toEqual(expect.arrayContaining(flags.split(' ')));
  },
);

test.each(['cborseek', 'cborseek/cbson', 'cborseek/edit'])(
  'the classes and functions of %s print under their own names',
  async (entry) => {
    const exported = Object.entries(await import(entry)).filter(
      ([, value]) => value instanceof Function,
    );
    expect(exported.length).toBeGreaterThan(3);
    expect(exported.map(([, { name }]) => name)).toEqual(exported.map(([name]) => name));
  },
);
