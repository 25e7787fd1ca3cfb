// Builds the addon. Only what changed is compiled, so `prepare` can run it any number of times.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { root } from './native-sources.mjs';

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
