// Joins tsc's modules into a few files, which load in a fraction of the time. Most of that time is
// V8's parsing, so a program loads only the files that hold the names it uses. Each module is in one
// file, so that all entry points share one copy of the classes and of the addon.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix, relative, sep } from 'node:path';
import { build } from 'esbuild';
import { root } from './native-sources.mjs';

/** Each has the modules behind the main entry point's names from these folders, less those of an earlier one. */
const PARTS = {
  'codec.js': ['core', 'codec'],
  'reading.js': ['query', 'read'],
  'writing.js': ['write'],
  'tools.js': ['formats', 'tools', 'adapters'],
};
/** These and the command are in extras.js. */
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
/** The same modules with their `import`s kept, which lets esbuild put them in one scope. */
const UNWRAPPED = `${DIST}/modules`;

/** The part that holds each module, and the modules that other files take from a part. */
const [owners, lent] = [new Map(), new Set()];

function namesOf(module) {
  const text = readFileSync(`${DIST}/${module}`, 'utf8');
  return [...new Set(text.match(/(?<=\bexports\.)\w+(?= = )/g))];
}

function load(module) {
  if (module === 'index.js') return `require('./index.js')`;
  lent.add(module);
  return `require('./${owners.get(module) ?? 'extras.js'}')['${module}']()`;
}

function bundle(file, folder, lines) {
  const borrow = ({ path }) => {
    const module = relative(folder, path).replaceAll(sep, posix.sep);
    if (module !== 'index.js' && (owners.get(module) ?? file) === file) return undefined;
    const target = folder === DIST ? 'module.exports' : `export const { ${namesOf(module)} }`;
    return { contents: `${target} = ${load(module)};` };
  };
  return build({
    stdin: { contents: lines.join('\n'), resolveDir: folder },
    absWorkingDir: folder,
    bundle: true,
    platform: 'node',
    packages: 'external',
    external: [
      '../../package.json',
      'cborseek/package.json',
      ...['index.js', ...Object.keys(PARTS)].map((name) => `./${name}`),
    ],
    plugins: [{ name: 'borrow', setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, borrow) }],
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
}

/** All its modules run at once, and V8 parses each once, where it would parse a wrapped one twice. */
function joinPart(file, modules) {
  const loaders = modules.map(
    (module, k) => `import * as module${k} from './${module}';
      const load${k} = () => ({ ${namesOf(module).map((name) => `${name}: module${k}.${name}`)} });
      export { load${k} as '${module}' };`,
  );
  return bundle(file, UNWRAPPED, loaders);
}

/** Each module runs only when it is first asked for. */
function joinExtras() {
  const loaders = [...Object.values(EXTRAS), COMMAND].map(
    (module) => `exports['${module}'] = () => require('./${module}');`,
  );
  return bundle('extras.js', DIST, loaders);
}

function save(file, { outputFiles: [{ text }] }) {
  // esbuild calls a class that mentions itself `_Name`, which users would see. Its `keepNames` would
  // add a call wherever a closure is made.
  for (const [, className] of text.matchAll(/var (\w+) = class _\1\b/g))
    text = text.replaceAll(new RegExp(`\\b_${className}\\b`, 'g'), className);
  writeFileSync(`${OUTPUT}/${file}`, text);
}

function saveEntry(name, module, code) {
  const names = namesOf(module);
  // `import` finds the names of a CommonJS module only by reading its text.
  const hint = names.length > 0 ? `0 && (module.exports = { ${names.join(', ')} });\n` : '';
  writeFileSync(`${OUTPUT}/${name}.js`, `${code}\n${hint}`);
}

/** The addon loads at once, so that a platform with no binary is told so. */
function mainEntry(exported) {
  const offers = exported.map(
    ({ module, names }) => `offer(${JSON.stringify(names)}, () => ${load(module)});`,
  );
  return `'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
require('./codec.js');
function offer(names, load) {
  for (const name of names) {
    const get = () => {
      const value = load()[name];
      Reflect.defineProperty(exports, name, { value });
      return value;
    };
    Object.defineProperty(exports, name, { get, enumerable: true, configurable: true });
  }
}
${offers.join('\n')}`;
}

const exported = Array.from(
  readFileSync(`${UNWRAPPED}/index.js`, 'utf8').matchAll(/^export \{(.*)\} from '\.\/(.*)';$/gm),
  ([, names, module]) => ({ module: `${module}.js`, names: names.match(/\w+/g) }),
);
for (const [file, folders] of Object.entries(PARTS)) {
  const roots = exported
    .map(({ module }) => module)
    .filter((module) => folders.includes(module.split('/')[0]));
  for (const module of Object.keys((await joinPart(file, roots)).metafile.inputs))
    if (!owners.has(module)) owners.set(module, file);
}

rmSync(OUTPUT, { recursive: true, force: true });
mkdirSync(OUTPUT);
saveEntry('index', 'index.js', mainEntry(exported));
save('extras.js', await joinExtras());
// From the last, since a part must know all that is taken from it.
for (const file of Object.keys(PARTS).reverse())
  save(
    file,
    await joinPart(file, [...lent].filter((module) => owners.get(module) === file).sort()),
  );

for (const [name, module] of Object.entries(EXTRAS))
  saveEntry(name, module, `module.exports = ${load(module)};`);
writeFileSync(`${OUTPUT}/cli.js`, `#!/usr/bin/env node\n${load(COMMAND)};\n`, { mode: 0o755 });
