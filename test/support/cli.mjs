// Runs the command as users do.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { root } from './index.mjs';

export const bin = join(root, 'dist/bundle/cli.js');

/** Runs it to its end. `input` is its standard input; `bytes` is its output, undecoded. */
export function cborseek(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args.map(String)], {
    timeout: 100_000,
    maxBuffer: 2 ** 30,
    ...options,
  });
  return { status, stdout: String(stdout), stderr: String(stderr), bytes: stdout };
}

/** Starts it. `stdout` and `stderr` grow as it writes, and `done` resolves when it has ended. */
export function startCborseek(args, options = {}) {
  const child = spawn(process.execPath, [bin, ...args.map(String)], options);
  const run = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (run[name] += text));
  run.done = new Promise((resolve) =>
    child.on('close', (status, signal) =>
      resolve({ status, signal, stdout: run.stdout, stderr: run.stderr }),
    ),
  );
  return run;
}

/** The values of NDJSON text. */
export const parseLines = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Options under which the command takes `stream` for a terminal, after it has run `code`. */
export function withTerminal(stream, code = '') {
  const preload = `import { Stats } from 'node:fs';
    Stats.prototype.isCharacterDevice = () => true;
    Object.assign(process.${stream}, { isTTY: true, columns: 200 });${code}`;
  const NODE_OPTIONS = `--import data:text/javascript,${encodeURIComponent(preload)}`;
  return { env: { ...process.env, NODE_OPTIONS } };
}

export const onTerminal = withTerminal('stdout');

/** Resolves once a started command has printed this many lines, and rejects if it ends first. */
export async function linesPrinted(run, count) {
  const ended = run.done.then(({ stderr }) => Promise.reject(new Error(`it ended: ${stderr}`)));
  ended.catch(() => {});
  while (run.stdout.split('\n').length <= count)
    await Promise.race([once(run.child.stdout, 'data'), ended]);
}
