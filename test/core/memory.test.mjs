// A limit on address space, which threads and large buffers run into.
import { spawnSync } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import { fromHex, range, root, scratch } from '../support/index.mjs';
import { unsealed } from '../support/logs.mjs';

const newFile = scratch();
const testOnLinux = process.platform === 'linux' ? test : test.skip;

/** Runs `body` with `file`, under `ulimit -v`. */
function runWithin(kibibytes, body, file) {
  const source = `const cborseek = require('cborseek'), file = process.argv[1];
    (async () => { ${body} })().then(console.log, (error) => console.log(error.code));`;
  const { stdout, stderr } = spawnSync(
    'sh',
    ['-c', `ulimit -v ${kibibytes} && exec "$@"`, 'sh', process.execPath, '-e', source, file],
    // Each arena of glibc's reserves 64 MiB, so Node's own share would depend on the cores.
    { cwd: root, encoding: 'utf8', env: { ...process.env, MALLOC_ARENA_MAX: '1' } },
  );
  return stdout.trim() + stderr;
}

testOnLinux('work goes on without the threads that there is no room for', () => {
  const file = newFile();
  const blob = new Uint8Array(2 ** 16);
  writeFileSync(file, unsealed(range(1024, (n) => ({ n, blob }))));
  const body = `const threads = 64;
    await cborseek.compress(file, file + '.zst', { threads });
    await cborseek.decompress(file + '.zst', file + '.copy', { threads });
    return cborseek.openSequence(file + '.copy').query({ where: { n: { $gt: 23 } }, threads }).count();`;
  expect(runWithin(1_200_000, body, file)).toBe('1000');
});

testOnLinux.each(['view', 'value'])('%s() with no memory for its copy is ENOMEM', (call) => {
  const file = newFile();
  writeFileSync(file, fromHex('5a 70000000'));
  truncateSync(file, 5 + 0x7000_0000);
  const body = `return cborseek.openDocument(file).root.${call}().length;`;
  expect(runWithin(3_600_000, body, file)).toBe('ENOMEM');
});
