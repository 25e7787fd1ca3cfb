// How many threads the process can keep busy. Node 20 knows nothing of a container's CPU quota.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';

export const MAX_THREADS = 1024;

let cores: number | undefined;

export function coreCount(): number {
  return (cores ??= Math.min(
    process.getBuiltinModule('node:os').availableParallelism(),
    Math.ceil(cpuQuota()),
    MAX_THREADS,
  ));
}

/** Returns the lowest CPU quota, in cores, of the process's cgroup (v1 or v2) and its ancestors. */
export function cpuQuota(root = '/'): number {
  const read = (...steps: string[]): string => textOf(posix.join(root, ...steps));
  let least = Infinity;
  for (const line of read('proc/self/cgroup').split('\n')) {
    const [, controllers, path] = /^\d+:([^:]*):(\/.*)/.exec(line) ?? [];
    if (path === undefined || (controllers !== '' && !controllers!.split(',').includes('cpu')))
      continue;
    for (let group = path; ; group = posix.dirname(group)) {
      const file = (name: string): string => read('sys/fs/cgroup', controllers!, group, name);
      const [quota, period] = controllers
        ? [file('cpu.cfs_quota_us'), file('cpu.cfs_period_us')]
        : file('cpu.max').split(' ');
      const share = Number(quota) / Number(period);
      if (share > 0) least = Math.min(least, share);
      if (group === '/') break;
    }
  }
  return least;
}

/** Reads a cgroup file. An unreadable file counts as setting no quota. */
function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
