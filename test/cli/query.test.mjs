import { readFileSync } from 'node:fs';
import { encode, Tagged } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { range, scratch } from '../support/index.mjs';
import { ended, output, records, writeLog } from './support.mjs';

const newFile = scratch();
const events = range(3000, event);
const log = writeLog(newFile(), events, { summarize: ['ts', 'trace'] });
const errors = events.filter(({ level }) => level === 'error');
const positions = (args) =>
  records(['query', ...args, '--positions']).map(({ position }) => position);

describe('--where', () => {
  const values = [200, '200', 500, 'a=b c', true, 2n ** 63n, 2n ** 63n + 1n, '007', 7];
  const file = writeLog(
    newFile(),
    values.map((v) => ({ v })),
  );

  test.each([
    ['v=200', [0, 1]],
    ['v = "200"', [1]],
    ['v!=200', [2, 3, 4, 5, 6, 7, 8]],
    ['v<=500', [0, 1, 2, 8]],
    ['v=a=b c', [3]],
    ['v^=a=', [3]],
    ['v*=0', [1, 7]],
    ['v=true', [4]],
    ['v=007', [7]],
    ['v=9223372036854775809', [6]],
    ['{"v":{"$in":[9223372036854775809,"200"]}}', [1, 6]],
  ])('%s', (where, expected) => {
    // Standard error names the values of other types that were passed over.
    const { status, stdout } = cborseek(['query', file, '--where', where, '--positions']);
    expect([status, parseLines(stdout).map(({ position }) => position)]).toEqual([0, expected]);
  });

  test.each([
    ['http.status', /quote it/],
    ['v=>5', /operators are/],
    ['{v:1}', /not JSON/],
    ['{"v":{"$like":1}}', /\$like/],
  ])('%s is wrong usage', (where, message) => {
    expect(cborseek(['query', file, '--where', where])).toEqual(ended(2, message));
  });

  test('may repeat', () => {
    const count = errors.filter(({ http }) => http.ms > 10).length;
    expect(records(['count', log, '-w', 'level=error', '-w', 'http.ms>10'])).toEqual([count]);
  });
});

describe('--since and --until', () => {
  test('take times kept as numbers, tags or text, and read a time with no zone as UTC', () => {
    const noon = Date.parse('2024-03-01T12:00Z');
    const times = [noon - 1, noon, new Date(noon), '2024-03-01T14:00:00+02:00', noon + 60_000];
    const file = writeLog(
      newFile(),
      times.map((time) => ({ time })),
    );
    const window = ['--since', '2024-03-01 12:00', '--until', '2024-03-01T13:01+01'];
    const env = { ...process.env, TZ: 'Asia/Tokyo' };
    expect(records(['count', file, ...window], { env })).toEqual([3]);
  });

  test('keep microseconds', () => {
    const times = range(3, (i) => ({ at: `2024-03-01T12:00:00.00000${i}Z` }));
    const args = [writeLog(newFile(), times), '--time-field', 'at', '--since', times[1].at];
    expect(positions(args)).toEqual([1, 2]);
  });

  test('take an age', () => {
    const file = writeLog(
      newFile(),
      [3, 1].map((days) => ({ ts: Date.now() - days * 86_400_000 })),
    );
    expect(positions([file, '--since', '2d'])).toEqual([1]);
  });

  test('say when the field or the unit is in doubt', () => {
    const seconds = writeLog(newFile(), [{ ts: 1_709_294_400 }]);
    const args = ['count', seconds, '--since', '2024-03-01'];
    expect(records(args)).toEqual([1]);
    expect(cborseek([...args, '--time-unit', 'ms'])).toEqual(ended(3, /times in s.*--time-unit/));
    expect(cborseek(['count', writeLog(newFile(), [{ n: 1 }]), '--since', '1h'])).toEqual(
      ended(2, /--time-field/),
    );
    expect(cborseek(['count', log, '--since', '2024-02-30'])).toEqual(ended(2, /Expected a time/));
  });
});

