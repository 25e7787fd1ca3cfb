// The logs and the queries of scan.cpp.
import { readFileSync, writeFileSync } from 'node:fs';
import { compress, createWriter, Diagnosis } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { lowerAggregate } from '../../dist/query/aggregate.js';
import { encodeRequest } from '../../dist/query/request.js';
import { settingsOf } from '../../dist/query/spec.js';
import { zstd } from '../support/zstd.mjs';

/** Over 4 MiB, past which one zstd frame is read as a stream. */
const RECORDS = 20_000;
/** Two full stripes, and the start of a third. */
const STRIPED_RECORDS = 70_000;
/** So small that threads meet hundreds of times in a query. */
const GRAIN = 8192;

const errors = { level: 'error' };
const fields = {
  count: 'count',
  sum: { sum: 'http.ms' },
  last: { max: 'trace' },
  users: { distinct: 'user' },
  p99: { quantile: 'http.ms', q: 0.99 },
};

/** Each is a query, and perhaps its aggregate or another output. */
const QUERIES = {
  rows: [{}],
  columns: [{ where: { 'http.ms': { $gt: 50 } }, select: ['ts', 'http.path', 'tags'] }],
  reverse: [{ where: errors, reverse: true }],
  limit: [{ where: errors, limit: 100 }],
  needle: [{ where: { trace: event(RECORDS / 2).trace } }],
  pattern: [{ where: { $search: /\bdead(lock)?\b|time.*out/i } }],
  top: [{ orderBy: { 'http.ms': 'desc' }, limit: 10 }],
  sorted: [{ orderBy: 'trace' }],
  count: [{ where: { ...errors, service: 'api' } }, {}],
  groups: [{}, { by: ['service', { path: 'ts', bucket: 600_000 }], fields }],
  'many-groups': [{}, { by: ['trace'], fields: { ms: { distinct: 'http.ms' } } }],
  'first-groups': [
    { limit: RECORDS / 2, diagnosis: new Diagnosis() },
    { by: ['service'], fields },
  ],
  printed: [
    { where: { 'http.ms': { $gt: 5 } }, diagnosis: new Diagnosis() },
    { name: 'text', format: 'ndjson' },
  ],
  'printed-in-order': [
    { orderBy: 'http.ms', select: ['ts'] },
    { name: 'text', format: 'pretty' },
  ],
  header: [{}, { name: 'header' }],
  'too-many-groups': [{}, { by: ['trace'], maxGroups: RECORDS - 1 }],
};

/** Stored columns serve each of these. */
const COLUMN_QUERIES = {
  narrowed: [{ where: { ms: { $gt: 1500 } } }],
  'stored-count': [{ where: { level: 'warn', service: 'api' }, diagnosis: new Diagnosis() }, {}],
  'stored-groups': [{}, { by: ['service', 'level'], fields: { sum: { sum: 'ms' } } }],
  'stored-order': [{ where: { level: 'warn', service: 'auth' }, orderBy: 'ms', select: ['ms'] }],
};

/** Writes the requests into a folder, and returns their paths: for one thread, then for several. */
function writeRequests(folder, queries) {
  return Object.entries(queries).flatMap(([name, [query, wanted = { name: 'rows' }]]) =>
    [1, 4].map((threads) => {
      const path = `${folder}/${name}.${threads}.request`;
      const settings = settingsOf({ ...query, threads, grain: GRAIN });
      const output = wanted.name ? wanted : lowerAggregate(wanted, settings);
      writeFileSync(path, encodeRequest({ ...settings, output }));
      return path;
    }),
  );
}

function writeStripedLog(folder) {
  const writer = createWriter(`${folder}/striped.cbor`);
  for (let i = 0; i < STRIPED_RECORDS; i++) {
    const { level, service, http } = event(i);
    // The note makes room for columns, which get a share of the log's size.
    writer.write({ level, service, ms: http.ms, note: 'the same in every record' });
  }
  writer.close();
  return `${folder}/striped.cbor`;
}

/** Writes the logs into an empty folder, and returns their paths. */
async function writeLogs(folder) {
  const written = (name, options) => {
    const writer = createWriter(`${folder}/${name}`, options);
    for (let i = 0; i < RECORDS; i++) writer.write(event(i));
    writer.close();
    return `${folder}/${name}`;
  };
  const derived = (name, from, change) => {
    writeFileSync(`${folder}/${name}`, change(readFileSync(from)));
    return `${folder}/${name}`;
  };
  const damage = (bytes) => bytes.fill(0xff, bytes.length >> 1, (bytes.length >> 1) + 1000);

  const plain = written('plain.cbor');
  const unindexed = written('unindexed.cbor', { stride: 0 });
  const summarized = written('summarized.cbor', {
    summarize: ['ts', 'level', 'service', 'trace'],
    words: true,
  });
  return [
    plain,
    unindexed,
    summarized,
    written('dictionary.cbor', { dictionary: true }),
    derived('damaged.cbor', plain, damage),
    (await compress(plain)).output,
    (await compress(summarized)).output,
    derived('one-frame.cbor.zst', unindexed, zstd),
  ];
}

/** Writes all the files into an empty folder, and returns each log with the arguments of its run. */
export async function writeCases(folder) {
  const requests = writeRequests(folder, QUERIES);
  const striped = writeStripedLog(folder);
  return [
    [striped, ['--stripes', striped, ...writeRequests(folder, COLUMN_QUERIES)]],
    ...(await writeLogs(folder)).map((log) => [log, [log, ...requests]]),
  ];
}
