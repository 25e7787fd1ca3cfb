import { deepStrictEqual } from 'node:assert/strict';
import { closeSync, ftruncateSync, openSync, readFileSync, truncateSync, writeSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import {
  buildIndex,
  createWriter,
  decode,
  decodeSequence,
  encode,
  encodeIndexed,
  encodeStream,
  openDocument,
  openSequence,
} from 'cborseek';
import { goldenFiles } from '../support/boring.mjs';
import { fixture, fromHex, range, scratch, splitOptions, toHex } from '../support/index.mjs';
import { checkCursor } from '../support/walk.mjs';

const newFile = scratch();
const MODES = ['trust', 'verify', 'ignore'];
const where = (test) => goldenFiles.filter(test).map((golden) => [golden.file, golden]);

function expectIndex(info, { frame, dataEnd }, index) {
  const used = frame !== null && index !== 'ignore';
  expect(info).toMatchObject({
    dataEnd,
    sealed: frame !== null,
    index: used ? 'used' : frame ? 'ignored' : 'none',
    nodes: used ? frame.containers.filter((offset) => offset >= 0).length : 0,
  });
}

test('all 45 golden files are here', () => expect(goldenFiles).toHaveLength(45));

describe.each(where(({ kind }) => kind === 'document'))('%s', (_, golden) => {
  test.each(MODES)('navigates with index: %s', (index) => {
    const document = openDocument(golden.path, { index, offset: golden.offset });
    expectIndex(document.info(), golden, index);
    checkCursor(document.root, golden.value);
    expect(document.root.byteLength).toBe(golden.dataEnd - golden.offset);
    document.close();
  });

  if (golden.offset === 0)
    test('decodes', () => deepStrictEqual(decode(golden.bytes), golden.value));
});

describe.each(where(({ kind }) => kind === 'sequence'))('%s', (_, golden) => {
  test.each(MODES)('seeks with index: %s', (index) => {
    const log = openSequence(golden.path, { index });
    expectIndex(log.info(), golden, index);
    expect(log.length).toBe(golden.items);
    deepStrictEqual([...log], golden.value);
    deepStrictEqual([...log.values({ reverse: true })], golden.value.toReversed());
    golden.value.forEach((item, i) => checkCursor(log.cursor(i), item));
    expect(log.cursor(golden.items)).toBeUndefined();
    log.close();
  });

  test('decodes', () => deepStrictEqual([...decodeSequence(golden.bytes)], golden.value));
});

describe("writing gives boring's bytes", () => {
  const plainFrom = (writer) => where((golden) => golden.plainJson && golden.writer === writer);

  test.each(plainFrom('indexed'))('encodeIndexed: %s', (_, { value, options, bytes }) => {
    expect(toHex(encodeIndexed(value, { ...options, checksums: false }))).toBe(toHex(bytes));
  });

  test.each(plainFrom('plain'))('encode: %s', (_, { value, options, bytes }) => {
    expect(toHex(encode(value, splitOptions(options).encoding))).toBe(toHex(bytes));
  });

  test.each(plainFrom('sequence'))('createWriter and encodeStream: %s', async (_, golden) => {
    const options = { ...golden.options, nodes: 'all', checksums: false };
    const file = newFile();
    const writer = createWriter(file, options);
    for (const item of golden.value) writer.write(item);
    writer.close();
    expect(toHex(readFileSync(file))).toBe(toHex(golden.bytes));
    expect(toHex(await buffer(encodeStream(golden.value, { ...options, index: true })))).toBe(
      toHex(golden.bytes),
    );
  });

  const resealable = ({ frame, writer }) => frame && writer !== 'resealed-sequence';
  test.each(where(resealable))('buildIndex: %s', (_, { bytes, dataEnd, kind, offset, options }) => {
    const request = {
      ...splitOptions(options).indexing,
      kind,
      offset,
      nodes: 'all',
      checksums: false,
    };
    expect(toHex(buildIndex(bytes.subarray(0, dataEnd), request))).toBe(toHex(bytes));
    expect(toHex(buildIndex(bytes, request))).toBe(toHex(bytes));
  });
});

describe('the sparse 5 GiB sequence', () => {
  const recipe = JSON.parse(readFileSync(fixture('boring/large/seq-5gib.json'), 'utf8'));
  const file = newFile();

  beforeAll(() => {
    const descriptor = openSync(file, 'w');
    ftruncateSync(descriptor, recipe.size);
    for (const { offset, hex } of recipe.segments)
      writeSync(descriptor, fromHex(hex), { position: offset });
    closeSync(descriptor);
  });

  function expectItems(log) {
    expect(log.length).toBe(40);
    for (const i of range(39)) {
      if ([1, 2, 3, 20, 21].includes(i))
        expect(log.cursor(i).view({ mapped: true })).toHaveLength(2 ** 30);
      else expect(log.at(i)).toBe(i);
    }
    expect(log.at(-1)).toEqual(range(140));
    expect(log.cursor(-1).get(139).offset).toBe(recipe.dataEnd - 2);
    log.close();
  }

  test.each(MODES)('reads with index: %s', (index) => {
    const log = openSequence(file, { index });
    expectIndex(log.info(), recipe, index);
    expectItems(log);
  });

  test('reads without its frame', () => {
    truncateSync(file, recipe.dataEnd);
    expectItems(openSequence(file));
  });
});
