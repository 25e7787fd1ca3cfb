// Runs the examples of the README and the manual against the output that they show, and checks their
// links. A `bash` block installs or starts something, and a `ts` block is a signature, so neither is run.
import { execFile, spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { importJson } from 'cborseek';
import { fixture, root, scratch } from './support/index.mjs';
import { answer, servers } from './support/servers.mjs';

const [newFile, newServer] = [scratch(), servers()];
const pages = [
  ...['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', 'prebuilds/README.md'],
  ...readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((page) => page.endsWith('.md'))
  .map((page) => [page, readFileSync(join(root, page), 'utf8')]);

// `tail -f` has no end of its own.
const COMMAND = `#!/bin/bash
run=("${process.execPath}" "${join(root, 'dist/bundle/cli.js')}" "$@")
[ "$1 $2" = "tail -f" ] || exec "\${run[@]}"
timeout 1 "\${run[@]}"; [ $? = 124 ]`;
const PYTHON = ['python3', '/usr/bin/python3'].find(
  (python) => spawnSync(python, ['-c', 'import cbor2']).status === 0,
);
if (!PYTHON)
  process.stderr.write('Skipping the examples in Python, since cbor2 is not installed.\n');

/** A folder as the guide's first page leaves it, which is also served over HTTP and as a bucket. */
async function newProject() {
  const cwd = newFile();
  const modules = join(cwd, 'node_modules');
  mkdirSync(modules, { recursive: true });
  symlinkSync(root, join(modules, 'cborseek'));
  for (const name of ['pino', 'winston', 'cbor-x', '@duckdb'])
    symlinkSync(join(root, 'node_modules', name), join(modules, name));
  mkdirSync(join(modules, '.bin'));
  writeFileSync(join(modules, '.bin/cborseek'), COMMAND, { mode: 0o755 });
  copyFileSync(join(root, 'examples/events.ndjson'), join(cwd, 'events.ndjson'));
  copyFileSync(fixture('c-bson/02-numbers.cbson'), join(cwd, 'export.cbson'));
  copyFileSync(fixture('c-bson/dictionary.json'), join(cwd, 'dictionary.json'));
  await importJson(join(cwd, 'events.ndjson'), join(cwd, 'events.cbor'));

  const { origin } = await newServer((request, response) =>
    answer(request, response, readFileSync(join(cwd, basename(request.url)))),
  );
  const PATH = [join(modules, '.bin'), dirname(process.execPath), process.env.PATH].join(delimiter);
  const options = { cwd, env: { PATH, AWS_ENDPOINT_URL_S3: origin }, timeout: 60_000 };
  return (program, ...args) => {
    const source = args.pop().replaceAll('http://localhost:8080', origin);
    if (program === process.execPath) writeFileSync(join(cwd, 'example.mjs'), source);
    args.push(program === process.execPath ? 'example.mjs' : source);
    return new Promise((resolve) =>
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ source, status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      ),
    );
  };
}

const squeezed = (text) => text.replace(/\s+/g, ' ');
/** `…` stands for anything. */
const patternOf = (shown) => shown.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*');

/** A comment after a call that prints is what it prints. */
function expectShown({ source, status, stdout, stderr }) {
  expect({ source, status, stderr }).toEqual({ source, status: 0, stderr: '' });
  const shown = source.matchAll(/(?:console\.log\(.*; \/\/|^print\(.*\) {2}#) (.*)/gm);
  const lines = Array.from(shown, ([, line]) => `(?<!\\S)${patternOf(line)} `);
  expect(squeezed(stdout)).toMatch(new RegExp(lines.join('.*')));
}

async function runShell(run, source) {
  const result = await run('bash', '--norc', '-e', '-o', 'pipefail', '-c', source);
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
}

const RUNNERS = {
  js: async (run, source) => expectShown(await run(process.execPath, source)),
  python: async (run, source) => PYTHON && expectShown(await run(PYTHON, '-c', source)),
  sh: runShell,
  async console(run, source) {
    for (const [, command, shown] of source.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      const whole = new RegExp(`^${patternOf(squeezed(shown).trim())}$`);
      expect(squeezed(await runShell(run, command)).trim()).toMatch(whole);
    }
  },
};

const GUIDE = [
  'start',
  'service',
  'on-call',
  'seek',
  'etl',
  'nightly',
  'serving',
  'archive',
  'documents',
  'recipes',
];

const seen = new Set();
/** The guide works page by page, and from end to end. Any other example stands alone. */
const walks = pages.flatMap(([page, text]) => {
  const blocks = Array.from(text.matchAll(/^```(\w+)\n(.*?)^```/gms), (block) =>
    block.slice(1),
  ).filter(([language]) => !['bash', 'text', 'ts'].includes(language));
  if (page.startsWith('docs/guide/')) return [[page, blocks]];
  // The API reference repeats the example of an inherited member.
  const fresh = blocks.filter(([, source]) => !seen.has(source) && seen.add(source));
  return fresh.map((block, n) => [`${page}, example ${n + 1},`, [block]]);
});

walks.push([
  'the whole guide',
  GUIDE.flatMap((name) => new Map(walks).get(`docs/guide/${name}.md`)),
]);

test.each(walks)(
  '%s prints what it shows',
  async (_name, blocks) => {
    const run = await newProject();
    for (const [language, source] of blocks) await RUNNERS[language](run, source);
  },
  60_000,
);

test("the guide's table for jq and grep runs", async () => {
  const recipes = readFileSync(join(root, 'docs/guide/recipes.md'), 'utf8');
  const commands = recipes.match(/(?<=\| `)cborseek [^`]+/g);
  expect(commands.length).toBeGreaterThan(5);
  await runShell(await newProject(), commands.join('\n'));
}, 60_000);

const knownAnchors = new Map();
/** As GitHub makes them, with a number for a heading that repeats. */
function anchorsOf(file) {
  if (knownAnchors.has(file)) return knownAnchors.get(file);
  const anchors = new Set();
  for (const [, heading] of readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)) {
    const plain = heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
    let anchor = plain;
    for (let n = 1; anchors.has(anchor); n++) anchor = `${plain}-${n}`;
    anchors.add(anchor);
  }
  return knownAnchors.set(file, anchors).get(file);
}

test.each(pages)('the links of %s lead somewhere', (page, text) => {
  const prose = text.replace(/```.*?```|`.*?`/gs, '');
  const broken = Array.from(prose.matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => link).filter(
    (link) => {
      const [path, anchor] = link.split('#');
      const file = path === '' ? join(root, page) : join(root, dirname(page), path);
      return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).has(anchor));
    },
  );
  expect(broken).toEqual([]);
});

test('docs/reference/errors.md lists exactly the codes that there are', () => {
  const codesIn = (file) =>
    [...new Set(readFileSync(join(root, file), 'utf8').match(/ERR_[A-Z_\d]+/g))].sort();
  expect(codesIn('docs/reference/errors.md')).toEqual(codesIn('dist/core/errors.d.ts'));
});
