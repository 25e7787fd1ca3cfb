import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { Arena, Fixed } from 'cborseek';
import { decode, Decimal, encode, FieldDictionary, openDocuments } from 'cborseek/cbson';
import { coded, range, scratch } from '../../support/index.mjs';
import { allSamples, bytesOf, expected, framed, names, samples } from './support.mjs';

const newFile = scratch();
const numbered = (count) => Buffer.concat(range(count, (n) => encode({ n }, names)));
const rootOf = (bytes, dictionary = names) => openDocuments(bytes, dictionary).cursor(0);

function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}

function rebuild(cursor) {
  if (cursor.type !== 'document' && cursor.type !== 'array') return cursor.value();
  const entries = [...cursor.entries()].map(([key, child]) => {
    expect(cursor.get(key).offset).toBe(child.offset);
    expect(cursor.path(`/${key}`).offset).toBe(child.offset);
    return [key, rebuild(child)];
  });
  expect(cursor.length).toBe(entries.length);
  return cursor.type === 'array' ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

describe('documents', () => {
  test("BLite's read the same as values and through cursors", () => {
    const documents = openDocuments(fileOf(allSamples), names);
    const values = samples.map((sample) => expected(sample));
    expect([...documents]).toStrictEqual(values);
    expect([...documents.cursors()].map(rebuild)).toStrictEqual(values);
    expect([...documents.cursors()].map((root) => Buffer.from(root.raw()))).toEqual(
      samples.map(bytesOf),
    );
    expect(documents.info()).toEqual({ items: 13, dataBytes: allSamples.length });
    documents.close();
  });

  test('any position is found from any other', async () => {
    const documents = openDocuments(numbered(100), names);
    const positions = range(300, (i) => (i * i * 37) % 100);
    expect(positions.map((n) => documents.at(n).n)).toEqual(positions);
    expect([documents.at(-1), documents.at(100), documents.at(-101)]).toEqual([
      { n: 99 },
      undefined,
      undefined,
    ]);
    expect([...documents.values({ start: 15, end: 17, reverse: true })]).toEqual([
      { n: 16 },
      { n: 15 },
    ]);

    const fresh = openDocuments(numbered(100), names);
    await fresh.ready();
    expect([fresh.length, fresh.at(57).n]).toEqual([100, 57]);
    expect([...openDocuments(fileOf(''), names)]).toEqual([]);
  });

  test('one that is cut off is an error until the rest comes', () => {
    const dictionaryFile = newFile();
    const writer = FieldDictionary.open(dictionaryFile);
    const file = fileOf(numbered(20));
    const documents = openDocuments(file, FieldDictionary.load(dictionaryFile));
    const early = documents.cursor(3);
    const late = encode({ late: 1 }, writer, { addNames: true });
    writer.close();

    appendFileSync(file, late.subarray(0, 7));
    expect(documents.length).toBe(20);
    documents.refresh();
    const damage = coded('ERR_TRUNCATED', { file, item: 20, offset: 240 });
    expect(() => documents.length).toThrow(damage);
    expect(() => [...documents]).toThrow(damage);
    expect(documents.info()).toEqual({ items: 20, dataBytes: 240, damage });
    expect(documents.at(19)).toEqual({ n: 19 });

    appendFileSync(file, late.subarray(7));
    documents.refresh();
    expect([documents.cursor(-1).get('late').value(), early.value()]).toEqual([1, { n: 3 }]);
    documents.close();
  });

  test('bad content costs only the value that has it', () => {
    const file = fileOf(Buffer.concat([numbered(1), framed('0a e703 08 6500 01'), numbered(1)]));
    const documents = openDocuments(file, names);
    expect(() => documents.at(1)).toThrow(coded('ERR_UNKNOWN_NAME', { file, item: 1, offset: 16 }));
    expect(() => [...documents.cursor(1).keys()]).toThrow(coded('ERR_UNKNOWN_NAME'));
    expect([documents.cursor(1).get('_id').value(), documents.at(2)]).toEqual([true, { n: 0 }]);
    documents.close();
  });

  test.each(['{"_id": 1}', '\ufeff{"_id": 1}'])('%j is called text', (text) => {
    expect(() => openDocuments(fileOf(text), names)).toThrow(/text, not C-BSON/);
  });

  test('closing, also through an arena or during a scan, ends every cursor', async () => {
    const arena = new Arena();
    const documents = openDocuments(fileOf(numbered(5000)), names, { arena });
    const root = documents.cursor(0);
    const scan = documents.ready();
    arena.close();
    documents.close();
    await scan;
    const calls = [
      () => documents.length,
      () => documents.at(0),
      () => root.type,
      () => root.get('nope'),
      () => root.value(),
    ];
    for (const call of calls) expect(call).toThrow(coded('ERR_CLOSED'));
    expect(() => openDocuments(numbered(1), names, { arena })).toThrow(coded('ERR_CLOSED'));
  });

  const onPosix = process.platform === 'win32' ? test.skip : test;
  onPosix.each([0, 59_990])(
    'a file that is cut to %i bytes under the mapping is an error',
    (size) => {
      const file = fileOf(numbered(5000));
      const documents = openDocuments(file, names);
      const last = documents.cursor(-1).get('n');
      truncateSync(file, size);
      for (const call of [() => last.asInt32(), () => documents.at(-1), () => documents.refresh()])
        expect(call).toThrow(coded('ERR_FILE_CHANGED', { file }));
      documents.close();
    },
  );
});

describe('a cursor', () => {
  test('follows names in any case, positions and dotted names', () => {
    const dictionary = new FieldDictionary();
    const value = { 'id.Host': 'é', id: { host: 1, port: [1, { ΟΔΟΣ: 2 }] } };
    const root = rootOf(encode(value, dictionary, { addNames: true }), dictionary);
    expect(root.path('ID.host')).toMatchObject({ type: 'string', length: 2, byteLength: 7 });
    expect(root.path('id.port.-1.ΟΔΟΣ').value()).toBe(2);
    expect(root.get('ID', 'port', -2).value()).toBe(1);
    for (const steps of [
      ['nope'],
      ['_id'],
      [0],
      ['id', 'port', 2],
      ['id', 'port', -3],
      ['id', 'host', 'id'],
    ])
      expect(root.get(...steps)).toBeUndefined();
    expect([...root.get('id', 'host')]).toEqual([]);
    expect(() => root.get(1.5)).toThrow(coded('ERR_INVALID_ARGUMENT'));
  });

  test('jumps by the offset table, and refuses a wrong slot', () => {
    const pastBadType = framed('cb 01 6500 0d00 66 6600 08 6500 01');
    expect(() => decode(pastBadType, names)).toThrow(coded('ERR_MALFORMED'));
    expect(rootOf(pastBadType).get('_id').value()).toBe(true);
    for (const slot of ['0a00', '0000', '0d00', 'f0ff'])
      expect(() => rootOf(framed(`cb 01 6500 ${slot} 0a 6600`)).get('_id')).toThrow(/offset table/);
  });

  test('reaches both values of a repeated id', () => {
    const root = rootOf(framed('08 6500 01 08 6500 00'));
    expect(root.get('_id').value()).toBe(true);
    expect([...root].map((child) => child.value())).toEqual([true, false]);
  });

  const RANGE = 'ERR_OUT_OF_RANGE';
  const TYPE = 'ERR_WRONG_TYPE';
  test.each([
    [7, 7, 7n, 7],
    [-2.9, -2, -2n, -2.9],
    [-0.5, 0, 0n, -0.5],
    [-(2n ** 31n), -(2 ** 31), -(2n ** 31n), -(2 ** 31)],
    [2n ** 31n, RANGE, 2n ** 31n, 2 ** 31],
    [2n ** 63n - 1n, RANGE, 2n ** 63n - 1n, 2 ** 63],
    [new Fixed(2 ** 63, 'float64'), RANGE, RANGE, 2 ** 63],
    [NaN, RANGE, RANGE, NaN],
    ['7', TYPE, TYPE, TYPE],
    [new Decimal(7n), TYPE, TYPE, TYPE],
  ])('coerces number %#', (n, ...results) => {
    const field = rootOf(encode({ n }, names)).get('n');
    const outcomes = ['asInt32', 'asInt64', 'asDouble'].map((read) => {
      try {
        return field[read]();
      } catch ({ code }) {
        return code;
      }
    });
    expect(outcomes).toEqual(results);
  });
});
