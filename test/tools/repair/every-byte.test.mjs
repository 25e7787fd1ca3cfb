import { openSequence } from 'cborseek';
import { range, scratch } from '../../support/index.mjs';
import { flipped } from '../../support/zstd.mjs';
import { offsets, repairing, values } from './support.mjs';

const { logBytes, recovered } = repairing(scratch());

/** Several at once, since most of a recovery this small is waiting for the disk. */
function forEachIn(start, end, visit) {
  const work = async () => {
    while (start < end) await visit(start++);
  };
  return Promise.all(range(8, work));
}

describe('a cut', () => {
  test.each([{ stride: 2 }, { dictionary: true }])(
    'at any byte of a log written with %j leaves exactly the whole records',
    async (options) => {
      const few = values.slice(0, 4);
      const bytes = logBytes(few, options);
      const log = openSequence(bytes);
      const ends = [...log.cursors()].map(({ offset, byteLength }) => offset + byteLength);
      log.close();
      await forEachIn(0, bytes.length, async (size) => {
        const whole = ends.filter((end) => end <= size);
        const offset = whole.at(-1) ?? 0;
        expect(await recovered(bytes.subarray(0, size))).toMatchObject({
          values: few.slice(0, whole.length),
          lost: offset === size ? [] : [{ code: 'ERR_TRUNCATED', offset, bytes: size - offset }],
        });
      });
    },
  );
});

describe('a changed byte', () => {
  test.each([{ stride: 4 }, { stride: 4, checksums: true }])(
    'costs no record if it is in an index written with %j',
    async (options) => {
      const some = values.slice(0, 14);
      const bytes = logBytes(some, options);
      await forEachIn(offsets[14], bytes.length, async (at) => {
        expect([at, (await recovered(flipped(bytes, at))).values]).toEqual([at, some]);
      });
    },
  );
});
