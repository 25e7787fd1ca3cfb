import { mkdirSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { buildIndex, encode, openSequence } from 'cborseek';
import { coded, fromHex, range, scratch } from '../support/index.mjs';

const newFile = scratch();
const records = range(100, (n) => ({ n, text: 'x'.repeat(n) }));
const plain = Buffer.concat(records.map((record) => encode(record)));

function saved(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}

describe.each([
  ['sealed', buildIndex(plain)],
  ['at stride 1', buildIndex(plain, { stride: 1 })],
  ['with one anchor', buildIndex(plain, { stride: 1000 })],
  ['with no index', plain],
  ['with a torn tail', Buffer.concat([plain, fromHex('a2616e')])],
])('a log that is %s', (_, bytes) => {
  const log = openSequence(pathToFileURL(saved(bytes)));
  afterAll(() => log.close());

  test('reads like an array', () => {
    for (const i of [0, 99, 50, 49, 16, 15, 100, -1, -100, -101, 2 ** 40])
      expect(log.at(i)).toEqual(records.at(i));
    expect([log.length, [...log]]).toEqual([100, records]);
  });

  test.each([
    { start: 10, end: 40 },
    { start: -5 },
    { end: -95 },
    { start: 90, end: 500 },
    { start: 7, end: 3 },
    { start: -500 },
  ])('gives the range %j both ways', ({ start, end }) => {
    expect([...log.values({ start, end })]).toEqual(records.slice(start, end));
    const backwards = [...log.cursors({ start, end, reverse: true })].map((cursor) =>
      cursor.value(),
    );
    expect(backwards).toEqual(records.slice(start, end).reverse());
  });
});

test('info() reports a torn tail', () => {
  const file = saved(Buffer.concat([plain, fromHex('a2616e')]));
  expect(openSequence(file).info()).toMatchObject({
    file,
    sealed: false,
    index: 'none',
    items: 100,
    tornBytes: 3,
  });
});

test('an index that belongs to other data is refused, and its frame is still no item', () => {
  const bytes = buildIndex(plain);
  bytes[bytes.indexOf(fromHex('d84e4464000000')) + 3] = 99;
  const log = openSequence(bytes);
  expect(log.info()).toMatchObject({ sealed: true, index: 'refused', refusal: expect.any(String) });
  expect([...log]).toEqual(records);
});

test('damage is named, and costs no record before it', () => {
  const file = saved(Buffer.concat([plain, fromHex('1c'), plain]));
  const log = openSequence(file);
  const error = coded('ERR_MALFORMED', { file, offset: plain.length, item: 100 });
  expect([...log.values({ end: 100 })]).toEqual(records);
  expect(() => log.length).toThrow(error);
  expect(() => [...log]).toThrow(error);
  expect(log.info()).toMatchObject({
    items: 100,
    damage: { code: 'ERR_MALFORMED', offset: plain.length },
  });
});

test('an error in a record names the record', () => {
  const log = openSequence(buildIndex(Buffer.concat([plain, fromHex('8162c181 c26161'), plain])));
  expect(() => log.at(100)).toThrow(
    coded('ERR_INVALID_UTF8', { item: 100, offset: plain.length + 1 }),
  );
  expect(() => log.at(101)).toThrow(coded('ERR_BAD_TAG_CONTENT', { offset: plain.length + 4 }));
  expect(log.at(102)).toEqual(records[0]);
});

test('ready() scans off the event loop, reports progress and can be aborted', async () => {
  const file = saved(Buffer.concat(Array(1000).fill(plain)));
  const log = openSequence(file);
  await expect(log.ready({ signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
  const reports = [];
  await log.ready({ onProgress: (progress) => reports.push(progress) });
  expect(reports.at(-1)).toEqual({ bytes: 1000 * plain.length, total: 1000 * plain.length });
  expect(log.length).toBe(100_000);
  log.close();
});

test('an empty file is an empty log', () => expect([...openSequence(saved(''))]).toEqual([]));

test.each([
  ['JSON', '{"a":1}\n{"a":2}\n'],
  ['JSON', '\ufeff[\r\n  1\r\n]'],
  ['gzip', gzipSync(plain)],
])('%s opened by mistake is named', (format, bytes) => {
  const file = saved(bytes);
  expect(() => openSequence(file)).toThrow(
    coded('ERR_NOT_CBOR', { file, message: expect.stringContaining(format) }),
  );
});

test('a directory, a missing file and bad arguments are named', () => {
  const folder = newFile();
  mkdirSync(folder);
  expect(() => openSequence(folder)).toThrow('this is a directory');
  expect(() => openSequence(newFile())).toThrow(coded('ENOENT'));
  for (const misuse of [
    () => openSequence(5),
    () => openSequence(plain, { index: 'yes' }),
    () => openSequence(plain).at(0.5),
  ]) {
    expect(misuse).toThrow(coded('ERR_INVALID_ARGUMENT'));
  }
});
