// `link/..` is the parent of the link's target, as for the kernel.
import fs from 'node:fs';
import { compress, openDataset, recover } from 'cborseek';
import { FieldDictionary } from 'cborseek/cbson';
import { patchFile } from 'cborseek/edit';
import { runScript, scratch } from '../support/index.mjs';
import { readLog, writeLog } from '../write/support.mjs';

const newFile = scratch();

/** `given` leads to `real`, and would lead to `decoy` if `link/..` were dropped. */
function folders() {
  const top = newFile();
  for (const folder of ['disk/app', 'disk/logs', 'logs'])
    fs.mkdirSync(`${top}/${folder}`, { recursive: true });
  fs.symlinkSync(`${top}/disk/app`, `${top}/link`);
  const [real, decoy] = [`${top}/disk/logs`, `${top}/logs`];
  writeLog(`${real}/a.cbor`, [1, 2]);
  writeLog(`${decoy}/a.cbor`, ['decoy']);
  return { top, given: `${top}/link/../logs`, real, decoy };
}

(process.platform === 'win32' ? describe.skip : describe)('a path through link/..', () => {
  test('is patched where it leads', async () => {
    const { given, real, decoy } = folders();
    await patchFile(`${given}/a.cbor`, [{ op: 'remove', path: '/0' }], { kind: 'sequence' });
    expect(readLog(`${real}/a.cbor`).values).toEqual([2]);
    expect(readLog(`${decoy}/a.cbor`).values).toEqual(['decoy']);
  });

  test('has its temporary files and its dictionary there', async () => {
    const { given, real, decoy } = folders();
    fs.rmSync(decoy, { recursive: true });
    await compress(`${given}/a.cbor`);
    await recover(`${given}/a.cbor`, `${given}/b.cbor`);
    const dictionary = FieldDictionary.open(`${given}/names`);
    const id = dictionary.add('level');
    dictionary.close();
    expect(fs.readdirSync(real).sort()).toEqual(['a.cbor', 'a.cbor.zst', 'b.cbor', 'names']);
    expect(FieldDictionary.load(`${real}/names`).nameOf(id)).toBe('level');
  });

  test('is matched there by a glob', () => {
    const dataset = openDataset(`${folders().given}/*.cbor`);
    expect([...dataset]).toEqual([1, 2]);
    dataset.close();
  });

  test('may be relative, and outlasts a change of folder', () => {
    const { top, real } = folders();
    const { stderr } = runScript(`
      import { compress } from 'cborseek';
      process.chdir(${JSON.stringify(top)});
      const done = compress('./link/../logs/a.cbor');
      process.chdir('logs');
      await done;`);
    expect([stderr, fs.readdirSync(real).sort()]).toEqual(['', ['a.cbor', 'a.cbor.zst']]);
  });
});
