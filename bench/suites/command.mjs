// Whole processes, beside jq.
import { rmSync, statSync } from 'node:fs';
import { compare } from '../harness/comparison.mjs';
import { dataFile, eventLines, eventLog, warm } from '../harness/data.mjs';
import { digits } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { atMost, headline, speedGoal, table, timings } from '../harness/report.mjs';

const [lines, log, output] = [eventLines(), eventLog(), dataFile('output')];
function before() {
  rmSync(output, { force: true });
  warm(lines, log);
}

/** Each contender's output has the size of the file that it should equal. */
const making = (expected, job) => () => (job(), statSync(output).size === statSync(expected).size);
const convert = await race(
  {
    jq: making(lines, () => run(['jq', '-c', '.', lines], output)),
    cat: making(lines, () => run([...CBORSEEK, 'cat', log], output)),
    import: making(log, () => run([...CBORSEEK, 'import', lines, output])),
  },
  { before },
);
const count = await race(
  {
    cborseek: () => Number(run([...CBORSEEK, 'count', log, '--where', 'level=error'])),
    jq: () =>
      Number(
        run(['jq', '-n', 'reduce (inputs | select(.level == "error")) as $e (0; . + 1)', lines]),
      ),
  },
  { before },
);
const start = await race(
  {
    bare: () => run([process.execPath, '--eval', '']),
    loading: () => run([process.execPath, '--eval', "require('cborseek')"]),
    reading: () => run([process.execPath, '--eval', "require('cborseek').openSequence"]),
    whole: () => run([process.execPath, '--eval', "({ ...require('cborseek') })"]),
  },
  { rounds: 41 },
);

timings({
  '`import`': { cborseek: convert.import, jq: convert.jq },
  '`cat`': { cborseek: convert.cat, jq: convert.jq },
  '`count --where`': count,
});
speedGoal('`import`, against `jq -c .`', compare(convert.import, convert.jq), 3);
speedGoal('`cat`, against `jq -c .`', compare(convert.cat, convert.jq), 12);
speedGoal('`count`, against jq', compare(count.cborseek, count.jq), 30);
const added = (name) => 1000 * (start[name].median - start.bare.median);
atMost("`require('cborseek')` adds", added('loading'), 15, ' ms');
table(
  ['Loading the package', '`require`', 'And `openSequence`', 'And every name, as `import` does'],
  [['Adds', ...['loading', 'reading', 'whole'].map((name) => `${digits(added(name))} ms`)]],
);

headline('command', 'Print a log as NDJSON', convert.cat, { jq: convert.jq });
