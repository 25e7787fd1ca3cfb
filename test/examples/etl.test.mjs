import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createWriter, openSequence } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { range, root, scratch } from '../support/index.mjs';

const newFile = scratch();
const events = range(3000, event);
const errors = events.filter(({ level }) => level === 'error');

function append(file, records, options) {
  const writer = createWriter(file, { mode: 'append', ...options });
  for (const record of records) writer.write(record);
  writer.close();
  return file;
}

function recordsOf(file) {
  const log = openSequence(file);
  const records = [...log];
  log.close();
  return records;
}

function etl(input, output, dieAt = Infinity) {
  const args = ['--require', './test/examples/die-at.cjs', join(root, 'examples/etl.mjs')];
  const env = { ...process.env, DIE_AT: dieAt };
  const options = { cwd: root, env, encoding: 'utf8' };
  return spawnSync(process.execPath, [...args, input, output, '1500'], options);
}

test('a kill at any change to a file loses no record and repeats none', () => {
  const input = append(newFile(), events);
  let killsPastCheckpoint = 0;
  for (let dieAt = 1; ; dieAt++) {
    const output = newFile();
    const killed = etl(input, output, dieAt);
    expect(killed.stderr).toBe('');
    if (killed.status === 0) break;
    if (existsSync(`${output}.checkpoint`)) {
      const { written } = JSON.parse(readFileSync(`${output}.checkpoint`, 'utf8'));
      if (recordsOf(output).length > written) killsPastCheckpoint++;
    }
    expect(etl(input, output)).toMatchObject({ status: 0, stderr: '' });
    expect(recordsOf(output)).toEqual(errors);
  }
  expect(killsPastCheckpoint).toBeGreaterThan(0);
});

test('a later run adds what a rotated log has gained, after old segments have gone', () => {
  const rotate = { items: 500, keep: 3 };
  const [input, output] = [append(newFile(), events.slice(0, 1700), { rotate }), newFile()];
  etl(input, output);
  append(input, events.slice(1700), { rotate });
  expect(etl(input, output).stdout).toMatch(`${errors.length} records, from the input up to`);
  expect(recordsOf(output)).toEqual(errors);
});

test('a checkpoint whose output has gone is refused', () => {
  const [input, output] = [append(newFile(), events), newFile()];
  etl(input, output);
  rmSync(output);
  expect(etl(input, output)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is ahead/),
  });
});
