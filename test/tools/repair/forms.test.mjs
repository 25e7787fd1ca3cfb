// Recovery of compressed logs and dictionary logs.
import { readFileSync } from 'node:fs';
import { compress, openSequence } from 'cborseek';
import { range, scratch } from '../../support/index.mjs';
import { unsealed } from '../../support/logs.mjs';
import { flipped, inTinyFrames, readSeekTable } from '../../support/zstd.mjs';
import { lossOf, offsets, overwritten, repairing, values, without } from './support.mjs';

const newFile = scratch();
const { fileOf, logBytes, recovered } = repairing(newFile);
const sealed = logBytes(values);
const salvage = { salvage: true };

describe('a compressed log', () => {
  const compressed = async (bytes, frameSize) =>
    readFileSync((await compress(fileOf(bytes), newFile(), { frameSize })).output);
  const itemsIn = ({ begin, end }) => [offsets.indexOf(begin), offsets.indexOf(end)];

  test.each([0, 1, 2])(
    'keeps the other two of three frames when frame %i is damaged',
    async (n) => {
      const bytes = await compressed(unsealed(values), 25_000);
      const { frames } = readSeekTable(bytes);
      expect(frames).toHaveLength(3);
      const { begin, end } = frames[n];
      expect(await recovered(flipped(bytes, frames[n].at + 40))).toMatchObject({
        values: without(...itemsIn(frames[n])),
        lost: [{ code: 'ERR_BAD_COMPRESSION', offset: begin, bytes: end - begin }],
        uncertain: [],
      });
    },
  );

  test.each([{}, { checksums: true }])('written with %j names the items lost', async (options) => {
    const bytes = await compressed(logBytes(values, options), 16_384);
    const { frames } = readSeekTable(bytes);
    for (const frame of frames.filter(({ end }) => end <= offsets[1200])) {
      expect(await recovered(flipped(bytes, frame.at + 40))).toMatchObject({
        values: without(...itemsIn(frame)),
        lost: [lossOf(...itemsIn(frame))],
      });
    }
  });

  test('whose records span frames goes on from the next anchor', async () => {
    const bytes = inTinyFrames(sealed, 1000);
    const { at, begin, end } = readSeekTable(bytes).frames[20];
    const first = offsets.findLastIndex((offset) => offset <= begin);
    const anchor = Math.ceil(offsets.findIndex((offset) => offset >= end) / 16) * 16;
    expect(await recovered(flipped(bytes, at))).toMatchObject({
      values: without(first, anchor),
      lost: [lossOf(first, anchor)],
    });
  });

  test('loses nothing with its seek table, and says so when it was cut', async () => {
    const bytes = await compressed(sealed, 4096);
    const { frames } = readSeekTable(bytes);
    expect(await recovered(flipped(bytes, frames[1].entryAt))).toMatchObject({
      complete: true,
      values,
    });
    expect(await recovered(bytes.subarray(0, frames[2].at + 40))).toMatchObject({
      complete: false,
      values: values.slice(0, itemsIn(frames[2])[0]),
    });
  });
});

describe('a dictionary log', () => {
  const late = range(100, (n) => ({ late: n, at: { n } }));
  const bytes = logBytes([...values.slice(0, 32), ...late], { dictionary: true });
  const log = openSequence(bytes);
  const [definer, dataEnd] = [log.cursor(32).offset, log.info().dataEnd];
  log.close();

  test.each([
    ['is malformed', overwritten(bytes, definer, [0xff]), 16],
    ['has a key that is not UTF-8', overwritten(bytes, bytes.indexOf('late'), [0xff]), 1],
  ])('keeps its names when the record that defined them %s', async (_, damaged, lost) => {
    const report = await recovered(damaged);
    expect(report.values).toEqual([...values.slice(0, 32), ...late.slice(lost)]);
    expect(
      readFileSync(report.output).equals(
        logBytes(report.values, { dictionary: true, checksums: true }),
      ),
    ).toBe(true);
  });

  test('with no frame loses the records whose names are lost, and no others', async () => {
    const tail = logBytes([...values.slice(0, 32), ...late, ...values.slice(0, 9)], {
      dictionary: true,
      stride: 0,
    });
    const report = await recovered(overwritten(tail, definer, [0xff]), salvage);
    expect(report.values).toEqual([...values.slice(0, 32), ...values.slice(0, 9)]);
    expect(report.lost.at(-1)).toMatchObject({ code: 'ERR_UNKNOWN_NAME' });
    expect(report.lost.at(-1).offset + report.lost.at(-1).bytes).toBe(dataEnd);
  });
});
