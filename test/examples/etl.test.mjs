import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { event } from '../../bench/events.mjs';
import { range, root, scratch } from '../support/index.mjs';
import { appendTo, recordsOf } from '../support/logs.mjs';

const newFile = scratch();
const events = range(3000, event);
const errors = events.filter(({ level }) => level === 'error');

function etl(input, output, dieAt = Infinity) {
  const args = ['--require', './test/support/die-at.cjs', join(root, 'examples/etl.mjs')];
  const options = { cwd: root, env: { ...process.env, DIE_AT: dieAt }, encoding: 'utf8' };
  return spawnSync(process.execPath, [...args, input, output], options);
}

test('a kill at any change to a file loses no record and repeats none', () => {
  const [input, output] = [appendTo(newFile(), events.slice(0, 1000)), newFile()];
  etl(input, output);
  appendTo(input, events.slice(1000));
  let kills = 0;
  for (let run; (run = etl(input, output, kills + 1)).status !== 0; kills++)
    expect(run.stderr).toBe('');
  expect(kills).toBeGreaterThan(10);
  expect(recordsOf(output)).toEqual(errors);
});

test('a later run adds what a rotated log has gained, after old segments have gone', () => {
  const rotate = { items: 500, keep: 3 };
  const [input, output] = [appendTo(newFile(), events.slice(0, 1700), { rotate }), newFile()];
  etl(input, output);
  appendTo(input, events.slice(1700), { rotate });
  expect(etl(input, output).status).toBe(0);
  expect(etl(input, output).stdout).toMatch('added 0 records');
  expect(recordsOf(output)).toEqual(errors);
});

test('a state whose output was replaced is refused', () => {
  const [input, output] = [appendTo(newFile(), events), newFile()];
  etl(input, output);
  rmSync(output);
  appendTo(output, [1]);
  expect(etl(input, output)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is not that of/),
  });
});
