import { appendFileSync, readFileSync } from 'node:fs';
import { compress, decodeSequence, encode, openSequence, seal } from 'cborseek';
import { cborseek as run } from '../support/cli.mjs';
import { coded, range, scratch } from '../support/index.mjs';
import { record, records, unsealed } from '../support/logs.mjs';
import { zstd } from '../support/zstd.mjs';
import { bitFlipped, overwritten, repairing } from '../tools/repair/support.mjs';

const newFile = scratch();
const { fileOf, logBytes, recovered, verified } = repairing(newFile);
const DAMAGED = coded('ERR_DAMAGED', { message: expect.stringMatching(/checksum/) });

const sealed = (values, options) => logBytes(values, { checksums: true, ...options });
const PART = 920;
/** From record 1000 on, all parts have data of one size. */
const partOf = (number, first = 1000) =>
  records(first + number * PART, first + (number + 1) * PART);
/** Changes a letter in the text of a record, which stays well-formed. */
const spoilt = (bytes, n) => bitFlipped(bytes, bytes.indexOf(`record ${n} `));

function joined(makers, first) {
  const parts = makers.map((_, number) => partOf(number, first));
  return { all: parts.flat(), bytes: Buffer.concat(makers.map((make, k) => make(parts[k]))) };
}

describe.each([
  ['the first of two logs', [sealed, sealed], 400, 0],
  ['the second of two logs', [sealed, sealed], 1400, 0],
  ['the first of two logs of one size', [sealed, sealed], 400],
  ['the second of two logs of one size', [sealed, sealed], 1400],
  ['the second of three logs', [sealed, sealed, sealed], 1400],
  ['a log that records follow', [sealed, unsealed], 400],
  ['a log that follows records', [unsealed, sealed], 1400],
  ['a log between records', [unsealed, sealed, unsealed], 1400],
  ['a log after one with no checksums', [logBytes, sealed], 1400],
  ['the first record of a log', [sealed, sealed], PART],
  ['the last record of a log', [sealed, sealed], PART - 1],
])('a flipped bit in %s', (_, makers, position, first) => {
  describe.each([
    ['plain', (bytes) => bytes],
    ['compressed', zstd],
  ])('%s', (_, stored) => {
    const { all, bytes } = joined(makers, first);
    const damaged = stored(spoilt(bytes, all[position].n));

    test('fails every read of its record, and none before its page', async () => {
      const open = () => openSequence(fileOf(damaged));
      expect([...openSequence(stored(bytes))]).toEqual(all);
      expect(() => open().at(position)).toThrow(DAMAGED);
      expect(open().at(position - 150)).toEqual(all[position - 150]);
      for (const read of [(log) => log, (log) => log.query({ grain: 2000 })]) {
        const seen = [];
        expect(() => {
          for (const one of read(open())) seen.push(one);
        }).toThrow(DAMAGED);
        expect(seen).toEqual(all.slice(0, seen.length));
      }
      const counting = async () =>
        open()
          .query({ where: { n: { $gt: 5 } } })
          .count();
      await expect(counting()).rejects.toEqual(DAMAGED);
    });

    test('is found by verify, and recover leaves out only its page', async () => {
      const { problems, checksums } = await verified(damaged);
      expect([checksums, problems]).toEqual([true, expect.arrayContaining([DAMAGED])]);
      const { complete, lost, values } = await recovered(damaged);
      expect([complete, lost]).toEqual([false, [DAMAGED]]);
      const start = values.findIndex(({ n }, k) => n !== all[k].n);
      expect(values).toEqual(all.toSpliced(start, lost[0].items));
      expect(lost[0].items).toBeLessThan(150);
      if (!makers.includes(logBytes)) expect(lost[0].item).toBe(start);
    });
  });
});

