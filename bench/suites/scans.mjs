// Ten questions and four ways of taking rows out, on four kinds of log that have no stripes, beside
// DuckDB on their NDJSON. The files are read as they were just written.
import { rmSync } from 'node:fs';
import { exportRows, openSequence } from '../../dist/bundle/index.js';
import { compare, meanOf, timeAgainst, worstOf } from '../harness/comparison.mjs';
import { dataFile } from '../harness/data.mjs';
import { filesOf, KIND_NAMES, kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { questionsOf } from '../harness/questions.mjs';
import { speedGoal, table } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

const linesIn = (file) => Number.parseInt(run(['wc', '-l', file]));

async function measure(name, kind) {
  const { log, lines } = filesOf(name, kind);
  const asked = questionsOf(kind, 'lines');
  globalThis.gc();
  const { db, prepare } = await openLines(lines);
  const anew = (ask) => async () => {
    const records = openSequence(log);
    const answer = await ask(records);
    records.close();
    return answer;
  };

  const questions = {};
  for (const [question, { ask, sql, answerOf }] of Object.entries(asked)) {
    const statement = await prepare(sql);
    questions[question] = await race({
      cborseek: anew((records) => ask(records).then(answerOf)),
      peer: () => statement().then(answerOf),
    });
  }

  const againstRipgrep = ([path, text], condition) =>
    race(
      {
        cborseek: anew((records) => records.query({ where: { [path]: condition } }).count()),
        peer: () => Number(run(['rg', '-cF', text, lines])),
      },
      { rounds: 21 },
    );

  async function exporting(ending, spec, sql, format) {
    const file = dataFile(`export.${ending}`);
    const written = new Set();
    const times = await race(
      {
        cborseek: anew((records) => exportRows(records.query(spec), file)),
        peer: async () => void (await db.run(`COPY (${sql}) TO '${file}' (FORMAT ${format})`)),
      },
      {
        before: () => rmSync(file, { force: true }),
        after: () => written.add(linesIn(file) >= kind.count),
        rounds: 5,
      },
    );
    if (written.has(false)) throw new Error(`An export of ${name} to ${ending} lacks rows.`);
    return times;
  }

  const [measured] = kind.above;
  const select = [kind.time[0], kind.common[0], kind.group, kind.field, measured];
  const others = {
    'Equal text, against `rg -c`': await againstRipgrep(kind.equal, kind.equal[1]),
    'Contained text, against `rg -c`': await againstRipgrep(kind.contained, {
      $contains: kind.contained[1],
    }),
    'All rows by `for await`, against iterating the log': await race({
      cborseek: anew(async (records) => {
        let total = 0;
        for await (const row of records.query()) total += kind.digest(row);
        return total;
      }),
      peer: anew((records) => {
        let total = 0;
        for (const record of records) total += kind.digest(record);
        return total;
      }),
    }),
    CSV: await exporting('csv', {}, 'FROM lines', 'csv'),
    'Sorted NDJSON': await exporting(
      'ndjson',
      { orderBy: measured },
      `FROM lines ORDER BY ${measured}`,
      'json',
    ),
    'Five fields to Arrow': await race({
      cborseek: anew(async (records) => {
        let bytes = 0;
        for await (const chunk of records.query({ select }).arrow()) bytes += chunk.length;
        return bytes > 8 * kind.count;
      }),
      // Its own columns, which it does not even frame.
      peer: async () => (await db.run(`SELECT ${select} FROM lines`)).rowCount === kind.count,
    }),
  };
  return { questions, others };
}

const GOALS = { 'rg -c': 1.2, 'for await': 0.7, CSV: 1.5, NDJSON: 1.5, Arrow: 2 };
const against = ({ cborseek, peer }) => compare(cborseek, peer);
const results = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : KIND_NAMES) {
  const kind = kindOf(name);
  if (!kind) continue;
  const { questions, others } = await measure(name, kind);
  results[name] = { ...questions, ...others };
  const asked = Object.values(questions);
  const [ours, theirs] = ['cborseek', 'peer'].map((who) => meanOf(asked.map((one) => one[who])));
  speedGoal(`${name}: the geometric mean of the ten questions`, compare(ours, theirs), 4.5);
  speedGoal(`${name}: the worst of the ten questions`, worstOf(asked.map(against)), 2.5);
  for (const [job, times] of Object.entries(others)) {
    const [, goal] = Object.entries(GOALS).find(([word]) => job.includes(word));
    speedGoal(`${name}: ${job}`, against(times), goal);
  }
}

const columns = Object.values(results);
table(
  ['cborseek, against DuckDB on NDJSON or the named peer', ...Object.keys(results)],
  Object.keys(columns[0]).map((job) => [
    job,
    ...columns.map((jobs) => timeAgainst(jobs[job].cborseek, jobs[job].peer)),
  ]),
);
