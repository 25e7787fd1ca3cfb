// Joins tsc's modules into one file, which loads in a third of the time. Each entry point becomes a
// stub, so that they all share one copy of the classes and of the addon.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './native-sources.mjs';

const ENTRIES = { index: 'index', edit: 'edit/index', cbson: 'cbson/index', pino: 'pino/index' };
const OUTPUT = `${root}dist/bundle`;

// A module runs only when it is first required, so an entry point pays for no other.
const loaders = Object.entries({ ...ENTRIES, cli: 'cli/main' }).map(
  ([name, module]) => `exports.${name} = () => require('./${module}.js');`,
);
await build({
  stdin: { contents: loaders.join('\n'), resolveDir: `${root}dist` },
  outfile: `${OUTPUT}/cborseek.js`,
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  packages: 'external',
  external: ['../../package.json'],
  logLevel: 'warning',
});

const load = (name) => `require('./cborseek.js').${name}()`;
for (const [name, module] of Object.entries(ENTRIES)) {
  const names = readFileSync(`${root}dist/${module}.js`, 'utf8').match(
    /(?<=\bexports\.)\w+(?= = )/g,
  );
  // `import` finds the names of a CommonJS module only by reading its text.
  const hint = names ? `0 && (module.exports = { ${[...new Set(names)].join(', ')} });\n` : '';
  writeFileSync(`${OUTPUT}/${name}.js`, `module.exports = ${load(name)};\n${hint}`);
}
writeFileSync(`${OUTPUT}/cli.js`, `#!/usr/bin/env node\n${load('cli')};\n`, { mode: 0o755 });
