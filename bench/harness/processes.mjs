import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

export const CBORSEEK = [process.execPath, `${root}dist/bundle/cli.js`];

/** Runs a whole process, and returns its output or sends that to a file. */
export function run([program, ...args], outputFile) {
  const output = outputFile ? openSync(outputFile, 'w') : 'pipe';
  const options = {
    cwd: root,
    encoding: 'utf8',
    stdio: ['ignore', output, 'pipe'],
    maxBuffer: 2 ** 30,
  };
  try {
    return execFileSync(program, args, { ...options, env: { ...process.env, LC_ALL: 'C' } });
  } finally {
    if (outputFile) closeSync(output);
  }
}

/** Calls `job(cborseek, ...args)` in a new process, and returns its result through JSON. */
export function inNewProcess(job, ...args) {
  const source = `Promise.resolve((${job})(require('cborseek'), ...${JSON.stringify(args)}))
    .then((result) => console.log(JSON.stringify(result)))`;
  return JSON.parse(run([process.execPath, '--expose-gc', '--eval', source]));
}

/** As `inNewProcess`, but returns the most private memory that the job added. A mapping is not private. */
export function memoryOf(job, ...args) {
  const watched = `async (...args) => {
    const status = () => require('fs').readFileSync('/proc/self/status', 'utf8');
    const used = () => 1024 * /RssAnon:\\s*(\\d+)/.exec(status())[1];
    const before = used();
    let most = before;
    const timer = setInterval(() => (most = Math.max(most, used())), 2);
    await (${job})(...args);
    clearInterval(timer);
    return most - before;
  }`;
  return inNewProcess(watched, ...args);
}
