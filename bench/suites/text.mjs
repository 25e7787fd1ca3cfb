// Text that is read in place or imported, as whole processes beside jq and lnav.
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { event } from '../events.mjs';
import { compare, timeAgainst } from '../harness/comparison.mjs';
import { COUNT, dataFile, eventLines, warm } from '../harness/data.mjs';
import { race } from '../harness/measure.mjs';
import { CBORSEEK, run } from '../harness/processes.mjs';
import { atMost, claim, headline, speedGoal, timings } from '../harness/report.mjs';

const REQUESTS = COUNT;
const AGENTS = [
  'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36',
  'Mozilla/5.0 (iPhone; CPU iPhone OS 17_2 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148',
  'curl/8.5.0',
];

function accessLine(n) {
  const { ts, http } = event(n);
  const [, day, month, year, clock] = new Date(ts).toUTCString().split(' ');
  const client = `10.${n % 7}.${(7 * n) % 255}.${(13 * n) % 255}`;
  const request = `"${http.method} ${http.path} HTTP/1.1" ${http.status} ${(31 * n) % 9000}`;
  return `${client} - - [${day}/${month}/${year}:${clock} +0000] ${request} "https://example.com/" "${AGENTS[n % 3]}"\n`;
}

/** The most memory that a run of the command has held, in megabytes. */
function peakOf(...args) {
  const report = "process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";
  const [node, command] = CBORSEEK;
  const lines = run([node, '--import', `data:text/javascript,${report}`, command, ...args]);
  return Number(lines.trimEnd().split('\n').at(-1)) / 1000;
}

const [lines, access, output] = [eventLines(), dataFile('access.log'), dataFile('access.cbor')];
for (let first = 0; first < REQUESTS; first += 10_000)
  appendFileSync(access, Array.from({ length: 10_000 }, (_, n) => accessLine(first + n)).join(''));
// lnav keeps its settings there.
mkdirSync((process.env.HOME = dataFile('home')));

const where = ['--where', 'level=error'];
const filter = await race(
  {
    cborseek: () => run([...CBORSEEK, 'query', lines, ...where]).length,
    jq: () => run(['jq', '-c', 'select(.level == "error")', lines]).length,
  },
  { rounds: 3, before: () => warm(lines) },
);
const lastNumber = (text) => Number(/\d+(?=\s*$)/.exec(text)[0]);
const loading = await race(
  {
    lnav: () => lastNumber(run(['lnav', '-n', '-c', ';select count(*) from all_logs', access])),
    import: () => {
      run([...CBORSEEK, 'import', access, output, '--from', 'combined']);
      return REQUESTS;
    },
    count: () => lastNumber(run([...CBORSEEK, 'count', access, '--from', 'combined'])),
  },
  { before: () => (rmSync(output, { force: true }), warm(access)) },
);
run([...CBORSEEK, 'import', access, output, '--from', 'combined', '--force']);
const BY_STATUS = ';select count(*) from access_log where sc_status >= 500';
const asking = await race(
  {
    lnav: () => lastNumber(run(['lnav', '-n', '-c', BY_STATUS, access])),
    'cborseek in place': () =>
      lastNumber(run([...CBORSEEK, 'count', access, '--from', 'combined', '-w', 'status>=500'])),
    'cborseek, once imported': () =>
      lastNumber(run([...CBORSEEK, 'count', output, '-w', 'status>=500'])),
  },
  { rounds: 3 },
);

timings({ 'A filter on NDJSON': filter });
timings({
  'Loading an access log': {
    lnav: loading.lnav,
    'cborseek import': loading.import,
    'cborseek count': loading.count,
  },
});
timings({ 'Counting its server errors': asking });
speedGoal('A filter on NDJSON in place, against jq', compare(filter.cborseek, filter.jq), 5);
atMost(
  'A count on five times the NDJSON, against one on the NDJSON',
  peakOf('count', ...Array(5).fill(lines), ...where) / peakOf('count', lines, ...where),
  1.2,
  'x the memory',
);
speedGoal(
  'Importing an access log, against lnav loading it',
  compare(loading.import, loading.lnav),
  1.5,
);
speedGoal(
  'Counting its server errors in place, against lnav',
  compare(asking['cborseek in place'], asking.lnav),
  2,
);

headline('command', 'Filter NDJSON, with no import', filter.cborseek, { jq: filter.jq });
headline('command', 'Import an access log (lnav only loads it)', loading.import, {
  lnav: loading.lnav,
});
headline('command', 'Query an access log, with no import', asking['cborseek in place'], {
  lnav: asking.lnav,
});
claim(
  `The command filters the events as NDJSON, with no import, in ${timeAgainst(filter.cborseek, filter.jq, 'jq')}.`,
);
