import { createReadStream, createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { decodeSequence, decodeStream, encode, encodeStream, openSequence } from 'cborseek';
import { coded, fromHex, range, scratch } from '../support/index.mjs';

const newFile = scratch();

async function drain(iterable) {
  const items = [];
  try {
    for await (const item of iterable) items.push(item);
  } catch (error) {
    return { items, error };
  }
  return { items };
}

const values = [
  1,
  { m: 'abc', list: [1.5, null, 'é'] },
  'x'.repeat(300),
  undefined,
  [[], {}],
  new Date(5),
];
const sealed = async () =>
  Buffer.concat((await drain(encodeStream(values, { index: true }))).items);
const splitAt = (bytes, at) => drain(decodeStream([bytes.subarray(0, at), bytes.subarray(at)]));

test('any chunking gives the same items, and never the frame', async () => {
  const bytes = await sealed();
  for (const at of range(bytes.length + 1))
    expect(await splitAt(bytes, at)).toEqual({ items: values });
  expect(await drain(decodeStream([...bytes].map((byte) => Uint8Array.of(byte))))).toEqual({
    items: values,
  });
});

test('a record definition may be split anywhere', async () => {
  const bytes = fromHex('d9dfff8319e00081616101 d9e0008102');
  for (const at of range(bytes.length))
    expect(await splitAt(bytes, at)).toEqual({ items: [{ a: 1 }, { a: 2 }] });
});

test('a cut is told from a clean end and from a syntax error', async () => {
  expect(await drain(decodeSequence(fromHex('01 a1616d636162')))).toEqual({
    items: [1],
    error: coded('ERR_TRUNCATED', { offset: 1, item: 1 }),
  });
  expect(await drain(decodeSequence(fromHex('01 1c')))).toEqual({
    items: [1],
    error: coded('ERR_MALFORMED'),
  });

  const bytes = await sealed();
  const ends = values.map(
    (_, i) => Buffer.concat(values.slice(0, i + 1).map((value) => encode(value))).length,
  );
  for (const at of range(bytes.length)) {
    const { items, error } = await drain(decodeStream([bytes.subarray(0, at)]));
    expect(items).toEqual(values.slice(0, ends.filter((end) => end <= at).length));
    expect(error?.code).toBe(at === 0 || ends.includes(at) ? undefined : 'ERR_TRUNCATED');
  }
});

test('an item that claims too much is refused before its bytes come', async () => {
  function* endless() {
    yield fromHex('5b0000010000000000');
    for (;;) yield new Uint8Array(1024);
  }
  expect((await drain(decodeStream(endless()))).error).toEqual(coded('ERR_LIMIT'));
});

test('both fit stream.pipeline, and seal what they write', async () => {
  const file = newFile();
  const records = range(20_000, (n) => ({ n }));
  await pipeline(
    Readable.from(records),
    (source) => encodeStream(source, { index: true }),
    createWriteStream(file),
  );
  const log = openSequence(file, { index: 'verify' });
  expect(log.info()).toMatchObject({ index: 'used', items: 20_000 });
  log.close();
  expect(await pipeline(createReadStream(file), decodeStream, drain)).toEqual({ items: records });
});

test('the values before one that cannot be encoded are not lost', async () => {
  const { items, error } = await drain(encodeStream([1, 2, [() => 3]]));
  expect([...Buffer.concat(items)]).toEqual([1, 2]);
  expect(error).toEqual(coded('ERR_UNENCODABLE'));
});

test('sequences refuse stringref, and read items that bring their own namespace', async () => {
  expect((await drain(encodeStream([1], { stringref: true }))).error).toEqual(
    coded('ERR_INVALID_ARGUMENT'),
  );
  const items = [
    ['abc', 'abc'],
    ['xyz', 'abc', 'xyz', 'abc'],
  ];
  const bytes = Buffer.concat(items.map((item) => encode(item, { stringref: true })));
  expect([...decodeSequence(bytes)]).toEqual(items);
  const log = openSequence(bytes);
  expect([log.cursor(1).get(2).value(), log.cursor(0).get(1).value()]).toEqual(['xyz', 'abc']);
});

test('JSON is named as such', () => {
  expect(() => [...decodeSequence(Buffer.from('{"a":1}\n'))]).toThrow(coded('ERR_NOT_CBOR'));
});
