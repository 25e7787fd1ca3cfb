// Runs cborseek and its peers side by side, and prints Markdown. docs/performance.md has the method.
//
//   npm run bench -- [SUITE...] [--quick | --publish]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { dataFolder } from './harness/data.mjs';
import { describeMachine } from './harness/machine.mjs';
import { publish } from './harness/publish.mjs';
import { toMarkdown } from './harness/report.mjs';
import { PUBLISHED, SUITES } from './harness/suites.mjs';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, publish: { type: 'boolean' } },
  allowPositionals: true,
});
const chosen = positionals.length > 0 ? positionals : values.publish ? PUBLISHED : SUITES;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

if (values.quick && values.publish) refuse('The figures of --quick cannot be published.');
for (const name of chosen) {
  if (!SUITES.includes(name.split(':')[0]))
    refuse(`There is no suite ${name}. The suites are ${SUITES.join(', ')}.`);
  if (values.publish && !PUBLISHED.includes(name))
    refuse(`${name} cannot be published, because the manual has no section for it.`);
}

let child;
let isStopped = false;
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => {
    isStopped = true;
    child?.kill();
  });

/** Each suite has a process of its own, so that none inherits another's heap or compiled code. */
async function runSuite(name) {
  const [file, ...args] = name.split(':');
  child = fork(new URL(`suites/${file}.mjs`, import.meta.url), args, {
    execArgv: ['--expose-gc', '--max-old-space-size=6144'],
    env: { ...process.env, BENCH_QUICK: values.quick ? '1' : '' },
  });
  const entries = [];
  child.on('message', (entry) => entries.push(entry));
  const [status, signal] = await once(child, 'close');
  if (status !== 0) throw new Error(`The suite ended with ${signal ?? `status ${status}`}.`);
  return entries;
}

const secondsSince = (start) => `${Math.round((performance.now() - start) / 1000)} s`;

const [machine, runStart] = [describeMachine(), performance.now()];
console.log(`${machine}\n`);
rmSync(dataFolder, { recursive: true, force: true });
mkdirSync(dataFolder, { recursive: true });
const unfinished = new Set(chosen);
for (const name of chosen) {
  if (isStopped) break;
  console.log(`## ${name}\n`);
  const start = performance.now();
  try {
    const entries = await runSuite(name);
    console.log(`${toMarkdown(entries)}\n`);
    // A suite whose data is absent reports nothing, and keeps its published figures.
    if (values.publish && entries.length > 0) await publish(name, entries, machine);
    unfinished.delete(name);
  } catch (error) {
    console.log(`Failed. ${error.message}\n`);
  }
  console.log(`${name} took ${secondsSince(start)}, and the run ${secondsSince(runStart)}.\n`);
}
rmSync(dataFolder, { recursive: true });
if (unfinished.size > 0) {
  console.log(`These suites did not finish: ${[...unfinished].join(' ')}`);
  process.exitCode = 1;
}
