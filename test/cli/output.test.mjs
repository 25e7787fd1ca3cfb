// Standard output that fills up, or whose reader leaves.
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { hasLostReader } from 'cborseek';
import { bin, linesPrinted, startCborseek } from '../support/cli.mjs';
import { coded, range, scratch } from '../support/index.mjs';
import { ended, writeLog } from './support.mjs';

const file = scratch();
const onPosix = process.platform === 'win32' ? describe.skip : describe;

let log, bad;
beforeAll(() => {
  log = writeLog(
    file(),
    range(100, (n) => ({ n, text: 'x'.repeat(50) })),
  );
  bad = file();
  writeFileSync(bad, readFileSync(log).fill(0xff, 0, 8));
});

/** Runs a script in which `cborseek` is the command. A pipeline fails if any part does. */
function shell(script, ...args) {
  const preamble = 'set -o pipefail; cborseek() { "$NODE" "$BIN" "$@"; }';
  return spawnSync('bash', ['-c', `${preamble}; ${script}`, 'bash', ...args], {
    env: { ...process.env, NODE: process.execPath, BIN: bin },
    encoding: 'utf8',
    timeout: 20_000,
  });
}

onPosix('a file that takes only part of the output', () => {
  test.each([
    'cat "$1"',
    'query "$1" --format csv',
    'get "$1" 5',
    'count "$1"',
    'info "$1"',
    'verify "$1"',
    'import --help',
  ])('fails `%s`', (verb) => {
    const output = file();
    writeFileSync(output, Buffer.alloc(1023));
    const run = shell(`ulimit -f 1; cborseek ${verb} >> "$2"`, log, output);
    expect(run).toEqual(ended(1, /standard output: file too large/));
    expect(statSync(output).size).toBe(1024);
  });
});

onPosix('a reader that leaves', () => {
  test('ends an idle `tail -f`, and an idle reader of a pipe', () => {
    const script = 'cborseek tail -f -n 1 "$1" --format cbor | cborseek cat - | head -1';
    expect(shell(script, log)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('"n":99'),
      stderr: '',
    });
  });

  test('ends `tail -f` through a socket too', async () => {
    const run = startCborseek(['tail', '-f', log], { timeout: 20_000 });
    await linesPrinted(run, 10);
    run.child.stdout.destroy();
    expect(await run.done).toMatchObject({ status: 0, stderr: '' });
  });

  test.each([
    ['verify "$2" "$1"', 1],
    ['verify "$1" "$1" "$2"', 1],
    ['verify "$1" "$1" "$2" --json', 1],
    ['verify "$1" "$1"', 0],
    ['info "$1.absent" "$1"', 1],
    ['info "$1.absent" "$1" 2>&1', 1],
    ['cat "$1"', 0],
  ])('leaves `%s` its status of %i', (verb, status) => {
    // The pipe has no reader by the time that the command starts.
    const script = `exec > >(true); wait $!; cborseek ${verb}`;
    expect(shell(script, log, bad).status).toBe(status);
  });

  test('hasLostReader refuses what is no descriptor', () => {
    expect(() => hasLostReader('1')).toThrow(coded('ERR_INVALID_ARGUMENT'));
    expect(() => hasLostReader(2 ** 30)).toThrow();
  });
});
