import { linkSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { compress, createWriter } from 'cborseek';
import { coded, scratch } from '../support/index.mjs';
import { inOwnFolder, readLog, records, siblings, withDisk, writeLog } from './support.mjs';

const newFile = scratch();

describe('a file that is made under a temporary name', () => {
  const input = () => writeLog(newFile(), records(0, 10));

  test('does not replace one that appears meanwhile', async () => {
    const output = inOwnFolder(newFile, 'out');
    const onProgress = () => writeFileSync(output, 'theirs');
    await expect(compress(input(), output, { onProgress })).rejects.toEqual(coded('EEXIST'));
    expect([siblings(output), readFileSync(output, 'utf8')]).toEqual([['out'], 'theirs']);
  });

  test('is made by one caller at a time', async () => {
    const [file, output] = [input(), inOwnFolder(newFile, 'out')];
    const first = compress(file, output);
    await expect(compress(file, output)).rejects.toEqual(coded('ERR_LOCKED'));
    await first;
    expect(readLog(output).values).toEqual(records(0, 10));
  });

  test('replaces one that a crash left with both names', () => {
    const file = writeLog(inOwnFolder(newFile), [1]);
    linkSync(file, file.replace('log.cbor', '.log.cbor.tmp'));
    expect(readLog(writeLog(file, [2], { mode: 'overwrite' })).values).toEqual([2]);
    expect(siblings(file)).toEqual(['log.cbor']);
  });
});

test('a writer locks the file that has the name, not one that was replaced as it opened', async () => {
  const [file, newer] = [writeLog(newFile(), ['old']), writeLog(newFile(), ['new'])];
  let replaced = false;
  const openSync = (original, ...parameters) => {
    const descriptor = original(...parameters);
    if (!replaced) renameSync(newer, file);
    replaced = true;
    return descriptor;
  };
  const writer = await withDisk({ openSync }, () => createWriter(file, { mode: 'append' }));
  writer.write('more');
  writer.close();
  expect(readLog(file).values).toEqual(['new', 'more']);
});
