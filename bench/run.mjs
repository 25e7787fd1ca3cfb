// Runs cborseek and its peers side by side, and prints Markdown. docs/performance.md has the method.
//
//   npm run bench -- [SUITE...] [--quick] [--publish]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { dataFolder } from './harness/data.mjs';
import { describeMachine, publish } from './harness/publish.mjs';
import { toMarkdown } from './harness/report.mjs';

const SUITES = [
  'records',
  'records:zeek',
  'records:earthquakes',
  'records:trace',
  'scans',
  'stripes',
  'search',
  'roles',
  'queries',
  'pool',
  'checksums',
  'command',
  'start',
  'text',
  'logging',
  'documents',
  'codec',
  'names',
  'files',
  'compression',
  'editing',
  'changing',
  'growth',
  'query-growth',
  'features',
  'export',
  'etl',
  'remote',
  'strides',
  'scale',
  'viewer',
  'large',
];

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, publish: { type: 'boolean' } },
  allowPositionals: true,
});

/** Each suite has a process of its own, so that none inherits another's heap or compiled code. */
async function runSuite(name) {
  const [file, ...args] = name.split(':');
  const child = fork(new URL(`suites/${file}.mjs`, import.meta.url), args, {
    execArgv: ['--expose-gc', '--max-old-space-size=6144'],
    env: { ...process.env, BENCH_QUICK: values.quick ? '1' : '' },
  });
  const entries = [];
  child.on('message', (entry) => entries.push(entry));
  const [status] = await once(child, 'close');
  if (status !== 0) process.exitCode = 1;
  return status === 0 ? entries : undefined;
}

const chosen =
  positionals.length > 0 ? positionals : SUITES.filter((name) => !values.quick || name !== 'large');
console.log(`${describeMachine()}\n`);
rmSync(dataFolder, { recursive: true, force: true });
mkdirSync(dataFolder, { recursive: true });
for (const name of chosen) {
  const entries = await runSuite(name);
  console.log(`## ${name}\n\n${entries ? toMarkdown(entries) : 'Failed.'}\n`);
  if (entries && values.publish) await publish(name, entries);
}
rmSync(dataFolder, { recursive: true });
