// Ten questions on four kinds of log that were written with no options, plain and compressed, beside
// DuckDB on Parquet. It also gives what their stripes cost: in bytes, and in the time of writing.
import { statSync, writeFileSync } from 'node:fs';
import { compress, openSequence } from '../../dist/bundle/index.js';
import { corpus, dataFile, eventLines, eventLog, writeLog } from '../harness/data.mjs';
import { filesOf, KIND_NAMES, kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { questionsOf } from '../harness/questions.mjs';
import { atLeast, atMost, digits, duration, faster, table } from '../harness/report.mjs';
import { openParquet } from '../peers/duckdb.mjs';

const sizeOf = (file) => statSync(file).size;
const percent = (part, whole) => `${digits((100 * part) / whole)}%`;

/** The wall and the processor time of writing, with stripes over without. */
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
  const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
  return { wall: stripes.median / none.median, cpu: median(cpu.stripes) / median(cpu.none) };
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

const mean = (ratios) => ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
const results = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : KIND_NAMES) {
  const kind = kindOf(name);
  if (!kind) continue;
  const { times, writing } = (results[name] = await measure(name, kind));
  const leads = (form) => Object.values(times).map((one) => faster(one[form], one.peer));
  atLeast(`${name}: the ten questions, their geometric mean`, mean(leads('plain')), 4);
  atLeast(`${name}: the worst of them`, Math.min(...leads('plain')), 1.2);
  atLeast(`${name}: their mean when compressed`, mean(leads('compressed')), 1);
  atMost(`${name}: the processor time of writing, over that with no stripes`, writing.cpu, 1.5);
}

/** A repeated log would flatter one long zstd frame, so these are as they came. */
async function compareSizes(name, log, lines) {
  const { output } = await compress(log, undefined, { overwrite: true });
  run(['zstd', '-3', '-qf', lines, '-o', `${lines}.zst`]);
  const ratio = sizeOf(output) / sizeOf(`${lines}.zst`);
  atMost(`${name}: the compressed size, over \`zstd -3\` of the NDJSON`, ratio, 1.2);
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
    [`Our time on the ${form} log, and the lead over DuckDB on Parquet`, ...Object.keys(results)],
    Object.keys(columns[0].times).map((question) => [
      question,
      ...columns.map(
        ({ times: { [question]: one } }) =>
          `${duration(one[form].median)}, ${digits(faster(one[form], one.peer))}x`,
      ),
    ]),
  );
}
table(
  ['', ...Object.keys(results)],
  [
    ['The whole index, over the records', ...columns.map(({ added }) => added)],
    [
      'The time of writing, over that with no stripes',
      ...columns.map(({ writing }) => `${digits(writing.wall)}x`),
    ],
  ],
);
