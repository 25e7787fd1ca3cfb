// Writing, seeking and decoding one kind of log, beside every store.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dataFile, dataFolder, randomPositions, reload, warm } from '../harness/data.mjs';
import { kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { atLeast, faster, megabytes, table, timings } from '../harness/report.mjs';
import { OURS, PEERS } from '../peers/stores.mjs';

const kind = kindOf(process.argv[2] ?? 'events');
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

const over = (times, ours, peer) => faster(times[ours], times[peer]);
atLeast('A random record, over LMDB', over(record, 'cborseek', 'LMDB'), 1.8);
atLeast('One field, over SQLite', over(field, 'cborseek', 'SQLite'), 1.5);
atLeast('The same at stride 1', over(field, STRIDE_1, 'SQLite'), 2.5);
atLeast('The same by `getMany`', over(field, MANY, 'SQLite'), 6);
atLeast('Decoding, over msgpackr', over(all, 'cborseek', 'msgpackr, records'), 1.2);
atLeast('The same with `dictionary`', over(all, 'cborseek, dictionary', 'msgpackr, records'), 1.2);
atLeast('Writing, over NDJSON', over(write, 'cborseek', 'NDJSON'), 2.3);

for (const name of names) {
  await readers[name].close();
  filesOf(name).forEach((file) => rmSync(file));
}
