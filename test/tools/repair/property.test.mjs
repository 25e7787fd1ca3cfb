// Random damage to a sealed log: what is reported as certain is what was written.
import { readFileSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { openSequence, recover } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { range, scratch, seeded } from '../../support/index.mjs';
import { repairing } from './support.mjs';

const STRIDE = 16;
const PAGE = 4096;

const newFile = scratch();
const { fileOf, logBytes, verified } = repairing(newFile);

const place = fc.noBias(fc.nat());
const damage = fc.oneof(
  fc.record({ place, bit: fc.nat(7) }),
  fc.record({ place, zeros: fc.integer({ min: 1, max: 5000 }) }),
  fc.record({ place, noise: fc.uint8Array({ minLength: 1, maxLength: 600, size: 'max' }) }),
);

function inflict({ place, bit, zeros, noise }, data) {
  const bytes = data.subarray(place % data.length);
  if (noise) bytes.set(noise.subarray(0, bytes.length));
  else if (zeros) bytes.subarray(0, zeros).fill(0);
  else bytes[0] ^= 1 << bit;
}

/** Each record as plain CBOR, with its place in the file. */
function recordsOf(bytes) {
  const log = openSequence(bytes);
  const records = Array.from(log.cursors(), (cursor) => ({
    raw: Buffer.from(cursor.raw()).toString('latin1'),
    begin: cursor.offset,
    end: cursor.offset + cursor.byteLength,
  }));
  log.close();
  return records;
}

function check(options, count, runs) {
  const bytes = logBytes(range(count, event), options);
  const originals = recordsOf(bytes);
  const positions = new Map(originals.map(({ raw }, position) => [raw, position]));
  const dataEnd = originals.at(-1).end;

  async function property(damages, salvage) {
    const damaged = Buffer.from(bytes);
    for (const each of damages) inflict(each, damaged.subarray(0, dataEnd));
    const touched = originals.flatMap(({ begin, end }, position) =>
      bytes.compare(damaged, begin, end, begin, end) === 0 ? [] : [position],
    );

    const [file, output] = [fileOf(damaged), newFile()];
    const report = await recover(file, output, { salvage });
    const written = readFileSync(output);
    for (const path of [file, output]) rmSync(path);
    // Zeros that pass for keys are equal keys, which a record keeps.
    const { problems } = await verified(written);
    expect(problems.filter(({ code }) => code !== 'ERR_DUPLICATE_KEY')).toEqual([]);
    expect((await verified(damaged)).ok).toBe(report.complete);

    const isCertain = (_, at) =>
      !report.uncertain.some(({ start, end }) => at >= start && at < end);
    const certain = recordsOf(written)
      .filter(isCertain)
      .map(({ raw }) => positions.get(raw));
    const intact = certain.filter((position) => position !== undefined);
    expect(intact.every((position, i) => i === 0 || position > intact[i - 1])).toBe(true);

    const isOnDamagedPage = ({ begin, end }) => {
      const [from, to] = [begin - (begin % PAGE), Math.min(Math.ceil(end / PAGE) * PAGE, dataEnd)];
      return bytes.compare(damaged, from, to, from, to) !== 0;
    };
    const suspect = options.checksums
      ? range(count).filter((n) => isOnDamagedPage(originals[n]))
      : touched;
    const hit = new Set(suspect.map((position) => Math.floor(position / STRIDE)));
    const kept = new Set(intact);
    expect(range(count).filter((n) => !kept.has(n) && !hit.has(Math.floor(n / STRIDE)))).toEqual(
      [],
    );

    // Without checksums a record may be changed in place. It must still be the only one there.
    // Noise over its last value may also move its end.
    const noisy = damages.some(({ noise }) => noise);
    const doubted = [...report.lost, ...report.uncertain];
    const changedInPlace = touched.filter((position) => {
      const { begin, end } = originals[position];
      return !doubted.some(
        ({ offset, bytes }) => offset < (noisy ? begin + 1 : end) && offset + bytes > begin,
      );
    });
    expect(certain.length - intact.length).toBe(options.checksums ? 0 : changedInPlace.length);
  }
  const damages = fc.array(damage, { minLength: 1, maxLength: 3 });
  return fc.assert(fc.asyncProperty(damages, fc.boolean(), property), seeded(runs));
}

test('anchors keep every stretch that damage spared, and no record is invented', () =>
  check({}, 200, 300));

test.each([{ checksums: true }, { checksums: true, dictionary: true }])(
  'with %j, every certain record is one that was written',
  (options) => check(options, 1600, 40),
);
