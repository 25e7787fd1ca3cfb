import { readFileSync } from 'node:fs';
import { createWriter, decodeSequence, openSequence } from 'cborseek';
import { range, scratch } from '../support/index.mjs';
import { records } from '../support/logs.mjs';

const newFile = scratch();
const values = records(0, 20);

function untilError(items) {
  const read = [];
  try {
    for (const item of items) read.push(item);
  } catch (error) {
    return { read, code: error.code };
  }
  return { read };
}

describe.each([{ stride: 2 }, { dictionary: true }, { summarize: ['n'] }])(
  'a log sealed with %j and cut at every byte',
  (options) => {
    const file = newFile();
    const writer = createWriter(file, options);
    for (const value of values) writer.write(value);
    writer.close();
    const bytes = readFileSync(file);
    const ends = [...openSequence(bytes).cursors()].map((item) => item.offset + item.byteLength);
    const cuts = range(bytes.length, (size) => {
      const whole = ends.filter((end) => end <= size);
      const tornBytes = size - (whole.at(-1) ?? 0);
      return { cut: bytes.subarray(0, size), kept: values.slice(0, whole.length), tornBytes };
    });

    test.each(['trust', 'verify', 'ignore'])('gives the whole records with index: %s', (index) => {
      for (const { cut, kept, tornBytes } of cuts) {
        const log = openSequence(cut, { index });
        expect([log.at(-1), [...log], log.info().tornBytes]).toEqual([
          kept.at(-1),
          kept,
          tornBytes,
        ]);
        log.close();
      }
    });

    test('decodes up to the cut, which is never taken for a clean end', () => {
      for (const { cut, kept, tornBytes } of cuts) {
        const code = tornBytes > 0 ? 'ERR_TRUNCATED' : undefined;
        expect(untilError(decodeSequence(cut))).toEqual({ read: kept, code });
      }
    });
  },
);
