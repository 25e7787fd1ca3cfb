// `prune`, and the same flags on `import`.
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { createWriter } from 'cborseek';
import { cborseek } from '../support/cli.mjs';
import { range, scratch } from '../support/index.mjs';
import { segmentName } from '../support/logs.mjs';
import { inOwnFolder } from '../write/support.mjs';
import { ended, records, writeLog } from './support.mjs';

const file = scratch();
const values = range(45, (n) => ({ n: 100 + n }));
const folderOf = (log) => readdirSync(dirname(log));

/** Four closed segments of one size, the first two of them old, and a live one. */
function rotatedLog() {
  const log = writeLog(inOwnFolder(file), values, { rotate: { items: 10 } });
  const longAgo = new Date(Date.now() - 3 * 86_400_000);
  for (const first of [0, 10]) utimesSync(segmentName(log, first), longAgo, longAgo);
  return log;
}

describe.each([
  ['--keep', () => 1, 30],
  ['--keep-for', () => '2d', 20],
  ['--keep-size', (log) => 3 * statSync(segmentName(log, 0)).size, 10],
])('%s', (flag, limit, oldest) => {
  test('prune deletes what its dry run names', () => {
    const log = rotatedLog();
    const [args, before] = [['prune', log, flag, limit(log)], folderOf(log)];
    const stdout = range(oldest / 10, (i) => `${segmentName(log, 10 * i)}\n`).join('');
    expect(cborseek([...args, '--dry-run'])).toMatchObject({ status: 0, stdout });
    expect(folderOf(log)).toEqual(before);

    const stderr = expect.stringContaining(`(${oldest} records, `);
    expect(cborseek(args)).toMatchObject({ status: 0, stdout, stderr });
    expect(records(['cat', log])).toEqual(values.slice(oldest));
  });

  test('import deletes the same', () => {
    const log = rotatedLog();
    const flags = ['--append', '--rotate-items', 10, flag, limit(log)];
    expect(cborseek(['import', '-', log, ...flags], { input: '' }).status).toBe(0);
    expect(records(['cat', log])).toEqual(values.slice(oldest));
  });
});

test('prune leaves the segments that onRotate is owed, and says so', async () => {
  const log = inOwnFolder(file);
  const onRotate = () => Promise.reject(new Error('no network'));
  const writer = createWriter(log, { rotate: { items: 10, onRotate }, onError: () => {} });
  for (const value of values) writer.write(value);
  await writer.closeAsync();
  expect(cborseek(['prune', log, '--keep', 0])).toEqual(ended(0, /kept 4 segments.*onRotate/));
  expect(records(['cat', log])).toEqual(values);
});

test('what cannot be meant is refused', () => {
  const log = rotatedLog();
  expect(cborseek(['prune', log])).toEqual(ended(2, /--keep, --keep-for or --keep-size/));
  expect(cborseek(['prune', log, '--keep-for', '6M'])).toEqual(ended(2, /ambiguous/));
  expect(cborseek(['prune', segmentName(log, 0), '--keep', 0])).toEqual(ended(1, /not a rotated/));
  expect(cborseek(['import', '-', file(), '--keep-for', '1d'])).toEqual(ended(2, /--rotate-/));
  expect(records(['cat', log])).toEqual(values);
});
