// What checksums cost, beside the same log with `checksums: false`. Neither has stripes.
import { statSync } from 'node:fs';
import { openSequence } from '../../dist/bundle/index.js';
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
import { atMost, slower, timings } from '../harness/report.mjs';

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
const added = (times) => 100 * (slower(...Object.values(times)) - 1);
const [checked, plain] = Object.keys(OPTIONS).map((name) => statSync(fileOf(name)).size);
atMost('Checksums add to the file', 100 * (checked / plain - 1), 0.15, '%');
atMost('To writing', added(writing), 5, '%');
atMost('To a random record', added(reading), 10, '%');
atMost('To a filter on a fresh mapping', added(filtering), 15, '%');
