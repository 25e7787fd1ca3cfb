import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { root } from './native-sources.mjs';

/**
 * Runs `[program, ...arguments]` commands from the root, one on each core. It prints the output of
 * those that fail and then exits; otherwise it returns what each wrote to standard error.
 */
export async function runAll(commands) {
  const queue = [...commands.entries()];
  const logs = [];
  let failed = false;
  const drain = async () => {
    for (let next; (next = queue.shift());) {
      const [n, [program, ...args]] = next;
      try {
        logs[n] = (
          await promisify(execFile)(program, args, { cwd: root, maxBuffer: 2 ** 28 })
        ).stderr;
      } catch (error) {
        console.error(error.stdout || error.message);
        failed = true;
      }
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, drain));
  if (failed) process.exit(1);
  return logs;
}
