// Installs the package as the registry would serve it. TARBALL names one that is packed already.
import { deepEqual, equal, match, notEqual, ok } from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { root } from '../../scripts/native-sources.mjs';
import { checkBinary, LOCAL_BUILD, TARGETS } from '../../scripts/prebuilds/targets.mjs';
import { Project } from './support.mjs';

const project = new Project();
const tool = (path) => join(root, 'node_modules', path);
const installed = (path) => project.path('node_modules/cborseek', path);

function pack() {
  const flags = ['--json', '--ignore-scripts', '--pack-destination', project.folder];
  return project.path(JSON.parse(project.npm(['pack', ...flags], { cwd: root }))[0].filename);
}

const tarball = process.env.TARBALL ? resolve(process.env.TARBALL) : pack();
project.install(['--ignore-scripts', tarball]);
const files = readdirSync(installed('.'), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name).slice(installed('.').length + 1))
  .map((file) => file.replaceAll(sep, '/'));

test('the tarball holds only what users need, and has no install script', () => {
  const needed =
    /^(package\.json|(README|CHANGELOG)\.md|LICENSE|NOTICE|examples\/[\w.]+|python\/\w+\.py|dist\/.+\.(js|d\.ts)|dist\/viewer\/\w+\.(html|css|svg)|prebuilds\/[^/]+\/.+(\.node|LICENSE))$/;
  deepEqual(
    files.filter((file) => !needed.test(file)),
    [],
  );
  const lock = JSON.parse(readFileSync(project.path('package-lock.json')));
  deepEqual(
    Object.keys(lock.packages).filter((name) => lock.packages[name].hasInstallScript),
    [],
  );
});

test('it has the licences of what is linked in', () => {
  const words = (path) => readFileSync(path, 'utf8').replace(/\s+/g, ' ').trim();
  for (const licence of [
    'zstd-napi/deps/zstd/LICENSE',
    'node-addon-api/LICENSE.md',
    're2/vendor/LICENSE',
    'preact/LICENSE',
    'commander/LICENSE',
    'node-gyp-build/LICENSE',
  ])
    ok(words(installed('NOTICE')).includes(words(tool(licence))), licence);
});

test('each binary is for the system that its name says', () => {
  const binaries = files.filter((file) => file.endsWith('.node'));
  const prebuilt = TARGETS.filter(({ file }) => binaries.includes(file));
  ok(statSync(tarball).size < 15e6);
  for (const target of prebuilt) checkBinary(installed(target.file), target);
  // A release has every target, and nothing that the packing machine compiled for itself.
  const expected = process.env.TARBALL ? TARGETS : prebuilt;
  deepEqual(
    binaries.filter((file) => process.env.TARBALL || file !== LOCAL_BUILD).sort(),
    expected.map(({ file }) => file).sort(),
  );
});

test('publint and arethetypeswrong find nothing', () => {
  project.npx(['publint', tarball, '--strict'], { cwd: root });
  project.npx(['attw', tarball, '--no-definitely-typed'], { cwd: root });
});

test('the main job runs through import', () => project.runMainJob('by-import.mjs'));

test('the main job runs through require', () => project.runMainJob('by-require.cjs'));

test('the main job runs without code generation', () =>
  project.runMainJob('--disallow-code-generation-from-strings', 'by-require.cjs'));

test('a strict TypeScript program compiles against every entry point, and runs', () => {
  const types = ['--types', 'node', '--typeRoots', tool('@types')];
  const language = [
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--lib',
    'es2022,esnext.disposable',
  ];
  project.node([tool('typescript/bin/tsc'), '--strict', ...types, ...language, 'typed.mts']);
  equal(project.node(['typed.mjs']), 'error function function function\n');
});

test('every entry point and verb runs', () => project.runEverything());

test('the main entry point loads no dependency but the loader of its binary', () => {
  const loaded = project.node(['-p', "require('cborseek'), Object.keys(require.cache).join()"]);
  const packages = new Set(loaded.match(/(?<=node_modules[\\/])[\w@-]+/g));
  deepEqual([...packages].sort(), ['cborseek', 'node-gyp-build']);
});

test('a Deno whose descriptors are its own is refused', () => {
  const script = `
    process.versions.deno = '2.1.4';
    try { require('cborseek'); } catch (error) { console.log(error.code); }`;
  equal(project.node(['--eval', script]), 'ERR_UNSUPPORTED\n');
});

function bundle(options) {
  const outfile = project.path('bundle/out.cjs');
  const entryPoints = [project.path('by-import.mjs')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', ...options });
  return outfile;
}

test('an esbuild bundle runs with the documented setting, and names it otherwise', () => {
  project.runMainJob(bundle({ external: ['cborseek'] }));
  const { status, stderr } = project.attempt([bundle({ logLevel: 'error' })]);
  notEqual(status, 0);
  // The user's bundler may number the class.
  match(stderr, /^CborseekError\d*: cborseek has no binary.*--external:cborseek/m);
  match(stderr, /code: 'ERR_UNSUPPORTED'/);
});

test('a platform with no binary is named, with the way to build one', () => {
  const script = `
    Object.defineProperty(process, 'arch', { value: 'riscv64' });
    require('node:os').arch = () => process.arch;
    try { require('cborseek'); } catch (error) { console.log(error.code, error.message); }`;
  const said = project.node(['--eval', script]);
  match(said, new RegExp(`^ERR_UNSUPPORTED .* ${process.platform}-riscv64\\b.*npm install git\\+`));
});
