// Ten times as many files must take about ten times as long.
import { rmSync } from 'node:fs';
import { createWriter } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { dataFile, quick, range, writeLog } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { costGoal, timings } from '../harness/report.mjs';

const RECORDS_PER_FILE = 10;
const [LOGS, ROTATIONS] = quick ? [50, 20] : [1000, 200];
const folder = dataFile('growth');

function splitting(logs) {
  const records = range(logs * RECORDS_PER_FILE, (i) => ({ key: i % logs, ...event(i) }));
  const input = writeLog(dataFile(`keyed-${logs}.cbor`), records);
  return () => void run([...CBORSEEK, 'split', input, folder, '--by', 'key']);
}

function rotating(rotations) {
  const records = range(rotations * RECORDS_PER_FILE, event);
  return () => {
    const rotate = { items: RECORDS_PER_FILE, keepMs: 86_400_000 };
    const writer = createWriter(`${folder}/log.cbor`, { mkdir: true, rotate });
    for (const record of records) writer.write(record);
    writer.close();
  };
}

function before() {
  rmSync(folder, { recursive: true, force: true });
  run(['sync']);
}
const raceSizes = (job, count) =>
  race(
    { 'The stated number': job(count), 'Ten times as many': job(10 * count) },
    { before, rounds: 5 },
  );
const jobs = {
  [`\`split\` into ${LOGS} logs`]: await raceSizes(splitting, LOGS),
  [`${ROTATIONS} rotations with \`keepMs\``]: await raceSizes(rotating, ROTATIONS),
};
rmSync(folder, { recursive: true });

timings(jobs);
for (const [name, times] of Object.entries(jobs))
  costGoal(`${name}, with ten times as many`, compare(...Object.values(times).reverse()), 12);
