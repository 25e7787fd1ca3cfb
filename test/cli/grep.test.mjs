import { cborseek, onTerminal, parseLines } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { appendTo, unsealed } from '../support/logs.mjs';

const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);
const rows = ['started', 'Timed out', 'ok', 'ok', 'timed out: a.b', 'sometimed'].map((msg, n) => ({
  ts: T0 + 1000 * n,
  msg,
  ms: (n * 7) % 10,
}));
const file = appendTo(newFile(), rows);
const inColour = { env: { ...onTerminal.env, NO_COLOR: '', TERM: 'xterm' } };

describe('grep', () => {
  test.each([
    [['timed'], [4, 5]],
    [
      ['-i', '--word', 'TIMED'],
      [1, 4],
    ],
    [
      ['-E', '^(ok|start)'],
      [0, 2, 3],
    ],
    [['-E', 'out\\: a\\.b'], [4]],
    [
      ['-e', 'ok', '-e', 'a.b'],
      [2, 3, 4],
    ],
    [
      ['-v', 'ed', '--in', 'msg'],
      [2, 3],
    ],
    [['8', '--in', 'ms'], [4]],
    [['ok', '-w', 'ms>2'], [2]],
    [
      ['Timed', '-B', '1', '-A', '2'],
      [0, 1, 2, 3],
    ],
    [['ed', '-m', '1', '--reverse'], [5]],
  ])('%j', (args, positions) => {
    const { status, stdout } = cborseek(['grep', ...args, file]);
    expect([status, parseLines(stdout)]).toEqual([0, positions.map((n) => rows[n])]);
  });

  test("its counts and statuses are grep's", () => {
    expect(cborseek(['grep', '-c', 'ok', file, file])).toMatchObject({ status: 0, stdout: '4\n' });
    expect(cborseek(['grep', '-c', 'ok'], { input: unsealed(rows) })).toMatchObject({
      status: 0,
      stdout: '2\n',
    });
    expect(cborseek(['grep', '-l', 'ok', file, appendTo(newFile(), [1])]).stdout).toBe(`${file}\n`);
    expect(cborseek(['grep', '-q', 'ok', file])).toMatchObject({ status: 0, stdout: '' });
    expect(cborseek(['grep', 'ok|ed', file])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('-E'),
    });
    for (const args of [
      ['ok', newFile()],
      ['-E', '(', file],
      ['-E', '(?<=a)b', file],
      ['-E', '[[:digit:]]', file],
    ])
      expect(cborseek(['grep', ...args]).status).toBe(2);
  });

  test('matches are marked on a terminal, unless NO_COLOR is set', () => {
    const args = ['grep', '-i', '--word', 'timed', file, '-m', 1, '--select', 'msg'];
    expect(cborseek(args, inColour).stdout).toBe('{"msg":"\x1b[1;31mTimed\x1b[0m out"}\n');
    expect(cborseek(args, { env: { ...inColour.env, NO_COLOR: '1' } }).stdout).toBe(
      '{"msg":"Timed out"}\n',
    );
  });
});

test('--sort, --raw, ~= and distinct', () => {
  expect(
    cborseek(['query', file, '--sort', '-ms,ts', '--limit', 2, '--select', 'msg', '--raw']).stdout,
  ).toBe('timed out: a.b\nTimed out\n');
  expect(cborseek(['query', file, '--limit', 1, '--select', 'absent', '--raw']).stdout).toBe(
    'null\n',
  );
  expect(cborseek(['get', file, 1, 'msg', '--raw']).stdout).toBe('Timed out\n');
  expect(cborseek(['count', file, '-w', 'msg~=/^timed/i']).stdout).toBe('2\n');
  expect(cborseek(['count', file, '--agg', 'kinds=distinct:msg']).stdout).toBe('{"kinds":5}\n');
  expect(cborseek(['get', appendTo(newFile(), ['\x1b[2J']), 0, '--raw'], onTerminal).stdout).toBe(
    '\\u001b[2J\n',
  );
});
