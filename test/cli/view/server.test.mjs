// The viewer's server, with no browser.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { compress } from 'cborseek';
import { cborseek } from '../../support/cli.mjs';
import { range, root, scratch } from '../../support/index.mjs';
import { answer, servers } from '../../support/servers.mjs';
import { ended, writeLog } from '../support.mjs';
import { eventually, viewers } from './support.mjs';

const [newFile, newViewer, newServer] = [scratch(), viewers(), servers()];
const values = range(300, (n) => ({ ts: 1_700_000_000_000 + 1000 * n, msg: `event ${n}`, n }));
let file, address;
beforeAll(async () => {
  file = writeLog(newFile(), values);
  ({ address } = await newViewer([file]));
});

async function ask(base, name, question = {}) {
  const query = new URLSearchParams({ ask: JSON.stringify(question) });
  return (await fetch(`${base}${name}?${query}`)).json();
}
const statusOf = (path, headers, method) =>
  new Promise((resolve, reject) =>
    get(address, { path, headers, method }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      reject,
    ),
  );

test('it answers only GET, with its token and a loopback host', async () => {
  const { hostname, pathname, port } = new URL(address);
  expect([hostname, pathname]).toEqual(['127.0.0.1', expect.stringMatching(/^\/[\da-f]{32}\/$/)]);
  const wrong = `/${'0'.repeat(32)}/`;
  for (const path of ['/', '/page.js', '/status', wrong, `${wrong}status`, '//status'])
    expect([path, await statusOf(path)]).toEqual([path, 403]);
  for (const host of ['example.com', `127.0.0.1.example.com:${port}`])
    expect(await statusOf(pathname, { host })).toBe(403);
  expect(await statusOf(pathname, { host: 'localhost:8080' })).toBe(200);
  expect(await statusOf(pathname, {}, 'POST')).toBe(405);
  for (const name of ['../../package.json', '%2e%2e/bundle/cli.js', 'constructor', file])
    expect(await statusOf(pathname + name)).toBe(404);
});

test('its page may load nothing from elsewhere, and is small', async () => {
  const { headers } = await fetch(address);
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'(?:; [\w-]+ '(?:self|none)')+$/,
  );
  const folder = join(root, 'dist/viewer');
  const bytes = readdirSync(folder).map(
    (name) => gzipSync(readFileSync(join(folder, name))).length,
  );
  expect(bytes.reduce((sum, size) => sum + size)).toBeLessThan(150_000);
});

test.each([
  ['summary', { q: '(a=1' }, /bracket/],
  ['summary', { w: 5 }, /string/],
  ['values', {}, /path/],
  ['record', { place: { log: 'package.json', index: 0 } }, /erased or deleted/],
])('a wrong question for %s gets a message', async (name, question, message) =>
  expect(await ask(address, name, question)).toEqual({ error: expect.stringMatching(message) }),
);

test('a port that is taken is named', () => {
  const { port } = new URL(address);
  expect(cborseek(['view', file, '--port', port])).toEqual(ended(1, /is in use/));
});

const onLinux = process.platform === 'linux' ? test : test.skip;
onLinux('the browser gets an address that works once', async () => {
  const [folder, note] = [newFile(), newFile()];
  mkdirSync(folder);
  writeFileSync(join(folder, 'xdg-open'), `#!/bin/sh\necho "$1" > '${note}'`, { mode: 0o755 });
  const viewer = await newViewer([file], { env: { PATH: folder } }, true);
  const opened = await eventually(() => existsSync(note) && readFileSync(note, 'utf8').trim());
  expect(opened).not.toBe(viewer.address);
  expect((await fetch(opened)).url).toBe(viewer.address);
  expect((await fetch(opened)).status).toBe(403);
});

const linesOf = (some) => some.map((value) => `${JSON.stringify(value)}\n`).join('');
function written(name, content) {
  const path = newFile(name);
  writeFileSync(path, content);
  return path;
}

test.each([
  ['a compressed log', async () => (await compress(file)).output],
  ['NDJSON with no last line end', () => written('a.ndjson', linesOf(values).trimEnd())],
  ['an array in gzip', () => written('a.json.gz', gzipSync(JSON.stringify(values)))],
  [
    'a URL',
    async () =>
      `${(await newServer((request, response) => answer(request, response, readFileSync(file)))).origin}/a.cbor`,
  ],
])('it reads %s', async (_, input) => {
  const { address } = await newViewer([await input()]);
  await eventually(async () => (await ask(address, 'summary')).count === 300);
  const { rows } = await ask(address, 'rows', { towards: 'older', w: ['n<200'] });
  const next = await ask(address, 'rows', { towards: 'older', after: rows.at(-1) });
  expect([rows[0].message, next.rows[0].message]).toEqual(['event 199', 'event 99']);
  expect((await ask(address, 'fields')).map(({ path }) => path)).toEqual(['ts', 'msg', 'n']);
  expect(await ask(address, 'record', { place: rows[0] })).toContainEqual({
    path: 'n',
    json: '199',
  });
});

test('it shows a pipe as it comes, and leaves nothing behind', async () => {
  const TMPDIR = newFile();
  mkdirSync(TMPDIR);
  const viewer = await newViewer(['-'], { input: 'Starting\n', env: { TMPDIR } });
  viewer.child.stdin.write(linesOf(values));
  await eventually(async () => (await ask(viewer.address, 'summary')).count === 301);
  viewer.child.kill('SIGINT');
  expect([(await viewer.done).status, readdirSync(TMPDIR)]).toEqual([130, []]);
});
