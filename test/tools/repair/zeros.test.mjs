// What a power loss leaves of a live log is never records, though each zero is an integer.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { openDataset, openSequence, seal } from 'cborseek';
import { coded, range, scratch } from '../../support/index.mjs';
import { segmentName, unsealed } from '../../support/logs.mjs';
import { inOwnFolder, readLog, writeLog } from '../../write/support.mjs';
import { overwritten, repairing, values } from './support.mjs';

const newFile = scratch();
const { fileOf, logBytes, recovered, verified } = repairing(newFile);
const APPEND = { mode: 'append' };
const zeros = (count) => range(count, () => 0);

describe.each([32, 700, 4096, 83_496])('a log that is only %i zeros', (size) => {
  const bytes = Buffer.alloc(size);

  test.each(['trust', 'verify', 'ignore'])('reads as a torn tail with index: %s', (index) => {
    expect(readLog(fileOf(bytes), { index })).toMatchObject({ values: [], tornBytes: size });
  });

  test('goes to a side file when it is appended to or sealed', async () => {
    const [appended, sealed] = [writeLog(fileOf(bytes), [{ n: 1 }], APPEND), fileOf(bytes)];
    expect(readLog(appended).values).toEqual([{ n: 1 }]);
    expect(await seal(sealed)).toMatchObject({ items: 0 });
    for (const file of [appended, sealed])
      expect(readFileSync(`${file}.torn-0`)).toHaveLength(size);
  });

  test('fails verify, and gives recover nothing', async () => {
    expect(await verified(bytes)).toMatchObject({ ok: false, items: 0 });
    for (const salvage of [false, true])
      expect(await recovered(bytes, { salvage })).toMatchObject({
        items: 0,
        lost: [{ bytes: size }],
      });
  });
});

test('a live segment of zeros adds nothing to its log', async () => {
  const log = inOwnFolder(newFile);
  writeLog(segmentName(log, 0), values.slice(0, 20));
  writeFileSync(segmentName(log, 20), Buffer.alloc(5000));
  const read = (dataset = openDataset(log)) => [[...dataset], dataset.close()][0];
  expect(read()).toEqual(values.slice(0, 20));
  writeLog(log, [values[20]], { ...APPEND, rotate: { bytes: 2 ** 20 } });
  expect(read()).toEqual(values.slice(0, 21));
});

describe.each([
  ['a page of zeros', overwritten(unsealed(values), 0, Buffer.alloc(4096))],
  [
    'a page of zeros in place of numbers',
    overwritten(unsealed(range(3000)), 0, Buffer.alloc(4096)),
  ],
  ['the hole that copytruncate leaves', Buffer.concat([Buffer.alloc(100), unsealed(values)])],
])('a log that starts with %s', (_, bytes) => {
  const damage = coded('ERR_DAMAGED', { offset: 0, item: 0 });

  test('is damaged for readers, writers and seal, and stays as it is', async () => {
    const file = fileOf(bytes);
    const log = openSequence(file);
    expect(() => log.at(0)).toThrow(damage);
    await expect(log.query({}).count()).rejects.toEqual(damage);
    log.close();
    expect(() => writeLog(file, [1], APPEND)).toThrow(damage);
    await expect(seal(file)).rejects.toEqual(damage);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });

  test('is damaged for verify and recover', async () => {
    expect(await verified(bytes)).toMatchObject({ items: 0, problems: [damage] });
    expect((await recovered(bytes)).values).toEqual([]);
    expect((await recovered(bytes, { salvage: true })).values).not.toContain(0);
  });
});

describe.each([[{ n: 1 }], ['a line']])('zeros after %j', (record) => {
  test('are a torn tail, however often a reader looks again', () => {
    const file = fileOf(unsealed([record]));
    const log = openSequence(file);
    for (let look = 0; look < 3; look++) {
      expect([...log]).toEqual([record]);
      appendFileSync(file, Buffer.alloc(4096));
      log.refresh();
    }
    log.close();
    expect(readLog(writeLog(file, [2], APPEND)).values).toEqual([record, 2]);
  });
});

describe('zeros are records', () => {
  test.each([1, 15, 16, 32, 4096])('in a closed log of %i of them', async (count) => {
    const bytes = logBytes(zeros(count));
    for (const index of ['trust', 'verify', 'ignore'])
      expect(readLog(fileOf(bytes), { index }).values).toEqual(zeros(count));
    expect(await verified(bytes)).toMatchObject({ ok: true, items: count });
    expect((await recovered(bytes)).values).toEqual(zeros(count));
    expect(await seal(fileOf(bytes))).toMatchObject({ items: count });
    expect(readLog(writeLog(fileOf(bytes), [0], APPEND)).values).toEqual(zeros(count + 1));
  });

  test.each([
    ['before', [...zeros(600), 1, 2.5, null, -3]],
    ['after', [7, ...zeros(5000)]],
  ])('%s other numbers in an unsealed log', async (_, numbers) => {
    expect(readLog(fileOf(unsealed(numbers))).values).toEqual(numbers);
    expect(await verified(unsealed(numbers))).toMatchObject({ ok: true, items: numbers.length });
  });
});
