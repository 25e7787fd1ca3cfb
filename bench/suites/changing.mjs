// Erasing one user, beside a loop that rewrites NDJSON; and splitting into many logs.
import {
  closeSync,
  copyFileSync,
  createReadStream,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { createInterface } from 'node:readline';
import { openDataset } from '../../dist/bundle/index.js';
import { erase } from '../../dist/bundle/edit.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import {
  COUNT,
  dataFile,
  eventLines,
  eventLog,
  events,
  quick,
  range,
  reload,
  writeLog,
} from '../harness/data.mjs';
import { duration, megabytes } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, memoryOf, run } from '../harness/processes.mjs';
import { atLeast, atMost, speedGoal, table, timings } from '../harness/report.mjs';

const { user } = range(9, (i) => event(COUNT / 2 + i)).find((one) => one.user);
const [log, lines] = [dataFile('erased.cbor'), dataFile('erased.ndjson')];

async function rewriteLines() {
  const output = openSync(`${lines}.tmp`, 'w');
  let [kept, erased] = ['', 0];
  for await (const line of createInterface({ input: createReadStream(lines) })) {
    if (JSON.parse(line).user === user) erased++;
    else kept += `${line}\n`;
    if (kept.length < 2 ** 18) continue;
    writeSync(output, kept);
    kept = '';
  }
  writeSync(output, kept);
  fsyncSync(output);
  closeSync(output);
  renameSync(`${lines}.tmp`, lines);
  return erased;
}

function restore(name) {
  const [from, to] = name === '`erase`' ? [eventLog(), log] : [eventLines(), lines];
  copyFileSync(from, to);
  reload(to);
}

const erasing = await race(
  {
    '`erase`': async () => (await erase(log, { user })).changed,
    'A loop over NDJSON': rewriteLines,
  },
  { before: restore, rounds: 5 },
);
timings({ 'Erasing one user': erasing });
speedGoal('`erase`, against the loop over NDJSON', compare(...Object.values(erasing)), 10);

const memoryOfErasing = (file) =>
  memoryOf((_, file, user) => require('cborseek/edit').erase(file, { user }), file, user);
const tenth = writeLog(dataFile('tenth.cbor'), [...events(COUNT / 10), { user }]);
restore('`erase`');

const rotated = dataFile('segments.cbor');
writeLog(rotated, events(), { rotate: { items: COUNT / 100 } });
const dataset = openDataset(rotated);
const { files, filesSkipped } = dataset.query({ where: { user } }).explain();
const holders = new Set(
  Array.from(dataset.query({ where: { user } }).entries(), ([at]) => dataset.locate(at).file),
);
dataset.close();

const LOGS = quick ? 500 : 5000;
const keyed = writeLog(
  dataFile('keyed.cbor'),
  range(COUNT, (i) => ({ key: i % LOGS, ...event(i) })),
);
const folder = dataFile('split');
const started = performance.now();
run([
  'sh',
  '-c',
  'ulimit -n 256; exec "$@"',
  'sh',
  ...CBORSEEK,
  'split',
  keyed,
  folder,
  '--by',
  'key',
]);
const splitting = (performance.now() - started) / 1000;
atLeast('Logs that `split` wrote with 256 file descriptors', readdirSync(folder).length, LOGS, '');
rmSync(folder, { recursive: true });

table(
  ['', 'Measured'],
  [
    [
      'Memory of `erase`, on a tenth of the events and on all',
      [tenth, log].map(memoryOfErasing).map(megabytes).join(', '),
    ],
    [
      `Segments read, and segments with the user, of ${files}`,
      `${files - filesSkipped} and ${holders.size}`,
    ],
    [`\`split\` into ${LOGS} logs`, duration(splitting)],
  ],
);
atMost('Segments read that do not hold the user', files - filesSkipped - holders.size, 0, '');
