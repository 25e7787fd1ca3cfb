import { deepStrictEqual } from 'node:assert/strict';
import { readFileSync, statSync, truncateSync } from 'node:fs';
import { decodeMultiple, Decoder } from 'cbor-x';
import fc from 'fast-check';
import {
  createWriter,
  decodeSequence,
  encode,
  openDataset,
  openSequence,
  Raw,
  verify,
} from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { anyValue } from '../../support/arbitraries.mjs';
import { coded, fromHex, range, scratch, seeded, toHex } from '../../support/index.mjs';
import { checkCursor } from '../../support/walk.mjs';

const newFile = scratch();
const events = range(2000, event);

function write(records, options, file = newFile()) {
  const writer = createWriter(file, { dictionary: true, ...options });
  for (const record of records) writer.write(record);
  writer.close();
  return file;
}

const hexOf = (records) => toHex(readFileSync(write(records, { stride: 0 })));
const occurrences = (file, text) => readFileSync(file, 'latin1').split(text).length - 1;

test('a key set is defined by the first map that has it, before the maps inside that', () => {
  expect(hexOf([{ a: 1 }, { a: 2 }])).toBe('d9dfff8319e00081616101' + 'd9e0008102');
  expect(hexOf([{ a: { a: 1 } }])).toBe('d9dfff8319e000816161' + 'd9e0008101');
});

test('names keep their case and their order', () => {
  const records = [
    { Id: 1, id: 2 },
    { id: 3, Id: 4 },
  ];
  expect([...openSequence(write(records))].map(Object.entries)).toEqual(
    records.map(Object.entries),
  );
});

test.each([
  ['keys that are not text', 'a10102'],
  ['a repeated key', 'a2616101616102'],
  ['a key that is not UTF-8', 'a161ff01'],
  ['an indefinite length', 'bf616101ff'],
  ['a tag around it', 'd90103a1616101'],
])('a map with %s is written as it is', (_, hex) => {
  expect(hexOf([new Raw(fromHex(hex))])).toBe(hex);
});

test('once the table is full, further maps are written in full and no id is reused', () => {
  const records = range(600, (i) => ({ [`key${i % 300}`]: i }));
  const file = write(records);
  const log = openSequence(file);
  expect([...log.values({ reverse: true })]).toEqual(records.toReversed());
  expect(occurrences(file, '\xd9\xdf\xff')).toBe(256);
  expect(log.cursor(599).byteLength).toBe(encode(records[599]).length);
});

test('a value that fails to encode defines nothing', () => {
  const file = newFile();
  const writer = createWriter(file, { dictionary: true, stride: 0 });
  expect(() => writer.write({ lost: { b: 1 }, then: () => {} })).toThrow(coded('ERR_UNENCODABLE'));
  writer.write({ a: 1 });
  writer.close();
  expect(toHex(readFileSync(file))).toBe(hexOf([{ a: 1 }]));
});

test('cbor-x reads our logs', () => {
  const records = [...events, {}, { empty: {} }];
  const bytes = readFileSync(write(records, { stride: 0 }));
  expect(new Decoder({ int64AsNumber: true }).decodeMultiple(bytes)).toEqual(records);
  expect(decodeMultiple(readFileSync(write([{ a: 1 }, { a: 2 }]))).slice(0, 2)).toEqual([
    { a: 1 },
    { a: 2 },
  ]);
});

test('a seek takes its names from the frame, and without one from a scan', () => {
  const file = write(events);
  const { dataEnd } = openSequence(file).info();
  const bytes = readFileSync(file);
  // No scan could get past this.
  bytes.fill(0xfc, 2000, 3000);
  expect(openSequence(bytes).at(-1)).toEqual(events.at(-1));
  truncateSync(file, dataEnd);
  expect(openSequence(file).at(-1)).toEqual(events.at(-1));
});

test.each([true, false])('append goes on with the same ids (sealed: %s)', async (sealed) => {
  const file = write(events.slice(0, 1000));
  if (!sealed) truncateSync(file, openSequence(file).info().dataEnd);
  write(events.slice(1000), { mode: 'append' }, file);
  expect(readFileSync(file).equals(readFileSync(write(events)))).toBe(true);
  expect((await verify(file)).ok).toBe(true);
});

test('each segment of a rotated log has its own definitions', () => {
  const log = write(events, { rotate: { items: 300 } });
  const dataset = openDataset(log);
  expect([...dataset.values({ reverse: true })]).toEqual(events.toReversed());
  expect(openSequence(dataset.locate(1999).file).at(0)).toEqual(events[1800]);
});

test('a cursor is written without the ids of the log that it came from', () => {
  const source = openSequence(write(events));
  const copy = write([{ other: 1 }, ...source.cursors({ start: 1500 })]);
  expect([...openSequence(copy)]).toEqual([{ other: 1 }, ...events.slice(1500)]);
  expect(toHex(source.cursor(7).raw())).toBe(toHex(encode(events[7])));
});

test('the events take a quarter less room', () => {
  expect(
    statSync(write(events)).size / statSync(write(events, { dictionary: false })).size,
  ).toBeLessThan(0.75);
});

test('any values read back the same, through cursors, with the index and without', () => {
  const options = fc.record({
    shapes: fc.boolean(),
    shapedMaps: fc.boolean(),
    stride: fc.constantFrom(0, 1, 3),
    nodes: fc.constant('all'),
  });
  const property = fc.property(
    fc.array(anyValue, { minLength: 1, maxLength: 4 }),
    options,
    (some, more) => {
      const records = [...some, ...some];
      const bytes = readFileSync(write(records, more));
      deepStrictEqual([...decodeSequence(bytes)], records);
      for (const index of ['verify', 'ignore']) {
        const log = openSequence(bytes, { index });
        deepStrictEqual(log.info().refusal, undefined);
        checkCursor(log.cursor(-1), records.at(-1));
        log.close();
      }
    },
  );
  fc.assert(property, seeded(100));
});
