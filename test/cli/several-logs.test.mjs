// A folder of several services' logs, and the answers that someone on call needs from it.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encode } from 'cborseek';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { range, root, scratch } from '../support/index.mjs';
import { appendTo, loneLog } from '../support/logs.mjs';
import { ended, output, records } from './support.mjs';

const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);
const logOf = (values, options) => appendTo(loneLog(newFile), values, options);
const count = (...args) => records(['count', ...args])[0];

function folderOf(logs) {
  const folder = dirname(loneLog(newFile));
  for (const [name, values] of Object.entries(logs)) appendTo(join(folder, `${name}.cbor`), values);
  return folder;
}

describe('an incident in three rotated logs', () => {
  const logs = newFile('logs');
  beforeAll(() => {
    // The example replaces what an earlier run has left.
    appendTo(join(logs, 'gateway.cbor'), [{ level: 50, time: 0 }], { rotate: { items: 1000 } });
    execFileSync(process.execPath, [join(root, 'examples/incident.mjs'), logs]);
  });

  test('when it began', () => {
    expect(records(['count', logs, '-w', 'level>=error', '--agg', 'first'])).toEqual([
      { first: '2025-03-04T12:20:01.396Z' },
    ]);
  });

  test('which endpoint', () => {
    expect(records(['count', logs, '-w', 'level>=error and path?', '--group-by', 'path'])).toEqual([
      { path: '/checkout', count: 200 },
    ]);
  });

  test('which message is new', () => {
    const groups = records([
      'count',
      logs,
      '--group-by',
      'msg:pattern',
      '--agg',
      'first',
      '--sort',
      '-first',
      '--top',
      2,
    ]);
    expect(groups.map(({ msg }) => msg)).toEqual([
      'order # has no receipt',
      'no free connection after # ms',
    ]);
  });

  test('the latency before and after', () => {
    const groups = records([
      'query',
      logs,
      '-w',
      'path=/checkout',
      '--group-by',
      '$time:10m',
      '--agg',
      'p99=p99:ms',
    ]);
    expect(groups.map(({ p99 }) => p99)).toEqual([42, 42, 422]);
  });

  test('one request across the services', () => {
    const rows = records([
      'query',
      logs,
      '-w',
      'request=r2402',
      '--merge',
      '-n',
      '--select',
      '$level',
    ]);
    expect(
      rows.map(({ source, position, record }) => [
        source.slice(logs.length + 1),
        position,
        record.$level,
      ]),
    ).toEqual([
      ['billing.cbor', 800, 'error'],
      ['gateway.cbor', 2402, 'error'],
      ['mailer.cbor', 800, 'warn'],
    ]);
  });

  test('info describes each log, and with --json each file', () => {
    expect(
      output(['info', logs])
        .match(/^(records|segments) .*/gm)
        .map((line) => line.split(/ +/)[1]),
    ).toEqual(['1,200', '2', '3,600', '4', '1,200', '2']);
    expect(records(['info', logs, '--json'])).toHaveLength(8);
  });
});

