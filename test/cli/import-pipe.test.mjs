// `import` at the end of a service's pipe.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { sidePath } from '../../dist/logs/names.js';
import { cborseek, startCborseek } from '../support/cli.mjs';
import { root, scratch } from '../support/index.mjs';
import { segmentName } from '../support/logs.mjs';
import { ended, records } from './support.mjs';

const file = scratch();
const onPosix = process.platform === 'win32' ? describe.skip : describe;

/** Starts an import, gives it a record, and resolves once it has taken note of a signal. */
async function signalled(signal, output, ...flags) {
  const run = startCborseek(['import', '-', output, ...flags]);
  run.child.stdin.write('{"n":1}\n');
  while (!existsSync(output) && !existsSync(sidePath(output, 'temporary'))) await setTimeout(10);
  run.child.kill(signal);
  await Promise.race([once(run.child.stderr, 'data'), run.done]);
  return run;
}

onPosix('a signal', () => {
  test.concurrent.each([
    ['SIGTERM', ['--append']],
    ['SIGINT', []],
    ['SIGHUP', []],
  ])('%s %j leaves the service time to shut down', async (signal, flags) => {
    const output = file();
    const run = await signalled(signal, output, ...flags);
    await setTimeout(1000);
    run.child.stdin.end('{"n":2}\n');
    expect(await run.done).toEqual(ended(0, signal));
    expect(records(['cat', output])).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('a second one seals a new file without waiting for the pipe', async () => {
    const output = file();
    const run = await signalled('SIGTERM', output, '--keep-text');
    run.child.stdin.write('{"n":');
    run.child.kill('SIGTERM');
    expect(await run.done).toEqual(ended(0, /kept 1 line as text/));
    expect(records(['cat', output])).toEqual([
      { n: 1 },
      { time: expect.any(Number), text: '{"n":' },
    ]);
  });

  test('the log is sealed when standard error has gone with the terminal', async () => {
    const output = file();
    const run = await signalled('SIGHUP', output);
    run.child.stderr.destroy();
    run.child.stdin.end('{"n":');
    expect((await run.done).status).toBe(3);
    expect(records(['cat', output])).toEqual([{ n: 1 }]);
  });
});

test.each([
  ['import', '-', 'log.cbor', '--rotate-every', '1M'],
  ['query', 'log.cbor', '--since', '1M'],
  ['count', 'log.cbor', '--until', '1.5 M'],
  ['count', 'log.cbor', '--group-by', 'ts:1M'],
])('%s %s %s refuses M, which may be months', (...args) =>
  expect(cborseek(args)).toEqual(ended(2, /M is ambiguous/)),
);

test.each([
  ['the help', () => cborseek(['import', '--help']).stdout],
  ['the manual', () => readFileSync(join(root, 'docs/reference/import.md'), 'utf8')],
])('the example in %s outlives a banner, a crash and a damaged log', (_, text) => {
  const [, example] = /service 2>&1 \| cborseek (.*)/.exec(text().replaceAll('\\\n', ''));
  const args = example.split(/ +/);
  const cwd = file();
  mkdirSync(cwd);
  const log = join(cwd, args[2]);
  const input = '> app start\n{"n":1}\nError: x\n    at f (a.js:1)\n';
  const kept = [
    { time: expect.any(Number), text: '> app start' },
    { n: 1 },
    { time: expect.any(Number), text: 'Error: x' },
    { time: expect.any(Number), text: '    at f (a.js:1)' },
  ];
  expect(cborseek(args, { cwd, input })).toEqual(ended(0, /kept 3 lines as text/));
  expect(records(['cat', log])).toEqual(kept);

  const damaged = Buffer.concat([Buffer.of(1), Buffer.alloc(64, 0xff), Buffer.of(2)]);
  writeFileSync(segmentName(log, 0), damaged);
  const { status, stderr } = cborseek(args, { cwd, input });
  expect([status, records(['cat', log])]).toEqual([0, [1, ...kept]]);
  const [, copy] = /the damaged file is kept as (.*)/.exec(stderr);
  expect(readFileSync(copy)).toEqual(damaged);
});
