import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { encode } from 'cborseek';
import { parseCount, parseDuration, parseSize } from '../../dist/cli/flags.js';
import { cborseek, onTerminal, startCborseek } from '../support/cli.mjs';
import { range, scratch } from '../support/index.mjs';
import { ended, output, writeLog } from './support.mjs';

const newFile = scratch();

describe('the help', () => {
  const helps = new Map();
  beforeAll(() => {
    for (const [, verb] of output(['--help']).matchAll(/^ {2}(\w+) \[options\]/gm))
      helps.set(verb, output([verb, '--help']));
  }, 30_000);

  /** The lines under a heading. */
  const section = (verb, heading) => helps.get(verb).split(`\n${heading}:\n`)[1]?.split('\n\n')[0];

  test('of every verb has an example', () => {
    expect([...helps.keys()]).toEqual(expect.arrayContaining(['cat', 'query', 'recover']));
    for (const verb of helps.keys()) expect(section(verb, 'Examples')).toMatch(`cborseek ${verb} `);
  });

  test('groups the flags under headings', () => {
    const flags = {
      Filtering: '--where',
      Output: '--format',
      Input: '--from',
      Limits: '--max-depth',
    };
    for (const [heading, flag] of Object.entries(flags))
      expect(section('query', heading)).toMatch(flag);
    for (const verb of helps.keys())
      expect(section(verb, 'Options').match(/^ {2}-/gm).length).toBeLessThan(8);
  });

  test('lists the operators wherever there is --where', () => {
    const verbs = [...helps.keys()].filter((verb) => helps.get(verb).includes('-w, --where'));
    expect(verbs).toEqual(expect.arrayContaining(['query', 'tail', 'erase']));
    const operators = '= != < <= > >= ^= !^= *= !*= ~= !~= ?'.split(' ');
    for (const verb of verbs)
      expect(section(verb, 'Conditions').split(/\s+/)).toEqual(expect.arrayContaining(operators));
  });

  test('says which verbs cannot be undone', () => {
    const descriptionOf = (verb) => helps.get(verb).split('\n\n')[1];
    const verbs = [...helps.keys()].filter((verb) =>
      /cannot\s+be\s+undone/.test(descriptionOf(verb)),
    );
    expect(verbs.sort()).toEqual(['erase', 'patch', 'prune', 'update']);
  });

  test('describes the arguments that the usage line names', () => {
    for (const [verb, help] of helps) {
      const named = help.split('\n')[0].split('[options]')[1].match(/\w+/g);
      expect(section(verb, 'Arguments').match(/(?<=^ {2})\w+/gm)).toEqual(named);
    }
  });
});

test.each([
  [[], /Usage/],
  [['qeury'], /Did you mean query/],
  [['cat'], /missing required argument/],
  [['cat', 'x', '--format', 'yaml'], /ndjson, csv/],
  [['head', '-n', 'ten', 'x'], /whole number/],
])('%j is wrong usage', (args, message) => expect(cborseek(args)).toEqual(ended(2, message)));

test('a file that is not a log gets one line that names the cause', () => {
  const json = newFile('events.ndjson');
  writeFileSync(json, '{"a":1}\n');
  expect(cborseek(['verify', json])).toEqual(ended(1, /^cborseek: .*this is JSON.*import.*\n$/));
  expect(cborseek(['verify', '-'], { input: '{"a":1}\n' })).toEqual(
    ended(1, /standard input: this is JSON/),
  );
  expect(cborseek(['cat', dirname(json)])).toEqual(ended(1, /directory/));
});

test('messages hold nothing that a terminal obeys', () => {
  expect(cborseek(['cat', 'a\x1b[2Jb'])).toEqual(
    ended(1, /^cborseek: a\\u001b\[2Jb: no file matches/),
  );
  expect(cborseek(['cat', '--\x1b[2J']).stderr).toMatch('--\\u001b[2J');
});

test('a terminal gets no CBOR, and no control characters in CSV', () => {
  const input = encode({ a: '\x1b[2J' });
  expect(cborseek(['cat', '-', '--format', 'cbor'], { input, ...onTerminal })).toEqual(
    ended(2, /terminal/),
  );
  expect(output(['cat', '-', '--format', 'csv'], { input, ...onTerminal })).toBe(
    `"a"\n"'\\u001b[2J"\n`,
  );
});

test.each([['cat'], ['query'], ['tail', '-f', '-n', 1e6]])(
  'a closed pipe ends %s quietly',
  async (...verb) => {
    const file = writeLog(
      newFile(),
      range(20_000, (n) => ({ n, text: 'x'.repeat(200) })),
    );
    const run = startCborseek([...verb, file]);
    await once(run.child.stdout, 'data');
    run.child.stdout.destroy();
    expect(await run.done).toMatchObject({ status: 0, stderr: '' });
  },
);

test('numbers are read as people type them', () => {
  expect(['0', '1,000', '1_000_000'].map(parseCount)).toEqual([0, 1000, 1e6]);
  expect(['512', '64k', '1.5GiB', '100 MB'].map(parseSize)).toEqual([
    512,
    65_536,
    1.5 * 2 ** 30,
    1e8,
  ]);
  expect(['500ms', '1.5m', '7d'].map(parseDuration)).toEqual([500, 90_000, 604_800_000]);
  for (const text of ['', '-1', '1,5', '1e3', '0x10', '3x', '9'.repeat(20)])
    for (const parse of [parseCount, parseSize, parseDuration])
      expect(() => parse(text)).toThrow(/Expected/);
});
