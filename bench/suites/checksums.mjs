// What checksums cost, beside the same log with `checksums: false`. Neither has stripes.
import { statSync } from 'node:fs';
import { openSequence } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import {
  COUNT,
  dataFile,
  eventsInMemory,
  NO_STRIPES,
  randomPositions,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { atMost, costGoal, timings } from '../harness/report.mjs';

const OPTIONS = { 'With checksums': NO_STRIPES, Without: { checksums: false } };
const fileOf = (name) => dataFile(`${name}.cbor`);
const each = (contender) =>
  Object.fromEntries(Object.keys(OPTIONS).map((name) => [name, contender(name)]));

const raceWriting = (records) =>
  race(
    each((name) => () => void writeLog(fileOf(name), records, OPTIONS[name])),
    { per: COUNT },
  );
const writing = await raceWriting(eventsInMemory());
globalThis.gc();
warm(...Object.keys(OPTIONS).map(fileOf));

const positions = randomPositions(COUNT / 5, COUNT);
const reading = await race(
  each((name) => {
    const log = openSequence(fileOf(name));
    return () => positions.reduce((sum, position) => sum + log.at(position).http.status, 0);
  }),
  { per: positions.length, rounds: 15 },
);

const filtering = await race(
  each((name) => async () => {
    const log = openSequence(fileOf(name));
    const count = await log.query({ where: { 'http.status': { $gte: 500 } } }).count();
    log.close();
    return count;
  }),
  { rounds: 21 },
);

timings({ Writing: writing, 'A random record': reading, 'A filter on a fresh mapping': filtering });
const [checked, plain] = Object.keys(OPTIONS).map((name) => statSync(fileOf(name)).size);
atMost('Checksums add to the file', 100 * (checked / plain - 1), 0.15, '%');
const cost = (times) => compare(...Object.values(times));
costGoal('Writing, against no checksums', cost(writing), 1.05);
costGoal('A random record, against no checksums', cost(reading), 1.1);
costGoal('A filter on a fresh mapping, against no checksums', cost(filtering), 1.15);
