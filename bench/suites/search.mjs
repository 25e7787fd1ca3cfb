// Searching and sorting four kinds of log, beside ripgrep and DuckDB on their NDJSON.
import { copyFileSync, statSync } from 'node:fs';
import { openSequence, seal } from '../../dist/bundle/index.js';
import { compare } from '../harness/comparison.mjs';
import { dataFile, reload, writeLog } from '../harness/data.mjs';
import { filesOf, KIND_NAMES, kindOf } from '../harness/kinds.mjs';
import { race } from '../harness/measure.mjs';
import { run } from '../harness/processes.mjs';
import { atMost, costGoal, speedGoal, timings } from '../harness/report.mjs';
import { openLines } from '../peers/duckdb.mjs';

const anew = (file, ask) => async () => {
  const records = openSequence(file);
  const answer = await ask(records);
  records.close();
  return answer;
};
const counting = (file, where) => anew(file, (records) => records.query({ where }).count());

/** The public files repeat, so that none of their words is in few blocks. One record gets a word that is. */
const RARE_WORD = 'Zugzwang';

async function measure(name, kind) {
  const { log, lines } = filesOf(name, kind);
  const [path, word] = kind.contained;
  const [worded, wordedLines] = [dataFile('worded.cbor'), dataFile('worded.ndjson')];
  const rare = path
    .split('.')
    .reduceRight((value, key) => ({ [key]: value }), `a ${RARE_WORD} here`);
  copyFileSync(log, worded);
  writeLog(worded, [rare], { mode: 'append' });
  await seal(worded, { words: [path] });
  run(['sh', '-c', 'cat "$1"; echo "$2"', 'sh', lines, JSON.stringify(rare)], wordedLines);
  globalThis.gc();
  reload(log, lines, worded, wordedLines);
  atMost(
    `${name}: what \`words\` adds to the file`,
    100 * (statSync(worded).size / statSync(log).size - 1),
    5,
    '%',
  );

  const againstRipgrep = (ours, ...args) =>
    race({ cborseek: ours, peer: () => Number(run(['rg', ...args])) }, { rounds: 15 });
  const [number] = kind.above;
  const top = await (
    await openLines(lines)
  ).prepare(`SELECT ${number} AS n FROM lines ORDER BY n DESC NULLS LAST LIMIT 10`);
  const topTen = { orderBy: { [number]: 'desc' }, limit: 10, select: { n: number } };
  const shouted = word.toUpperCase();
  return [
    [
      'A word in any field and case, against `rg -ci`',
      1.3,
      await againstRipgrep(
        counting(log, { $search: { text: shouted, ignoreCase: true } }),
        '-ci',
        shouted,
        lines,
      ),
    ],
    [
      'A pattern, against `rg -c`',
      1,
      await againstRipgrep(
        counting(log, { $search: new RegExp(kind.pattern) }),
        '-c',
        kind.pattern,
        lines,
      ),
    ],
    [
      'The top ten, against DuckDB',
      7,
      await race({
        cborseek: anew(log, (records) => records.query(topTen).toArray()),
        peer: () => top().then((rows) => rows.map(({ n }) => ({ n: Number(n) }))),
      }),
    ],
    [
      'A word with `words`, against `rg -ciw`',
      20,
      await againstRipgrep(
        counting(worded, {
          [path]: { $search: { text: RARE_WORD, ignoreCase: true, word: true } },
        }),
        '-ciw',
        RARE_WORD,
        wordedLines,
      ),
    ],
  ];
}

const columns = {};
for (const name of KIND_NAMES) {
  const kind = kindOf(name);
  if (!kind) continue;
  const jobs = await measure(name, kind);
  for (const who of ['cborseek', 'peer'])
    columns[`${name}: ${who}`] = Object.fromEntries(
      jobs.map(([job, , times]) => [job, times[who]]),
    );
  for (const [job, goal, { cborseek, peer }] of jobs)
    speedGoal(`${name}: ${job}`, compare(cborseek, peer), goal);
}
timings(columns, 'Job and peer');

const nearMatch = (megabytes) =>
  counting(
    writeLog(dataFile(`near-${megabytes}.cbor`), [
      { text: `${'word '.repeat(200_000 * megabytes)}!` },
    ]),
    { text: /^(\w+\s?)+$/ },
  );
const growth = await race({ '1 MB': nearMatch(1), '10 MB': nearMatch(10) });
timings({ '`^(\\w+\\s?)+$` on text that nearly matches': growth });
costGoal(
  'The nearly matching pattern on 10 MB, against 1 MB',
  compare(growth['10 MB'], growth['1 MB']),
  12,
);
