// A rewrite replaces only the file that it read, as it read it.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { compress, encode } from 'cborseek';
import { openJournal, patchFile } from 'cborseek/edit';
import { coded, scratch } from '../support/index.mjs';
import { inOwnFolder, readLog, records, siblings, writeLog } from '../write/support.mjs';

const newFile = scratch();
const PATCH = [{ op: 'remove', path: '/0' }];
const newLog = () => writeLog(inOwnFolder(newFile), records(0, 10));
const startPatch = (file) => patchFile(file, PATCH, { kind: 'sequence' });

function patchedJournal() {
  const file = inOwnFolder(newFile);
  const journal = openJournal(file, { initial: [1, 2] });
  journal.append(PATCH);
  return [file, journal];
}

/** Each gives a file, and a function that starts to rewrite it. */
const REWRITES = {
  patchFile: async () => {
    const file = newLog();
    return [file, () => startPatch(file)];
  },
  'patchFile of a compressed log': async () => {
    const { output } = await compress(newLog());
    return [output, () => startPatch(output)];
  },
  compact: async () => {
    const [file, journal] = patchedJournal();
    return [file, () => journal.compact().finally(() => journal.close())];
  },
};

const CHANGES = {
  'renamed, and a new one takes its name': (file) => {
    fs.renameSync(file, `${file}.1`);
    fs.writeFileSync(file, encode('new'));
  },
  renamed: (file) => fs.renameSync(file, `${file}.1`),
  deleted: (file) => fs.unlinkSync(file),
};

const contents = (file) =>
  siblings(file).map((name) => [name, fs.readFileSync(`${dirname(file)}/${name}`, 'hex')]);
const visible = (files) => files.filter(([name]) => !name.startsWith('.'));

describe.each(Object.entries(CHANGES))('a file that is %s', (_, change) => {
  test.each(Object.entries(REWRITES))('during %s is not replaced', async (_, prepare) => {
    const [file, start] = await prepare();
    const rewrite = start();
    change(file);
    const changed = visible(contents(file));
    await expect(rewrite).rejects.toEqual(coded('ERR_FILE_CHANGED', { file }));
    expect(contents(file)).toEqual(changed);
  });
});

test('what another program appends during a patch is not lost', async () => {
  const file = writeLog(newFile(), records(0, 10), { stride: 0 });
  const patching = startPatch(file);
  fs.appendFileSync(file, encode('theirs'));
  await expect(patching).rejects.toEqual(coded('ERR_FILE_CHANGED', { file }));
  expect(readLog(file).values).toEqual([...records(0, 10), 'theirs']);
});

test('a journal that was deleted before `compact` does not come back', async () => {
  const [file, journal] = patchedJournal();
  fs.unlinkSync(file);
  await expect(journal.compact()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
  journal.close();
  expect(siblings(file)).toEqual([]);
});

describe('an output that is being overwritten', () => {
  test('is not replaced if it is by then another file', async () => {
    const output = newLog();
    const done = compress(newLog(), output, { overwrite: true });
    CHANGES['renamed, and a new one takes its name'](output);
    await expect(done).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    expect(readLog(output).values).toEqual(['new']);
  });

  test('is made all the same if it has gone', async () => {
    const output = newLog();
    const done = compress(writeLog(newFile(), [1]), output, { overwrite: true });
    fs.unlinkSync(output);
    await done;
    expect(readLog(output).values).toEqual([1]);
  });
});
