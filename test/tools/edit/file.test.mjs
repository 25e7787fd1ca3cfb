import fs from 'node:fs';
import { Encoder } from 'cbor-x';
import { compress, createWriter, decompress, encode, encodeIndexed, openSequence } from 'cborseek';
import { applyPatch, patchFile, poke } from 'cborseek/edit';
import { coded, fixture, fromHex, range, scratch, toHex } from '../../support/index.mjs';
import { inOwnFolder, siblings, systemError, withDisk, writeLog } from '../../write/support.mjs';
import { add, check, DOCUMENT, move, readDocument, readSequence, remove } from './support.mjs';
import { replace, saved, SEQUENCE } from './support.mjs';

const newFile = scratch();
const events = (count) => range(count, (n) => ({ n, user: { name: `user ${n}.` } }));
const hexOf = (file) => toHex(fs.readFileSync(file));
const newLog = (values, options) => writeLog(inOwnFolder(newFile), values, options);

async function expectUntouched(file, attempt, error) {
  const before = [hexOf(file), siblings(file)];
  await expect(attempt()).rejects.toEqual(error);
  expect([hexOf(file), siblings(file)]).toEqual(before);
}

describe('a log', () => {
  const patch = [replace('/41/user', null), remove('/0'), add('/-', { n: -1 }), move('/3', '/90')];
  function patched(values) {
    values[41].user = null;
    values.shift();
    values.push({ n: -1 });
    values.splice(90, 0, ...values.splice(3, 1));
    return values;
  }

  test.each([
    {},
    { stride: 0 },
    { stride: 5, checksums: true },
    { summarize: ['n', 'user.name'] },
    { dictionary: true },
    { dictionary: true, stride: 0 },
    { dictionary: true, summarize: ['n'] },
  ])('written with %j becomes the file that its new records would make', async (options) => {
    const file = newLog(events(3000), options);
    const inMemory = applyPatch(fs.readFileSync(file), patch, SEQUENCE);
    await patchFile(file, patch, SEQUENCE);
    const expected = fs.readFileSync(newLog(patched(events(3000)), options));
    expect(fs.readFileSync(file).equals(expected)).toBe(true);
    expect(expected.equals(inMemory)).toBe(true);
    expect(siblings(file)).toEqual(['log.cbor']);
  });

  test('keeps no trace of what was redacted, even in its summaries', async () => {
    const file = newLog(events(5), { summarize: ['user.name'] });
    await patchFile(file, [remove('/4/user/name')], SEQUENCE);
    expect(fs.readFileSync(file).includes('user 4.')).toBe(false);
  });

  test('can lose every record, and gain one again', async () => {
    const file = newLog(events(2), { dictionary: true, summarize: ['n'] });
    await patchFile(file, [remove('/0'), remove('/0')], SEQUENCE);
    expect(readSequence(file).value).toEqual([]);
    await patchFile(file, [add('/0', { n: 7 })], SEQUENCE);
    expect(readSequence(file).value).toEqual([{ n: 7 }]);
  });

  test.each([
    ['removed', remove('/0'), (values) => values.shift()],
    ['given a key', add('/0/x', 1), (values) => (values[0].x = 1)],
    ['robbed of a map', replace('/0/user', 0), (values) => (values[0].user = 0)],
    ['moved', move('/0', '/-'), (values) => values.push(values.shift())],
  ])('orphans nothing when the record that defines its keys is %s', async (_, operation, edit) => {
    const records = new Encoder({ sequential: true });
    const foreign = Buffer.concat(events(20).map((value) => Buffer.from(records.encode(value))));
    const expected = events(20);
    edit(expected);
    for (const file of [newLog(events(20), { dictionary: true }), saved(newFile(), foreign)]) {
      await patchFile(file, [operation], SEQUENCE);
      const writer = createWriter(file, { mode: 'append' });
      writer.write(expected[5]);
      writer.close();
      expect(readSequence(file).value).toEqual([...expected, expected[5]]);
    }
  });

  test('stays compressed, with its summaries', async () => {
    const options = { summarize: ['n'] };
    const { output } = await compress(newLog(events(3000), options));
    fs.chmodSync(output, 0o640);
    await patchFile(output, patch, { ...SEQUENCE, frameSize: 1000 });
    expect(siblings(output)).toEqual(['log.cbor', 'log.cbor.zst']);
    expect(fs.statSync(output).mode & 0o777).toBe(0o640);
    expect(readSequence(output).compression.largestFrame).toBeLessThanOrEqual(1000);
    const plain = await decompress(output, newFile());
    const expected = await compress(newLog(patched(events(3000)), options), undefined, {
      frameSize: 1000,
    });
    expect(
      hexOf(plain.output) === hexOf((await decompress(expected.output, newFile())).output),
    ).toBe(true);
    expect(() => applyPatch(fs.readFileSync(output), [])).toThrow(coded('ERR_UNSUPPORTED'));
  });

  test('with wrong anchors is patched where its records really are', async () => {
    const values = range(64, (n) => (n < 16 ? [n] : n));
    const file = newLog(values, { checksums: false });
    // Two records become four, and later three become one, so only the anchors between them are wrong.
    const bytes = fs.readFileSync(file);
    bytes.set(fromHex('00 00 00 00'), 0);
    bytes.set(fromHex('82 10 11'), 32);
    const records = [...openSequence(bytes, { index: 'ignore' })];
    await patchFile(saved(file, bytes), [replace('/17', 'here')], SEQUENCE);
    expect(readSequence(file).value).toEqual(records.with(17, 'here'));
  });
});

