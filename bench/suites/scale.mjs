// What one core does with a segment, and by arithmetic what many would do with a terabyte.
import { statSync } from 'node:fs';
import { compress, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import {
  bareEventLog,
  COUNT,
  dataFile,
  eventLog,
  events,
  reload,
  writeLog,
} from '../harness/data.mjs';
import { digits } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { table } from '../harness/report.mjs';

const [SEGMENTS, STORAGE_GB_PER_S, CORES] = [1000, 2, 16];
const plain = eventLog();
const bare = bareEventLog();
const tiny = writeLog(dataFile('tiny-segment.cbor'), events(100));
const { output: compressed } = await compress(plain, undefined, { overwrite: true });
const { output: bareCompressed } = await compress(bare, undefined, { overwrite: true });
const gigabytes = statSync(bare).size / 1e9;
reload(plain, bare, bareCompressed);

async function secondsToCount(file, where) {
  const { count } = await race({
    async count() {
      const log = openSequence(file);
      const matches = await log.query({ where, threads: 1 }).count();
      log.close();
      return matches;
    },
  });
  return count.median;
}

const failed = { 'http.status': { $gte: 500 } };
const S = gigabytes / (await secondsToCount(bare, failed));
const Z = gigabytes / (await secondsToCount(bareCompressed, failed));
const F = await secondsToCount(tiny, failed);
const L = (await secondsToCount(plain, { level: 'error' })) / gigabytes;
const T = (await secondsToCount(plain, { trace: event(COUNT / 2).trace })) / gigabytes;
const c = statSync(compressed).size / statSync(bare).size;

const perGigabyte = (seconds) => `${digits(1000 * seconds)} ms for each GB`;
table(
  ['Input', 'Meaning', 'Value'],
  [
    ['`S`', 'The rate at which one core scans a plain log in memory', `${digits(S)} GB/s`],
    ['`Z`', 'That rate for a compressed log, in uncompressed bytes', `${digits(Z)} GB/s`],
    ['`F`', 'Opening a segment and starting a query on it', `${digits(1000 * F)} ms`],
    ['`L`', 'Counting errors from the summary of `level`', perGigabyte(L)],
    ['`T`', 'Finding one id by the summary of `trace`', perGigabyte(T)],
    ['`c`', 'The compressed size, as a share of the plain size', digits(c)],
  ],
);

const onCores = (seconds) => (machines) => (SEGMENTS * seconds) / (machines * CORES);
const orStorage = (work, share) => (machines) =>
  Math.max(work(machines), (SEGMENTS * share) / (machines * STORAGE_GB_PER_S));
table(
  ['Job, on `m` machines of `p` cores', 'Seconds', `1 × ${CORES}`, `20 × ${CORES}`],
  [
    ['Scan it, plain, from memory', '1000 / (`m` `p` `S`)', onCores(1 / S)],
    [
      'Scan it, plain, from storage',
      'The greater of that and 1000 / (`m` `D`)',
      orStorage(onCores(1 / S), 1),
    ],
    [
      'Scan it, compressed, from storage',
      'The greater of 1000 / (`m` `p` `Z`) and 1000 `c` / (`m` `D`)',
      orStorage(onCores(1 / Z), c),
    ],
    ['Count the errors, from summaries in memory', '1000 (`F` + `L`) / (`m` `p`)', onCores(F + L)],
    ['Find one trace id, from summaries in memory', '1000 (`F` + `T`) / (`m` `p`)', onCores(F + T)],
  ].map(([job, formula, seconds]) => [job, formula, digits(seconds(1)), digits(seconds(20))]),
);
