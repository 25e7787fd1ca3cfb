// Other producers' data gives the right answer, or a message that names the way to it.
import { linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Encoder } from 'cbor-x';
import { compress, createWriter, encode, openSequence, Tagged } from 'cborseek';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { fixture, fromHex, range, scratch } from '../support/index.mjs';
import { skippable, zstd } from '../support/zstd.mjs';
import { ended, output, records, writeLog } from './support.mjs';

const newFile = scratch();
const produced = (name) => fixture('producers', name);
const logOf = (values) => writeLog(newFile(), values);
const count = (file, ...flags) => records(['count', file, ...flags])[0];
function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}
function imported(file, ...flags) {
  const log = newFile();
  expect(cborseek(['import', file, log, ...flags])).toEqual(ended(0, /wrote/));
  return log;
}

test("Python's cbor2: decimals, days, times and UUIDs", () => {
  const file = produced('cbor2.cbor');
  expect(count(file, '-w', 'price>20')).toBe(2);
  expect(count(file, '-w', 'price=19.99')).toBe(1);
  expect(count(file, '-w', 'price<1', '--agg', 's=sum:price')).toEqual({ s: 0.3 });
  expect(output(['count', file, '--agg', 's=sum:price', '--format', 'diag'])).toContain(
    '4([-1, 12345678901234568298])',
  );
  expect(count(file, '-w', 'day>=2024-03-04')).toBe(2);
  expect(count(file, '-w', 'day>=2024-03-04', '--time-zone', 'America/New_York')).toBe(2);
  expect(count(file, '-w', 'id=123E4567-E89B-12D3-A456-426614174003')).toBe(1);
  expect(count(file, '--time-field', 'at', '--since', '2024-03-01T13:03Z')).toBe(2);
});

test("Python's cbor2: shared values", () => {
  const file = produced('cbor2-shared.cbor');
  expect(cborseek(['count', file, '-w', 'shipping.city=Oslo'])).toEqual(
    ended(0, /tag 28.*import --from cbor/),
  );
  expect(output(['cat', imported(file, '--from', 'cbor')])).toBe(
    output(['cat', produced('cbor2.cbor')]),
  );
});

test("Python's logging and json", () => {
  const log = imported(produced('python-logging.ndjson'));
  expect([...openSequence(log)].map(({ ratio }) => ratio)).toEqual([0.5, NaN, Infinity, -Infinity]);
  const since = ['--since', '2024-03-01T12:02:00Z'];
  const named = [...since, '--time-field', 'time'];
  expect(count(log, ...since)).toBe(2);
  expect(count(log, ...named, '--time-zone', 'Europe/Paris')).toBe(2);
  const zoneless = logOf([...openSequence(log)].map(({ time }) => ({ time })));
  expect(cborseek(['count', zoneless, ...since])).toEqual(
    ended(3, /4 values.*no zone.*--time-zone/),
  );
  expect(count(zoneless, ...since, '--time-zone', 'Europe/Paris')).toBe(2);
  expect(count(log, '--time-zone', '+01:00', '--since', '2024-03-01 13:02')).toBe(2);
  expect(count(log, ...since, '--time-field', 'created')).toBe(2);
});

test('zerolog: equal keys, addresses and embedded JSON', () => {
  const file = produced('zerolog.cbor');
  for (const [condition, message] of [
    ['component=db', /"component" twice.*import --from cbor/],
    ['body.status=500', /tag 262.*import --from cbor/],
    ['ip=::1', /tag 260.*import --from cbor/],
  ])
    expect(cborseek(['count', file, '-w', condition])).toEqual(ended(0, message));
  expect(cborseek(['verify', file])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('`component` twice'),
  });

  const rows = records(['cat', imported(file, '--from', 'cbor')]);
  const asJson = parseLines(readFileSync(produced('zerolog.ndjson'), 'utf8'));
  expect(rows).toEqual(asJson.map((row) => ({ ...row, time: new Date(row.time).toISOString() })));
  expect(count(file, '--time-field', 'printed', '--since', '2024-03-01T13:01Z')).toBe(2);
});

test('Jackson: times, UUIDs and floats', () => {
  const file = produced('jackson.cbor');
  for (const field of ['at', 'text', 'printed'])
    expect(count(file, '--time-field', field, '--since', '2024-03-01T13:01Z')).toBe(2);
  expect(count(file, '-w', 'id=123e4567-e89b-12d3-a456-426614174001')).toBe(1);
  expect(cborseek(['count', file, '-w', 'ratio=0.1'])).toEqual(ended(0, /32 bits.*0\.10000000149/));
});

test("cbor-x's records with `alwaysUseFloat`", () => {
  const packer = new Encoder({ sequential: true, alwaysUseFloat: true });
  const rows = range(3, (n) => ({ n, at: { n } }));
  expect(
    records(['cat', fileOf(Buffer.concat(rows.map((row) => Buffer.from(packer.encode(row)))))]),
  ).toEqual(rows);
});

test("pino's levels compare by name", () => {
  const log = logOf([20, 30, 40, 50, 60, 'info', 'warn', 'error'].map((level) => ({ level })));
  expect(
    ['level=error', 'level!=info', 'level>=warn', 'level<warn'].map((where) =>
      count(log, '-w', where),
    ),
  ).toEqual([2, 6, 5, 3]);
});

test('`--since` takes the field that the records have', () => {
  const log = logOf(range(50, (n) => ({ time: Date.UTC(2024, 2, 1), ...(n === 7 && { ts: 1 }) })));
  expect(count(log, '--since', '2024-01-01')).toBe(50);
});

