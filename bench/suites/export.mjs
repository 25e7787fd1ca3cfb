// Five fields to Arrow and to Parquet, beside JavaScript and DuckDB on the NDJSON; and a copy to another log.
import { createReadStream, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as arrow from 'apache-arrow';
import { createWriter, openSequence } from '../../dist/bundle/index.js';
import { writeParquet } from '../../dist/bundle/parquet.js';
import { compare } from '../harness/comparison.mjs';
import { COUNT, dataFile, eventLines, eventLog, reload } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { headline, speedGoal, timings } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

const select = {
  ts: 'ts',
  level: 'level',
  service: 'service',
  status: 'http.status',
  ms: 'http.ms',
};
const SELECT = `SELECT ${Object.values(select)} FROM lines`;
reload(eventLog(), eventLines());
const { db } = await openLines(eventLines());
const rowsIn = (bytes) => arrow.tableFromIPC(bytes).numRows;

const anew = (ask) => async () => {
  const log = openSequence(eventLog());
  const answer = await ask(log);
  log.close();
  return answer;
};

async function parseIntoArrow() {
  const types = [
    new arrow.Int64(),
    new arrow.Utf8(),
    new arrow.Utf8(),
    new arrow.Int64(),
    new arrow.Float64(),
  ];
  const builders = types.map((type) => arrow.makeBuilder({ type }));
  for await (const line of createInterface({ input: createReadStream(eventLines()) })) {
    const { ts, level, service, http } = JSON.parse(line);
    [BigInt(ts), level, service, BigInt(http.status), http.ms].forEach((value, k) =>
      builders[k].append(value),
    );
  }
  const columns = Object.keys(select).map((name, k) => [name, builders[k].finish().toVector()]);
  return rowsIn(arrow.tableToIPC(new arrow.Table(Object.fromEntries(columns))));
}

const toArrow = await race({
  cborseek: anew(async (log) => {
    const chunks = [];
    for await (const chunk of log.query({ select }).arrow()) chunks.push(chunk);
    return rowsIn(chunks);
  }),
  JavaScript: parseIntoArrow,
  // Its own columns, which it does not even frame.
  DuckDB: async () => (await db.run(SELECT)).rowCount,
});

const parquet = dataFile('export.parquet');
const rowsInParquet = async () =>
  Number((await db.runAndReadAll(`SELECT count(*) FROM '${parquet}'`)).getRows()[0][0]);
const toParquet = await race(
  {
    cborseek: anew((log) => writeParquet(log.query({ select }), parquet).then(rowsInParquet)),
    DuckDB: () => db.run(`COPY (${SELECT}) TO '${parquet}'`).then(rowsInParquet),
  },
  { before: () => rmSync(parquet, { force: true }) },
);

const copying = (copy) =>
  anew(async (log) => {
    const writer = createWriter(dataFile('copy.cbor'), { mode: 'overwrite' });
    await copy(log.query({ select }), writer);
    writer.close();
    return writer.length;
  });
const toLog = await race({
  cborseek: copying((query, writer) => query.writeTo(writer)),
  JavaScript: copying((query, writer) => {
    for (const row of query) writer.write(row);
  }),
});

timings(
  { 'To Arrow': toArrow, 'To Parquet': toParquet, 'To a log': toLog },
  `Five fields of ${COUNT.toLocaleString('en-US')} events`,
);
speedGoal(
  '`arrow`, against `JSON.parse` into `apache-arrow`',
  compare(toArrow.cborseek, toArrow.JavaScript),
  10,
);
speedGoal(
  '`arrow`, against DuckDB reading the NDJSON',
  compare(toArrow.cborseek, toArrow.DuckDB),
  2,
);
speedGoal(
  '`writeParquet`, against DuckDB from the NDJSON',
  compare(toParquet.cborseek, toParquet.DuckDB),
  1,
);
speedGoal('`writeTo`, against decoding and writing', compare(toLog.cborseek, toLog.JavaScript), 3);

headline('library', 'Export five fields to Arrow', toArrow.cborseek, {
  'DuckDB on NDJSON': toArrow.DuckDB,
  'apache-arrow': toArrow.JavaScript,
});
