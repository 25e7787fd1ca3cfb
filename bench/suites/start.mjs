// How long the command takes to start, and what that costs a search beside ripgrep.
import { appendFileSync, readFileSync } from 'node:fs';
import { event } from '../events.mjs';
import { compare, timeAgainst } from '../harness/comparison.mjs';
import { dataFile, eventLines, warm, writeLog } from '../harness/data.mjs';
import { duration } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { claim, costGoal, headline, speedGoal, timings } from '../harness/report.mjs';

const COPIES = 4;
const LITERAL = 'timed out';

// Node would parse those certificates first, which adds the same time to every contender.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.XDG_CACHE_HOME = dataFile('cache');

const small = writeLog(
  dataFile('small.cbor'),
  Array.from({ length: 1000 }, (_, n) => event(n)),
);
const ran = (command) => () => (run(command), true);
const start = await race(
  {
    '`node -e 0`': ran([process.execPath, '-e', '0']),
    '`get`': ran([...CBORSEEK, 'get', small, '42', 'http.status']),
    '`count -w`': ran([...CBORSEEK, 'count', small, '-w', 'level=error']),
  },
  { rounds: 101 },
);

const [lines, log] = [dataFile('long.ndjson'), dataFile('long.cbor')];
for (let copy = 0; copy < COPIES; copy++) appendFileSync(lines, readFileSync(eventLines()));
run([...CBORSEEK, 'import', lines, log]);
const search = (...flags) =>
  race(
    {
      cborseek: () => Number(run([...CBORSEEK, 'grep', '-c', ...flags, LITERAL, log])),
      ripgrep: () => Number(run(['rg', '-c', '-F', ...flags, LITERAL, lines])),
    },
    { rounds: 11, before: () => warm(lines, log) },
  );
const [exact, anyCase] = [await search(), await search('-i')];

timings({ 'On 1,000 records': start });
timings({ '`grep -c` on 1 GB': exact, '`grep -ci`': anyCase });
costGoal("`get`, against Node's own start", compare(start['`get`'], start['`node -e 0`']), 1.6);
costGoal(
  "`count -w`, against Node's own start",
  compare(start['`count -w`'], start['`node -e 0`']),
  1.8,
);
speedGoal('`grep -c`, against ripgrep', compare(exact.cborseek, exact.ripgrep), 0.65);
speedGoal('`grep -ci`, against ripgrep', compare(anyCase.cborseek, anyCase.ripgrep), 1);

headline('command', 'Count the matches of a literal in 1 GB', exact.cborseek, {
  ripgrep: exact.ripgrep,
});
claim(
  `The command has to start Node, so \`get\` on a small log takes ${duration(start['`get`'].median)}. Its \`grep -c\` searches 1 GB for a literal in ${timeAgainst(exact.cborseek, exact.ripgrep, 'ripgrep')}.`,
);
