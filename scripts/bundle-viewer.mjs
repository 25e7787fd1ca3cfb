// Builds the viewer's page. Preact is bundled into it, and so is no dependency of the package.
import { copyFileSync } from 'node:fs';
import { build } from 'esbuild';
import { root } from './native-sources.mjs';

const [SOURCE, OUTPUT] = [`${root}viewer`, `${root}dist/viewer`];

await build({
  entryPoints: ['main.tsx', 'page.css'].map((name) => ({ in: `${SOURCE}/${name}`, out: 'page' })),
  outdir: OUTPUT,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  logLevel: 'warning',
});
for (const name of ['index.html', 'icon.svg'])
  copyFileSync(`${SOURCE}/${name}`, `${OUTPUT}/${name}`);
