// File systems and limits that give less than a local disk does.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter, openSequence } from 'cborseek';
import { cpuQuota } from '../../dist/core/cores.js';
import { ended, writeLog } from '../cli/support.mjs';
import { cborseek } from '../support/cli.mjs';
import { root, runScript, scratch } from '../support/index.mjs';
import { offsetsOf, record, records } from '../support/logs.mjs';

const file = scratch();
const onLinux = process.platform === 'linux' ? describe : describe.skip;
const values = records(0, 20_000);

onLinux('on an unusual system', () => {
  const shim = file('shim.so');
  beforeAll(() => {
    execFileSync('cc', ['-shared', '-fPIC', join(root, 'test/support/shim.c'), '-o', shim, '-ldl']);
  });
  const under = (way) => ({ env: { ...process.env, LD_PRELOAD: shim, SHIM: way } });

  /** What each expression gives, or the code that it throws. */
  function outcomes(way, log, expressions, options = under(way)) {
    const script = `
      import * as cborseek from 'cborseek';
      import { poke } from 'cborseek/edit';
      const { openSequence, createWriter } = cborseek;
      const file = process.argv[1];
      let log;
      const results = [];
      for (const run of [${expressions.map((expression) => `async () => ${expression}`)}])
        results.push(await run().catch(({ code }) => code));
      console.log(JSON.stringify(results));`;
    const { stdout, stderr } = runScript(script, { args: [log], ...options });
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  }

  test('a file that cannot be mapped is read', () => {
    const results = outcomes('direct_io', writeLog(file(), values), [
      '(log = openSequence(file)).at(12345)',
      'log.query({ where: { n: { $gte: 5 } } }).count()',
      '(await cborseek.verify(file)).ok',
      "(poke(file, [19_000, 'n'], 300, { kind: 'sequence' }), openSequence(file).at(19_000).n)",
    ]);
    expect(results).toEqual([record(12345), 19_995, true, 300]);
  });

  test('a sector that cannot be read costs only its own records', () => {
    const bad = offsetsOf(values).findIndex((offset) => offset > 20 * 4096 + 1000);
    const results = outcomes('bad sector', writeLog(file(), values), [
      `(log = openSequence(file)).at(${bad})`,
      'log.at(19_000)',
      'log.at(3)',
      `log.at(${bad})`,
      "openSequence(file).query({ where: { $search: 'record' } }).count()",
    ]);
    expect(results).toEqual(['EIO', record(19_000), record(3), 'EIO', 'EIO']);
  });

  test('a lock that is not to be had is named, and leaves no file', () => {
    const log = file();
    expect(outcomes('no locks', log, ['createWriter(file)'])).toEqual(['ENOLCK']);
    expect(existsSync(log)).toBe(false);
  });

  test('on SMB the lock is not on the data, and still keeps a second writer out', () => {
    const append = "createWriter(file, { mode: 'append' })";
    expect(
      outcomes('smb', file(), [`!(log = ${append})`, append, `!(log.close(), ${append})`]),
    ).toEqual([false, 'ERR_LOCKED', false]);
  });

  test.each([['compress'], ['recover']])('a full disk under %s names the output', (verb) => {
    const output = file();
    const run = cborseek([verb, writeLog(file(), values), output], under('full disk'));
    expect(run).toEqual(ended(1, new RegExp(`${output}.*space`)));
  });

  test('a file that is a mount point is named as one', () => {
    const log = writeLog(file(), [1]);
    const run = cborseek(['import', '-', log, '--force'], { input: '1', ...under('bind mount') });
    expect(run).toEqual(ended(1, /\.cbor: this file is a mount point/));
  });

  test('under the permission model a writer refuses at the start, or works', () => {
    const log = file();
    const model = process.allowedNodeEnvironmentFlags.has('--permission') ? '' : 'experimental-';
    const flags = [`--${model}permission`, '--allow-addons', '--no-warnings'];
    const [opened, closed] = outcomes('', log, ['!!(log = createWriter(file))', 'log?.close()'], {
      flags: [...flags, '--allow-fs-read=*', '--allow-fs-write=*'],
    });
    expect([opened, closed]).toEqual([existsSync(log) || 'ERR_UNSUPPORTED', null]);
  });

  test('appending waits for a lease to be given up', async () => {
    const log = writeLog(file(), [1]);
    const holder = spawn('python3', [
      '-c',
      `import fcntl, sys, time
held = open(sys.argv[1])
fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_RDLCK)
print(flush=True)
time.sleep(60)`,
      log,
    ]);
    await once(holder.stdout, 'data');
    const writer = createWriter(log, { mode: 'append' });
    writer.write(2);
    writer.close();
    expect([...openSequence(log)]).toEqual([1, 2]);
  });
});

test.each([
  ['no control groups', {}, Infinity],
  ['no quota', { 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': 'max 100000\n' }, Infinity],
  [
    'a quota on a parent',
    {
      'proc/self/cgroup': '0::/pod/app\n',
      'sys/fs/cgroup/pod/app/cpu.max': '800000 100000\n',
      'sys/fs/cgroup/pod/cpu.max': '150000 100000\n',
    },
    1.5,
  ],
  [
    'version 1, seen from inside a container',
    {
      'proc/self/cgroup': '5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '200000\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
    },
    2,
  ],
])('the CPU quota with %s', (_, files, cores) => {
  const system = file();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(system, name)), { recursive: true });
    writeFileSync(join(system, name), text);
  }
  expect(cpuQuota(system)).toBe(cores);
});
