import { writeFileSync } from 'node:fs';
import { cborseek } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';

const newFile = scratch();
const input = newFile('input.ndjson');
writeFileSync(input, '{"n":1}\n'.repeat(1000));

/** Imports under a clock that gains a second at each look, so that any work is long enough for a bar. */
function slowImport({ isTTY }) {
  const preload = newFile(`${isTTY}.cjs`);
  writeFileSync(
    preload,
    `let now = Date.now();
     Date.now = () => (now += 1000);
     Object.assign(process.stderr, { isTTY: ${isTTY}, columns: 200 });`,
  );
  const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  return cborseek(['import', input, newFile()], { env });
}

test.each([true, false])('a progress bar shows only on a terminal (isTTY: %p)', (isTTY) => {
  const { status, stdout, stderr } = slowImport({ isTTY });
  expect({ status, stdout, bar: /\d+% \|/.test(stderr) }).toEqual({
    status: 0,
    stdout: '',
    bar: isTTY,
  });
});
