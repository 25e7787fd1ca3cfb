// Small logs whose every record says where it belongs.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter, encode, encodeStream, openDataset } from 'cborseek';
import { range } from './index.mjs';

export const record = (n) => ({ n, text: `record ${n} `.padEnd(12 + (n % 23), 'é'), at: { n: 1 } });
export const records = (start, end) => range(end - start, (i) => record(start + i));

export const unsealed = (values) => Buffer.concat(values.map((value) => encode(value)));

export async function sealed(values, options) {
  const chunks = [];
  for await (const chunk of encodeStream(values, { index: true, ...options })) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The offset of each value in a plain log, and then the end of the last. */
export function offsetsOf(values) {
  let offset = 0;
  return [0, ...values.map((value) => (offset += encode(value).length))];
}

/** Writes and seals a log, by default after any records that it has. */
export function appendTo(file, values, options) {
  const writer = createWriter(file, { mode: 'append', mkdir: true, ...options });
  for (const value of values) writer.write(value);
  writer.close();
  return file;
}

/** The records of a file, a folder or a rotated log. */
export function recordsOf(files) {
  const log = openDataset(files);
  try {
    return [...log];
  } finally {
    log.close();
  }
}

/** The name of a log in a new, empty folder. */
export function loneLog(newFile) {
  const folder = newFile();
  mkdirSync(folder);
  return join(folder, 'log.cbor');
}

/** The name and the bytes of every file in a log's folder. */
export const filesBeside = (log) =>
  Object.fromEntries(
    readdirSync(dirname(log)).map((name) => [
      name,
      readFileSync(join(dirname(log), name), 'latin1'),
    ]),
  );

export const segmentName = (log, first) =>
  log.replace(/\.cbor$/, `.${String(first).padStart(16, '0')}.cbor`);

/** Reads up to `most` pages, and gives their rows with the last bookmark, which has been through JSON. */
export async function resume(files, after, spec = {}, most = Infinity) {
  const log = openDataset(files);
  const rows = [];
  try {
    for await (const page of log.query({ ...spec, after }).pages()) {
      rows.push(...page.rows);
      after = JSON.parse(JSON.stringify(page.bookmark));
      if (--most === 0) break;
    }
  } finally {
    log.close();
  }
  return { rows, after };
}
