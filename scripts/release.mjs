// Builds the last release from its commit, and has it read what this tree writes.
//
//   npm run test:release
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { root } from './native-sources.mjs';

const RELEASE = 'aab37e0';
const folder = `${root}build/release-${RELEASE}`;
const run = (args, cwd) => execFileSync(process.execPath, args, { cwd, stdio: 'inherit' });

if (!existsSync(`${folder}/dist/bundle/index.js`)) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execSync(`git -C ../.. archive ${RELEASE} | tar -x`, { cwd: folder });
  symlinkSync(`${root}node_modules`, `${folder}/node_modules`, 'junction');
  execSync('npm run --silent build:all', { cwd: folder, stdio: 'inherit' });
}
process.env.RELEASE_FOLDER = folder;
run(['--test', '--test-reporter', 'spec', 'test/release/reads.mjs'], root);
