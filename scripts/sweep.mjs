// Puts damaged files through every public reading call, with the addon built under sanitizers.
//
//   npm run sweep -- [SAMPLE...] [--cases N]
//
// SEED picks other damage. The file that failed stays in build/sweep/cases/SAMPLE.
import { mkdirSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { SAMPLES } from '../test/sweep/samples.mjs';
import { runAll } from './jobs.mjs';
import { root } from './native-sources.mjs';
import { buildSanitizedAddon } from './sanitized.mjs';

const OUTPUT = 'build/sweep';

const { values, positionals } = parseArgs({
  options: { cases: { type: 'string', default: '24' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SAMPLES);
const folderOf = (name) => `${root}${OUTPUT}/cases/${name}`;

const environment = Object.entries(await buildSanitizedAddon(OUTPUT)).map((pair) => pair.join('='));
for (const name of names) {
  rmSync(folderOf(name), { recursive: true, force: true });
  mkdirSync(folderOf(name), { recursive: true });
}

// A call that never returns is a failure too.
const limited = ['timeout', '--verbose', `${60 + 10 * values.cases}s`];
const logs = await runAll(
  names.map((name) => [
    ...[...limited, 'env', ...environment, process.execPath],
    ...['test/sweep/run.mjs', name, folderOf(name), values.cases],
  ]),
);
names.forEach((name, n) => console.log(`${name}: ${logs[n].trim()}`));