test.each([
  [
    [{ status: 500 }, { status: '5xx' }, { status: '-' }],
    ['-w', 'status>=500'],
    /such as "5xx" \(2 values in 3 records\)/,
  ],
  [[{ rt: '0.5s' }], ['--agg', 'sum:rt'], /rt holds text/],
  [[{ rt: '0.5s' }], ['--group-by', 'rt:10'], /rt holds text/],
  [[{ err: { errno: 1, code: 'ETIMEDOUT' } }], ['-w', 'err*=ETIMEDOUT'], /such as err\.code/],
  [[{ msg: 'a timeout' }], ['-w', 'msg=/timeout/i'], /'msg\*=timeout'/],
  [[{ t: { utc: '2024-03-01T00:00Z' } }], ['--time-field', 't', '--since', '1h'], /t\.utc/],
  [[{ ts: '01/02/2024 13:00' }], ['--since', '1h'], /day or the month/],
  [[{ ts: '12345' }], ['--since', '1h'], /--time-unit/],
  [[{ v: new Tagged(999, 1) }], ['-w', 'v=1'], /tag 999/],
  [[[{ a: 1 }, { a: 2 }]], [], /array of 2 rows.*--items/],
  [range(3, (n) => ({ n })), ['--group-by', 'n', '--max-groups', '2'], /raise --max-groups/],
])('no silent answer: %j with %j', (values, flags, message) => {
  expect(cborseek(['count', logOf(values), ...flags]).stderr).toMatch(message);
});

test('no silent answer on a float of 32 bits', () => {
  const log = fileOf(Buffer.from('a16176fa3dcccccd', 'hex'));
  expect(cborseek(['count', log, '-w', 'v=0.1']).stderr).toMatch(/32 bits/);
});

test('a limit is named by a flag that exists', () => {
  const log = logOf(['x'.repeat(99)]);
  expect(cborseek(['cat', log, '--max-item-bytes', '50'])).toEqual(
    ended(1, /\(--max-item-bytes\)/),
  );
});

test("Python 2's byte strings", () => {
  const bytes = (text) => Buffer.from(text);
  const row = new Map([
    [bytes('level'), bytes('info')],
    [bytes('raw'), Uint8Array.of(0xff)],
  ]);
  const file = fileOf(encode(row));
  expect(cborseek(['count', file, '-w', 'level=info'])).toEqual(
    ended(0, /byte strings.*import --from cbor/),
  );
  expect(openSequence(imported(file, '--from', 'cbor')).at(0)).toEqual({
    level: 'info',
    raw: Uint8Array.of(0xff),
  });
});

test('no value of another type escapes, in any input', () => {
  const [first, second] = [logOf(range(60_000, (n) => ({ n }))), logOf([{ rare: 'seven' }])];
  const { stderr } = cborseek(['count', first, second, first, '-w', 'rare>5']);
  expect(stderr).toMatch(/^cborseek: rare holds text.*1 value in [^\n]*\n$/);
});

test('one file by two names is read once', async () => {
  const folder = newFile();
  mkdirSync(folder);
  const file = writeLog(join(folder, 'a.cbor'), [1, 2]);
  await compress(file);
  linkSync(file, join(folder, 'b.cbor'));
  expect(cborseek(['count', join(folder, '*')])).toMatchObject({
    stdout: '2\n',
    stderr: expect.stringMatching(/a\.cbor\.zst[^]*b\.cbor/),
  });
});

test('two columns cannot have one name', () => {
  expect(cborseek(['query', logOf([{}]), '--select', 'id,id=user.id'])).toEqual(
    ended(2, /named id/),
  );
});

test.each(['names', 'a folder'])('`tail -f` follows each log of %s', async (form) => {
  const folder = newFile();
  mkdirSync(folder);
  const files = ['a.cbor', 'b.cbor'].map((name) => join(folder, name));
  const writers = files.map((file) => createWriter(file, { flushMs: 0 }));
  writers[1].write('ready');
  const run = startCborseek(['tail', '-f', ...(form === 'names' ? files : [folder])]);
  try {
    await linesPrinted(run, 1);
    writers.forEach((writer, n) => writer.write(n));
    await linesPrinted(run, 3);
    expect(parseLines(run.stdout).sort()).toEqual([0, 1, 'ready']);
  } finally {
    run.child.kill();
    for (const writer of writers) writer.close();
  }
});

test('zstd from pzstd, and with a long window', () => {
  const items = Buffer.concat(range(3, (n) => encode({ n })));
  const input = Buffer.concat([skippable(fromHex('00000000')), zstd(items)]);
  expect(records(['count', '-'], { input })).toEqual([3]);
  const long = fileOf(zstd(items, '--long=28'));
  for (const args of [
    ['count', long],
    ['recover', long, newFile()],
  ])
    expect(cborseek(args)).toEqual(ended(1, /window.*128 MiB/));
});

test('CSV and marks that act on what shows them', () => {
  const log = logOf([{ a: '007', b: '\0=1', c: '\u200e\u200f\u061c' }]);
  expect(output(['cat', log])).toContain('"\\u200e\\u200f\\u061c"');
  expect(output(['cat', log, '--format', 'csv'])).toContain(`"'007","'\0=1"`);
  expect(output(['cat', log, '--format', 'csv', '--no-escape-formulas'])).toContain('"007","\0=1"');
});
