// Writing, seeking and decoding one kind of log, beside every store.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { compare, timeAgainst } from '../harness/comparison.mjs';
import { dataFile, dataFolder, randomPositions, reload, warm } from '../harness/data.mjs';
import { megabytes } from '../harness/figures.mjs';
import { kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { claim, headline, speedGoal, table, timings } from '../harness/report.mjs';
import { OURS, PEERS } from '../peers/stores.mjs';

const kindName = process.argv[2] ?? 'events';
const kind = kindOf(kindName);
if (!kind) process.exit();
const { count, digest } = kind;
const stores = { ...OURS, ...PEERS };
const [STRIDE_1, MANY] = ['cborseek, stride 1', 'cborseek, stride 1, `getMany`'];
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
      per: count,
      before: (name) => filesOf(name).forEach((file) => rmSync(file)),
    },
  );
}

const write = await raceWriting(kind.records());
globalThis.gc();

reload(...names.map(fileOf));
const readers = each((name) => stores[name].open(fileOf(name), kind));
const before = (name) => warm(fileOf(name));
const positions = randomPositions(100_000, count);

function raceSeeking(read, others) {
  const sum = (reader) => positions.reduce((total, i) => total + read(reader, i), 0);
  return race(
    { ...each((name) => () => sum(readers[name])), ...others },
    { per: positions.length, before: (name) => name in stores && before(name), rounds: 11 },
  );
}

const record = await raceSeeking((reader, i) => digest(reader.at(i)));
const field = await raceSeeking((reader, i) => reader.field(i), {
  [MANY]: () => readers[STRIDE_1].fields(positions).reduce((total, value) => total + value),
});
const all = await race(
  each((name) => () => {
    let total = 0;
    readers[name].forEach((value) => void (total += digest(value)));
    return total;
  }),
  { per: count, before },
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

const against = (times, ours, peer) => compare(times[ours], times[peer]);
speedGoal('A random record, against LMDB', against(record, 'cborseek', 'LMDB'), 1.8);
speedGoal('One field, against SQLite', against(field, 'cborseek', 'SQLite'), 1.5);
speedGoal('One field at stride 1, against SQLite', against(field, STRIDE_1, 'SQLite'), 2.5);
speedGoal('One field by `getMany`, against SQLite', against(field, MANY, 'SQLite'), 6);
speedGoal('Decoding, against msgpackr', against(all, 'cborseek', 'msgpackr, records'), 1.2);
speedGoal(
  'Decoding with `dictionary`, against msgpackr',
  against(all, 'cborseek, dictionary', 'msgpackr, records'),
  1.2,
);
speedGoal('Writing, against NDJSON', against(write, 'cborseek', 'NDJSON'), 2.3);

if (kindName === 'events') {
  const peersIn = (times) =>
    Object.fromEntries(Object.keys(PEERS).map((name) => [name, times[name]]));
  for (const [job, times] of [
    ['Read a random record', record],
    ['Read one field of a random record', field],
    ['Decode a record, reading in order', all],
    ['Write a record', write],
  ])
    headline('library', job, times.cborseek, peersIn(times));
  const beside = (times, peer) => timeAgainst(times.cborseek, times[peer], peer);
  claim(
    `The library reads a random record in ${beside(record, 'LMDB')}. Reading in order, it decodes a record in ${beside(all, 'NDJSON')}, and it writes one in ${beside(write, 'NDJSON')}.`,
  );
}

for (const name of names) {
  await readers[name].close();
  filesOf(name).forEach((file) => rmSync(file));
}
