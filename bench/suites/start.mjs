// How long the command takes to start, and what that costs a search beside ripgrep.
import { appendFileSync, readFileSync } from 'node:fs';
import { event } from '../events.mjs';
import { dataFile, eventLines, warm, writeLog } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { atLeast, atMost, faster, slower, timings } from '../harness/report.mjs';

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
atMost("`get`, in times Node's own start", slower(start['`get`'], start['`node -e 0`']), 1.6);
atMost(
  "`count -w`, in times Node's own start",
  slower(start['`count -w`'], start['`node -e 0`']),
  1.8,
);
atLeast("The speed of `grep -c`, in times ripgrep's", faster(exact.cborseek, exact.ripgrep), 0.65);
atLeast('The same with `-i`', faster(anyCase.cborseek, anyCase.ripgrep), 1);
