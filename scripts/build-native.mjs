// Builds the addon. Only what changed is compiled, so `prepare` can run it any number of times.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { root } from './native-sources.mjs';
import { isThisMachine, LOCAL_BUILD, TARGETS } from './prebuilds/targets.mjs';

const nodeGyp = createRequire(import.meta.url).resolve('node-gyp/bin/node-gyp.js');
execFileSync(
  process.execPath,
  [nodeGyp, 'configure', 'build', '--jobs', 'max', '--loglevel', 'error'],
  {
    cwd: root,
    // Standard output belongs to `npm pack --json`, which runs this.
    stdio: ['ignore', 2, 2],
  },
);

// A package takes its binaries from prebuilds/, since the loader would take one in build/ on any
// platform. This is how an install from git gets its own.
if (!TARGETS.some((target) => isThisMachine(target) && existsSync(root + target.file))) {
  mkdirSync(dirname(root + LOCAL_BUILD), { recursive: true });
  copyFileSync(`${root}build/Release/cborseek.node`, root + LOCAL_BUILD);
}
