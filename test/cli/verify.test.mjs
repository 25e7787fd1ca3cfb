import { appendFileSync } from 'node:fs';
import { createWriter, encode, encodeIndexed } from 'cborseek';
import { cborseek as run } from '../support/cli.mjs';
import { scratch } from '../support/index.mjs';
import { records, unsealed } from '../support/logs.mjs';
import { repairing } from '../tools/repair/support.mjs';

const newFile = scratch();
const { fileOf, logBytes } = repairing(newFile);
const values = records(0, 100);
const ONLY_FORM = '; it has no checksums, so only its form was checked';

test.each([
  ['checksums', () => logBytes(values, { checksums: true }), [], '100 records, sealed'],
  ['an index alone', () => logBytes(values), [], `100 records, sealed${ONLY_FORM}`],
  ['no frame', () => unsealed(values), [], `100 records, not sealed${ONLY_FORM}`],
  ['a bare document', () => encode(values), ['--document'], `a document, not sealed${ONLY_FORM}`],
  [
    'a document and checksums',
    () => encodeIndexed(values, { checksums: true }),
    ['--document'],
    'a document, sealed',
  ],
])('verify says what it checked in a file with %s', (_, bytes, flags, verdict) => {
  const file = fileOf(bytes());
  expect(run(['verify', file, ...flags])).toMatchObject({
    status: 0,
    stdout: `${file}: ok, ${verdict}\n`,
  });
});

test('verify counts the records of a live log that its checkpoint does not cover', () => {
  const file = newFile();
  const writer = createWriter(file);
  for (const value of values) writer.write(value);
  writer.sync();
  expect(run(['verify', file]).stdout).toBe(`${file}: ok, 100 records, not sealed\n`);
  appendFileSync(file, unsealed(records(100, 107)));
  expect(run(['verify', file]).stdout).toMatch(/107 records.*only the form .* last 7 records/);
  expect(JSON.parse(run(['verify', file, '--json']).stdout)).toMatchObject({
    checksums: true,
    unchecked: 7,
  });
  writer.close();
});
