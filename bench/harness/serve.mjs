import { fork } from 'node:child_process';
import { once } from 'node:events';
import { dataFolder } from './data.mjs';

/** Serves the benchmark's files from a process of its own. */
export async function startSlowServer() {
  const child = fork(new URL('slow-server.mjs', import.meta.url), [dataFolder]);
  const [origin] = await once(child, 'message');
  return { origin, stop: () => child.kill() };
}
