// Filters, groups and look-ups by value, beside DuckDB, grep and a `JSON.parse` loop.
import { createReadStream } from 'node:fs';
import { openDocument, openSequence } from '../../dist/bundle/index.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { bareEventLog, COUNT, eventArray, eventLines, eventLog, warm } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { costGoal, headline, speedGoal, timings } from '../harness/report.mjs';
import { openDuckDb } from '../peers/duckdb.mjs';
import { countErrorLines } from '../peers/lines.mjs';

const [STRIPES, ALL, ONE] = [
  'cborseek',
  'cborseek, no stripes',
  'cborseek, no stripes, one thread',
];
const DUCKDB = {
  lines: 'DuckDB on NDJSON',
  parquet: 'DuckDB on Parquet',
  bloom: 'DuckDB on Parquet, Bloom',
};

const duckdb = await openDuckDb(eventLines());
const log = openSequence(bareEventLog());
const striped = openSequence(eventLog());
warm(eventLog(), bareEventLog(), eventLines(), eventArray(), ...duckdb.files);

/** Asks the same of our logs, as `ask(log, threads)`, and of DuckDB's views, as `sql(view)`. */
async function contenders(ask, sql, toAnswer) {
  const all = {
    [STRIPES]: () => ask(striped),
    [ALL]: () => ask(log),
    [ONE]: () => ask(log, 1),
  };
  for (const [view, name] of Object.entries(DUCKDB)) {
    const statement = await duckdb.prepare(sql(view));
    all[name] = async () => toAnswer(await statement());
  }
  return all;
}

/** A short query is warmed by two that are not timed. */
function raceQueries(all) {
  const short = [STRIPES, DUCKDB.parquet, DUCKDB.bloom];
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
const against = (times, ours, peer) => compare(times[ours], times[peer]);
speedGoal(
  'No stripes: counting errors, against DuckDB on NDJSON',
  against(errors, ALL, DUCKDB.lines),
  5.5,
);
speedGoal(
  'No stripes: counting errors, against the `JSON.parse` loop',
  against(errors, ALL, '`JSON.parse` loop'),
  35,
);
speedGoal('No stripes: counting errors, against `grep -c`', against(errors, ALL, '`grep -c`'), 3);
speedGoal(
  'No stripes: counting errors on all threads, against one',
  against(errors, ALL, ONE),
  1.6,
);
costGoal(
  'No stripes: counting errors on one thread, against a bare skip',
  compare(bare.filter, bare.skip),
  1.2,
);
speedGoal(
  'No stripes: grouping, against DuckDB on NDJSON',
  against(groups, ALL, DUCKDB.lines),
  3.5,
);
costGoal(
  'No stripes: an exact p99 of each group, against an approximate one',
  compare(quantiles.exact, quantiles.approximate),
  2,
);
speedGoal(
  'No stripes: 1,000 by time through `bisect`, against Parquet',
  against(windows, 'cborseek, `bisect`', DUCKDB.parquet),
  20,
);
speedGoal(
  'With stripes: one trace id, against Parquet',
  against(traces, STRIPES, DUCKDB.parquet),
  100,
);
speedGoal(
  'With stripes: one trace id, against Parquet with Bloom filters',
  against(traces, STRIPES, DUCKDB.bloom),
  20,
);
speedGoal(
  'With stripes: counting errors, against Parquet',
  against(errors, STRIPES, DUCKDB.parquet),
  5,
);
speedGoal('With stripes: grouping, against Parquet', against(groups, STRIPES, DUCKDB.parquet), 5);

const peers = Object.fromEntries(Object.values(DUCKDB).map((name) => [name, traces[name]]));
headline('library', 'Find one trace id in an open log', traces[STRIPES], peers);
