// What the stride costs and buys, where an index begins to pay, and how reading scales.
import { statSync } from 'node:fs';
import { openSequence } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import {
  COUNT,
  dataFile,
  eventLog,
  events,
  randomPositions,
  range,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { digits, timing } from '../harness/figures.mjs';
import { microRace, race } from '../harness/measure.mjs';
import { costGoal, table, timings } from '../harness/report.mjs';

const items = range(200_000, (i) => ({ id: i, kind: 'tick', ok: i % 3 === 0 }));
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function openAndReadLast(file) {
  const log = openSequence(file);
  const last = log.at(-1);
  log.close();
  return last;
}

const files = mapValues({ none: 0, 1: 1, 8: 8, 16: 16, 64: 64, 256: 256 }, (stride) =>
  writeLog(dataFile(`stride-${stride}.cbor`), items, { stride }),
);
const positions = randomPositions(20_000, items.length);
const seek = await microRace(
  mapValues(
    mapValues(files, (file) => openSequence(file)),
    (log) => () => positions.reduce((sum, i) => sum + log.at(i).id, 0),
  ),
  { per: positions.length },
);
const first = await microRace(mapValues(files, (file) => () => openAndReadLast(file)));
const overhead = (file) =>
  `${digits(100 * (statSync(file).size / statSync(files.none).size - 1))}%`;
table(
  ['Stride', 'Index size', 'Open and read the last item', 'A random item, once open'],
  Object.entries(files).map(([stride, file]) => [
    stride,
    overhead(file),
    timing(first[stride]),
    timing(seek[stride]),
  ]),
);

const paying = {};
for (const count of [10, 100, 1000, 10_000]) {
  const pair = mapValues({ 'No index': 0, 'Stride 16': 16 }, (stride) =>
    writeLog(dataFile(`few-${stride}.cbor`), items.slice(0, count), { stride }),
  );
  paying[`${count.toLocaleString('en-US')} items`] = await microRace(
    mapValues(pair, (file) => () => openAndReadLast(file)),
  );
}
timings(paying, 'Open and read the last item');

const sized = { small: writeLog(dataFile('tenth.cbor'), events(COUNT / 10)), large: eventLog() };
const logs = mapValues(sized, (file) => openSequence(file));
const before = (name) => warm(sized[name]);
const seeks = await race(
  mapValues(logs, (log) => {
    const some = randomPositions(COUNT / 10, log.length);
    return () => some.every((i) => log.at(i).ts > 0);
  }),
  { before },
);
// The small log is scanned ten times, so that both read as many records.
const scans = await race(
  mapValues(logs, (log) => () => {
    let seen = 0;
    while (seen < COUNT) for (const record of log) seen += Math.sign(record.ts);
    return seen;
  }),
  { before },
);
costGoal(
  'A seek in the events, against a log of a tenth of them',
  compare(seeks.large, seeks.small),
  1.5,
);
costGoal(
  'A scan of the events, per record, against a log of a tenth of them',
  compare(scans.large, scans.small),
  1.2,
);
