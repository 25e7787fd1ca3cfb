// Stripes that are too many to move for a small append stay in a hidden file beside their log.
import {
  chmodSync,
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { compress, createWriter, openSequence, seal, verify } from 'cborseek';
import { erase, poke } from 'cborseek/edit';
import { cborseek } from '../../support/cli.mjs';
import { range, scratch } from '../../support/index.mjs';
import { appendTo, loneLog } from '../../support/logs.mjs';

const newFile = scratch();
const COUNT = 200_000;
const idOf = (n, salt) => Math.imul(n + 1, 0x9e3779b1 + 2 * salt) >>> 0;
const NAMED = range(10, (k) => `id${k}`);
const recordAt = (n) => ({
  owner: n === 77 ? 'secret' : 'public',
  ...Object.fromEntries(NAMED.map((path, k) => [path, idOf(n, k)])),
});
const sideOf = (file) => join(dirname(file), '.log.cbor.stripes');
const namesBeside = (file) => readdirSync(dirname(file)).sort();

let original;
beforeAll(() => {
  original = appendTo(loneLog(newFile), range(COUNT, recordAt), { summarize: NAMED });
});

function appended() {
  const file = loneLog(newFile);
  copyFileSync(original, file);
  chmodSync(file, 0o640);
  return appendTo(file, [recordAt(COUNT)]);
}

/** It must be found. Gives how many stripes are outside, and whether the others ruled blocks out. */
function lookUp(file, n = 100_000) {
  const log = openSequence(file);
  const query = log.query({ where: { id3: idOf(n, 3) } });
  expect([...query]).toEqual([recordAt(n)]);
  const found = { outside: log.info().stripes.outside, isQuick: query.explain().blocksRead < 9 };
  log.close();
  return found;
}

const [OUTSIDE, INSIDE] = [6, 0].map((outside) => ({ outside, isQuick: true }));

test('a log that is written at once is one file, which a pipe passes over', () => {
  expect(namesBeside(original)).toEqual(['log.cbor']);
  expect(lookUp(original)).toEqual(INSIDE);
  const { stdout } = cborseek(['count', '-'], { input: readFileSync(original) });
  expect(Number(stdout)).toBe(COUNT);
});

test('small appends leave it as it is, and `seal` takes it in', async () => {
  const file = appended();
  const { ino, mtimeMs, mode } = statSync(sideOf(file));
  expect(mode & 0o777).toBe(0o640);
  for (const n of range(3)) appendTo(file, [recordAt(COUNT + 1 + n)]);
  expect(statSync(sideOf(file))).toMatchObject({ ino, mtimeMs });
  expect(lookUp(file, COUNT + 2)).toEqual(OUTSIDE);
  expect((await verify(file)).problems).toEqual([]);

  await seal(file);
  expect(namesBeside(file)).toEqual(['log.cbor']);
  expect(lookUp(file)).toEqual(INSIDE);
});

test('an append of more than its size takes it in', () => {
  const file = appendTo(
    appended(),
    range(110_000, (n) => recordAt(COUNT + 1 + n)),
  );
  expect(namesBeside(file)).toEqual(['log.cbor']);
  expect(lookUp(file)).toEqual(INSIDE);
});

test('a compressed copy needs none', async () => {
  expect(lookUp((await compress(appended(), newFile('copy.cbor.zst'))).output)).toEqual(INSIDE);
});

test('an open reader keeps its speed while a writer starts, appends and seals', async () => {
  const file = loneLog(newFile);
  copyFileSync(original, file);
  const log = openSequence(file);
  const expectQuick = (k) => {
    const query = log.query({ where: { [NAMED[k]]: idOf(5000, k) } });
    expect([...query]).toEqual([recordAt(5000)]);
    // The last stripe is not full, so only a frame has it.
    expect(query.explain().recordsRead).toBeLessThan(6000);
  };
  const writer = createWriter(file, { mode: 'append' });
  expectQuick(0);
  writer.write(recordAt(COUNT));
  writer.flush();
  expectQuick(1);
  writer.close();
  expectQuick(2);
  await seal(file);
  expectQuick(3);
  log.close();
});

test('a reader that refreshes keeps its stripes, and finds each new record', async () => {
  const file = appended();
  const writer = createWriter(file, { mode: 'append' });
  const log = openSequence(file);
  const byId = (n) => log.query({ where: { id3: idOf(n, 3) } });
  const first = byId(5000)[Symbol.asyncIterator]();
  for (const count of [1, 1, 40_000, 1, 1]) {
    for (let k = 0; k < count; k++) writer.write(recordAt(writer.length));
    writer.flush();
    log.refresh();
    for (const n of [5000, writer.length - 1]) expect([...byId(n)]).toEqual([recordAt(n)]);
    expect(byId(5000).explain().blocksSkipped).toBeGreaterThan(380);
  }
  writer.close();
  expect([...byId(5000)]).toEqual([recordAt(5000)]);
  expect((await first.next()).value).toEqual(recordAt(5000));
  await first.return();
  log.close();
});

test.each([
  ['deleted', (file) => rmSync(sideOf(file))],
  ['cut short', (file) => truncateSync(sideOf(file), 100_000)],
])('if it is %s, answers stay right and the next append builds it again', async (_, lose) => {
  const file = appended();
  lose(file);
  expect(lookUp(file).isQuick).toBe(false);
  appendTo(file, [{}]);
  expect(lookUp(file).isQuick).toBe(true);
  expect((await verify(file)).problems).toEqual([]);
});

test.each([
  ['erase', (file) => erase(file, { owner: 'secret' })],
  ['poke', (file) => poke(file, [77, 'owner'], 'public', { kind: 'sequence' })],
])('%s leaves the old value in no file', async (_, remove) => {
  const file = appended();
  expect(readFileSync(sideOf(file)).includes('secret')).toBe(true);
  await remove(file);
  for (const name of namesBeside(file))
    expect(readFileSync(join(dirname(file), name)).includes('secret')).toBe(false);
  expect((await verify(file)).problems).toEqual([]);
});

test('a copy of the log alone claims no stripe that it lacks', () => {
  const copy = newFile();
  copyFileSync(appended(), copy);
  const log = openSequence(copy);
  expect(log.info().stripes.records).toBe((COUNT + 1) % 32_768);
  log.close();
});

test('a new log of the same name removes it', () => {
  const file = appendTo(appended(), [{}], { mode: 'overwrite' });
  expect(namesBeside(file)).toEqual(['log.cbor']);
});
