// Writing, seeking and decoding the events, beside every store.
import { readdirSync, rmSync, statSync } from 'node:fs';
import {
  COUNT,
  dataFile,
  dataFolder,
  eventsInMemory,
  randomPositions,
  warm,
} from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { atLeast, faster, megabytes, table, timings } from '../harness/report.mjs';
import { OURS, PEERS } from '../peers/stores.mjs';

const stores = { ...OURS, ...PEERS };
const names = Object.keys(stores);
const stemOf = (name) => `store-${names.indexOf(name)}`;
const fileOf = (name) => dataFile(stemOf(name));
const filesOf = (name) =>
  readdirSync(dataFolder)
    .filter((file) => file.startsWith(stemOf(name)))
    .map(dataFile);
const each = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));

function raceWriting(records) {
  return race(
    each((name) => () => stores[name].write(fileOf(name), records)),
    {
      per: COUNT,
      before: (name) => filesOf(name).forEach((file) => rmSync(file)),
    },
  );
}

const write = await raceWriting(eventsInMemory());
globalThis.gc();

const readers = each((name) => stores[name].open(fileOf(name)));
const before = (name) => warm(fileOf(name));
const digest = (record) => (record.ts % 1000) + record.http.path.length + record.tags.length;
const positions = randomPositions(COUNT / 10, COUNT);

function raceSeeking(read) {
  const sum = (reader) => positions.reduce((total, i) => total + read(reader, i), 0);
  return race(
    each((name) => () => sum(readers[name])),
    { per: positions.length, before, rounds: 11 },
  );
}

const record = await raceSeeking((reader, i) => digest(reader.at(i)));
const field = await raceSeeking((reader, i) => reader.status(i));
const all = await race(
  each((name) => () => {
    let total = 0;
    readers[name].forEach((value) => void (total += digest(value)));
    return total;
  }),
  { per: COUNT, before },
);

timings({
  'A random record': record,
  'One field of a random record': field,
  'Decoding in order': all,
  Writing: write,
});
const sizeOf = (name) =>
  filesOf(name).reduce((total, file) => total + statSync(file).blocks * 512, 0);
table(['', ...names], [['On disk', ...names.map((name) => megabytes(sizeOf(name)))]]);

const overPeers = (times, ours, peers = Object.keys(PEERS)) =>
  faster(times[ours], ...peers.map((peer) => times[peer]));
atLeast(
  'A random record, over NDJSON and cbor-x',
  overPeers(record, 'cborseek', ['NDJSON', 'cbor-x']),
  1.8,
);
atLeast('A random record, over the fastest peer', overPeers(record, 'cborseek'), 1.3);
atLeast('The same at stride 1', overPeers(record, 'cborseek, stride 1'), 2);
atLeast('One field, over the fastest peer', overPeers(field, 'cborseek'), 2);
atLeast('The same at stride 1', overPeers(field, 'cborseek, stride 1'), 4);
atLeast('Decoding, over `JSON.parse`', overPeers(all, 'cborseek', ['NDJSON']), 2.5);
atLeast('Decoding, over cbor-x', overPeers(all, 'cborseek', ['cbor-x']), 2);
atLeast(
  'Decoding with `dictionary`, over msgpackr',
  overPeers(all, 'cborseek, dictionary', ['msgpackr, records']),
  1,
);
atLeast('Writing, over NDJSON', overPeers(write, 'cborseek', ['NDJSON']), 2.2);
atLeast('Writing, over the fastest peer', overPeers(write, 'cborseek'), 1.6);

for (const name of names) {
  await readers[name].close();
  filesOf(name).forEach((file) => rmSync(file));
}