describe('rows', () => {
  test('--select, --reverse and --limit', () => {
    const args = ['-w', 'level=error', '--select', 'ts,path=http.path', '--reverse', '--limit', 5];
    const expected = errors.slice(-5).map(({ ts, http }) => ({ ts, path: http.path }));
    expect(records(['query', log, ...args])).toEqual(expected.reverse());
  });

  test('lose no digit', () => {
    const file = writeLog(newFile(), [{ ns: 1700000000123456789n, at: new Tagged(1, 1.000001) }]);
    const args = ['--select', 'ns,at,absent', '--positions', '--format', 'csv'];
    const { stdout, stderr } = cborseek(['query', file, ...args]);
    expect(stderr).toContain('absent');
    expect(stdout).toBe(
      '"position","record.ns","record.at","record.absent"\n0,1700000000123456789,1970-01-01T00:00:01.000001Z,\n',
    );
  });

  test('--context prints each neighbour once', () => {
    const hits = [0, 5, 6, 10, 19];
    const file = writeLog(
      newFile(),
      range(20, (n) => ({ n, hit: hits.includes(n) })),
    );
    expect(
      records(['query', file, '-w', 'hit=true', '-C', 1, '--positions', '--select', 'n']),
    ).toEqual(
      [0, 1, 4, 5, 6, 7, 9, 10, 11, 18, 19].map((n) => ({
        position: n,
        match: hits.includes(n),
        record: { n },
      })),
    );
    const dense = writeLog(
      newFile(),
      range(10_000, (n) => ({ odd: n % 2 })),
    );
    expect(positions([dense, '-w', 'odd=1', '-C', 3])).toEqual(range(10_000));
  });

  test.each([
    [0, 2],
    [3, 0],
    [70, 70],
  ])('-B %i -A %i gives the neighbours across gaps of any width', (before, after) => {
    const hits = [...range(60, (k) => 2 + k ** 2 * 3), ...range(5000, (k) => 12_000 + 7 * k)];
    const isHit = new Set(hits);
    const file = writeLog(
      newFile(),
      range(47_100, (n) => ({ hit: isHit.has(n) })),
    );
    const near = new Set(hits.flatMap((hit) => range(before + after + 1, (k) => hit - before + k)));
    expect(positions([file, '-w', 'hit=true', '-B', before, '-A', after])).toEqual(
      range(47_100).filter((n) => near.has(n)),
    );
  });

  test('shards cover the log', () => {
    expect(range(3).flatMap((k) => positions([log, '--shard', `${k}/3`]))).toEqual(range(3000));
    expect(cborseek(['query', log, '--shard', '3/3'])).toEqual(ended(2, /0 to N-1/));
  });

  test('a pipe gives what its file gives', () => {
    const input = readFileSync(log);
    for (const args of [['query', '--positions', '--limit', errors.length - 1], ['count']]) {
      expect(output([...args, '-w', 'level=error', '-'], { input })).toBe(
        output([...args, '-w', 'level=error', log]),
      );
    }
  });

  test('matches in a pipe are printed as they come', async () => {
    const run = startCborseek(['query', '-', '-w', 'n=2']);
    run.child.stdin.write(Buffer.concat([encode({ n: 1 }), encode({ n: 2 })]));
    await linesPrinted(run, 1);
    run.child.stdin.end();
    expect(await run.done).toMatchObject({ status: 0, stdout: '{"n":2}\n' });
  });
});

describe('groups', () => {
  test('--agg and --top', () => {
    const expected = [...new Set(events.map(({ service }) => service))].map((service) => {
      const times = events.filter((e) => e.service === service).map(({ http }) => http.ms);
      return { service, slowest: Math.max(...times), count: times.length };
    });
    expected.sort((a, b) => b.slowest - a.slowest);
    const args = ['--group-by', 'service', '--agg', 'slowest=max:http.ms,count', '--top', 3];
    expect(records(['query', log, ...args])).toEqual(expected.slice(0, 3));
  });

  test('a quantile, and buckets of a number', () => {
    const file = writeLog(
      newFile(),
      range(200, (n) => ({ n })),
    );
    const rows = records(['query', file, '--group-by', 'n:100', '--agg', 'p90:n']);
    expect(rows.map((row) => [row.n, Math.round(row['p90:n'] / 10)])).toEqual([
      [0, 9],
      [100, 19],
    ]);
  });

  test('errors per minute read as a histogram', () => {
    const noon = Date.parse('2024-03-01T12:00Z');
    const file = writeLog(
      newFile(),
      [0, 59, 125].map((s) => ({ ts: noon + s * 1000 })),
    );
    expect(output(['count', file, '--group-by', 'ts:1m', '--format', 'table']).split('\n')).toEqual(
      [
        'ts                        count',
        `2024-03-01T12:00:00.000Z      2  ${'█'.repeat(40)}`,
        '2024-03-01T12:01:00.000Z      0',
        `2024-03-01T12:02:00.000Z      1  ${'█'.repeat(20)}`,
        '',
      ],
    );
  });

  test.each([
    [['--top', 3], /--group-by/],
    [['--agg', 'max'], /Expected metrics/],
    [['--group-by', 'count'], /names of their own/],
    [['--group-by', 'level', '--select', 'ts'], /cannot be used with/],
  ])('%j is wrong usage', (args, message) => {
    expect(cborseek(['query', log, ...args])).toEqual(ended(2, message));
  });
});

test('--explain gives the blocks that summaries spare', () => {
  const [plan] = records(['query', log, '-w', `trace=${events[1600].trace}`, '--explain']);
  expect(plan).toMatchObject({ blocksRead: 1, blocksSkipped: plan.blocks - 1 });
  expect(plan.blocks).toBeGreaterThan(1);
});
