// A number that is longer than any float has one value in every verb.
import { writeFileSync } from 'node:fs';
import { openSequence } from 'cborseek';
import { cborseek } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { ended, output, records } from './support.mjs';

const newFile = scratch();
const LONG = '12345678901234567.89';

function imported(text) {
  const [input, log] = [newFile('input.ndjson'), newFile()];
  writeFileSync(input, text);
  expect(cborseek(['import', input, log]).status).toBe(0);
  return log;
}

test('text and a search show every digit', () => {
  const input = `{"sum":-${LONG},"part":0.000123456789012345678901234567}\n`;
  expect(output(['cat', '-'], { input })).toBe(input);
  expect(output(['grep', '4567.89', '-'], { input })).toBe(input);
});

test('conditions and --set do not round it', () => {
  const log = imported(`{"v":${LONG}}\n`);
  const count = (where) => records(['count', log, '-w', where])[0];
  expect([`v=${LONG}`, `v<${LONG}`, `{"v":{"$gte":${LONG}}}`].map(count)).toEqual([1, 0, 1]);
  expect(cborseek(['update', log, '-w', `v=${LONG}`, '--set', `w=[-${LONG}]`]).status).toBe(0);
  expect(output(['cat', log])).toBe(`{"v":${LONG},"w":[-${LONG}]}\n`);
});

test('among floats it is exported as a float, and alone as a decimal', async () => {
  const file = imported(`{"mixed":1.25,"alone":${LONG}}\n{"mixed":${LONG}}\n`);
  const log = openSequence(file);
  expect(await log.query().schema()).toEqual({ mixed: 'float64', alone: 'decimal(38,2)' });
  log.close();
  expect(cborseek(['query', file, '-o', `${file}.arrow`]).status).toBe(0);
});

test('an export of such times names the unit that holds them', () => {
  const log = imported('{"ts":1735689600.123456789}\n');
  const run = (type) => cborseek(['query', log, '--schema', `ts=${type}`, '-o', `${log}.arrow`]);
  expect(run('timestamp')).toEqual(ended(1, /timestamp\(ns\)/));
  expect(run('timestamp(ns)').status).toBe(0);
});

test('one that is too long for a query becomes a float', () => {
  expect(output(['cat', '-'], { input: `[[0.${'3'.repeat(200)}]]` })).toBe(
    '[0.3333333333333333]\n',
  );
});