describe('a document', () => {
  const value = { list: range(300), name: 'old' };

  test('keeps its mode and the link to it, and an open reader keeps the old one', async () => {
    const file = saved(newFile(), encodeIndexed(value));
    const link = newFile();
    fs.chmodSync(file, 0o604);
    fs.symlinkSync(file, link);
    const reader = openSequence(file);
    await patchFile(link, [replace('/name', 'the new one')], DOCUMENT);
    expect(readDocument(file)).toMatchObject({ nodes: 1, value: { name: 'the new one' } });
    expect(fs.statSync(file).mode & 0o777).toBe(0o604);
    expect(reader.at(0)).toEqual(value);
    reader.close();
  });

  test('may end in a long run of zeros', async () => {
    const zeros = new Uint8Array(2 ** 20 - 7);
    const file = saved(newFile(), encode([1, zeros]));
    await patchFile(file, [replace('/0', 2)], DOCUMENT);
    expect(fs.readFileSync(file).equals(encode([2, zeros]))).toBe(true);
  });
});

describe('nothing changes', () => {
  const edit = (file, options) => () =>
    patchFile(file, [remove('/0')], { ...SEQUENCE, ...options });

  test('if a later operation fails', () => {
    const file = newLog(events(9));
    const attempt = () => patchFile(file, [remove('/0'), check('/0/n', 0)], SEQUENCE);
    return expectUntouched(file, attempt, coded('ERR_TEST_FAILED', { file }));
  });

  test('without a kind, or with the wrong one', async () => {
    const file = newLog(events(9));
    await expectUntouched(file, () => patchFile(file, []), coded('ERR_INVALID_ARGUMENT'));
    await expectUntouched(file, edit(file, DOCUMENT), coded('ERR_TRAILING_DATA'));
  });

  test('while a writer has the file', async () => {
    const file = newLog(events(9));
    const writer = createWriter(file, { mode: 'append' });
    await expectUntouched(file, edit(file), coded('ERR_LOCKED'));
    writer.close();
  });

  test('if the log ends inside a record, or inside a zstd frame', async () => {
    const file = newLog(events(900), { stride: 0 });
    const { output } = await compress(file, undefined, { frameSize: 1000 });
    for (const cut of [file, output]) {
      fs.truncateSync(cut, (fs.statSync(cut).size >> 1) + 1);
      await expectUntouched(cut, edit(cut), coded('ERR_TRUNCATED'));
    }
  });

  test('if new checksums would hide damage', () => {
    const file = newLog(events(9), { checksums: true });
    const bytes = fs.readFileSync(file);
    bytes.write('USER', bytes.indexOf('user 5'));
    return expectUntouched(saved(file, bytes), edit(file), coded('ERR_DAMAGED'));
  });

  test('if the disk fails', () => {
    const file = newLog(events(9));
    const fsyncSync = () => {
      throw systemError('ENOSPC');
    };
    return expectUntouched(file, () => withDisk({ fsyncSync }, edit(file)), coded('ENOSPC'));
  });

  test('after an abort', () => {
    const file = newLog(events(9));
    return expectUntouched(file, edit(file, { signal: AbortSignal.abort('stop') }), 'stop');
  });
});

test('a sparse log of 5 GiB is patched and poked past 4 GiB, and stays sparse', async () => {
  const recipe = JSON.parse(fs.readFileSync(fixture('boring/large/seq-5gib.json'), 'utf8'));
  const file = newFile();
  const descriptor = fs.openSync(file, 'w');
  fs.ftruncateSync(descriptor, recipe.size);
  for (const { offset, hex } of recipe.segments)
    fs.writeSync(descriptor, fromHex(hex), { position: offset });
  fs.closeSync(descriptor);

  const reports = [];
  const patch = [replace('/0', 'first'), remove('/30'), add('/38/-', 'last')];
  await patchFile(file, patch, { ...SEQUENCE, onProgress: (report) => reports.push(report) });
  poke(file, [30], 200, SEQUENCE);

  const log = openSequence(file, { index: 'verify' });
  expect(log.info()).toMatchObject({ index: 'used', items: 39 });
  expect([0, 29, 30, 38].map((i) => log.at(i))).toEqual([
    'first',
    29,
    200,
    [...range(140), 'last'],
  ]);
  expect(log.cursor(30).offset).toBeGreaterThan(2 ** 32);
  expect(reports.at(-1).bytes).toBe(log.info().dataEnd);
  log.close();
  expect(fs.statSync(file).blocks * 512).toBeLessThan(2 ** 24);
});
