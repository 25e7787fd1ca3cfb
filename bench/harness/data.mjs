// The files that suites read. Each is made on first use, and shared by the suites of one run.
import { execFileSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createWriter, encode } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';

export const quick = Boolean(process.env.BENCH_QUICK);
export const COUNT = quick ? 50_000 : 1_000_000;
/** For a log whose queries must scan it. */
export const NO_STRIPES = { summarize: [] };

export const dataFolder = fileURLToPath(new URL('../data', import.meta.url));
export const dataFile = (name) => join(dataFolder, name);
export const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

export function* events(count = COUNT) {
  for (let i = 0; i < count; i++) yield event(i);
}

/** Through JSON, so that no contender pays for flattening the generator's joined strings. */
export const eventsInMemory = () => range(COUNT, (i) => JSON.parse(JSON.stringify(event(i))));

/** The same positions below `limit` on every run. */
export function randomPositions(count, limit) {
  let state = 1;
  return Uint32Array.from({ length: count }, () => (state = (state * 48271) % 0x7fffffff) % limit);
}

export function made(name, make) {
  const file = dataFile(name);
  if (!existsSync(file)) make(file);
  return file;
}

export function writeLog(file, records, options) {
  const writer = createWriter(file, { mode: 'overwrite', ...options });
  for (const record of records) writer.write(record);
  writer.close();
  return file;
}

export const eventLog = () => made('events.cbor', (file) => writeLog(file, events()));

export const bareEventLog = () =>
  made('bare-events.cbor', (file) => writeLog(file, events(), NO_STRIPES));

export const eventLines = () =>
  made('events.ndjson', (file) =>
    writeFileSync(file, range(COUNT, (i) => `${JSON.stringify(event(i))}\n`).join('')),
  );

/** The events as one array inside another, with no index: the inner one's `byteLength` is a bare skip. */
export const eventArray = () =>
  made('array.cbor', (file) => writeFileSync(file, encode([[...events()]])));

/** Reads files through, so that they are in the page cache. */
export function warm(...files) {
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (const file of files) {
    const descriptor = openSync(file);
    while (readSync(descriptor, buffer) > 0);
    closeSync(descriptor);
  }
}

/** As `warm`, from the disk. How a file came into the cache decides how quickly it is mapped. */
export function reload(...files) {
  for (const file of files) {
    execFileSync('sync', [file]);
    execFileSync('dd', [`if=${file}`, 'iflag=nocache', 'count=0', 'status=none']);
  }
  warm(...files);
}

/** The values of a public data file that lies beside the project, or `undefined` with a notice. */
export function corpus(name) {
  const file = new URL(`../../../shared/corpus/${name}`, import.meta.url);
  if (!existsSync(file)) return void console.error(`Skipping ${name}: ../shared/corpus is absent.`);
  const text = readFileSync(file, 'utf8');
  return (name.endsWith('.ndjson') ? text.trimEnd().split('\n') : [text]).map((line) =>
    JSON.parse(line),
  );
}
