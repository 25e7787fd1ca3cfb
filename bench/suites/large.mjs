// A log of over 5 GB: memory, opening, and finding one record, warm and cold.
import { rmSync, statSync } from 'node:fs';
import { compress, openSequence, seal } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { dataFile, randomPositions, warm } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { inNewProcess, memoryOf, run } from '../harness/processes.mjs';
import { startSlowServer } from '../harness/serve.mjs';
import { atLeast, atMost, digits, faster, megabytes, table, timings } from '../harness/report.mjs';

const RECORDS = 26_000_000;
const LIVE_RECORDS = 17_000_000;
const file = dataFile('large.cbor');
const evict = (name) => run(['dd', `if=${name}`, 'iflag=nocache', 'count=0']);
const medianOf = (samples, field) =>
  samples.map((sample) => sample[field]).sort((a, b) => a - b)[samples.length >> 1];

async function writeAndWatchHeap({ createWriter }, file, count) {
  const { event } = await import('./bench/events.mjs');
  const writer = createWriter(file);
  const heap = [];
  for (let i = 1; i <= count; i++) {
    writer.write(event(i - 1));
    if (i % (count / 10) !== 0) continue;
    globalThis.gc();
    heap.push(process.memoryUsage().heapUsed);
  }
  writer.close();
  return heap;
}

/** The process ends with no `close`, as after a crash. */
async function writeAndAbandon({ createWriter }, file, count) {
  const { event } = await import('./bench/events.mjs');
  const writer = createWriter(file, { summarize: ['ts', 'trace'] });
  for (let i = 0; i < count; i++) writer.write(event(i));
  return writer.length;
}

function openAndFind({ openSequence }, file, trace) {
  const start = performance.now();
  const [{ ts }] = openSequence(file).query({ where: { trace } });
  return { ts, ms: performance.now() - start };
}

function openAndReadLast({ openSequence }, file) {
  const [rss, start] = [process.memoryUsage.rss(), performance.now()];
  const { ts } = openSequence(file).at(-1);
  return { ts, ms: performance.now() - start, bytes: process.memoryUsage.rss() - rss };
}

function opening(name, before, records = RECORDS) {
  const samples = Array.from(
    { length: 5 },
    () => (before?.(name), inNewProcess(openAndReadLast, name)),
  );
  if (samples.some(({ ts }) => ts !== event(records - 1).ts))
    throw new Error('The last record is wrong.');
  return { ms: medianOf(samples, 'ms'), bytes: medianOf(samples, 'bytes') };
}

async function consumeSlowly({ openSequence }, file) {
  const delay = process
    .getBuiltinModule('node:perf_hooks')
    .monitorEventLoopDelay({ resolution: 1 });
  const log = openSequence(file);
  const anonymous = () =>
    1024 *
    /RssAnon:\s*(\d+)/.exec(
      process.getBuiltinModule('node:fs').readFileSync('/proc/self/status'),
    )[1];
  const before = anonymous();
  let [rows, bytes] = [0, 0];
  delay.enable();
  for await (const row of log.query({})) {
    if ((rows += Math.sign(row.ts)) % 100_000 !== 0) continue;
    await new Promise((resolve) => setTimeout(resolve, 50));
    bytes = Math.max(bytes, anonymous() - before);
  }
  return { rows, bytes, ms: delay.max / 1e6 };
}

function measureLiveLog() {
  const live = dataFile('live.cbor');
  inNewProcess(writeAndAbandon, live, LIVE_RECORDS);
  warm(live);
  const { trace, ts } = event(Math.floor(LIVE_RECORDS * 0.618));
  const finds = Array.from({ length: 5 }, () => inNewProcess(openAndFind, live, trace));
  if (finds.some((found) => found.ts !== ts)) throw new Error('The trace id was not found.');
  const { ms } = opening(live, undefined, LIVE_RECORDS);
  const size = megabytes(statSync(live).size);
  rmSync(live);
  return { size, lastMs: ms, traceMs: medianOf(finds, 'ms') };
}

const live = measureLiveLog();
const heap = inNewProcess(writeAndWatchHeap, file, RECORDS);
const cold = opening(file, evict);
warm(file);
const hot = opening(file);
const consumer = inNewProcess(consumeSlowly, file);
if (consumer.rows !== RECORDS) throw new Error('The query missed records.');

const exporting = memoryOf(async ({ openSequence }, file) => {
  const query = openSequence(file).query({
    select: ['ts', 'level', 'service', 'http.status', 'http.ms'],
  });
  for await (const chunk of require('cborseek/parquet').parquetStream(query)) void chunk;
}, file);
const server = await startSlowServer();
const fetching = memoryOf(async (_, url) => {
  const log = await require('cborseek/remote').openRemote(url);
  await log.query({ where: { 'http.ms': { $gte: 0 } } }).count();
}, `${server.origin}/large.cbor`);
server.stop();

await compress(file, `${file}.zst`);
const compressedCold = opening(`${file}.zst`, evict);
const compressed = opening(`${file}.zst`);
await seal(file, { summarize: ['ts', 'level', 'service', 'trace'] });

const { trace, ts } = event(Math.floor(RECORDS * 0.618));
const positions = randomPositions(2000, RECORDS);
const findTrace = (log) => [...log.query({ where: { trace } })][0].ts === ts;
const seek = (log) => positions.every((i) => log.at(i).ts > 0);
// Too short a condition for summaries to help: it makes the query read every block.
const scan = async (log) =>
  (await log.query({ where: { trace: { $contains: trace } } }).count()) === 1;

let log = openSequence(file);
const jobs = {
  '2,000 random records': () => seek(log),
  'One trace id, by a scan': () => scan(log),
  'One trace id, with summaries': () => findTrace(log),
};
const warmTimes = await race(jobs, { rounds: 5 });
const coldTimes = await race(jobs, {
  rounds: 3,
  before() {
    log.close();
    evict(file);
    log = openSequence(file);
  },
});

const sizes = [file, `${file}.zst`].map((name) => megabytes(statSync(name).size));
table(
  ['Open and read the last record', 'Size', 'Warm', 'Cold'],
  [
    ['Plain', sizes[0], `${digits(hot.ms)} ms`, `${digits(cold.ms)} ms`],
    ['Compressed', sizes[1], `${digits(compressed.ms)} ms`, `${digits(compressedCold.ms)} ms`],
  ],
);
timings({ Warm: warmTimes, Cold: coldTimes });
atMost('Opening and reading the last record', hot.ms, 10, ' ms');
atMost(`The same, in ${live.size} that were never sealed`, live.lastMs, 50, ' ms');
atMost('Opening those and finding one summarized trace id', live.traceMs, 100, ' ms');
atMost('Memory to open the sealed log and read its last record', hot.bytes / 1e6, 40, ' MB');
atMost('Opening and reading the last record, compressed', compressed.ms, 50, ' ms');
atMost(
  "Growth of the writer's heap after the first tenth",
  (Math.max(...heap) - heap[0]) / 1e6,
  1,
  ' MB',
);
atMost('Memory for a slow consumer of every record', consumer.bytes / 1e6, 100, ' MB');
atMost('Its longest delay of the event loop', consumer.ms, 20, ' ms');
atMost('Memory to export five fields to Parquet', exporting / 1e6, 300, ' MB');
atMost('Memory to scan it over HTTP', fetching / 1e6, 200, ' MB');
atLeast(
  'One trace id with summaries, over a scan',
  faster(warmTimes['One trace id, with summaries'], warmTimes['One trace id, by a scan']),
  400,
);
