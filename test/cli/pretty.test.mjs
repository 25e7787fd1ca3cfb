import { cborseek, onTerminal } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';

const newFile = scratch();
const T0 = Date.UTC(2025, 0, 1);
const inColour = { env: { ...onTerminal.env, NO_COLOR: '', TERM: 'xterm' } };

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
