// A sound file of each kind, and the calls that read that kind.
import { readFileSync } from 'node:fs';
import {
  compress,
  createWriter,
  encode,
  encodeIndexed,
  Keyword,
  openSequence,
  Tagged,
} from 'cborseek';
import { allSamples } from '../formats/cbson/support.mjs';
import { range } from '../support/index.mjs';
import { segmentName, unsealed } from '../support/logs.mjs';
import {
  readCbson,
  readCompressed,
  readDataset,
  readDocument,
  readJournal,
  readPlain,
} from './calls.mjs';

const ODD_VALUES = [
  Uint8Array.of(1, 2, 3),
  Float32Array.of(0.5, 2),
  new Map([[1, new Keyword('one')]]),
  new Set([2n ** 70n]),
  new Tagged(1000, [null, true]),
];

const event = (n) => ({
  n,
  level: ['info', 'warn', 'défaut'][n % 3],
  at: new Date(n * 1000),
  http: { ms: n / 4, tags: ['a', `b${n % 5}`] },
  odd: ODD_VALUES[n % ODD_VALUES.length],
});
const events = range(60, event);
const tree = { rows: events.slice(0, 24), blob: new Uint8Array(300) };

/** Writes the events to the log `name`, and returns the bytes of `file`. */
function log(name, options, file = name, values = events) {
  const writer = createWriter(name, { stride: 4, ...options });
  for (const value of values) writer.write(value);
  writer.close();
  return readFileSync(file);
}

/** Columns get a share of a log's size, so one large record makes room for them. */
function striped(file) {
  const values = events.with(-1, { ...events.at(-1), ballast: 'x'.repeat(16_000) });
  const bytes = log(file, { summarize: ['n', 'level', 'at'], words: true }, file, values);
  const reader = openSequence(bytes);
  const { columns } = reader.info().stripes;
  reader.close();
  if (columns.length < 4) throw new Error(`the sample has only the columns ${columns}`);
  return bytes;
}

async function compressed(file) {
  log(`${file}.plain`, { summarize: ['n'] });
  await compress(`${file}.plain`, file, { frameSize: 1024 });
  return readFileSync(file);
}

/** The middle segment of three, which is the one to be damaged. */
function rotated(file) {
  const name = file.replace(/\.\d+\.cbor$/, '.cbor');
  return log(name, { rotate: { items: 20 }, summarize: ['level'] }, file);
}

function journal() {
  const patches = range(8, (n) => [
    { op: 'add', path: `/rows/${n}/http/tags/-`, value: event(n) },
    { op: 'copy', from: `/rows/${n}`, path: `/copy${n}` },
    { op: 'move', from: `/copy${n}/http`, path: '/moved' },
    { op: 'test', path: `/copy${n}/n`, value: n },
    { op: 'remove', path: `/copy${n}/odd` },
  ]);
  return Buffer.concat([encode({ rows: events.slice(0, 8) }), unsealed(patches)]);
}

export const SAMPLES = {
  plain: { make: () => unsealed(events), read: readPlain },
  sealed: { make: (file) => log(file), read: readPlain },
  // Its stripes lie after the ballast.
  striped: { make: striped, read: readPlain, harmedFrom: (bytes) => bytes.lastIndexOf('xxxx') },
  dictionary: { make: (file) => log(file, { dictionary: true }), read: readPlain },
  compressed: { make: compressed, read: readCompressed, fileName: 'input.cbor.zst' },
  dataset: { make: rotated, read: readDataset, fileName: segmentName('input.cbor', 20) },
  document: {
    make: () => encodeIndexed(tree, { profile: 'archival', stride: 2, indexMin: 2 }),
    read: readDocument,
  },
  compacted: {
    make: () => encodeIndexed(tree, { stringref: true, shapes: true, shapedMaps: true }),
    read: readDocument,
  },
  journal: { make: journal, read: readJournal },
  cbson: { make: () => allSamples, read: readCbson, fileName: 'input.cbson' },
};
