// The reading verbs on JSON and other text, with no import first.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encode, startsText } from 'cborseek';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { range, scratch } from '../support/index.mjs';
import { zstd } from '../support/zstd.mjs';
import { ended, output, records, writeLog } from './support.mjs';

const newFile = scratch();
const values = range(30_000, (n) => ({
  ts: 1_700_000_000_000 + 1000 * n,
  level: n % 7 ? 'info' : 'error',
  msg: `event ${n}`,
}));
const linesOf = (some) => some.map((value) => `${JSON.stringify(value)}\n`).join('');
const text = linesOf(values);
const [cwd, temporary] = [newFile(), newFile()];
const options = { cwd, env: { ...process.env, TMPDIR: temporary } };
const write = (name, content) => writeFileSync(join(cwd, name), content);

beforeAll(() => {
  for (const folder of [cwd, temporary]) mkdirSync(folder);
  writeLog(join(cwd, 'all.cbor'), values);
  write('all.ndjson', text);
  write('all.gz', gzipSync(text));
  write('all.zst', zstd(text));
  write('half-1.log', linesOf(values.filter((_, n) => n % 2 === 0)));
  write('half-2.log', linesOf(values.filter((_, n) => n % 2 === 1)));
});
afterEach(() => expect(readdirSync(temporary)).toEqual([]));

test.each([
  ['all.ndjson', ['cat']],
  ['all.gz', ['head', '-3']],
  ['all.zst', ['tail', '-3']],
  ['all.ndjson', ['get'], ['-1', 'msg']],
  ['all.zst', ['grep', '-n', 'event 2999']],
  ['all.gz', ['count', '--group-by', 'level']],
  ['all.ndjson', ['query', '-w', 'level=error', '--since', '2023-11-15T06:00Z', '--select', 'msg']],
])('%s gives what the log does to %j, also through a pipe', (file, before, after = []) => {
  const run = (input, more) => output([...before, input, ...after], { ...options, ...more });
  const expected = run('all.cbor');
  expect(run(file)).toBe(expected);
  const piped = cborseek([...before, '-', ...after], {
    ...options,
    input: readFileSync(join(cwd, file)),
  });
  expect(piped).toMatchObject({ status: 0, stdout: expected, stderr: '' });
});

test('several files are several logs, also beside CBOR', () => {
  expect(records(['tail', '-3', 'half-*.log'], options)).toEqual(values.slice(-3));
  expect(records(['query', 'half-1.log', 'half-2.log', '--source', '--limit', 2], options)).toEqual(
    [0, 1].map((n) => ({ source: `half-${n + 1}.log`, record: values[n] })),
  );
  expect(output(['grep', '-l', 'event 29999', 'half-*.log', 'all.cbor'], options)).toBe(
    'half-2.log\nall.cbor\n',
  );
  expect(output(['info', 'all.gz', '--fields'], options)).toMatch(
    /records +30,000[^]*is text[^]*level +text/,
  );
});

test("a service's pipe is printed as it comes, and no line ends it", async () => {
  const run = startCborseek(['cat', '-', '--format', 'pretty'], options);
  for (const [count, line] of [
    'Starting',
    '{"level":30,"msg":"up"}',
    '8080',
    '    at main',
  ].entries()) {
    run.child.stdin.write(`${line}\n`);
    await linesPrinted(run, count + 1);
  }
  run.child.stdin.end('{"torn');
  expect(await run.done).toMatchObject({ status: 0, stderr: '' });
  expect(run.stdout).toMatch(/Starting\n.*INFO +up\n.*8080\n.*at main\n.*torn\n$/);
});

