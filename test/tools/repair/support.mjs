import { readFileSync, writeFileSync } from 'node:fs';
import { openSequence, recover, verify } from 'cborseek';
import { offsetsOf, records } from '../../support/logs.mjs';
import { writeLog } from '../../write/support.mjs';

/** Three checksummed blocks' worth. */
export const values = records(0, 1200);
export const offsets = offsetsOf(values);

export const without = (start, end) => [...values.slice(0, start), ...values.slice(end)];
export const lossOf = (start, end) => ({
  offset: offsets[start],
  bytes: offsets[end] - offsets[start],
  item: start,
  items: end - start,
});

function readAll(file, options) {
  const log = openSequence(file, options);
  try {
    return [...log];
  } finally {
    log.close();
  }
}

/** A copy with `part` written over the bytes from `at` on. */
export function overwritten(bytes, at, part) {
  const copy = Buffer.from(bytes);
  copy.set(part, at);
  return copy;
}

export const bitFlipped = (bytes, at, bit = 0) => overwritten(bytes, at, [bytes[at] ^ (1 << bit)]);

/** The calls under test, on bytes. `newFile` is a `scratch()`. */
export function repairing(newFile) {
  function fileOf(bytes) {
    const file = newFile();
    writeFileSync(file, bytes);
    return file;
  }

  /** Recovers, and checks what holds for any input. Gives the report with the records written. */
  async function recovered(bytes, options) {
    const [file, output, again] = [fileOf(bytes), newFile(), newFile()];
    const report = await recover(file, output, options);
    const { invalidUtf8, checksums } = options ?? {};
    expect(readFileSync(file).equals(bytes)).toBe(true);
    expect(await verify(output, { invalidUtf8 })).toMatchObject({
      problems: [],
      items: report.items,
    });
    expect(await recover(output, again, { invalidUtf8, checksums })).toMatchObject({
      complete: true,
    });
    expect(readFileSync(again).equals(readFileSync(output))).toBe(true);
    return { ...report, output, values: readAll(output, { invalidUtf8 }) };
  }

  return {
    fileOf,
    recovered,
    verified: (bytes, options) => verify(fileOf(bytes), options),
    /** With no checksums unless it is told otherwise, so that damage must be found by the structure. */
    logBytes: (values, options) =>
      readFileSync(
        writeLog(newFile(), values, { checksums: Boolean(options?.summarize), ...options }),
      ),
  };
}
