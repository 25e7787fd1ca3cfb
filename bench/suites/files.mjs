// Writing, sealing and verifying whole files: against a bare skip, and at ten times the records.
import { closeSync, fsyncSync, openSync, statSync, truncateSync } from 'node:fs';
import { openDocument, openSequence, seal, verify } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import {
  corpus,
  COUNT,
  dataFile,
  eventArray,
  eventLog,
  events,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { costGoal, timings } from '../harness/report.mjs';

/** Takes the frame off, and leaves nothing for the next sync to do. */
function unseal(file) {
  const log = openSequence(file);
  const { dataEnd } = log.info();
  log.close();
  truncateSync(file, dataEnd);
  const descriptor = openSync(file);
  fsyncSync(descriptor);
  closeSync(descriptor);
  warm(file);
}

function bareSkip() {
  const document = openDocument(eventArray());
  const skipped = document.root.get(0).byteLength;
  document.close();
  return skipped > 0;
}

const log = eventLog();
const sealedSize = statSync(log).size;
const whole = await race(
  {
    'A bare skip': bareSkip,
    '`seal`': async () => (await seal(log), statSync(log).size === sealedSize),
    '`verify`': async () => (await verify(log)).ok,
  },
  { before: (name) => (name === '`seal`' ? unseal(log) : warm(log, eventArray())), rounds: 11 },
);
timings({ 'The events': whole });
costGoal('`seal`, against a bare skip', compare(whole['`seal`'], whole['A bare skip']), 1.5);
costGoal('`verify`, against a bare skip', compare(whole['`verify`'], whole['A bare skip']), 3);

function* repeat(records, count) {
  for (let i = 0; i < count; i++) yield records[i % records.length];
}

const samples = [
  ['events', [...events(10_000)], COUNT],
  ['earthquakes', corpus('earthquakes.ndjson'), COUNT / 4],
];
for (const [sample, records, most] of samples.filter(([, records]) => records)) {
  const counts = { small: most / 10, large: most };
  const both = (job) => ({
    small: () => job(dataFile('small'), counts.small),
    large: () => job(dataFile('large'), counts.large),
  });
  const jobs = {
    Writing: await race(both((file, count) => void writeLog(file, repeat(records, count)))),
    Sealing: await race(
      both(async (file) => void (await seal(file))),
      { before: (name) => unseal(dataFile(name)) },
    ),
    Verifying: await race(both(async (file) => (await verify(file)).ok)),
  };
  for (const [job, { small, large }] of Object.entries(jobs))
    costGoal(`${job} ten times the ${sample}`, compare(large, small), 12);
}
