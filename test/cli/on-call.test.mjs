import { dirname, join } from 'node:path';
import { cborseek, linesPrinted, onTerminal, parseLines, startCborseek } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { appendTo, loneLog, unsealed } from '../support/logs.mjs';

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

describe('--format pretty', () => {
  const pretty = (records, options) =>
    cborseek(['cat', appendTo(newFile(), records), '--format', 'pretty'], options).stdout;

  test("knows pino's, winston's and bunyan's names", () => {
    expect(
      pretty([
        {
          level: 50,
          time: T0,
          pid: 7,
          err: { type: 'Error', stack: 'Error: no\r\n\tat f (a.js:1)' },
          msg: 'failed',
        },
        {
          level: 'warn',
          message: 'slow',
          timestamp: '2025-01-01T01:00:00.5+01:00',
          tags: ['a'],
          path: '/a b',
          id: '12',
        },
        { name: 'app', level: 30, msg: 'up\nand running', time: '2025-01-01T00:00:00.000Z', v: 0 },
        [1],
        {},
      ]),
    ).toBe(
      [
        '2025-01-01T00:00:00.000Z ERROR failed pid=7 err.type=Error',
        '    err.stack:',
        '    | Error: no',
        '    |     at f (a.js:1)',
        '2025-01-01T00:00:00.500Z WARN  slow tags=["a"] path="/a b" id="12"',
        '2025-01-01T00:00:00.000Z INFO  up name=app v=0',
        '    | and running',
        '[1]',
        '{}',
        '',
      ].join('\n'),
    );
    expect(pretty([{ level: 'error', msg: 'no' }], inColour)).toBe('\x1b[31mERROR\x1b[0m no\n');
  });

  test("a log's text neither drives the terminal nor passes for a record", () => {
    const forged = '2025-01-01T00:00:00.000Z ERROR forged';
    const text = `\x1b[2J\u202e\r${forged}\n${forged}`;
    const output = pretty([
      { msg: forged },
      { level: text, time: text, msg: text, [text]: text, list: [text] },
    ]);
    expect([...output].filter((one) => one !== '\n' && (one < ' ' || one === '\u202e'))).toEqual(
      [],
    );
    expect(output.split('\n').filter((line) => /^\S/.test(line))).toEqual([
      `- ${forged}`,
      expect.stringMatching(/^- /),
    ]);
  });
});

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
