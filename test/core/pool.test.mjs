// Long work beside other work. Each test compares the order in which things end, never a time.
import { once, setMaxListeners } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Arena, compress, openDataset, openSequence, Printer, verify } from 'cborseek';
import { writeLog } from '../cli/support.mjs';
import { coded, range, root, runScript, scratch } from '../support/index.mjs';
import { records } from '../support/logs.mjs';

const file = scratch();
const large = writeLog(file(), records(0, 1_000_000), { summarize: [] });
const where = { n: { $gte: 0 } };
const MANY = 100;

/** Starts many of a long job, and counts those that have ended. */
function crowd(start) {
  const controller = new AbortController();
  setMaxListeners(MANY, controller.signal);
  const state = { ended: 0 };
  const all = range(MANY, () => start(controller.signal).then(() => state.ended++));
  state.stop = () => (controller.abort(), Promise.allSettled(all));
  return state;
}

describe.each([
  ['counts', (signal) => openSequence(large).query({ where, signal }).count()],
  ['verifications', (signal) => verify(large, { signal })],
])('beside many %s', (_, start) => {
  let others;
  beforeEach(() => void (others = crowd(start)));
  afterEach(async () => {
    expect(others.ended).toBeLessThan(MANY / 4);
    const outcomes = await others.stop();
    expect(outcomes.at(-1).reason).toMatchObject({ name: 'AbortError' });
  });

  test("Node's own pool is free", async () => {
    expect((await stat(large)).isFile()).toBe(true);
  });

  test('a short query passes them', async () => {
    const query = openSequence(large).query({ where, end: 30_000, onProgress() {} });
    expect(await query.count()).toBe(30_000);
  });

  test('an abort does not wait its turn', async () => {
    const controller = new AbortController();
    const job = start(controller.signal);
    controller.abort(new Error('enough'));
    await expect(job).rejects.toThrow('enough');
  });

  test.each([openSequence, openDataset])('closing what %p gave ends its query', async (open) => {
    const log = open(large);
    const count = log.query({ where }).count();
    log.close();
    await expect(count).rejects.toEqual(coded('ERR_CLOSED'));
  });
});

describe('a slow compression leaves nothing behind', () => {
  let folder;
  beforeEach(() => mkdirSync((folder = file())));
  const started = (then) => `
    const { compress } = require(${JSON.stringify(root + 'dist/bundle/index.js')});
    const onProgress = ({ bytes, total }) => { if (bytes < total) { ${then} } };
    compress(${JSON.stringify(large)}, ${JSON.stringify(join(folder, 'a.zst'))}, { level: 19, onProgress });`;

  test.each([
    ['process.exit', 'process.exit(7)', 7],
    ['an uncaught error', "setImmediate(() => { throw new Error('x'); })", 1],
  ])('after %s', (_, end, status) => {
    const source = `import { createRequire } from 'node:module';
      const require = createRequire(process.cwd() + '/'); ${started(end)}`;
    expect([runScript(source).status, readdirSync(folder)]).toEqual([status, []]);
  });

  test('in a worker that is terminated', async () => {
    const source = started("require('node:worker_threads').parentPort.postMessage(0)");
    const worker = new Worker(source, { eval: true });
    await once(worker, 'message');
    expect(readdirSync(folder)).toHaveLength(1);
    await worker.terminate();
    expect(readdirSync(folder)).toEqual([]);
  });

  test('if the last onProgress throws', async () => {
    const onProgress = () => {
      throw new Error('no');
    };
    const done = compress(writeLog(file(), [1]), join(folder, 'a.zst'), { onProgress });
    await expect(done).rejects.toThrow('no');
    expect(readdirSync(folder)).toEqual([]);
  });
});

test('unknown options are refused', async () => {
  const [log, refused] = [openSequence(large), coded('ERR_INVALID_ARGUMENT')];
  expect(() => [...new Printer().records(log, { limit: 1 })]).toThrow(refused);
  expect(() => new Arena({ parent: 1 })).toThrow(refused);
  await expect(log.ready({ signl: 1 })).rejects.toEqual(refused);
  await expect(openDataset(large).ready({ signl: 1 })).rejects.toEqual(refused);
});
