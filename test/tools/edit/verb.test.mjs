import { readFileSync } from 'node:fs';
import { encode } from 'cborseek';
import { ended, output, writeLog } from '../../cli/support.mjs';
import { cborseek } from '../../support/cli.mjs';
import { range, scratch } from '../../support/index.mjs';
import { readDocument, readSequence, saved } from './support.mjs';

const newFile = scratch();
const before = encode({ id: 0 });
const text = '[\n  {"op": "replace", "path": "/id", "value": 18446744073709551615}\n]\n';

test.each([
  ['a clean patch', text],
  ['a patch with a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('%s keeps every digit', (_, json) => {
  const file = saved(newFile(), before);
  expect(output(['patch', file, saved(newFile(), json), '--document'])).toBe('');
  expect(readDocument(file).value).toEqual({ id: 2n ** 64n - 1n });
});

test('a log is redacted from standard input', () => {
  const records = range(5, (n) => ({ n, user: 'name' }));
  const file = writeLog(newFile(), records);
  output(['patch', file, '-', '--sequence'], { input: '[{"op":"remove","path":"/3/user"}]' });
  expect(readSequence(file).value).toEqual(records.with(3, { n: 3 }));
});

test.each([
  ['no kind', text, [], 2, /--document or --sequence/],
  ['both kinds', text, ['--document', '--sequence'], 2, /cannot be used with/],
  ['an empty patch file', '', ['--document'], 1, /changes\.json/],
  ['broken JSON', '[\n{"op": }]', ['--document'], 1, /changes\.json.*line 2/],
  ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le'), ['--document'], 1, /UTF-16/],
  ['a lone operation', '{"op":"remove","path":"/id"}', ['--document'], 1, /array of operations/],
  ['a failed test', '[{"op":"test","path":"/id","value":1}]', ['--document'], 1, /operation 0/],
])('%s changes nothing, and says why', (_, json, flags, status, message) => {
  const file = saved(newFile(), before);
  const patch = saved(newFile('changes.json'), json);
  expect(cborseek(['patch', file, patch, ...flags])).toEqual(ended(status, message));
  expect(readFileSync(file)).toEqual(before);
});
