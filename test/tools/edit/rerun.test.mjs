// Jobs that change data are killed and run again. KILLS=200 runs the long form, and SEED picks other moments.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter } from 'cborseek';
import fc from 'fast-check';
import { event } from '../../../bench/events.mjs';
import { bin } from '../../support/cli.mjs';
import { coded, range, root, scratch, seeded } from '../../support/index.mjs';
import { appendTo, filesBeside, loneLog, recordsOf } from '../../support/logs.mjs';

const KILLS = Number(process.env.KILLS ?? 6);
const newFile = scratch();
const events = range(6000, event);
const ndjson = newFile('events.ndjson');
writeFileSync(ndjson, events.map((one) => `${JSON.stringify(one)}\n`).join(''));
const input = appendTo(newFile(), events, { rotate: { items: 2500 } });

const APPEND = `import { createWriter } from 'cborseek';
  const writer = createWriter(process.argv[1], { mode: 'append', atomic: true });
  for (let n = 0; n < 30_000; n++) writer.write({ n, text: 'added' });
  await writer.commit();`;
const some = events.slice(0, 900);

/** An append that was killed after its commit is complete, and is not run again. */
const JOBS = {
  'the ETL example': { args: (log) => [join(root, 'examples/etl.mjs'), input, log] },
  'an atomic append': { appends: true, args: (log) => ['--input-type=module', '-e', APPEND, log] },
  'import --append': { appends: true, args: (log) => [bin, 'import', ndjson, log, '--append'] },
  'import --append with rotation': {
    appends: true,
    rotate: { items: 2000 },
    args: (log) => [bin, 'import', ndjson, log, '--append', '--rotate-items', '2000'],
  },
  erase: { rotate: { items: 300 }, args: (log) => [bin, 'erase', log, '-w', 'level=warn'] },
};

function run(args, { dieAt = Infinity, ms } = {}) {
  const options = {
    cwd: root,
    env: { ...process.env, DIE_AT: dieAt },
    timeout: ms,
    killSignal: 'SIGKILL',
  };
  return spawnSync(process.execPath, ['--require', './test/support/die-at.cjs', ...args], options);
}

test.each(Object.entries(JOBS))(
  '%s gives what one clean run does',
  async (_, { args, rotate, appends }) => {
    const original = appendTo(loneLog(newFile), some, { rotate, summarize: ['level'] });
    const copy = () => {
      const log = loneLog(newFile);
      cpSync(dirname(original), dirname(log), { recursive: true });
      return log;
    };
    const logsBeside = (log) =>
      Object.entries(filesBeside(log)).filter(([name]) => name.endsWith('.cbor'));
    const clean = copy();
    const started = performance.now();
    expect(run(args(clean)).status).toBe(0);
    const took = performance.now() - started;
    const { length } = recordsOf(clean);

    // Half die at a change to a file, and half at any time.
    for (const [k, draw] of fc.sample(fc.noBias(fc.nat(1000)), seeded(KILLS)).entries()) {
      const log = copy();
      run(
        args(log),
        k % 2 === 0 ? { dieAt: 1 + (draw % 40) } : { ms: Math.ceil(took * (0.3 + draw / 1400)) },
      );
      const seen = recordsOf(log).length;
      expect([some.length, length]).toContain(seen);
      if (!appends || seen !== length) expect(run(args(log)).status).toBe(0);
      // The next writer finishes what came after the commit.
      else await createWriter(log, { mode: 'append', rotate }).closeAsync();
      expect(JSON.stringify(logsBeside(log)) === JSON.stringify(logsBeside(clean))).toBe(true);
    }
  },
  KILLS * 20_000,
);

test('a rotated log whose first import was killed can be created again', () => {
  const log = loneLog(newFile);
  const args = [bin, 'import', ndjson, log, '--rotate-items', '1000'];
  run(args, { dieAt: 15 });
  expect(existsSync(log.replace('log.cbor', '.log.cbor.staged'))).toBe(true);
  expect(() => recordsOf(log)).toThrow(coded('ENOENT'));
  expect(run(args).status).toBe(0);
  expect(recordsOf(log)).toEqual(events);
});
