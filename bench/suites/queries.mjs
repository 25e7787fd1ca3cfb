// Filters, groups and look-ups by value, beside DuckDB, grep and a `JSON.parse` loop.
import { createReadStream, statSync } from 'node:fs';
import { openDocument, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import {
  COUNT,
  dataFile,
  eventArray,
  eventLines,
  eventLog,
  eventsInMemory,
  SUMMARIZED,
  warm,
  writeLog,
} from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { atLeast, atMost, faster, slower, timings } from '../harness/report.mjs';
import { openDuckDb } from '../peers/duckdb.mjs';
import { countErrorLines } from '../peers/lines.mjs';

const [ONE, ALL, SUMMARIES] = ['cborseek, one thread', 'cborseek', 'cborseek, summaries'];
const DUCKDB = {
  lines: 'DuckDB on NDJSON',
  parquet: 'DuckDB on Parquet',
  bloom: 'DuckDB on Parquet, Bloom filters',
};
const summarizedFile = dataFile('summarized.cbor');

function raceWriting(records) {
  const write = (file, options) => () => void writeLog(file, records, options);
  return race({
    plain: write(dataFile('plain.cbor')),
    summarized: write(summarizedFile, { summarize: SUMMARIZED }),
  });
}
const writing = await raceWriting(eventsInMemory());
globalThis.gc();

const duckdb = await openDuckDb(eventLines());
const log = openSequence(eventLog());
const summarized = openSequence(summarizedFile);
warm(eventLog(), summarizedFile, eventLines(), eventArray(), ...duckdb.files);

/** Asks the same of our logs, as `ask(log, threads)`, and of DuckDB's views, as `sql(view)`. */
async function contenders(ask, sql, toAnswer) {
  const all = {
    [ONE]: () => ask(log, 1),
    [ALL]: () => ask(log),
    [SUMMARIES]: () => ask(summarized),
  };
  for (const [view, name] of Object.entries(DUCKDB)) {
    const statement = await duckdb.prepare(sql(view));
    all[name] = async () => toAnswer(await statement());
  }
  return all;
}

/** A short query is warmed by two that are not timed. */
function raceQueries(all) {
  const short = [SUMMARIES, DUCKDB.parquet, DUCKDB.bloom];
  const before = async (name) => short.includes(name) && [await all[name](), await all[name]()];
  return race(all, { before, rounds: 11 });
}

const errors = await raceQueries({
  ...(await contenders(
    (records, threads) => records.query({ where: { level: 'error' }, threads }).count(),
    (view) => `SELECT count(*)::INTEGER AS n FROM ${view} WHERE level = 'error'`,
    ([{ n }]) => n,
  )),
  '`JSON.parse` loop': () =>
    countErrorLines(createReadStream(eventLines(), { highWaterMark: 1 << 18 })),
  '`grep -c`': () => Number(run(['grep', '-cF', '"level":"error"', eventLines()])),
});

const groups = await raceQueries(
  await contenders(
    (records, threads) =>
      records
        .query({ threads })
        .aggregate({ by: ['service'], fields: { n: 'count' }, orderBy: 'service' }),
    (view) => `SELECT service, count(*)::INTEGER AS n FROM ${view} GROUP BY ALL ORDER BY service`,
    (rows) => rows,
  ),
);

const { trace } = event(Math.floor(COUNT * 0.618));
const timesOf = (rows) => Array.from(rows, ({ ts }) => Number(ts));
const traces = await raceQueries(
  await contenders(
    (records, threads) => timesOf(records.query({ where: { trace }, threads })),
    (view) => `FROM ${view} WHERE trace = '${trace}'`,
    timesOf,
  ),
);

const [since, until] = [event(COUNT / 2).ts, event(COUNT / 2 + 1000).ts];
const windows = await raceQueries({
  ...(await contenders(
    (records, threads) =>
      timesOf(records.query({ where: { ts: { $gte: since, $lt: until } }, threads })),
    (view) => `FROM ${view} WHERE ts >= ${since} AND ts < ${until}`,
    timesOf,
  )),
  'cborseek, `bisect`': () =>
    timesOf(log.values({ start: log.bisect('ts', since), end: log.bisect('ts', until) })),
});

const p99 = (approximate) => async () => {
  const fields = { p99: { quantile: 'http.ms', q: 0.99, approximate } };
  return (await log.query().aggregate({ by: ['service'], fields })).length;
};
const quantiles = await race({ exact: p99(false), approximate: p99(true) }, { rounds: 11 });

const { root } = openDocument(eventArray());
const bare = await race(
  {
    skip: () => root.get(0).byteLength > 0,
    filter: async () => (await log.query({ where: { level: 'error' }, threads: 1 }).count()) > 0,
  },
  { rounds: 15 },
);

timings({
  'Count errors': errors,
  'Group by service': groups,
  'One trace id': traces,
  '1,000 by time': windows,
});
const over = (times, ours, peer) => faster(times[ours], times[peer]);
atLeast('Counting errors, over DuckDB on NDJSON', over(errors, ALL, DUCKDB.lines), 5.5);
atLeast('Counting errors, over the `JSON.parse` loop', over(errors, ALL, '`JSON.parse` loop'), 35);
atLeast('Counting errors, over `grep -c`', over(errors, ALL, '`grep -c`'), 3);
atLeast('Counting errors, two threads over one', over(errors, ALL, ONE), 1.6);
atMost('Counting errors on one thread, in bare skips', slower(bare.filter, bare.skip), 1.2);
atLeast('Grouping, over DuckDB on NDJSON', over(groups, ALL, DUCKDB.lines), 3.5);
atMost(
  'An exact p99 of each group, in approximate ones',
  slower(quantiles.exact, quantiles.approximate),
  2,
);
atLeast(
  '1,000 by time through `bisect`, over Parquet',
  over(windows, 'cborseek, `bisect`', DUCKDB.parquet),
  20,
);
atLeast('With summaries: one trace id, over Parquet', over(traces, SUMMARIES, DUCKDB.parquet), 100);
atLeast('The same, over Parquet with Bloom filters', over(traces, SUMMARIES, DUCKDB.bloom), 20);
atLeast(
  'With summaries: counting errors, over Parquet',
  over(errors, SUMMARIES, DUCKDB.parquet),
  5,
);
atLeast('With summaries: grouping, over Parquet', over(groups, SUMMARIES, DUCKDB.parquet), 5);
atMost(
  'Summaries add to the file',
  100 * (statSync(summarizedFile).size / statSync(eventLog()).size - 1),
  1.5,
  '%',
);
atMost(
  'Summaries add to the time of writing',
  100 * (slower(writing.summarized, writing.plain) - 1),
  25,
  '%',
);
