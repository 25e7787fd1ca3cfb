import {
  chmodSync,
  existsSync,
  fstatSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter, openSequence, recover, seal, verify } from 'cborseek';
import { openJournal, patchFile, poke } from 'cborseek/edit';
import { coded, range, scratch } from '../support/index.mjs';
import { offsetsOf, record, records, unsealed } from '../support/logs.mjs';
import { bitFlipped } from '../tools/repair/support.mjs';
import { inOwnFolder, siblings, until, withDisk, writeLog } from './support.mjs';

const newFile = scratch();
const values = records(0, 30_000);
const offsets = offsetsOf(values);
const sideOf = (file) => join(dirname(file), '.log.cbor.checkpoint');
const change = (file, edit) => writeFileSync(file, edit(readFileSync(file)));

/** What a kill would leave of a log, in a folder of its own. */
function crashOf(file) {
  const copy = inOwnFolder(newFile);
  writeFileSync(copy, readFileSync(file));
  writeFileSync(sideOf(copy), readFileSync(sideOf(file)));
  return copy;
}

function crashed(some = values, options, file = inOwnFolder(newFile)) {
  const writer = createWriter(file, options);
  for (const value of some) writer.write(value);
  writer.sync();
  const copy = crashOf(file);
  writer.close();
  expect(siblings(file)).toEqual(['log.cbor']);
  return copy;
}

test.each([{}, { dictionary: true, stride: 5 }])(
  'a live log with %j is opened without a scan',
  (options) => {
    const file = crashed(values, options);
    // No scan gets past this byte.
    const at = openSequence(file).cursor(10).offset;
    change(file, (bytes) => bytes.fill(0xfc, at, at + 1));
    const log = openSequence(file);
    expect([log.length, log.at(-1), log.at(15_000)]).toEqual([
      30_000,
      record(29_999),
      record(15_000),
    ]);
    expect(() => log.at(10)).toThrow(coded('ERR_DAMAGED'));
    const writer = createWriter(file, { mode: 'append' });
    expect(writer.length).toBe(30_000);
    writer.close();
    expect(() => openSequence(file).at(10)).toThrow(coded('ERR_DAMAGED'));
  },
);

test('its full stripes rule blocks out, and the records after them are read', async () => {
  const file = inOwnFolder(newFile);
  const writer = createWriter(file);
  for (const value of records(0, 70_000)) writer.write(value);
  writer.flush();
  writer.abandon();
  const log = openSequence(file);
  for (const n of [5, 50_000, 69_999]) {
    const query = log.query({ where: { n } });
    expect([[...query], await query.count()]).toEqual([[record(n)], 1]);
    expect(query.explain().recordsRead).toBeLessThan(8000);
  }
  const { unreadable, ranges } = log.summaries().find(({ path }) => path === 'n');
  expect(ranges.number.max + 1 + unreadable).toBe(70_000);
});

test.each([{}, { summarize: ['n', 'text'], dictionary: true }, { nodes: 'all', stride: 2 }])(
  'crashes and appends with %j end in the bytes of one write',
  (options) => {
    const some = range(9000, (n) => (n % 1000 === 7 ? { list: range(200) } : record(n)));
    let file = writeLog(inOwnFolder(newFile), some.slice(0, 700), options);
    const { nodes } = options;
    for (const [start, end] of [
      [700, 701],
      [701, 8000],
      [8000, 9000],
    ])
      file = crashed(some.slice(start, end), { mode: 'append', nodes }, file);
    writeLog(file, [], { mode: 'append', nodes });
    expect(readFileSync(file).equals(readFileSync(writeLog(newFile(), some, options)))).toBe(true);
  },
);

