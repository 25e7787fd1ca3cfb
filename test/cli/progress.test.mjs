import { writeFileSync } from 'node:fs';
import { cborseek, withTerminal } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';

const newFile = scratch();
const input = newFile('input.ndjson');
writeFileSync(input, '{"n":1}\n'.repeat(1000));

/** A clock that gains a second at each look makes any work long enough for a bar. */
const HASTY_CLOCK = 'let now = Date.now(); Date.now = () => (now += 1000);';

test.each([
  ['stderr', true],
  ['stdout', false],
])('with a terminal on %s, a progress bar shows: %p', (stream, bar) => {
  const run = cborseek(['import', input, newFile()], withTerminal(stream, HASTY_CLOCK));
  expect(run).toMatchObject({ status: 0, stdout: '' });
  expect(/\d+% \|/.test(run.stderr)).toBe(bar);
});