describe('times', () => {
  test('--since and erase take each name of the time', () => {
    const folder = folderOf({
      api: [{ time: T0 }, { time: T0 }],
      job: [{ ts: T0 / 1000 }, { timestamp: new Date(T0) }],
    });
    expect(count(folder, '--since', '2024-01-01')).toBe(4);
    expect(
      parseLines(cborseek(['erase', join(folder, 'job.cbor'), '--until', '2026-01-01']).stdout),
    ).toEqual([{ matched: 2, changed: 2 }]);
  });

  test('text from a pipe has the time of its arrival, and text from a file is counted as having none', () => {
    const [piped, copied, text] = [newFile(), newFile(), newFile('a.ndjson')];
    writeFileSync(text, `{"ts":${Date.now()}}\nError: boom\n`);
    cborseek(['import', '-', piped, '--keep-text'], { input: readFileSync(text) });
    cborseek(['import', text, copied, '--keep-text']);
    expect(records(['grep', 'boom', piped, '--since', '1h'])).toMatchObject([
      { text: 'Error: boom' },
    ]);
    expect(cborseek(['grep', 'boom', copied, '--since', '1h'])).toEqual(
      ended(1, /1 of 2 records has no time/),
    );
  });

  test('erased records are passed over', () => {
    const log = logOf([...range(15_000, () => ({})), { ts: T0 }]);
    expect(count(log, '--since', '2024-01-01')).toBe(1);
    expect(records(['query', log, logOf([{ ts: T0 - 1 }]), '--merge']).slice(-2)).toEqual([
      { ts: T0 - 1 },
      { ts: T0 },
    ]);
  });

  test('seconds from before 1990 are seconds', () => {
    const log = logOf(range(11, (k) => ({ ts: Date.UTC(1985 + k, 0) / 1000 })));
    expect([count(log, '--since', '1980-01-01'), count(log, '-w', 'ts>=1988-01-01')]).toEqual([
      11, 8,
    ]);
  });

  test.each(['yesterday', 'today', '00:00', '1 hour ago', '1h30m', '1w', '@1735689615'])(
    '--since %s',
    (since) => {
      const log = logOf([{ ts: T0 }, { ts: Date.now() + 3_600_000 }]);
      expect(count(log, '--since', since, '--time-zone', 'local')).toBe(1);
    },
  );

  test('days, tables and pretty lines follow the zone', () => {
    const log = logOf([-1, 1].map((hour) => ({ ts: T0 + hour * 3_600_000 })));
    const env = { ...process.env, TZ: 'Asia/Tokyo' };
    expect(
      output(['count', log, '--group-by', 'ts:1d', '--time-zone', 'local', '--format', 'table'], {
        env,
      }),
    ).toMatch(/^ts +count\n2025-01-01T00:00:00.000\+09:00 +2 +█+\n$/);
    expect(output(['head', '-1', log, '--time-zone', 'Asia/Tokyo', '--format', 'pretty'])).toBe(
      '2025-01-01T08:00:00.000+09:00\n',
    );
  });
});

