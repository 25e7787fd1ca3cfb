// The short form of the model test. `npm run test:model` is the long one.
import { spawnSync } from 'node:child_process';
import { root, seeded } from '../support/index.mjs';

test('every reader agrees with the model, whatever fails', () => {
  const flags = ['--sequences=120', '--processes=1', `--seed=${seeded().seed}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, ['test/model/run.mjs', ...flags], {
    cwd: root,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/"crash":[1-9]\d+,"EIO":[1-9]\d+,"ENOSPC":[1-9]\d+/);
}, 240_000);
