// SQL on a log, a whole log to Parquet and the latest of each key, beside DuckDB on the NDJSON; and durable writes beside LMDB.
import { rmSync, statSync } from 'node:fs';
import { open as openLmdb } from 'lmdb';
import { registerLog } from '../../dist/bundle/duckdb.js';
import { createWriter, exportRows, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { COUNT, dataFile, eventLines, eventLog, range, reload } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { atMost, headline, speedGoal, timings } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

reload(eventLog(), eventLines());
const { db } = await openLines(eventLines());
const log = openSequence(eventLog());
await registerLog(db, 'log', log);
const valueOf = async (sql) => Number((await db.runAndReadAll(sql)).getRows()[0][0]);

const summing = (field) =>
  race({
    cborseek: () => valueOf(`SELECT sum(${field}) FROM log`),
    peer: () => valueOf(`SELECT sum(${field}) FROM lines`),
  });
const [flat, nested] = [await summing('"user"'), await summing('http.status')];

const [ours, theirs] = ['ours', 'theirs'].map((name) => dataFile(`${name}.parquet`));
const rowsIn = (file) => () => valueOf(`SELECT count(*) FROM '${file}'`);
const parquet = await race(
  {
    cborseek: () => exportRows(log.query(), ours, { overwrite: true }).then(rowsIn(ours)),
    peer: () => db.run(`COPY lines TO '${theirs}' (COMPRESSION zstd)`).then(rowsIn(theirs)),
  },
  { rounds: 3 },
);

const [ourLatest, theirLatest] = ['ours', 'theirs'].map((name) => dataFile(`${name}.ndjson`));
const LATEST = `FROM lines QUALIFY "user" IS NULL OR row_number() OVER (PARTITION BY "user" ORDER BY ts DESC) = 1 ORDER BY ts`;
const linesIn = (file) => valueOf(`SELECT count(*) FROM read_ndjson_objects('${file}')`);
const latest = await race(
  {
    cborseek: () => exportRows(log.query({ latestBy: 'user' }), ourLatest, { overwrite: true }),
    peer: async () => void (await db.run(`COPY (${LATEST}) TO '${theirLatest}'`)),
  },
  { rounds: 3 },
);
if ((await linesIn(ourLatest)) !== (await linesIn(theirLatest)))
  throw new Error('The latest records differ.');

const [PRODUCERS, ROUNDS] = [256, COUNT / 10_000];
const records = range(PRODUCERS * ROUNDS, (i) => JSON.parse(JSON.stringify(event(i))));
const produce = (store) =>
  Promise.all(
    range(PRODUCERS, async (producer) => {
      for (let i = producer; i < records.length; i += PRODUCERS) await store(i);
    }),
  );
const durable = await race(
  {
    async cborseek() {
      const writer = createWriter(dataFile('durable.cbor'));
      await produce((i) => (writer.write(records[i]), writer.syncAsync()));
      await writer.closeAsync();
    },
    async peer() {
      // Without `overlappingSync`, a put resolves only when it is on the disk.
      const options = {
        keyEncoding: 'uint32',
        sharedStructuresKey: 2 ** 32 - 1,
        overlappingSync: false,
      };
      const store = openLmdb(dataFile('durable.mdb'), options);
      await produce((i) => store.put(i, records[i]));
      await store.close();
    },
  },
  {
    per: records.length,
    before: () =>
      ['cbor', 'mdb'].forEach((end) => rmSync(dataFile(`durable.${end}`), { force: true })),
  },
);

const jobs = {
  'SQL on a flat field': [flat, 1],
  'SQL on a nested field': [nested, 1],
  'A whole log to Parquet': [parquet, 1],
  'The latest of each user': [latest, 3],
  'A durable write': [durable, 2],
};
timings(Object.fromEntries(Object.entries(jobs).map(([name, [times]]) => [name, times])));
for (const [name, [{ cborseek, peer }, goal]] of Object.entries(jobs))
  speedGoal(`${name}, against the peer`, compare(cborseek, peer), goal);
atMost(
  "cborseek's Parquet file, against DuckDB's",
  statSync(ours).size / statSync(theirs).size,
  1.25,
  'x the size',
);

const DUCKDB = 'DuckDB on NDJSON';
headline('library', 'Export a whole log to Parquet', parquet.cborseek, { [DUCKDB]: parquet.peer });
headline('library', 'Export the latest record of each user', latest.cborseek, {
  [DUCKDB]: latest.peer,
});
headline('library', 'Write a record durably, 256 producers', durable.cborseek, {
  LMDB: durable.peer,
});