describe('a checkpoint changes no answer', () => {
  const some = values.slice(0, 1500);
  const answers = (file) => {
    const log = openSequence(file);
    try {
      return [log.length, log.at(-1), [...log.query({ where: { n: 600 } })]];
    } finally {
      log.close();
    }
  };

  test('if it is cut or damaged anywhere', () => {
    const file = crashed(some, { summarize: ['n'] });
    const [side, expected] = [readFileSync(sideOf(file)), answers(file)];
    for (let at = 0; at < side.length; at += at < 600 ? 1 : 61) {
      for (const bytes of [side.subarray(0, at), bitFlipped(side, at, at % 8)]) {
        writeFileSync(sideOf(file), bytes);
        expect(answers(file)).toEqual(expected);
      }
    }
  });

  test.each([
    ['other records', records(2000, 4000)],
    ['the same records, and then others', [...some.slice(0, 1000), ...records(2000, 3000)]],
    ['fewer records', some.slice(0, 700)],
  ])('if the log now has %s', async (_, others) => {
    const file = crashed(some);
    writeFileSync(file, unsealed(others));
    expect([[...openSequence(file)], (await verify(file)).ok]).toEqual([others, true]);
  });

  test('if a power cut has left zeros in place of the last records', () => {
    const file = crashed(some);
    change(file, (bytes) => bytes.fill(0, offsets[1498]));
    expect(openSequence(file).length).toBe(1498);
    truncateSync(file, offsets[1000] + 3);
    expect(openSequence(file).length).toBe(1000);
  });
});

test('damage in a live log is found, and costs a page', async () => {
  const file = crashed();
  change(file, (bytes) => bitFlipped(bytes, offsets[9000] + 12));
  expect((await verify(file)).problems).toMatchObject([{ code: 'ERR_DAMAGED' }]);
  await expect(seal(file)).rejects.toEqual(coded('ERR_DAMAGED'));
  const { items, unchecked } = await recover(file, newFile());
  expect([items > 29_850, items < 30_000, unchecked]).toEqual([true, true, 0]);
});

test('a journal that was not closed loses no patch in silence', () => {
  const file = inOwnFolder(newFile);
  const journal = openJournal(file, { initial: [], sync: false });
  for (let n = 0; n < 60; n++) journal.append([{ op: 'add', path: '/-', value: `v${n}` }]);
  const copy = crashOf(file);
  journal.close();
  change(copy, (bytes) => bytes.fill(0x7a, bytes.indexOf('v10') - 1, bytes.indexOf('v10')));
  expect(() => openJournal(copy)).toThrow(coded('ERR_DAMAGED'));
});

test.each([
  ['seal', (file) => seal(file)],
  ['poke', (file) => poke(file, [300, 'n'], 301, { kind: 'sequence' })],
  [
    'patchFile',
    (file) =>
      patchFile(file, [{ op: 'replace', path: '/300/n', value: 301 }], { kind: 'sequence' }),
  ],
])('%s takes the checksums into a frame', async (_, edit) => {
  const file = crashed(values.slice(0, 1000));
  await edit(file);
  expect([siblings(file), await verify(file)]).toMatchObject([
    ['log.cbor'],
    { ok: true, checksums: true, items: 1000 },
  ]);
});

test('an idle writer notes its last records, with the permissions of its log', async () => {
  const file = inOwnFolder(newFile);
  const writer = createWriter(file);
  chmodSync(file, 0o640);
  writer.write(record(0));
  await until(() => existsSync(sideOf(file)));
  expect(openSequence(file).info().summedBytes).toBe(offsets[1]);
  expect(statSync(sideOf(file)).mode).toBe(statSync(file).mode);
  rmSync(sideOf(file));
  writer.close();
});

test("an append makes a sealed log's checksums durable before it cuts their frame", async () => {
  const file = writeLog(inOwnFolder(newFile), values.slice(0, 200));
  const steps = [];
  const noting =
    (name) =>
    (original, descriptor, ...rest) => {
      steps.push([name, fstatSync(descriptor).ino]);
      return original(descriptor, ...rest);
    };
  const writer = await withDisk(
    { fsyncSync: noting('sync'), ftruncateSync: noting('cut') },
    () => createWriter(file, { mode: 'append' }),
    { checkpoints: true },
  );
  const synced = process.platform === 'win32' ? [sideOf(file)] : [sideOf(file), dirname(file)];
  expect(steps.slice(0, -1)).toEqual([
    ...synced.map((path) => ['sync', statSync(path).ino]),
    ['cut', statSync(file).ino],
  ]);
  writer.close();
});
