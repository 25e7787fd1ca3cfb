// Installs the last commit as a git dependency, which builds it from source.
import { equal } from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/native-sources.mjs';
import { Project } from './support.mjs';

test('an install from git builds a package that runs the main job and the command', () => {
  const project = new Project();
  // Optimizing is most of the build's time, and none of what this tests.
  const env = { CFLAGS: '-O0 -U_FORTIFY_SOURCE', CXXFLAGS: '-O0' };
  project.install([`git+${pathToFileURL(root.slice(0, -1))}`], { env });
  project.runMainJob('by-import.mjs');
  project.runMainJob('by-require.cjs');
  project.runEverything();
  equal(project.npx(['cborseek', '--version']), `${process.env.npm_package_version}\n`);
});
