import { spawnSync } from 'node:child_process';
import { root } from '../support/index.mjs';

test('the types of rows follow from the record type, select and the aggregate', () => {
  const options =
    '--ignoreConfig --noEmit --strict --exactOptionalPropertyTypes --skipLibCheck --module nodenext --types node';
  const args = [
    'node_modules/typescript/bin/tsc',
    ...options.split(' '),
    'test/query/row-types.mts',
  ];
  const { stdout, status } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
