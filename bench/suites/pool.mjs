// Reading beside other work, and a dataset of many small segments beside one file.
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { openDataset, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import {
  bareEventLog,
  COUNT,
  NO_STRIPES,
  dataFile,
  eventLog,
  events,
  range,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { duration } from '../harness/figures.mjs';
import { race, summarize } from '../harness/measure.mjs';
import { atMost, costGoal, table, timings } from '../harness/report.mjs';

const SEGMENTS = 1000;
const COUNTS = 200;
const SAMPLES = 20;
/** No byte search helps with it, so each record is read. */
const where = { 'http.status': { $gte: 500 } };

const rotated = writeLog(dataFile('rotated.cbor'), events(), {
  ...NO_STRIPES,
  rotate: { items: COUNT / SEGMENTS },
});
const segments = openDataset(rotated);
warm(bareEventLog(), eventLog(), ...segments.files);
segments.close();

async function count(log) {
  try {
    return await log.query({ where }).count();
  } finally {
    log.close();
  }
}
const busyShares = [];
async function countSegments() {
  const before = performance.eventLoopUtilization();
  const answer = await count(openDataset(rotated));
  busyShares.push(performance.eventLoopUtilization(before).utilization);
  return answer;
}
const counts = await race(
  {
    'One file': () => count(openSequence(bareEventLog())),
    '1,000 segments': countSegments,
  },
  { rounds: 15 },
);

const [large, traces] = [openSequence(bareEventLog()), openSequence(eventLog())];
const JOBS = {
  '`fs.promises.stat`': () => stat(eventLog()),
  // Asking for progress keeps it off the event loop, where so small a query would run.
  'A query of one block': (n) =>
    traces.query({ where: { trace: event(n * 997).trace }, onProgress() {} }).count(),
  'An abort': (n, { controller, done }) => (controller.abort(), done),
};

function startCount() {
  const controller = new AbortController();
  const done = large.query({ where, signal: controller.signal }).count();
  return { controller, done: done.catch(() => {}) };
}

async function timesBeside(others) {
  const running = range(others, startCount);
  await setTimeout(500);
  const times = {};
  for (const [name, run] of Object.entries(JOBS)) {
    times[name] = [];
    for (let n = 0; n < SAMPLES; n++) {
      const victim = startCount();
      await setTimeout(10);
      const start = performance.now();
      await run(n, victim);
      times[name].push((performance.now() - start) / 1000);
      victim.controller.abort();
    }
  }
  for (const { controller } of running) controller.abort();
  await Promise.all(running.map(({ done }) => done));
  return times;
}
const [alone, beside] = [await timesBeside(0), await timesBeside(COUNTS)];

timings({ 'Opening and counting': counts });
table(
  ['', 'Beside one count', `Beside ${COUNTS}`, `The worst of ${SAMPLES}`],
  Object.keys(JOBS).map((name) => [
    name,
    ...[alone, beside].map((times) => duration(summarize(times[name]).median)),
    duration(Math.max(...beside[name])),
  ]),
);
costGoal(
  '1,000 segments, against one file',
  compare(counts['1,000 segments'], counts['One file']),
  1.5,
);
atMost('The event loop is busy meanwhile', 100 * summarize(busyShares).median, 25, '%');
Object.keys(JOBS).forEach((name, n) =>
  atMost(`${name}, at worst`, 1000 * Math.max(...beside[name]), [20, 50, 50][n], ' ms'),
);
