// The time and the memory of queries must grow no faster than their input.
import { copyFileSync, mkdirSync } from 'node:fs';
import { update } from '../../dist/bundle/edit.js';
import { merge, openDataset, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { dataFile, quick, range, writeLog } from '../harness/data.mjs';
import { megabytes } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { memoryOf } from '../harness/processes.mjs';
import { atMost, costGoal, table, timings } from '../harness/report.mjs';

const SCALE = quick ? 0.1 : 1;

async function countOf(rows) {
  let count = 0;
  for await (const batch of rows.batches()) count += batch.length;
  return count;
}

function merging(count) {
  const records = (log) => range(200, (i) => ({ ts: 1_735_689_600_000 + 1000 * i + log }));
  const files = range(count, (log) =>
    writeLog(dataFile(`merged-${count}-${log}.cbor`), records(log)),
  );
  return async () => {
    const logs = files.map((file) => openSequence(file));
    await countOf(merge(logs.map((log) => log.query())));
    for (const log of logs) log.close();
  };
}

function sorting(count) {
  const folder = dataFile(`sorted-${count}`);
  mkdirSync(folder);
  for (let k = 0; k < count; k++)
    writeLog(
      `${folder}/${k}.cbor`,
      range(300, (i) => event(300 * k + i)),
    );
  return async () => {
    const log = openDataset(folder);
    await countOf(log.query({ orderBy: 'http.ms' }));
    log.close();
  };
}

function unsetting(count) {
  const record = Object.fromEntries(range(10 * count, (i) => [`f${i}`, i]));
  const file = writeLog(dataFile(`wide-${count}.cbor`), Array(10).fill(record));
  const $unset = range(count, (i) => `f${10 * i + 1}`);
  return async () => {
    copyFileSync(file, `${file}.copy`);
    await update(`${file}.copy`, { f0: 0 }, { $unset });
  };
}

const raceSizes = (job, count) =>
  race({ 'The stated number': job(count * SCALE), 'Ten times as many': job(10 * count * SCALE) });
const jobs = {
  [`\`merge\` of ${100 * SCALE} logs`]: await raceSizes(merging, 100),
  [`\`orderBy\` over ${30 * SCALE} files`]: await raceSizes(sorting, 30),
  [`\`$unset\` of ${100 * SCALE} fields in ${1000 * SCALE}`]: await raceSizes(unsetting, 100),
};
timings(jobs);
for (const [name, times] of Object.entries(jobs))
  costGoal(`${name}, with ten times as many`, compare(...Object.values(times).reverse()), 15);

function* generated(count, recordAt) {
  for (let i = 0; i < count; i++) yield recordAt(i);
}

const aggregate = ({ openSequence: open }, file, spec) => open(file).query().aggregate(spec);
const [KEYS, GROUPS] = [2_000_000 * SCALE, 3000 * SCALE];
const keyed = writeLog(
  dataFile('keys.cbor'),
  generated(KEYS, (i) => ({ key: `k${i.toString(36)}` })),
);
const numbered = writeLog(
  dataFile('numbers.cbor'),
  generated(GROUPS * 8000, (i) => ({ key: i % GROUPS, n: Math.imul(i, 0x9e3779b1) / 7 })),
);
const quantiles = Object.fromEntries([0.5, 0.9, 0.99].map((q) => [q, { quantile: 'n', q }]));
const memories = [
  [
    `The ten largest of ${KEYS.toLocaleString('en-US')} groups`,
    keyed,
    { orderBy: { count: 'desc' }, limit: 10 },
  ],
  [
    `\`max\` of ${GROUPS.toLocaleString('en-US')} groups of 8,000 numbers`,
    numbered,
    { fields: { max: { max: 'n' } } },
  ],
  ['Three exact quantiles of the same groups', numbered, { fields: quantiles }],
].map(([job, file, spec]) => [job, memoryOf(aggregate, file, { by: ['key'], ...spec })]);
table(
  ['', 'Memory added'],
  memories.map(([job, bytes]) => [job, megabytes(bytes)]),
);
atMost('Bytes for a group of a short key', memories[0][1] / KEYS, 100, '');