test("a file follows the importer's rules, and a message names the flag that helps", () => {
  write('mixed.log', 'Starting\n{"a":1}\n');
  write('app.log', 'level=error msg=failed\n  at main\nlevel=info msg=up\n');
  expect(cborseek(['count', 'mixed.log'], options)).toEqual(
    ended(1, /mixed.log: line 1.*--keep-text/),
  );
  expect(cborseek(['tail', 'mixed.log', '--skip-invalid'], options)).toEqual(
    ended(3, /skipped 1 line/),
  );
  expect(cborseek(['cat', 'app.log'], options)).toEqual(ended(1, /--from logfmt reads it/));
  expect(records(['query', 'app.log', '--from', 'logfmt', '-w', 'level>=warn'], options)).toEqual([
    { level: 'error', msg: 'failed\n  at main' },
  ]);
  expect(cborseek(['count', 'app.log', '--from', 'syslog'], options)).toEqual(
    ended(0, /no line matches/),
  );
});

test('a file that is being written or rotated gives its whole records', () => {
  write('cut.log', '{"n":2}\n{"n":');
  write('cut.log.1', '{"n":1}\n');
  write('holed.log', `${'\0'.repeat(9000)}{"n":1}\n`);
  for (const verb of ['cat', 'tail']) {
    const run = cborseek([verb, 'cut.log', 'cut.log.1'], options);
    expect(run).toMatchObject({ status: 3, stdout: '{"n":1}\n{"n":2}\n' });
  }
  expect(cborseek(['count', 'holed.log', '--skip-invalid'], options).stdout).toBe('1\n');
});

test('an export does not replace its input, and an import writes only CBOR', () => {
  expect(cborseek(['query', 'all.ndjson', '-o', 'all.ndjson', '-f'], options)).toEqual(
    ended(2, /one of the inputs/),
  );
  expect(cborseek(['import', 'all.ndjson', 'out.csv'], options)).toEqual(
    ended(2, /`cborseek query all.ndjson -o out.csv`/),
  );
  output(['query', 'all.ndjson', '--limit', 1, '-o', 'out.csv'], options);
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toMatch(
    /^"ts","level","msg"\s+1700000000000,"error","event 0"\s+$/,
  );
});

test('tail follows a file of text across a rotation and a truncation', async () => {
  const file = join(cwd, 'live.ndjson');
  writeFileSync(file, '');
  writeFileSync(`${file}.1`, linesOf(values.slice(0, 5)));
  const run = startCborseek(['tail', '-f', '-n', 1, `${file}*`], options);
  await linesPrinted(run, 1);
  appendFileSync(file, linesOf([values[5]]));
  await linesPrinted(run, 2);
  renameSync(file, `${file}.1`);
  appendFileSync(`${file}.1`, linesOf([values[6]]));
  writeFileSync(file, linesOf([values[7]]));
  await linesPrinted(run, 4);
  writeFileSync(file, linesOf(values.slice(8, 10)));
  await linesPrinted(run, 6);
  run.child.kill('SIGINT');
  expect(parseLines((await run.done).stdout)).toEqual(values.slice(4, 10));
});

test.each([
  ['a map', encode({ a: 1 }), false],
  ['small integers', Buffer.of(10, 11, 12), false],
  ['a string', encode('hello'), false],
  ['a string that ends a line', encode('hello\n'), undefined, true],
  ['a line with a bell', Buffer.from('starting\x07\n'), true],
  ['Latin-1 before JSON', Buffer.from('café\n{"a":', 'latin1'), true],
  ['CBOR in gzip', gzipSync(encode({ a: 1 })), false],
  ['compressed CBOR', zstd(encode({ a: 1 })), false],
  ['a line', Buffer.from('✓ ready\n'), true],
  ['part of a line', Buffer.from('Start'), undefined, false],
  ['part of JSON', Buffer.from('{"'), true],
  ['compressed JSON', zstd('{"a":1}'), true],
  ['nothing', Buffer.of(), undefined, false],
])('startsText judges %s', (_, bytes, verdict, atEnd = verdict) => {
  expect([startsText(bytes), startsText(bytes, true)]).toEqual([verdict, atEnd]);
});
