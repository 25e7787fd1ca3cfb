// Builds the addon for a Linux target through prebuildify, with zig as its compilers.
import { cpSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import prebuildify from 'prebuildify';
import { packageFolder, root } from '../native-sources.mjs';
import { RELEASE, ZIG } from './targets.mjs';

const LINKED = ['node-addon-api', 're2', 'xxhash-addon', 'zstd-napi'];

export async function buildForLinux({ arch, libc, zig }, folder) {
  // In a copy, since prebuildify empties build/.
  for (const path of ['binding.gyp', 'package.json', 'native', 'scripts'])
    cpSync(path, join(folder, path), { recursive: true });
  for (const name of LINKED)
    cpSync(packageFolder(name), join(folder, 'node_modules', name), { recursive: true });
  // Node brings another C++ runtime, whose symbols must not be mixed with those linked in here.
  const exports = resolve(folder, 'exports');
  writeFileSync(exports, '{ global: napi_register_*; node_api_module_*; local: *; };');

  Object.assign(process.env, {
    CC: `${ZIG} cc -target ${zig} ${RELEASE.join(' ')}`,
    CXX: `${ZIG} c++ -target ${zig} ${RELEASE.join(' ')}`,
    AR: `${ZIG} ar`,
    // Lazily, since Deno lacks the functions of libuv, which are called only under Node.
    LDFLAGS: `-s -Wl,--version-script=${exports} -Wl,--gc-sections -Wl,-z,lazy`,
    JOBS: 'max',
    npm_config_loglevel: 'error',
    npm_config_nodedir: join(dirname(process.execPath), '..'),
  });
  await promisify(prebuildify)({
    ...{ platform: 'linux', arch, libc, tagLibc: true, napi: true, targets: [process.version] },
    ...{ cwd: resolve(folder), out: root, nodeGyp: join(root, 'node_modules/.bin/node-gyp') },
  });
}
