// Finding, filtering and grouping three kinds of log, beside ripgrep and DuckDB on their NDJSON.
import { openSequence } from '../../dist/bundle/index.js';
import { reload } from '../harness/data.mjs';
import { filesOf, KIND_NAMES, kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { atLeast, faster, timings } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

async function measure(name, kind) {
  const { log, lines } = filesOf(name, kind);
  globalThis.gc();
  reload(log, lines);
  const duckdb = await openLines(lines);

  const anew = (ask) => async () => {
    const records = openSequence(log);
    const answer = await ask(records);
    records.close();
    return answer;
  };
  const counting = (where) => anew((records) => records.query({ where }).count());
  const againstRipgrep = (where, text) =>
    race(
      { cborseek: counting(where), peer: () => Number(run(['rg', '-cF', text, lines])) },
      { rounds: 21 },
    );
  const againstDuckDb = async (ours, sql, toAnswer = ([{ n }]) => n) => {
    const statement = await duckdb.prepare(sql);
    return race({ cborseek: ours, peer: async () => toAnswer(await statement()) }, { rounds: 11 });
  };
  const filtering = (where, sql) =>
    againstDuckDb(counting(where), `SELECT count(*)::INTEGER AS n FROM lines WHERE ${sql}`);

  const { equal, contained, common, atLeast: bound, group } = kind;
  // DuckDB rounds as it adds.
  const rounded = (rows) => rows.map(({ total }) => (total ?? 0).toPrecision(8)).sort();
  return {
    'Equal text, `rg -c`': await againstRipgrep({ [equal[0]]: equal[1] }, equal[1]),
    'Contained text, `rg -c`': await againstRipgrep(
      { [contained[0]]: { $contains: contained[1] } },
      contained[1],
    ),
    'Common text, DuckDB': await filtering(
      { [common[0]]: common[1] },
      `${common[0]} = '${common[1]}'`,
    ),
    'A number, DuckDB': await filtering(
      { [bound[0]]: { $gte: bound[1] } },
      `${bound[0]} >= ${bound[1]}`,
    ),
    'Groups with a sum, DuckDB': await againstDuckDb(
      anew(async (records) =>
        rounded(
          await records.query().aggregate({ by: [group[0]], fields: { total: { sum: group[1] } } }),
        ),
      ),
      `SELECT sum(${group[1]}) AS total FROM lines GROUP BY ${group[0]}`,
      rounded,
    ),
  };
}

const columns = {};
for (const name of KIND_NAMES) {
  const kind = kindOf(name);
  if (!kind) continue;
  const jobs = Object.entries(await measure(name, kind));
  for (const who of ['cborseek', 'peer'])
    columns[`${name}: ${who}`] = Object.fromEntries(jobs.map(([job, times]) => [job, times[who]]));
  for (const [job, { cborseek, peer }] of jobs)
    atLeast(`${name}: ${job}`, faster(cborseek, peer), job.includes('rg -c') ? 1.2 : 7);
}
timings(columns, 'Job and peer');
