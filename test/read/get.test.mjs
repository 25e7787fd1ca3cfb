// One field or many records in a call, and what reading in batches must not change.
import {
  buildIndex,
  createWriter,
  encode,
  openDataset,
  openDocument,
  openSequence,
  Tagged,
} from 'cborseek';
import { coded, fromHex, range, runScript, scratch } from '../support/index.mjs';
import { record, records, unsealed } from '../support/logs.mjs';

const newFile = scratch();
const values = records(0, 1000);

function rotated() {
  const file = newFile();
  const writer = createWriter(file, { rotate: { items: 70 } });
  for (const value of values) writer.write(value);
  writer.close();
  return openDataset(file);
}

describe.each([
  ['a sealed log', () => openSequence(buildIndex(unsealed(values)))],
  ['a log with no index', () => openSequence(unsealed(values))],
  ['an array', () => openDocument(encode(values)).root.asSequence()],
  ['a rotated log', rotated],
])('%s', (_, open) => {
  test('`get` gives one field, or `undefined`', () => {
    const log = open();
    expect([log.get(500, 'n'), log.get(-1, '/at/n'), log.get(3, '')]).toEqual([500, 1, record(3)]);
    for (const [position, path] of [
      [1000, 'n'],
      [-1001, 'n'],
      [0, 'absent'],
      [0, 'n.n'],
    ])
      expect(log.get(position, path)).toBeUndefined();
    expect(log.get(0, 'é'.repeat(200))).toBeUndefined();
  });

  test('`getMany` keeps the order of its positions', () => {
    const log = open();
    const positions = range(2500, (i) => ((i * 389) % 2200) - 1100);
    expect(log.getMany(positions)).toEqual(positions.map((position) => values.at(position)));
    expect(log.getMany(Int32Array.from(positions), 'n')).toEqual(
      positions.map((position) => values.at(position)?.n),
    );
    expect(log.getMany(new Set([2, 1]), 'absent')).toEqual([undefined, undefined]);
    expect(log.getMany([])).toEqual([]);
  });

  test('bad arguments are refused', () => {
    const log = open();
    for (const call of [
      () => log.get(0),
      () => log.get(0.5, 'n'),
      () => log.get(0, '/~'),
      () => log.getMany(3),
      () => log.getMany(['1']),
      () => log.getMany([1], ['n']),
    ])
      expect(call).toThrow(coded('ERR_INVALID_ARGUMENT'));
  });

  test('an iterator stops at a close, whatever it has read ahead', () => {
    const log = open();
    const iterator = log.values();
    for (let n = 0; n < 20; n++) iterator.next();
    log.close();
    for (const call of [() => iterator.next(), () => log.get(0, 'n'), () => log.getMany([])])
      expect(call).toThrow(coded('ERR_CLOSED'));
  });
});

test.each([
  ['text', '62c328', 'ERR_INVALID_UTF8'],
  ['tag', 'c16161', 'ERR_BAD_TAG_CONTENT'],
])('a bad %s fails its own record, and iteration can go on', (_, hex, code) => {
  const log = openSequence(
    Buffer.concat([unsealed(records(0, 45)), fromHex(hex), unsealed(records(45, 90))]),
  );
  const iterator = log.values();
  const next = (count) => range(count, () => iterator.next().value);
  expect(next(45)).toEqual(records(0, 45));
  expect(() => iterator.next()).toThrow(coded(code));
  expect(next(45)).toEqual(records(45, 90));
  expect(() => log.getMany(range(90))).toThrow(coded(code));
});

test("a tag's handler runs once, when its record is asked for", () => {
  const seen = [];
  const tags = [{ tag: 4000, decode: (n) => seen.push(n) }];
  const iterator = openSequence(unsealed(range(50, (n) => new Tagged(4000, n))), { tags }).values();
  for (let n = 0; n < 10; n++) iterator.next();
  expect(seen).toEqual(range(10));
});

test('a kept value holds a few KiB alive, and no more', () => {
  const { stdout } = runScript(
    `import { encode, openSequence } from 'cborseek';
    const log = openSequence(Buffer.concat(Array.from({ length: 2e5 }, (_, n) => encode({ text: 'a text of some length ' + n }))));
    const used = () => (gc(), process.memoryUsage().heapUsed);
    const [kept, before] = [[], used()];
    let n = 0;
    for (const { text } of log) if (n++ % 500 === 0) kept.push(text);
    console.log((used() - before) / kept.length);`,
    { flags: ['--expose-gc'] },
  );
  expect(parseFloat(stdout)).toBeLessThan(8192);
});
