// The folder and the mode of an import's output.
import {
  chmodSync,
  closeSync,
  createReadStream,
  openSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { importJson } from 'cborseek';
import { cborseek } from '../../support/cli.mjs';
import { scratch } from '../../support/index.mjs';

const file = scratch();
const onPosix = process.platform === 'win32' ? describe.skip : describe;

function inputWith(mode) {
  const input = file();
  writeFileSync(input, '[1,2,3]');
  chmodSync(input, mode);
  return input;
}

const inMissingFolder = (name = 'a.cbor') => join(file(), 'logs', name);

/** The distinct modes of the visible files in the log's folder. */
function modesBeside(log) {
  const names = readdirSync(dirname(log)).filter((name) => !name.startsWith('.'));
  return [...new Set(names.map((name) => statSync(join(dirname(log), name)).mode & 0o777))];
}

onPosix('an import', () => {
  describe.each([
    ['a log', 'a.cbor', {}],
    ['a compressed log', 'a.cbor.zst', {}],
    ['a document', 'a.cbor', { document: true }],
    ['a log to append to', 'a.cbor', { mode: 'append' }],
    ['segments', 'a.cbor', { rotate: { items: 1, compress: true } }],
  ])('that makes %s', (_, name, options) => {
    test('follows mkdir and fileMode', async () => {
      const log = inMissingFolder(name);
      await expect(importJson(inputWith(0o644), log, options)).rejects.toMatchObject({
        code: 'ENOENT',
      });
      await importJson(inputWith(0o644), log, { ...options, mkdir: true, fileMode: 0o660 });
      expect(modesBeside(log)).toEqual([0o660]);
    });

    test('is no more open than its input, even in place of what was', async () => {
      const log = inMissingFolder(name);
      await importJson(inputWith(0o600), log, { ...options, mkdir: true });
      expect(modesBeside(log)).toEqual([0o600]);

      const replacing = { ...options, mode: 'overwrite' };
      await importJson(inputWith(0o644), log, { ...replacing, fileMode: 0o644 });
      await importJson(inputWith(0o600), log, replacing);
      expect(modesBeside(log)).toEqual([0o600]);
    });
  });

  test('knows the file behind a stream, and behind standard input', async () => {
    const [streamed, redirected] = [inMissingFolder(), inMissingFolder()];
    await importJson(createReadStream(inputWith(0o600)), streamed, { mkdir: true });
    const input = openSync(inputWith(0o600), 'r');
    cborseek(['import', '-', redirected, '--mkdir'], { stdio: [input, 'pipe', 'pipe'] });
    closeSync(input);
    expect([streamed, redirected].map(modesBeside)).toEqual([[0o600], [0o600]]);
  });

  test('takes --file-mode in octal', () => {
    const log = inMissingFolder();
    const run = (mode) =>
      cborseek(['import', inputWith(0o600), log, '--mkdir', '--file-mode', mode]);
    for (const wrong of ['680', 'rw', '4644', '444']) expect(run(wrong).status).toBe(2);
    expect(run('640').status).toBe(0);
    expect(modesBeside(log)).toEqual([0o640]);
  });
});
