// Ten questions on four kinds of log that were written with no options, plain and compressed, beside
// DuckDB on Parquet. It also gives what their stripes cost: in bytes, and in the time of writing.
import { statSync, writeFileSync } from 'node:fs';
import { compress, openSequence } from '../../dist/bundle/index.js';
import { compare, inWords, meanOf, timeAgainst, worstOf } from '../harness/comparison.mjs';
import { corpus, dataFile, eventLines, eventLog, writeLog } from '../harness/data.mjs';
import { digits } from '../harness/figures.mjs';
import { filesOf, KIND_NAMES, kindOf } from '../harness/kinds.mjs';
import { race, summarize } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { questionsOf } from '../harness/questions.mjs';
import { atMost, claim, costGoal, headline, speedGoal, table } from '../harness/report.mjs';
import { openParquet } from '../peers/duckdb.mjs';

const sizeOf = (file) => statSync(file).size;
const percent = (part, whole) => `${digits((100 * part) / whole)}%`;

/** The wall and the processor time of writing, with stripes against without. */
async function costOfWriting(records, file) {
  const cpu = { stripes: [], none: [] };
  const writing = (name, options) => () => {
    const before = process.cpuUsage();
    writeLog(file, records, options);
    const { user, system } = process.cpuUsage(before);
    cpu[name].push(user + system);
  };
  const { stripes, none } = await race(
    { none: writing('none', { summarize: [] }), stripes: writing('stripes', {}) },
    { rounds: 5 },
  );
  return {
    wall: compare(stripes, none),
    cpu: compare(summarize(cpu.stripes), summarize(cpu.none)),
  };
}

async function measure(name, kind) {
  const { lines } = filesOf(name, kind);
  const plain = dataFile(`${name}.striped.cbor`);
  const writing = await costOfWriting(kind.records(), plain);
  writeLog(plain, kind.records());
  const { output: compressed } = await compress(plain, `${plain}.zst`, { overwrite: true });
  const asked = questionsOf(kind, 'parquet');
  globalThis.gc();

  const { prepare } = await openParquet(lines);
  const times = {};
  for (const [question, { ask, sql, answerOf }] of Object.entries(asked)) {
    const statement = await prepare(sql);
    const anew = (file) => async () => {
      const log = openSequence(file);
      const answer = answerOf(await ask(log));
      log.close();
      return answer;
    };
    times[question] = await race({
      plain: anew(plain),
      compressed: anew(compressed),
      peer: () => statement().then(answerOf),
    });
  }

  const log = openSequence(plain);
  const { size, dataEnd } = log.info();
  log.close();
  return {
    times,
    writing,
    added: percent(size - dataEnd, dataEnd),
  };
}

const meanIn = (questions, who) => meanOf(questions.map((times) => times[who]));
const results = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : KIND_NAMES) {
  const kind = kindOf(name);
  if (!kind) continue;
  const { times, writing } = (results[name] = await measure(name, kind));
  const asked = Object.values(times);
  const mean = (form) => compare(meanIn(asked, form), meanIn(asked, 'peer'));
  const worst = worstOf(asked.map(({ plain, peer }) => compare(plain, peer)));
  speedGoal(`${name}: the geometric mean of the ten questions`, mean('plain'), 4);
  speedGoal(`${name}: the worst of the ten questions`, worst, 1.2);
  speedGoal(`${name}: the geometric mean when compressed`, mean('compressed'), 1);
  costGoal(`${name}: the processor time of writing, against no stripes`, writing.cpu, 1.5);
}

/** A repeated log would flatter one long zstd frame, so these are as they came. */
async function compareSizes(name, log, lines) {
  const { output } = await compress(log, undefined, { overwrite: true });
  run(['zstd', '-3', '-qf', lines, '-o', `${lines}.zst`]);
  const ratio = sizeOf(output) / sizeOf(`${lines}.zst`);
  atMost(
    `${name}: the compressed log, against \`zstd -3\` of the NDJSON`,
    ratio,
    1.2,
    'x the size',
  );
}

await compareSizes('events', eventLog(), eventLines());
const zeek = corpus('zeek-dns.ndjson');
if (zeek) {
  const lines = dataFile('zeek-dns.ndjson');
  writeFileSync(lines, zeek.map((record) => `${JSON.stringify(record)}\n`).join(''));
  await compareSizes('zeek-dns.ndjson', writeLog(dataFile('zeek-dns.cbor'), zeek), lines);
}

const columns = Object.values(results);
for (const form of ['plain', 'compressed']) {
  table(
    [`The ${form} log, against DuckDB on Parquet`, ...Object.keys(results)],
    Object.keys(columns[0].times).map((question) => [
      question,
      ...columns.map(({ times: { [question]: one } }) => timeAgainst(one[form], one.peer)),
    ]),
  );
}
table(
  ['', ...Object.keys(results)],
  [
    ['Space that the whole index adds', ...columns.map(({ added }) => added)],
    ['Writing, against no stripes', ...columns.map(({ writing }) => inWords(writing.wall))],
  ],
);

const everyQuestion = columns.flatMap(({ times }) => Object.values(times));
const [plain, compressed, peer] = ['plain', 'compressed', 'peer'].map((who) =>
  meanIn(everyQuestion, who),
);
const PEER = 'DuckDB on Parquet';
headline('library', `Query a log (mean of ${everyQuestion.length})`, plain, { [PEER]: peer });
headline('library', `Query a compressed log (mean of ${everyQuestion.length})`, compressed, {
  [PEER]: peer,
});
claim(
  `The library answers ${everyQuestion.length} ordinary queries on ${columns.length} logs in a geometric mean of ${timeAgainst(plain, peer, PEER)}. On compressed logs, the mean is ${timeAgainst(compressed, peer)}.`,
);
