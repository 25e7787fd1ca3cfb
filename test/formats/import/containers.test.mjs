// Containers' logs: as the runtime stores them, and as its tools print them behind a prefix.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { range, scratch } from '../../support/index.mjs';
import { cborseek } from '../../support/cli.mjs';
import { convert, valuesOf } from './support.mjs';

const newFile = scratch();
function folderWith(files) {
  const folder = newFile();
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(folder, name), name.endsWith('.gz') ? gzipSync(text) : text);
  return folder;
}
const [TIME, NEXT_DAY] = ['2024-03-01T12:00:00.000Z', '2024-03-02T12:00:00.000Z'];
const docker = (log, time = TIME, more = '') =>
  `{"log":${JSON.stringify(log)},"stream":"stdout","time":"${time}"${more}}\n`;
const cri = (text, tag = 'F') => `${TIME} stdout ${tag} ${text}\n`;
const textsOf = async (...args) => (await valuesOf(...args)).map(({ text }) => text);

describe('a prefix', () => {
  test.each([
    ['web  | {"a":1}', { prefix: 'web', a: 1 }],
    ['web-1 | {"a":1}', { prefix: 'web-1', a: 1 }],
    [`${TIME} {"a":1}`, { time: TIME, a: 1 }],
    [
      `[pod/api-7d9/app] ${TIME} {"time":5}`,
      { prefix: 'pod/api-7d9/app', container_time: TIME, time: 5 },
    ],
    [
      `\ufeff\x1b[36mweb-1  | \x1b[0m${TIME} {"prefix":1}`,
      { container_prefix: 'web-1', time: TIME, prefix: 1 },
    ],
  ])('is kept in %j', async (line, value) => {
    const text = `${line}\r\n${line}`;
    expect(await valuesOf(text)).toEqual([value, value]);
    expect(await valuesOf([...Buffer.from(text)].map((byte) => Uint8Array.of(byte)))).toEqual([
      value,
      value,
    ]);
  });

  test('is taken off lines of text, each of which stands alone', async () => {
    const lines = [
      'a | b',
      'db-1   | Error: {',
      'web-1  | {"torn":',
      'web-1  | {"a":1}',
      `${TIME} up`,
    ];
    expect(await valuesOf(lines.join('\n'), { keepText: true })).toEqual([
      { text: 'a | b' },
      { prefix: 'db-1', text: 'Error: {' },
      { prefix: 'web-1', text: '{"torn":' },
      { prefix: 'web-1', a: 1 },
      { time: TIME, text: 'up' },
    ]);
    await expect(convert(lines[1])).rejects.toThrow(/line 1.*no JSON object follows/);
  });
});

describe('rotated files', () => {
  test.each([
    ['app.log.10.gz', 'app.log.2.gz', 'app.log.1', 'app.log'],
    ['0.log.20240229-120000.gz', '0.log.20240301-120000', '0.log', '1.log'],
    ['app.log-20240229.gz', 'app.log-20240301', 'app.log'],
    ['part.json.1', 'part.json.2', 'part.json.10'],
  ])('are read from %s on', async (...names) => {
    const folder = folderWith(
      Object.fromEntries(names.map((name) => [name, JSON.stringify({ name })])),
    );
    expect(await valuesOf({ files: [join(folder, '*')] })).toEqual(names.map((name) => ({ name })));
  });

  test.each([
    ['cri', cri('{"a":', 'P'), cri('1}')],
    ['docker', docker('{"a":'), docker('1}\n')],
  ])('of %s join a line that was split between them', async (from, start, end) => {
    const folder = folderWith({ '0.log.1': start, '0.log': end });
    const files = [join(folder, '0.log*')];
    expect(await valuesOf({ files }, { from })).toEqual([{ time: TIME, stream: 'stdout', a: 1 }]);
    const apart = [join(folder, '0.log.1'), join(folderWith({ '0.log': end }), '0.log')];
    expect(await textsOf({ files: apart }, { from })).toEqual(['{"a":', '1}']);
  });
});

describe('docker', () => {
  const from = 'docker';

  test('ends a short line with no line break when the next comes much later', async () => {
    expect(await valuesOf(docker('bye') + docker('hello\n', NEXT_DAY), { from })).toMatchObject([
      { time: TIME, text: 'bye' },
      { time: NEXT_DAY, text: 'hello' },
    ]);
    const piece = 'x'.repeat(16384);
    expect(await textsOf(docker(piece) + docker('y\n', NEXT_DAY), { from })).toEqual([`${piece}y`]);
  });

  test('keeps `attrs` exactly, or else the line as text', async () => {
    const deep = docker('b\n', TIME, `,"attrs":${'['.repeat(5000)}${']'.repeat(5000)}`);
    const text =
      docker('a\n', TIME, ',"attrs":{"id":9007199254740993,"s":"\\ud800"}') + deep + docker('c\n');
    expect(await valuesOf(text, { from, keepText: true })).toMatchObject([
      { attrs: { id: 9007199254740993n, s: '\ufffd' } },
      { text: deep.trimEnd() },
      { text: 'c' },
    ]);
  });
});

test('a line or a message past the limit is named, skipped or kept', async () => {
  const [long, part] = ['x'.repeat(200), 'y'.repeat(60)];
  const options = { from: 'cri', maxItemBytes: 100 };
  for (const [middle, line, kept] of [
    [cri(long), 2, [cri(long).trimEnd()]],
    [cri(part, 'P') + cri(part, 'P') + cri('z'), 3, [part, `${part}z`]],
  ]) {
    const text = cri('a') + middle + cri('b');
    await expect(convert(text, options)).rejects.toThrow(`line ${line}: the record's size exceeds`);
    expect(await textsOf(text, { ...options, skipInvalid: true })).toEqual(['a', 'b']);
    expect(await textsOf(text, { ...options, keepText: true })).toEqual(['a', ...kept, 'b']);
  }
});

test.each([
  ['cri', () => cri('x', 'P').repeat(600_000) + cri(''), false],
  ['docker', () => docker('a\n', TIME, `,"attrs":[${range(2 ** 21, () => '[{}]')}]`), false],
  ['logfmt', () => `a=${'x'.repeat(17 * 2 ** 20)}`, true],
])('a huge record of %s is read or refused with a heap of 64 MB', (from, text, isRefused) => {
  const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=64' };
  const run = cborseek(['count', '-', '--from', from, '--skip-invalid'], { input: text(), env });
  expect(run).toMatchObject(
    isRefused
      ? { status: 3, stderr: expect.stringMatching(/limit of 16777216/) }
      : { status: 0, stdout: '1\n' },
  );
});
