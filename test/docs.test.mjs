// Runs each ```js block of the README and the manual against the output that it shows, and checks
// their links.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter } from 'cborseek';
import { event } from '../bench/events.mjs';
import { range, root, scratch } from './support/index.mjs';

const newFile = scratch();
const events = range(1000, event);
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`),
]
  .filter((page) => page.endsWith('.md'))
  .map((page) => [page, readFileSync(join(root, page), 'utf8')]);

/** A folder with cborseek installed, and the two files that the examples speak of. */
function newProject() {
  const folder = newFile();
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(root, join(folder, 'node_modules/cborseek'), 'junction');
  for (const logger of ['node_modules/pino', 'node_modules/winston'])
    symlinkSync(join(root, logger), join(folder, logger), 'junction');
  writeFileSync(
    join(folder, 'events.ndjson'),
    events.map((one) => `${JSON.stringify(one)}\n`).join(''),
  );
  const writer = createWriter(join(folder, 'events.cbor'));
  for (const one of events) writer.write(one);
  writer.close();
  return folder;
}

const examples = pages.flatMap(([page, text]) =>
  Array.from(text.matchAll(/^```js\n(.*?)^```/gms), ([, source], n) => [page, n + 1, source]),
);

test.each(examples)('%s, example %i, prints what it shows', (_page, _n, source) => {
  const cwd = newProject();
  writeFileSync(join(cwd, 'example.mjs'), source);
  const { status, stdout, stderr } = spawnSync(process.execPath, ['example.mjs'], {
    cwd,
    encoding: 'utf8',
    timeout: 60_000,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(squeezed(stdout)).toMatch(shownBy(source));
});

const squeezed = (text) => text.replace(/\s+/g, ' ');

/** A comment after `console.log` is what it prints, with `…` for anything. */
function shownBy(source) {
  const shown = Array.from(source.matchAll(/console\.log\(.*; \/\/ (.*)/g), ([, line]) =>
    line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*'),
  );
  return new RegExp(shown.map((line) => `(?<!\\S)${line} `).join('.*'));
}

const anchorsOf = (file) =>
  Array.from(readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(pages)('the links of %s lead somewhere', (page, text) => {
  const prose = text.replace(/```.*?```|`.*?`/gs, '');
  const broken = Array.from(prose.matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => link).filter(
    (link) => {
      const [path, anchor] = link.split('#');
      const file = path === '' ? join(root, page) : join(root, dirname(page), path);
      return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken).toEqual([]);
});

test('docs/reference/errors.md lists exactly the codes that there are', () => {
  const codesIn = (file) =>
    [...new Set(readFileSync(join(root, file), 'utf8').match(/ERR_[A-Z_\d]+/g))].sort();
  expect(codesIn('docs/reference/errors.md')).toEqual(codesIn('dist/core/errors.d.ts'));
});
