// Cross-compiles the addon into prebuilds/ with zig 0.15, from Linux, and checks each binary.
//
//   npm run prebuild -- [TARGET...]
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { root } from '../native-sources.mjs';
import { buildForeign } from './foreign.mjs';
import { buildForLinux } from './linux.mjs';
import { checkBinary, chooseTargets, LOCAL_BUILD } from './targets.mjs';

process.chdir(root);
for (const target of chooseTargets(process.argv.slice(2))) {
  const { file, name, platform } = target;
  const folder = `build/prebuilds/${name}`;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true });
  await (platform === 'linux' ? buildForLinux : buildForeign)(target, folder);
  const summary = checkBinary(file, target);
  if (dirname(file) === dirname(LOCAL_BUILD)) rmSync(LOCAL_BUILD, { force: true });
  console.log(`${file}: ${summary}, ${Math.round(statSync(file).size / 1024)} KiB`);
}
