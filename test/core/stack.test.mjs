import { runScript } from '../support/index.mjs';

test.each([
  ['a small stack', { stackSizeMb: 0.3, recurse: false }],
  ['a stack that JavaScript has nearly used up', { stackSizeMb: 1, recurse: true }],
])('deep nesting is read or refused on %s', (_, workerData) => {
  const { stdout, stderr, signal } = runScript(
    `import { Worker } from 'node:worker_threads';
     import { deepInputs } from './test/core/deep-inputs.mjs';
     const { stackSizeMb, recurse } = ${JSON.stringify(workerData)};
     new Worker('./test/core/deep-worker.mjs', {
       execArgv: [],
       resourceLimits: { stackSizeMb },
       workerData: { recurse, ...deepInputs() },
     });`,
  );
  expect({ stderr, signal }).toEqual({ stderr: '', signal: null });
  const outcomes = JSON.parse(stdout);
  expect(outcomes['decode maps']).toBe('ERR_LIMIT');
  expect(Object.entries(outcomes).filter(([, code]) => !/^(read|ERR_LIMIT)$/.test(code))).toEqual(
    [],
  );
});
