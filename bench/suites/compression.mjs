// The size of a frame against ratio and look-up cost, and compressed reading against its floors.
// The logs have no stripes.
import { spawn } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import zstd from 'zstd-napi/binding.js';
import { compress, openSequence } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import {
  bareEventLog,
  corpus,
  COUNT,
  dataFile,
  eventLines,
  NO_STRIPES,
  randomPositions,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { digits, timing } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { atMost, costGoal, speedGoal, table } from '../harness/report.mjs';
import { countErrorLines } from '../peers/lines.mjs';

const FRAME_KIB = [4, 16, 32, 64, 256, 1024];
const sizeOf = (file) => statSync(file).size;

async function framed(file, kib) {
  const options = { frameSize: kib && kib * 1024, overwrite: true };
  return (await compress(file, `${file}.${kib}.zst`, options)).output;
}

function whole(file) {
  run(['zstd', '-3', '-qf', file]);
  return `${file}.zst`;
}

function seeking(file, count) {
  const log = openSequence(file);
  const positions = randomPositions(count, log.length);
  return () => positions.every((i) => log.at(i).ts > 0);
}

/** The frames of a seekable file, by its table of 8-byte or 12-byte entries. */
function framesOf(file) {
  const bytes = readFileSync(file);
  const count = bytes.readUInt32LE(bytes.length - 9);
  const entry = bytes.at(-5) & 0x80 ? 12 : 8;
  let at = 0;
  return Array.from({ length: count }, (_, i) =>
    bytes.subarray(at, (at += bytes.readUInt32LE(bytes.length - 9 - (count - i) * entry))),
  );
}

const events = bareEventLog();
const zeek = corpus('zeek-dns.ndjson');
const logs = {
  events,
  ...(zeek && { 'zeek-dns.ndjson': writeLog(dataFile('zeek.cbor'), zeek, NO_STRIPES) }),
};
const ratios = (compressed) =>
  Object.values(logs).map((log, i) => `${digits(sizeOf(log) / sizeOf(compressed[i]))}x`);

const rows = [];
for (const kib of FRAME_KIB) {
  const files = await Promise.all(Object.values(logs).map((log) => framed(log, kib)));
  // More frames than the cache holds, so that no round finds those of the last.
  const { seek } = await race({ seek: seeking(files[0], 400) }, { per: 400 });
  rows.push([`${kib.toLocaleString('en-US')} KiB`, ...ratios(files), timing(seek)]);
}
const lines = whole(eventLines());
rows.push(['Whole file, `zstd -3`', ...ratios(Object.values(logs).map(whole)), '']);
rows.push([
  'The NDJSON, `zstd -3`',
  `${digits(sizeOf(events) / sizeOf(lines))}x`,
  ...(zeek ? [''] : []),
  '',
]);
table(
  ['Frame', ...Object.keys(logs).map((name) => `Compression ratio, ${name}`), 'A random event'],
  rows,
);

const small = `${events}.4.zst`;
const frames = framesOf(small);
const picks = randomPositions(COUNT / 50, frames.length);
const [context, content] = [new zstd.DCtx(), Buffer.alloc(4096)];
const seeks = await race(
  {
    compressed: seeking(small, picks.length),
    plain: seeking(events, picks.length),
    frame: () => picks.every((i) => context.decompress(content, frames[i]) > 0),
  },
  { rounds: 11 },
);

const usual = await framed(events);
const log = openSequence(usual);
const filters = await race(
  {
    ours: () => log.query({ where: { level: 'error' } }).count(),
    stream: () => countErrorLines(spawn('zstd', ['-dc', lines]).stdout),
  },
  { before: () => warm(usual, lines) },
);

const floor = {
  median: seeks.frame.median + seeks.plain.median,
  spread: Math.max(seeks.frame.spread, seeks.plain.spread),
};
costGoal(
  'A record from 4 KiB frames, against decompressing one frame plus a plain read',
  compare(seeks.compressed, floor),
  1.3,
);
speedGoal(
  'A filter, against streaming zstd into `JSON.parse`',
  compare(filters.ours, filters.stream),
  11,
);
atMost(
  'A log with the default frame size, against `zstd -3` of the whole log',
  sizeOf(usual) / sizeOf(`${events}.zst`),
  1.2,
  'x the size',
);
