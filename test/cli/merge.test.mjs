import { dirname, join } from 'node:path';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { appendTo, loneLog } from '../support/logs.mjs';

const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);
const rows = ['started', 'Timed out', 'ok', 'ok', 'timed out: a.b', 'sometimed'].map((msg, n) => ({
  ts: T0 + 1000 * n,
  msg,
  ms: (n * 7) % 10,
}));

test('--merge orders a folder by time, keeps rotated logs whole, and says what is late', () => {
  const api = appendTo(loneLog(newFile), rows, { rotate: { items: 2 } });
  const other = [2500, 9000, 20_000, 3000].map((ms) => ({
    time: new Date(T0 + ms).toISOString(),
    msg: 'billing',
  }));
  const billing = appendTo(join(dirname(api), 'billing.cbor'), other);
  const args = [
    'query',
    dirname(api),
    '--source',
    '--since',
    '2025-01-01T00:00:02Z',
    '--select',
    'msg',
  ];
  const { status, stdout, stderr } = cborseek(args);
  expect(parseLines(stdout).map(({ source }) => source)).toEqual([
    api,
    billing,
    api,
    api,
    api,
    billing,
    billing,
    billing,
  ]);
  expect([status, stderr]).toEqual([
    0,
    expect.stringMatching(/record 3 is printed 6000 ms out of order/),
  ]);
  expect(cborseek([...args, '--late', '20s']).stderr).toBe('');
  expect(cborseek(['query', api, '--source', '--limit', 1, '--format', 'pretty']).stdout).toBe(
    `2025-01-01T00:00:00.000Z started source=${api} ms=0\n`,
  );
});

test.each([[[]], [['--merge', '--late', '10ms']]])('tail -f takes conditions %j', async (more) => {
  const live = appendTo(newFile(), rows);
  const args = ['tail', live, '-n', 1, '-w', 'msg=ok', ...more];
  expect(parseLines(cborseek(args).stdout)).toEqual([rows[3]]);
  const run = startCborseek([...args, '-f']);
  await linesPrinted(run, 1);
  const added = [
    { ts: T0 + 8000, msg: 'no' },
    { ts: T0 + 9000, msg: 'ok' },
  ];
  appendTo(live, added);
  await linesPrinted(run, 2);
  run.child.kill();
  expect(parseLines((await run.done).stdout)).toEqual([rows[3], added[1]]);
});

test('a log with no times beside others is no loss to --since', () => {
  const timed = appendTo(loneLog(newFile), rows);
  appendTo(join(dirname(timed), 'untimed.cbor'), [{ n: 1 }]);
  expect(cborseek(['query', dirname(timed), '--since', '2025-01-01', '--source']).status).toBe(0);
});
