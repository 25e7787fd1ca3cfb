import {
  appendFileSync,
  readFileSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import {
  compress,
  createWriter,
  encode,
  encodeIndexed,
  openDocument,
  openSequence,
  seal,
} from 'cborseek';
import { goldenFiles } from '../support/boring.mjs';
import { coded, fromHex, range, scratch, toHex } from '../support/index.mjs';
import { readLog, records, writeLog } from './support.mjs';

const newFile = scratch();

function fileOf(...parts) {
  const file = newFile();
  writeFileSync(file, Buffer.concat(parts));
  return file;
}

const resealable = goldenFiles.filter(
  ({ frame, writer }) => frame && writer !== 'resealed-sequence',
);
test.each(resealable)("gives boring's $file", async ({ bytes, dataEnd, kind, offset, options }) => {
  const file = fileOf(bytes.subarray(0, dataEnd));
  const { stride, indexMin } = options;
  const result = await seal(file, {
    stride,
    indexMin,
    kind,
    offset,
    nodes: 'all',
    checksums: false,
  });
  expect(toHex(readFileSync(file))).toBe(toHex(bytes));
  expect(result).toMatchObject({ dataBytes: dataEnd, indexBytes: bytes.length - dataEnd });
});

describe('a log', () => {
  test('gets the frame that its writer would have given it', async () => {
    const values = records(0, 30_000);
    const file = writeLog(newFile(), values, { stride: 0 });
    const { size } = statSync(file);
    const progress = [];
    const result = await seal(file, { onProgress: (step) => progress.push(step) });
    expect(result).toEqual({
      items: 30_000,
      dataBytes: size,
      indexBytes: statSync(file).size - size,
    });
    expect(progress.at(-1)).toEqual({ bytes: size, total: size });
    expect(readFileSync(file).equals(readFileSync(writeLog(newFile(), values)))).toBe(true);
  });

  test('is not touched if it has that frame already, and gets another on request', async () => {
    const file = writeLog(newFile(), records(0, 100), { checksums: true });
    const { extensions } = readLog(file);
    utimesSync(file, 1, 1);
    await seal(file);
    expect(statSync(file).mtimeMs).toBe(1000);
    await seal(file, { stride: 2 });
    expect(readLog(file)).toMatchObject({ values: records(0, 100), stride: 2, extensions });
  });

  test('has its torn tail saved', async () => {
    const file = fileOf(fromHex('01020304 a1616d636162'));
    const torn = { file: `${file}.torn-4`, offset: 4, bytes: 6 };
    expect(await seal(file)).toMatchObject({ items: 4, torn });
    expect(toHex(readFileSync(torn.file))).toBe('a1616d636162');
    expect(readLog(file)).toMatchObject({ values: [1, 2, 3, 4], index: 'used' });
  });

  test('that is empty stays empty', async () => {
    expect(await seal(fileOf())).toEqual({ items: 0, dataBytes: 0, indexBytes: 0 });
  });

  test('may pass 4 GiB', async () => {
    const file = fileOf();
    for (const i of range(5)) {
      appendFileSync(file, fromHex(`0${i} 5a40000000`));
      truncateSync(file, statSync(file).size + 2 ** 30);
    }
    appendFileSync(file, encode('last'));
    expect((await seal(file, { stride: 2 })).items).toBe(11);
    const log = openSequence(writeLog(file, ['more'], { mode: 'append' }));
    expect([log.info().index, log.at(8), log.at(10), log.at(11)]).toEqual([
      'used',
      4,
      'last',
      'more',
    ]);
    log.close();
  });
});

describe('a document', () => {
  const value = { rows: records(0, 20_000) };

  test('gets the nodes of encodeIndexed, also after a seal that was cut short', async () => {
    const sealed = encodeIndexed(value);
    for (const bytes of [
      encode(value),
      sealed.subarray(0, encode(value).length + 5),
      sealed.subarray(0, -1),
    ]) {
      const file = fileOf(bytes);
      expect((await seal(file, { kind: 'document' })).items).toBe(1);
      expect(readFileSync(file).equals(sealed)).toBe(true);
      const document = openDocument(file, { index: 'verify' });
      expect(document.root.get('rows', -1, 'n').value()).toBe(19_999);
      document.close();
    }
  });
});

describe('sealing refuses, and leaves as it was', () => {
  async function expectRefusal(file, options, error) {
    const before = readFileSync(file);
    await expect(seal(file, options)).rejects.toEqual(error);
    expect(readFileSync(file)).toEqual(before);
  }

  test.each([
    ['damage', '01 fc 02', {}, 'ERR_MALFORMED'],
    ['a tail past maxTornBytes', '01 636162', { maxTornBytes: 2 }, 'ERR_DAMAGED'],
    ['JSON', '7b226e223a317d', {}, 'ERR_NOT_CBOR'],
    ['an offset past the end', '01', { offset: 2 }, 'ERR_INVALID_ARGUMENT'],
    ['a cut document', '830102', { kind: 'document' }, 'ERR_TRUNCATED'],
    ['an empty document', '', { kind: 'document' }, 'ERR_TRUNCATED'],
    ['a log as a document', '0102', { kind: 'document' }, 'ERR_TRAILING_DATA'],
  ])('%s', (_, hex, options, code) => {
    const file = fileOf(fromHex(hex));
    return expectRefusal(file, options, coded(code, { file }));
  });

  test('a compressed file', async () => {
    const { output } = await compress(writeLog(newFile(), records(0, 10)));
    await expectRefusal(output, {}, coded('ERR_UNSUPPORTED'));
  });

  test('a log that has a writer', async () => {
    const file = newFile();
    const writer = createWriter(file);
    await expectRefusal(file, {}, coded('ERR_LOCKED'));
    writer.close();
  });

  test('when it is aborted', async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort('stop') };
    await expectRefusal(fileOf(fromHex('0102030405')), options, 'stop');
  });

  test('a file that another program is still writing', async () => {
    const file = fileOf(fromHex('0102030405'));
    const onProgress = () => appendFileSync(file, fromHex('06'));
    await expect(seal(file, { onProgress })).rejects.toEqual(coded('ERR_FILE_CHANGED'));
    expect(toHex(readFileSync(file))).toMatch(/^0102030405(06)+$/);
  });
});