describe('joined logs', () => {
  const { all, bytes } = joined([sealed, sealed]);
  const damaged = spoilt(bytes, all[1400].n);

  test('with a flipped bit fail the command', () => {
    const file = fileOf(damaged);
    for (const verb of [['cat'], ['tail'], ['grep', 'record'], ['count', '-w', 'n>5']]) {
      const { status, stdout, stderr } = run([...verb, file]);
      expect([status === 0, stdout.includes('secord')]).toEqual([false, false]);
      expect(stderr).toMatch(/checksum/);
    }
    expect(run(['recover', file, newFile()]).status).toBe(3);
  });

  test('are still checked after `compress`, and not with `checksums: false`', async () => {
    const { output } = await compress(fileOf(damaged));
    expect(() => openSequence(output).at(1400)).toThrow(DAMAGED);
    expect(openSequence(damaged, { checksums: false }).at(1400).text).toMatch(/^secord/);
  });

  test('are checked by decodeSequence when records come first', () => {
    const mixed = spoilt(joined([unsealed, sealed]).bytes, all[1400].n);
    expect(() => [...decodeSequence(mixed)]).toThrow(DAMAGED);
  });

  test('are checked when the damage hides a frame from the scan', async () => {
    const { bytes } = joined([sealed, unsealed]);
    const hidden = overwritten(bytes, bytes.indexOf(`record ${all[400].n} `) - 2, [0x7a]);
    expect(() => openSequence(hidden).length).toThrow(DAMAGED);
    expect((await recovered(hidden)).values.slice(-PART - 300)).toEqual(all.slice(-PART - 300));
  });

  test('are checked before the first read, however far off their frames are', () => {
    const long = spoilt(sealed(records(0, 60_000)), 5);
    expect(() => openSequence(Buffer.concat([long, bytes])).at(5)).toThrow(DAMAGED);
  });

  test('that end with unsealed records are checked once a scan has met a frame', () => {
    const log = openSequence(Buffer.concat([spoilt(sealed(records(0, 60_000)), 500), encode({})]));
    expect(() => [...log.query()]).toThrow(DAMAGED);
    expect(() => log.at(500)).toThrow(DAMAGED);
    expect(log.at(5)).toEqual(record(5));
  });

  test('are checked by a reader that was open before the join, at each refresh', () => {
    const file = fileOf(spoilt(sealed(records(0, 60_000)), 500));
    const log = openSequence(file);
    for (const more of [encode({}), bytes]) {
      appendFileSync(file, more);
      log.refresh();
      expect(() => log.at(500)).toThrow(DAMAGED);
    }
  });

  test('keep their own dictionaries when a definition is lost', async () => {
    const others = range(2000, (id) => ({ id, note: `record ${id} `, to: { x: 1 } }));
    const [one, two] = [all, others].map((part) => sealed(part, { dictionary: true }));
    const { values, lost } = await recovered(Buffer.concat([one, spoilt(two, 1)]));
    expect(values).toEqual([...all, ...others.slice(lost[0].items)]);
  });

  test('lose only the torn record of a crashed log before them', async () => {
    const torn = unsealed(records(0, 100)).subarray(0, -20);
    const { values, unchecked } = await recovered(Buffer.concat([torn, bytes]));
    expect([values, unchecked]).toEqual([[...records(0, 99), ...all], 99]);
  });

  test('give all their records or an error, and no other, whichever byte of a frame is hit', async () => {
    const [values, one] = [records(0, 30), sealed(records(0, 10))];
    const small = Buffer.concat([one, sealed(records(10, 30))]);
    for (let at = one.indexOf('boring/index') - 4; at < one.length; at++) {
      const flipped = bitFlipped(small, at, at % 8);
      const seen = [];
      try {
        for (const value of openSequence(flipped)) seen.push(value);
        expect(seen).toHaveLength(values.length);
      } catch (error) {
        expect(error.code).toMatch(/^ERR_/);
      }
      expect(seen).toEqual(values.slice(0, seen.length));
      expect(values).toEqual(expect.arrayContaining((await recovered(flipped)).values));
    }
  });

  test('are not a torn tail of a crashed log before them', () => {
    const torn = encode('x'.repeat(2 ** 20)).subarray(0, 50);
    const log = openSequence(Buffer.concat([unsealed(records(0, 5)), torn, bytes]));
    expect(() => log.length).toThrow(coded('ERR_DAMAGED', { item: 5 }));
  });

  test('of one size are refused by `seal` for the join', async () => {
    const file = fileOf(bytes);
    await expect(seal(file)).rejects.toThrow(/joining/);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });
});

test('a damaged log that a record holds as bytes is not taken for a joined one', async () => {
  const log = new Uint8Array(spoilt(sealed(partOf(0)), 1400));
  const values = [{ log }, { log: log.slice(-400) }, { log }];
  expect([...openSequence(unsealed(values))]).toEqual(values);
  expect(await verified(unsealed(values))).toMatchObject({ ok: true, checksums: false });
});

test('a log that has gained a record in its middle keeps the others', async () => {
  const [values, extra] = [partOf(0), encode(record(7))];
  const [bytes, at] = [sealed(values), unsealed(values.slice(0, 500)).length];
  const grown = Buffer.concat([bytes.subarray(0, at), extra, bytes.subarray(at)]);
  expect((await recovered(grown)).values).toEqual(values.toSpliced(500, 0, record(7)));
});
