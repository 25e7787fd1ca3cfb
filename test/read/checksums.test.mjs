import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import * as cborseek from 'cborseek';
import { applyPatch, openJournal, patchFile, poke } from 'cborseek/edit';
import { cborseek as run } from '../support/cli.mjs';
import { coded, range, root, scratch } from '../support/index.mjs';
import { offsetsOf, record, records, sealed, segmentName, unsealed } from '../support/logs.mjs';
import { bitFlipped } from '../tools/repair/support.mjs';
import { inOwnFolder, systemError, withDisk, writeLog } from '../write/support.mjs';

const { createWriter, Fixed, openDocument, openSequence, verify } = cborseek;
const newFile = scratch();
const values = records(0, 2000);
const offsets = offsetsOf(values);
const SEQUENCE = { kind: 'sequence' };
const DAMAGED = coded('ERR_DAMAGED');

function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}
const flip = (file, at) => writeFileSync(file, bitFlipped(readFileSync(file), at), { flag: 'r+' });
/** The bit is in the text of record 1000. */
const damagedLog = async (options) =>
  fileOf(bitFlipped(await sealed(values, options), offsets[1000] + 12));

describe('a page that fails its checksum', () => {
  test('is named, and costs only its own records', async () => {
    const file = await damagedLog();
    const log = openSequence(file);
    expect(() => log.at(1000)).toThrow(
      coded('ERR_DAMAGED', {
        file,
        item: expect.any(Number),
        message: expect.stringMatching(/recover/),
      }),
    );
    expect([log.at(800), log.at(1200), log.length]).toEqual([record(800), record(1200), 2000]);
    expect(openSequence(file, { checksums: false }).at(1000).text).not.toBe(record(1000).text);
  });

  test.each([
    ['seal', (file) => cborseek.seal(file)],
    ['seal with no checksums', (file) => cborseek.seal(file, { checksums: false })],
    ['compress', (file) => cborseek.compress(file)],
    ['patchFile', (file) => patchFile(file, [{ op: 'remove', path: '/0' }], SEQUENCE)],
    ['applyPatch', async (file) => applyPatch(readFileSync(file), [], SEQUENCE)],
    ['buildIndex', async (file) => cborseek.buildIndex(readFileSync(file))],
    ['poke', async (file) => poke(file, [1000, 'n'], 999, SEQUENCE)],
    [
      'decodeStream',
      async (file) => {
        for await (const one of cborseek.decodeStream([readFileSync(file)]))
          expect(one).toBeDefined();
      },
    ],
  ])('is not vouched for by %s', async (_, rewrite) => {
    const file = await damagedLog();
    const before = readFileSync(file);
    await expect(rewrite(file)).rejects.toEqual(DAMAGED);
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test('still fails after an append', async () => {
    const log = openSequence(writeLog(await damagedLog(), [record(2000)], { mode: 'append' }));
    expect(log.at(2000)).toEqual(record(2000));
    expect(() => log.at(1000)).toThrow(DAMAGED);
  });

  test('stops an append that would have to sum it again', async () => {
    const file = fileOf(bitFlipped(await sealed(values.slice(0, 5)), offsets[4] + 12));
    expect(() => createWriter(file, { mode: 'append' })).toThrow(DAMAGED);
  });

  test('is not mapped into a view', () => {
    const file = writeLog(newFile(), [new Uint8Array(2 ** 17)]);
    flip(file, 70_000);
    expect(() => openSequence(file).cursor(0).view({ mapped: true })).toThrow(DAMAGED);
  });
});

test("the first format's checksums are checked too", () => {
  const bytes = readFileSync(join(root, 'test/frozen/summarized.cbor'));
  expect(() => openSequence(bitFlipped(bytes, 8)).at(0)).toThrow(DAMAGED);
});

test.each(['sums', 'checksums'])('a later version of %s is passed over', async (name) => {
  const bytes =
    name === 'sums'
      ? await sealed(values)
      : readFileSync(join(root, 'test/frozen/summarized.cbor'));
  bytes[bytes.lastIndexOf(name) + name.length + 1] = 2;
  const file = fileOf(bytes);
  expect(await verify(file)).toMatchObject({ ok: true, checksums: false });
  await patchFile(file, [{ op: 'remove', path: '/0' }], SEQUENCE);
});

test('a reader keeps checking while the frame is cut and written anew', () => {
  const big = range(5000, (n) => ({ n, pad: 'x'.repeat(8000) }));
  const file = writeLog(newFile(), big);
  const [during, after] = [openSequence(file), openSequence(file)];
  const writer = createWriter(file, { mode: 'append' });
  writer.write(big[0]);
  writer.flush();
  flip(file, 100);
  expect(during.at(40)).toEqual(big[40]);
  expect(() => during.at(0)).toThrow(DAMAGED);
  writer.close();
  expect(after.at(40)).toEqual(big[40]);
  expect(() => after.at(0)).toThrow(DAMAGED);
});

describe('a poke', () => {
  const counters = range(1000, (n) => ({
    n,
    seen: new Fixed(0, 'uint32'),
    pad: 'x'.repeat(n === 500 ? 20_000 : 9),
  }));

  test('keeps the checksums right, also for a reader that has loaded them', async () => {
    const file = writeLog(newFile(), counters);
    const log = openSequence(file);
    poke(file, [3, 'seen'], 7, SEQUENCE);
    poke(file, [500, 'pad'], 'y'.repeat(20_000), SEQUENCE);
    expect([log.at(3).seen, log.at(500).pad]).toEqual([7, 'y'.repeat(20_000)]);
    expect(await verify(file)).toMatchObject({ ok: true, checksums: true });
  });

  test('that is cut short gives the old value, the new one or an error', async () => {
    const [old, fresh] = ['x', 'y'].map((letter) => letter.repeat(20_000));
    for (const written of [0, 1, 5000, 8192, 12_000, 19_999, 20_000]) {
      const file = writeLog(newFile(), counters);
      const at = readFileSync(file).indexOf(old);
      const stopAtValue = (original, ...rest) => {
        if (rest[1].length >= 20_000) throw systemError('EIO');
        return original(...rest);
      };
      await expect(
        withDisk({ writeSync: stopAtValue }, async () => poke(file, [500, 'pad'], fresh, SEQUENCE)),
      ).rejects.toEqual(coded('EIO'));
      // Where it can, the cut falls between two pages, so that each is whole.
      const end = written % 20_000 > 4096 ? at + written - ((at + written) % 4096) : at + written;
      const torn = readFileSync(file).fill('y', at, end);
      const appended = () => readFileSync(writeLog(fileOf(torn), [1], { mode: 'append' }));
      for (const read of [
        async () => openSequence(torn).at(500),
        async () => openSequence(appended()).at(500),
        async () => (await Readable.from(cborseek.decodeStream([torn])).toArray())[500],
      ]) {
        if (written % 20_000 !== 0) await expect(read()).rejects.toEqual(DAMAGED);
        else expect((await read()).pad).toBe(written === 0 ? old : fresh);
      }
      expect(openSequence(torn).at(0).n).toBe(0);
    }
  });

  test('leaves a sound file if any call fails, for readers, pokes and appends', async () => {
    for (let failing = 0, calls = Infinity; failing < calls; failing++) {
      const file = writeLog(newFile(), counters);
      calls = 0;
      const fail = (original, ...rest) => {
        if (calls++ === failing) throw systemError('EIO');
        return original(...rest);
      };
      await withDisk({ writeSync: fail, fdatasyncSync: fail }, async () =>
        poke(file, [3, 'seen'], 7, SEQUENCE),
      ).then(
        () => (calls = 0),
        () => (calls = Infinity),
      );
      const { seen } = openSequence(file).at(3);
      expect([0, 7]).toContain(seen);
      const copy = writeLog(fileOf(readFileSync(file)), [1], { mode: 'append' });
      poke(file, [900, 'seen'], 1, SEQUENCE);
      for (const each of [file, copy])
        expect([(await verify(each)).ok, openSequence(each).at(3).seen]).toEqual([true, seen]);
    }
  });
});

describe('joined logs', () => {
  const parts = [
    [0, 10],
    [10, 20],
    [20, 75],
  ];
  const joined = async () =>
    Buffer.concat(await Promise.all(parts.map((part) => sealed(records(...part)))));
  const all = records(0, 75);

  test('have only their records, however they are read', async () => {
    const log = openSequence(fileOf(await joined()));
    expect([log.length, log.info().tornBytes]).toEqual([75, 0]);
    expect([[...log], [...log.query()], [...cborseek.decodeSequence(await joined())]]).toEqual([
      all,
      all,
      all,
    ]);
    for (const reversed of [
      log.values({ reverse: true }),
      log.query({ reverse: true, grain: 200 }),
    ])
      expect([...reversed]).toEqual(all.toReversed());
    expect([21, 9, 10, 11, 20, 19, 32].map((n) => log.at(n).n)).toEqual([
      21, 9, 10, 11, 20, 19, 32,
    ]);
  });

  test('may grow by another', async () => {
    const file = fileOf(await joined());
    const log = openSequence(file);
    expect(log.length).toBe(75);
    appendFileSync(file, await sealed(records(75, 85)));
    log.refresh();
    expect([...log]).toEqual(records(0, 85));
  });
});

test('a length that has grown over later records is damage, also with no checkpoint', () => {
  const bytes = unsealed(records(0, 30_000));
  bytes[bytes.indexOf('record 10 ') - 2] = 0x7a;
  expect(() => openSequence(bytes).length).toThrow(coded('ERR_DAMAGED', { item: 10 }));
});

test.each([
  ['missing', (file) => rmSync(file)],
  ['short', (file) => writeFileSync(file, unsealed(records(10, 15)))],
])('verify finds a segment that is %s', (_, change) => {
  const log = writeLog(inOwnFolder(newFile), records(0, 35), { rotate: { items: 10 } });
  expect(run(['verify', log]).status).toBe(0);
  change(segmentName(log, 10));
  expect(run(['verify', log])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('starts at 20'),
  });
});

test.each([{}, { checksums: false }])(
  'a journal with %j is not read as its first value',
  (options) => {
    const file = newFile();
    const journal = openJournal(file, { initial: { op: 1, path: 2 }, ...options });
    expect(openDocument(file).root.value()).toEqual({ op: 1, path: 2 });
    journal.append([{ op: 'remove', path: '/op' }]);
    expect(() => openDocument(file)).toThrow(/openJournal/);
    journal.close();
    expect(() => openDocument(file)).toThrow(/openJournal/);
  },
);
