// Checks each binary in prebuilds/, and runs the main job on those that there is a Node for.
//
//   npm run prebuild:try -- ['TARGET=COMMAND THAT STARTS NODE'...]
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { root } from '../native-sources.mjs';
import { checkBinary, chooseTargets, isThisMachine, TARGETS } from './targets.mjs';

const MAIN_JOB = 'test/install/project/by-require.cjs';
const LOGS = 'build/prebuilds';

function runMainJob(target, command) {
  // An emulator sees this machine's files, from which the loader would guess the wrong libc.
  const env = { ...process.env, PREBUILDS_ONLY: '1', LIBC: target.libc ?? '' };
  // Node under wine can write to a file, but not to a pipe of the host.
  const log = `${LOGS}/${target.name}.log`;
  const output = openSync(log, 'w');
  const stdio = ['ignore', output, output];
  const { status } = spawnSync(`${command} ${MAIN_JOB} ${target.file}`, {
    env,
    stdio,
    shell: true,
  });
  closeSync(output);
  const said = readFileSync(log, 'utf8');
  if (status !== 0 || !said.includes('the main job ran'))
    throw new Error(`${target.name} failed:\n${said}`);
}

process.chdir(root);
mkdirSync(LOGS, { recursive: true });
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
