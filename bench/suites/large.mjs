// A log of over 5 GB: memory, opening, and finding one record, warm and cold.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { compress, openSequence } from '../../dist/bundle/index.js';
import { openRemote } from '../../dist/bundle/remote.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { dataFile, quick, randomPositions, warm, writeLog } from '../harness/data.mjs';
import { digits, duration, megabytes } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { inNewProcess, memoryOf, run } from '../harness/processes.mjs';
import { startSlowServer } from '../harness/serve.mjs';
import { atMost, claim, speedGoal, table, timings } from '../harness/report.mjs';

const RECORDS = quick ? 500_000 : 26_000_000;
const file = dataFile('large.cbor');
const evict = (name) => run(['dd', `if=${name}`, 'iflag=nocache', 'count=0']);
const medianOf = (samples, field) =>
  samples.map((sample) => sample[field]).sort((a, b) => a - b)[samples.length >> 1];

async function writeAndWatchMemory({ createWriter }, file, count) {
  const { event } = await import('./bench/events.mjs');
  const writer = createWriter(file);
  const status = () => require('node:fs').readFileSync('/proc/self/status');
  const used = [];
  for (let i = 1; i <= count; i++) {
    writer.write(event(i - 1));
    if (i % (count / 10) !== 0) continue;
    globalThis.gc();
    used.push(1024 * /RssAnon:\s*(\d+)/.exec(status())[1]);
  }
  writer.close();
  return used;
}

/** The process ends with no `close`, as after a crash. */
async function writeAndAbandon({ createWriter }, file, count) {
  const { event } = await import('./bench/events.mjs');
  const writer = createWriter(file);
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

function opening(name, before) {
  const samples = Array.from(
    { length: 5 },
    () => (before?.(name), inNewProcess(openAndReadLast, name)),
  );
  if (samples.some(({ ts }) => ts !== event(RECORDS - 1).ts))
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

const { trace, ts } = event(Math.floor(RECORDS * 0.618));

function finding(name) {
  const finds = Array.from({ length: 5 }, () => inNewProcess(openAndFind, name, trace));
  if (finds.some((found) => found.ts !== ts)) throw new Error('The trace id was not found.');
  return medianOf(finds, 'ms');
}

const ioCount = (name) =>
  Number(new RegExp(`${name}: (\\d+)`).exec(readFileSync('/proc/self/io'))[1]);
const countByService = (log) => log.query().aggregate({ by: ['service'] });

/** What a count by one field takes from the disk, as a share of the log. */
async function coldShare(...names) {
  for (const name of names) {
    run(['sync', name]);
    evict(name);
  }
  const before = ioCount('read_bytes');
  const log = openSequence(names[0]);
  await countByService(log);
  log.close();
  return (ioCount('read_bytes') - before) / statSync(names[0]).size;
}

async function measureLiveLog() {
  const live = dataFile('live.cbor');
  const files = [live, dataFile('.live.cbor.checkpoint'), dataFile('.live.cbor.stripes')];
  inNewProcess(writeAndAbandon, live, RECORDS);
  const share = await coldShare(...files);
  warm(...files);
  const measured = { share, lastMs: opening(live).ms, traceMs: finding(live) };
  for (const name of files) rmSync(name);
  return measured;
}

/** What a round of opening the log, appending one record and closing it writes, and its time. */
function appendInRounds(rounds) {
  const [before, start] = [ioCount('wchar'), performance.now()];
  for (let round = 0; round < rounds; round++)
    writeLog(file, [event(RECORDS + round)], { mode: 'append' });
  const share = (ioCount('wchar') - before) / rounds / statSync(file).size;
  return { share, ms: (performance.now() - start) / rounds };
}

const live = await measureLiveLog();
const writer = inNewProcess(writeAndWatchMemory, file, RECORDS);
const cold = opening(file, evict);
const coldCount = await coldShare(file);
warm(file);
const hot = opening(file);
const traceMs = finding(file);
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
  await log.query({ where: { msg: { $contains: 'e' } } }).count();
}, `${server.origin}/large.cbor`);
const remote = await openRemote(`${server.origin}/large.cbor`);
await countByService(remote);
const remoteCount = remote.transfer().bytes / statSync(file).size;
remote.close();
server.stop();

await compress(file, `${file}.zst`);
const compressedCold = opening(`${file}.zst`, evict);
const compressed = opening(`${file}.zst`);

const positions = randomPositions(2000, RECORDS);
const findTrace = (log) => [...log.query({ where: { trace } })][0].ts === ts;
const seek = (log) => positions.every((i) => log.at(i).ts > 0);
// No filter can help with a part of the text, so the query reads every block.
const scan = async (log) =>
  (await log.query({ where: { trace: { $contains: trace } } }).count()) === 1;

let log = openSequence(file);
const jobs = {
  '2,000 random records': () => seek(log),
  'One trace id, by a scan': () => scan(log),
  'One trace id, by its filters': () => findTrace(log),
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
log.close();
const appending = appendInRounds(50);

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
atMost('Opening and reading the last record, never sealed', live.lastMs, 50, ' ms');
atMost('Opening and finding one trace id', traceMs, 20, ' ms');
atMost('Opening and finding one trace id, never sealed', live.traceMs, 20, ' ms');
atMost('Share of the file that a count by one field reads from the disk', 100 * coldCount, 2, '%');
atMost('Share that the count reads, never sealed', 100 * live.share, 2, '%');
atMost('Share that the count fetches over HTTP', 100 * remoteCount, 2, '%');
atMost('Share that each of 50 appends of one record writes', 100 * appending.share, 1, '%');
atMost('The time of each append, with opening and closing', appending.ms, 500, ' ms');
atMost('Memory to open the sealed log and read its last record', hot.bytes / 1e6, 40, ' MB');
atMost('Opening and reading the last record, compressed', compressed.ms, 50, ' ms');
atMost(
  "Growth of the writer's memory after the first tenth",
  (Math.max(...writer) - writer[0]) / 1e6,
  50,
  ' MB',
);
atMost('Memory for a slow consumer of every record', consumer.bytes / 1e6, 100, ' MB');
atMost('The longest delay of the event loop for that consumer', consumer.ms, 20, ' ms');
atMost('Memory to export five fields to Parquet', exporting / 1e6, 300, ' MB');
atMost('Memory to scan the log over HTTP', fetching / 1e6, 200, ' MB');
speedGoal(
  'One trace id by its filters, against a scan',
  compare(warmTimes['One trace id, by its filters'], warmTimes['One trace id, by a scan']),
  400,
);

const found = duration(warmTimes['One trace id, by its filters'].median);
claim(
  `In a cached log of ${digits(statSync(file).size / 1e9)} GB, the library opens the file and reads the last record in ${digits(hot.ms)} ms. It finds one trace id in the open log in ${found}.`,
);

for (const name of [file, `${file}.zst`]) rmSync(name);
