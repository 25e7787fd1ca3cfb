// Checks each binary in prebuilds/, and runs the main job on those that there is a Node for.
//
//   npm run prebuild:try -- ['TARGET=COMMAND THAT STARTS NODE'...]
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { root } from '../native-sources.mjs';
import { checkBinary, chooseTargets, isThisMachine, TARGETS } from './targets.mjs';

const MAIN_JOB = 'test/install/project/by-require.cjs';

function runMainJob(target, command) {
  // An emulator sees this machine's files, from which the loader would guess the wrong libc.
  const env = { ...process.env, PREBUILDS_ONLY: '1', LIBC: target.libc ?? '' };
  // Node under wine cannot use a pipe or a terminal of the host, so the job speaks by its status.
  const run = spawnSync(`${command} ${MAIN_JOB} ${target.file}`, { env, shell: true });
  if (run.status !== 0) throw new Error(`${target.name} failed:\n${run.stdout}${run.stderr}`);
}

process.chdir(root);
const commands = new Map(process.argv.slice(2).map((argument) => argument.split(/=(.*)/s)));
const named = commands.size > 0 ? chooseTargets([...commands.keys()]) : [];

for (const target of TARGETS) {
  if (!named.includes(target) && !existsSync(target.file)) {
    console.log(`${target.name}: not built`);
    continue;
  }
  const summary = checkBinary(target.file, target);
  const command = commands.get(target.name) ?? (isThisMachine(target) && `"${process.execPath}"`);
  if (command) runMainJob(target, command);
  console.log(`${target.name}: ${summary}, ${command ? 'ran the main job' : 'only built'}`);
}
