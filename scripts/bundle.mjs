// Joins tsc's modules into two files, which load in a third of the time: the main entry point, and
// the rest. Each entry point becomes a stub, so that they all share one copy of the classes and of
// the addon.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix, relative, sep } from 'node:path';
import { build } from 'esbuild';
import { root } from './native-sources.mjs';

const EXTRAS = {
  edit: 'tools/edit/index.js',
  cbson: 'formats/cbson/index.js',
  parquet: 'formats/parquet/index.js',
  duckdb: 'adapters/duckdb/index.js',
  remote: 'remote/index.js',
  pino: 'adapters/pino/index.js',
  winston: 'adapters/winston/index.js',
};
const COMMAND = 'cli/main.js';
const [DIST, OUTPUT] = [`${root}dist`, `${root}dist/bundle`];

/** A bundle with a loader for each of `modules`, which runs only when it is first asked for. */
function join(modules, plugins = []) {
  const loaders = modules.map((module) => `exports['${module}'] = () => require('./${module}');`);
  return build({
    stdin: { contents: loaders.join('\n'), resolveDir: DIST },
    absWorkingDir: DIST,
    bundle: true,
    platform: 'node',
    packages: 'external',
    external: ['../../package.json', './library.js'],
    plugins,
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
}

function save(name, { outputFiles: [{ text }] }) {
  // esbuild calls a class that mentions itself `_Name`, which users would see. Its `keepNames` would
  // add a call wherever a closure is made.
  for (const [, className] of text.matchAll(/var (\w+) = class _\1\b/g))
    text = text.replaceAll(new RegExp(`\\b_${className}\\b`, 'g'), className);
  writeFileSync(`${OUTPUT}/${name}`, text);
}

const load = (bundle, module) => `require('./${bundle}')['${module}']()`;

function saveStub(name, bundle, module) {
  const names = readFileSync(`${DIST}/${module}`, 'utf8').match(/(?<=\bexports\.)\w+(?= = )/g);
  // `import` finds the names of a CommonJS module only by reading its text.
  const hint = names ? `0 && (module.exports = { ${[...new Set(names)].join(', ')} });\n` : '';
  writeFileSync(`${OUTPUT}/${name}.js`, `module.exports = ${load(bundle, module)};\n${hint}`);
}

const inMain = (await join(['index.js'])).metafile.inputs;
const borrowed = new Set();
const borrowFromMain = {
  name: 'borrow from main',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      const module = relative(DIST, path).replaceAll(sep, posix.sep);
      if (!(module in inMain)) return undefined;
      borrowed.add(module);
      return { contents: `module.exports = ${load('library.js', module)};` };
    }),
};

rmSync(OUTPUT, { recursive: true, force: true });
mkdirSync(OUTPUT);
save('extras.js', await join([...Object.values(EXTRAS), COMMAND], [borrowFromMain]));
save('library.js', await join([...borrowed.add('index.js')].sort()));

saveStub('index', 'library.js', 'index.js');
for (const [name, module] of Object.entries(EXTRAS)) saveStub(name, 'extras.js', module);
writeFileSync(`${OUTPUT}/cli.js`, `#!/usr/bin/env node\n${load('extras.js', COMMAND)};\n`, {
  mode: 0o755,
});
