// A service that logs with the real pino or winston, to us or to the logger's own file transport.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { root } from '../support/index.mjs';
import { readLog } from '../write/support.mjs';

/** Runs `source` as CommonJS, where `file` is the log's path. Several may run at once. */
export async function runService(source, file, flags = []) {
  const script = `const file = process.argv[1];
    const die = (signal) => process.kill(process.pid, signal);
    ${source}`;
  const child = spawn(process.execPath, [...flags, '--eval', script, file], {
    cwd: root,
    timeout: 60_000,
  });
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, end: signal ?? status };
}

/** Each ending: its code, and the status or signal that it gives. */
export const ENDINGS = [
  ['a return', '', 0],
  ['process.exit', 'process.exit(0)', 0],
  ['an uncaught error', 'throw new Error("crash")', 1],
  ...['SIGTERM', 'SIGHUP', 'SIGKILL'].map((signal) => [signal, `die('${signal}')`, signal]),
];

export const recordsOf = (file) => readLog(file).values;

export const linesOf = (file) =>
  existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1).map(JSON.parse) : [];
