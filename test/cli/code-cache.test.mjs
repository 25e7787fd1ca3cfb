import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/index.mjs';
import { output, writeLog } from './support.mjs';

const newFile = scratch();
const onPosix = process.platform === 'win32' ? test.skip : test;

onPosix(
  'the cache of compiled code is private, and is replaced if it is stale or open to others',
  () => {
    const [log, XDG_CACHE_HOME] = [writeLog(newFile(), [7]), newFile()];
    mkdirSync(XDG_CACHE_HOME, { mode: 0o700 });
    const folder = join(XDG_CACHE_HOME, 'cborseek');
    const run = () => {
      expect(output(['get', log, 0], { env: { XDG_CACHE_HOME } })).toBe('7\n');
      return statSync(join(folder, readdirSync(folder)[0]));
    };
    const first = run();
    expect([first.mode & 0o777, run().ctimeMs]).toEqual([0o600, first.ctimeMs]);

    const file = join(folder, readdirSync(folder)[0]);
    const sound = readFileSync(file, 'latin1');
    for (const spoil of [
      () => writeFileSync(file, sound.replaceAll('["', '["0'), 'latin1'),
      () => writeFileSync(file, sound.slice(0, 10), 'latin1'),
      () => chmodSync(file, 0o666),
    ]) {
      spoil();
      const { ino } = statSync(file);
      expect(run().ino).not.toBe(ino);
    }
  },
);

test('the command runs where no cache can be written', () => {
  const log = writeLog(newFile(), [7]);
  expect(output(['get', log, 0], { env: { XDG_CACHE_HOME: log } })).toBe('7\n');
});
