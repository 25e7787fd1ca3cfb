// Joins tsc's modules into the files that the package ships. Finding and compiling code is most of the
// time that a short program takes, so each entry point and each verb loads only the modules that it uses.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import commonjs from '@rollup/plugin-commonjs';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import { transform } from 'esbuild';
import { rollup } from 'rollup';
import { parseAst } from 'rollup/parseAst';
import { root } from './native-sources.mjs';

const [MODULES, OUTPUT] = [`${root}dist/modules`, `${root}dist/bundle`];
const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));

/** The main entry point loads each of these parts when a name from one of its folders is first used. */
const PARTS = {
  codec: ['core', 'codec'],
  reading: ['query', 'read'],
  writing: ['write'],
  tools: ['formats', 'tools', 'adapters'],
};
const ENTRY_POINTS = {
  edit: 'tools/edit',
  cbson: 'formats/cbson',
  parquet: 'formats/parquet',
  duckdb: 'adapters/duckdb',
  remote: 'remote',
  pino: 'adapters/pino',
  winston: 'adapters/winston',
};

/** A plugin that gives Rollup modules which are no files. */
const provide = (sources) => ({
  name: 'provide',
  resolveId: (id) => (Object.hasOwn(sources, id) ? id : undefined),
  load: (id) => sources[id],
});

/** The `inlined` dependencies become part of the output. */
async function bundle(input, plugins, output, inlined = []) {
  const build = await rollup({
    input,
    plugins: [...plugins, nodeResolve({ preferBuiltins: true })],
    external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
    // A module that none of whose names is used is left out.
    treeshake: { moduleSideEffects: false },
    onwarn: (warning) => {
      throw new Error(warning.message);
    },
  });
  await build.write({
    dir: OUTPUT,
    format: 'cjs',
    generatedCode: 'es2015',
    externalLiveBindings: false,
    dynamicImportInCjs: false,
    hoistTransitiveImports: false,
    minifyInternalExports: false,
    ...output,
  });
}

/** For each part, the statements of lib/index.ts that export its names. */
function partsOfIndex() {
  const { body } = parseAst(readFileSync(`${MODULES}/index.js`, 'utf8'));
  const exported = body.map(({ specifiers, source }) => ({
    names: specifiers.map(({ exported }) => exported.name),
    path: source.value.slice('./'.length),
  }));
  return Object.entries(PARTS).map(([part, folders]) => ({
    part,
    modules: exported.filter(({ path }) => folders.includes(path.split('/')[0])),
  }));
}

/** The addon loads at once, so that a platform with no binary is told so. */
function mainEntry(parts) {
  const namesOf = ({ modules }) => modules.flatMap(({ names }) => names);
  const offers = parts.map(
    (one) => `offer(${JSON.stringify(namesOf(one))}, () => require('./${one.part}.js'));`,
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
${offers.join('\n')}
// \`import\` finds the names of a CommonJS module only by reading its text.
0 && (module.exports = { ${parts.flatMap(namesOf).join(', ')} });
`;
}

async function bundleLibrary() {
  const parts = partsOfIndex();
  const sources = Object.fromEntries(
    parts.map(({ part, modules }) => [
      part,
      modules
        .map(({ names, path }) => `export { ${names} } from '${MODULES}/${path}.js';`)
        .join('\n'),
    ]),
  );
  const entries = Object.entries(ENTRY_POINTS).map(([name, folder]) => [
    name,
    `${MODULES}/${folder}/index.js`,
  ]);
  const input = Object.fromEntries([...parts.map(({ part }) => [part, part]), ...entries]);
  // tsc writes `export =` so.
  const pino = {
    name: 'pino',
    transform: (code, id) =>
      id === input.pino ? code.replace('module.exports =', 'export default') : null,
  };
  await bundle(input, [provide(sources), pino], { chunkFileNames: 'shared-[hash].js' });
  writeFileSync(`${OUTPUT}/index.js`, mainEntry(parts));
}

/** It shares no class with a program, so it has chunks of its own, with Commander and the addon's loader among them. */
async function bundleCommand() {
  // Commander needs that module only for verbs that are programs of their own, and it is slow to load.
  const unused = {
    name: 'unused',
    resolveId: (id, importer) =>
      id === 'node:child_process' && importer.includes('commander') ? 'unused' : null,
  };
  // The chunks are read at every start, so they lose their comments and spaces. Names stay, for stack traces.
  const compact = {
    name: 'compact',
    renderChunk: (code) =>
      transform(code, { minifyWhitespace: true, legalComments: 'none', lineLimit: 200 }).then(
        (result) => result.code,
      ),
  };
  await bundle(
    { command: `${MODULES}/cli/main.js` },
    [
      unused,
      provide({ unused: 'export default {};' }),
      commonjs({ include: /commander|node-gyp-build/, ignoreDynamicRequires: true }),
      compact,
    ],
    { chunkFileNames: 'command-[name].js' },
    ['node-gyp-build'],
  );
  await bundle({ cli: `${MODULES}/cli/start.js` }, [], { banner: '#!/usr/bin/env node' });
  chmodSync(`${OUTPUT}/cli.js`, 0o755);
}

rmSync(OUTPUT, { recursive: true, force: true });
await bundleLibrary();
await bundleCommand();
