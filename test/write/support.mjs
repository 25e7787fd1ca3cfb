import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { createWriter, openSequence } from 'cborseek';
import { range } from '../support/index.mjs';

export const record = (n) => ({ n, text: 'x'.repeat(n % 40) });
export const records = (start, end) => range(end - start, (i) => record(start + i));

export function writeLog(file, values, options) {
  const writer = createWriter(file, options);
  for (const value of values) writer.write(value);
  writer.close();
  return file;
}

export async function writeAndWait(log, values, options) {
  const writer = createWriter(log, options);
  for (const value of values) writer.write(value);
  await writer.closeAsync();
}

/** The records and `info()` of a file, with its index checked against its data. */
export function readLog(file, options) {
  const log = openSequence(file, { index: 'verify', ...options });
  try {
    return { values: [...log], ...log.info() };
  } finally {
    log.close();
  }
}

/** A path in a new, empty folder. */
export function inOwnFolder(newFile, name = 'log.cbor') {
  const folder = newFile();
  fs.mkdirSync(folder);
  return `${folder}/${name}`;
}

export const siblings = (file) => fs.readdirSync(dirname(file)).sort();

/** A rotated log, oldest segment first. Of one that has both forms, the compressed one counts. */
export function readSegments(log) {
  const names = siblings(log).filter((name) => /^[^.]+\.\d{16}\.cbor(\.zst)?$/.test(name));
  return names
    .filter((name) => !names.includes(`${name}.zst`))
    .map((name) => ({
      name,
      start: Number(name.split('.')[1]),
      ...readLog(log.replace(basename(log), name)),
    }));
}

export const name = (start, suffix = '') => `log.${String(start).padStart(16, '0')}.cbor${suffix}`;
export const segment = (log, start, suffix) => log.replace(basename(log), name(start, suffix));
export const starts = (log) => readSegments(log).map(({ start }) => start);
export const valuesOf = (log) => readSegments(log).flatMap(({ values }) => values);

export const systemError = (code) => Object.assign(new Error(`${code}: injected`), { code });

export const isForCheckpoint = () =>
  /at (Checkpoint\.|(Object\.)?discard(Checkpoint|Stripes))/.test(new Error().stack);

/**
 * Puts `replace(original, ...arguments)` in the place of functions of `fs` while `action` runs. The
 * calls that keep a checkpoint are left alone, unless `checkpoints` is set.
 */
export async function withDisk(replacements, action, { checkpoints = false } = {}) {
  const originals = Object.keys(replacements).map((name) => [name, fs[name]]);
  for (const [name, original] of originals)
    fs[name] = (...parameters) =>
      !checkpoints && isForCheckpoint()
        ? original(...parameters)
        : replacements[name](original, ...parameters);
  try {
    return await action();
  } finally {
    Object.assign(fs, Object.fromEntries(originals));
  }
}

export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 5));
}