describe('the newest records of several logs', () => {
  const folder = folderOf({
    a: [
      { time: T0 + 1000, n: 1 },
      { time: T0 + 5000, n: 4 },
    ],
    b: [
      { ts: T0 / 1000 + 2, n: 2 },
      { text: 'a stack trace', n: 3 },
    ],
    c: [{ n: 0 }],
  });
  const numbers = (...args) => records(args).map(({ n }) => n);

  test('go by time', () => {
    expect(numbers('tail', '-4', folder)).toEqual([1, 2, 3, 4]);
    expect(numbers('tail', folder, '--select', 'n')).toEqual([0, 1, 2, 3, 4]);
    expect(numbers('tail', '-n', 1, folder, '-w', 'n<4')).toEqual([3]);
    expect(numbers('query', folder, '--reverse', '--limit', 1)).toEqual([4]);
    expect(numbers('cat', folder, '--reverse')).toEqual([4, 3, 2, 1, 0]);
  });

  test('keep the order of the inputs with --no-merge, or if none has a time', () => {
    expect(numbers('tail', '-2', folder, '--no-merge')).toEqual([3, 0]);
    expect(numbers('cat', folder, '--reverse', '--no-merge')).toEqual([0, 3, 2, 4, 1]);
    const timeless = folderOf({ a: [{ n: 0 }, { n: 1 }], b: [{ n: 2 }] });
    expect([numbers('tail', '-2', timeless), numbers('cat', timeless, '--reverse')]).toEqual([
      [1, 2],
      [2, 1, 0],
    ]);
  });

  test('come first when following', async () => {
    const live = folderOf({ a: [{ ts: T0 + 1, n: 1 }] });
    writeFileSync(join(live, 'b.cbor'), encode({ ts: T0, n: 0 }));
    const run = startCborseek(['tail', '-F', '-1', live, '--omit', 'ts']);
    await linesPrinted(run, 1);
    appendFileSync(join(live, 'b.cbor'), encode({ ts: T0 + 2, n: 2 }));
    await linesPrinted(run, 2).finally(() => run.child.kill());
    expect(parseLines(run.stdout)).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('a merge has context, and is exported', () => {
    const [a, b, file] = [join(folder, 'a.cbor'), join(folder, 'b.cbor'), newFile('merged.csv')];
    expect(numbers('query', a, b, '--merge', '-w', 'n=1,2', '-A', 1)).toEqual([1, 2, 3, 4]);
    output(['query', a, b, '--merge', '--select', 'n', '-o', file]);
    expect(readFileSync(file, 'utf8')).toBe('"n"\n1\n2\n3\n4\n');
    expect(cborseek(['query', a, b, '--merge', '-o', a, '-f'])).toEqual(
      ended(2, /one of the inputs/),
    );
  });
});

describe('levels and numbers', () => {
  const levels = (key, values) => logOf(values.map((value) => ({ [key]: value })));

  test.each([
    ['level', ['DEBUG', 'INFO', 'WARNING', 'ERROR', 'CRITICAL'], 'level>=ERROR', 2],
    ['level', ['ERROR', 50, 'Warn'], 'level=error', 2],
    ['level', ['info', 'Warn', 40], 'level>=warning', 2],
    ['level', ['err', 'crit', 'alert', 'emerg', 'dpanic', 'notice'], 'level>=error', 5],
    ['severity', ['INFO', 'WARNING', 'ERROR'], 'severity>=ERROR', 1],
    ['log.level', ['info', 'warn', 'error'], 'log.level>=error', 1],
    ['level', ['INFO', 'WARNING', 'ERROR'], '{"level":{"$gte":"error"}}', 1],
    ['level', ['error', 'warn', 'info'], 'level=error,warn', 2],
    ['id', [1, null, 'a'], 'id!=null', 2],
  ])('%s of %j, with %s', (key, values, where, expected) => {
    expect(count(levels(key, values), '-w', where)).toBe(expected);
  });

  test.each([[[100, 200, 400]], [[7, 3]]])('%j alone are not taken for levels', (values) => {
    const run = cborseek(['count', levels('level', values), '-w', 'level>=error']);
    expect(run).toMatchObject({
      stdout: '0\n',
      stderr: expect.stringMatching(/not pino's numbers/),
    });
  });

  test('quoted numbers are numbers', () => {
    const log = levels('t', ['0.304', '10.5', '9.1']);
    for (const order of [['-t'], ['t:desc'], ['t', '--reverse']])
      expect(records(['query', log, '--sort', ...order, '--limit', 1])).toEqual([{ t: '10.5' }]);
    expect(count(log, '-w', 't>5', '--agg', 'max:t,sum:t,avg:t,median:t,p99.9:t')).toEqual({
      'max:t': 10.5,
      'sum:t': 19.6,
      'avg:t': 9.8,
      'median:t': 9.1,
      'p99.9:t': 10.5,
    });
  });

  test('a version is not erased for the number that it spells', () => {
    const log = levels('v', ['1.1', '1.10']);
    expect(cborseek(['erase', log, '-w', 'v=1.1'])).toEqual(ended(2, /other digits/));
    expect(parseLines(cborseek(['erase', log, '-w', 'v="1.1"']).stdout)).toEqual([
      { matched: 1, changed: 1 },
    ]);
  });

  test('a table shows times, levels and floats for a person, and tells text from numbers', () => {
    const log = logOf([
      { time: T0, level: 50, v: 1008, ms: 1 / 3 },
      { time: T0, level: 'error', v: '1008', ms: 0.000_123_45 },
    ]);
    expect(
      output(['cat', log, '--format', 'table'])
        .split('\n')
        .slice(1, 3)
        .map((line) => line.split(/ +/)),
    ).toEqual([
      ['2025-01-01T00:00:00.000Z', 'error', '1008', '0.333'],
      ['2025-01-01T00:00:00.000Z', 'error', '"1008"', '0.000123'],
    ]);
    expect(
      output(['count', log, '--group-by', 'level', '--agg', 'sum:v', '--format', 'table']),
    ).toMatch(/\nerror +2016 +█+\n$/);
  });
});

describe.each([[{}], [{ words: true }]])('grep with %j finds what cat prints', (options) => {
  const values = [
    { ms: 3.358 },
    { ok: false },
    { at: new Date('2025-03-04') },
    { status: 503 },
    { msg: 'a job ran' },
    { msg: 'jobs' },
    { msg: '\x1b[1;31mERROR\x1b[0m' },
  ];
  const log = logOf([...range(2000, () => ({ msg: 'quiet' })), ...values], options);
  const patterns = newFile('patterns.txt');
  writeFileSync(
    patterns,
    `\ufeffjobs\r\n\r\n${range(500, (n) => `word${n}\r\n`).join('')}false\r\n`,
  );

  test.each([
    [['3.358'], [0]],
    [['false'], [1]],
    [['2025-03-04'], [2]],
    [['-E', '50[0-9]'], [3]],
    [['-E', '\\<job\\>'], [4]],
    [['ran\njobs'], [4, 5]],
    [['--word', 'ERROR'], [6]],
    [
      ['-f', patterns],
      [1, 5],
    ],
  ])('%j', (args, found) => {
    expect(records(['grep', ...args, log, '-n']).map(({ position }) => position - 2000)).toEqual(
      found,
    );
  });
});

describe('what is easily misread', () => {
  const levels = logOf(['debug', 'http', 'INFO', 'CRITICAL', 'warn'].map((level) => ({ level })));

  test('a day starts at midnight in the zone', () => {
    const log = logOf([{ ts: '2025-03-03T20:13:07Z' }]);
    for (const bound of ['--since=2025-03-04', '--since=20250304', '-wts>=2025-03-04'])
      expect([count(log, bound), count(log, bound, '--time-zone=Asia/Tokyo')]).toEqual([0, 1]);
  });

  test('a misspelt level is a doubt, and erases nothing', () => {
    expect(cborseek(['count', levels, '-w', 'level>=errors']).stderr).toMatch(/no known level/);
    expect(cborseek(['erase', levels, '-w', 'level<warnn'])).toEqual(ended(2, /no known level/));
    expect(count(levels, '-w', 'level>=“warn”')).toBe(2);
  });

  test('erasing a level takes no other name unasked', () => {
    expect(cborseek(['erase', levels, '-w', 'level=debug'])).toEqual(ended(2, /another name/));
    expect(cborseek(['erase', levels, '-w', 'level=warn', '--dry-run']).status).toBe(0);
  });

  test('names of levels sort by rank', () => {
    expect(records(['query', levels, '--sort', '-level']).map(({ level }) => level)).toEqual([
      'CRITICAL',
      'warn',
      'INFO',
      'http',
      'debug',
    ]);
  });

  test('a duration in nanoseconds is not preferred to a time', () => {
    const log = logOf([{ timestamp: '2027-01-02T00:00:00Z', time: 150_000_000 }]);
    expect(count(log, '--until', '2026-01-01')).toBe(0);
  });

  test('--limit cuts sorted groups', () => {
    const log = logOf([...'abbccc'].map((k) => ({ k })));
    expect(records(['count', log, '--group-by=k', '--sort=-count', '--limit=2'])).toEqual([
      { k: 'c', count: 3 },
      { k: 'b', count: 2 },
    ]);
  });

  test('times with no zone are not merged in silence', () => {
    const logs = [logOf([{ ts: T0 }]), logOf([{ asctime: '2025-03-04 12:45:00,123' }])];
    for (const args of [
      ['tail', '-1'],
      ['query', '--reverse'],
    ])
      expect(cborseek([...args, ...logs]).stderr).toMatch(/--time-zone/);
  });

  test("an access log's dash is no number", () => {
    const log = logOf(['0.304', '10.5', '-', '9.1'].map((t) => ({ t })));
    expect(records(['query', log, '--agg', 'm=max:t'])).toEqual([{ m: 10.5 }]);
    expect(records(['query', log, '--sort=-t', '--limit=1'])).toEqual([{ t: '10.5' }]);
  });

  test('all UUIDs have one pattern', () => {
    const ids = ['550e8400-e29b-41d4-abcd-446655440000', '550e8400-face-41d4-a716-446655440000'];
    expect(
      records(['count', logOf(ids.map((msg) => ({ msg }))), '--group-by=msg:pattern']),
    ).toEqual([{ msg: '#-#-#-#-#', count: 2 }]);
  });
});

test('other spellings', () => {
  const log = logOf(range(30, (n) => ({ n, k: n < 20 ? 'a' : 'b', users: [{ email: 'x' }] })));
  expect(output(['cat', log, '--format', 'json', '--max-item-bytes', '1Gi'])).toBe(
    output(['cat', log]),
  );
  expect([records(['head', '-5', log]).length, records(['tail', '-20', log]).length]).toEqual([
    5, 20,
  ]);
  expect(records(['query', log, '--group-by', 'k', '--sort', 'count']).map(({ k }) => k)).toEqual([
    'b',
    'a',
  ]);
  expect(cborseek(['update', log, '--all', '--unset', 'users.*.email'])).toEqual(
    ended(0, /write users\.email/),
  );
});
