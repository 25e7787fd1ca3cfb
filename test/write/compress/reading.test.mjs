import { deepStrictEqual } from 'node:assert/strict';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { buildIndex, compress, decodeSequence, encode, openSequence } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { coded, fixture, range, scratch } from '../../support/index.mjs';
import { flipped, readSeekTable, seekTable, skippable, zstd } from '../../support/zstd.mjs';

const path = scratch();
const sample = (name) => fixture('zstd-seekable', name);
const plain = readFileSync(sample('records.cbor'));
const records = [...decodeSequence(plain)];
const foreign = readFileSync(sample('records-1k-checksums.cbor.zst'));

const events = range(1000, event);
const sealed = Buffer.from(buildIndex(Buffer.concat(events.map((record) => encode(record)))));
const offsets = [...openSequence(sealed).cursors()].map((cursor) => cursor.offset);
const itemAt = (offset) => offsets.findLastIndex((start) => start <= offset);
writeFileSync(path('events.cbor'), sealed);
const ours = readFileSync(
  (await compress(path('events.cbor'), undefined, { frameSize: 8192 })).output,
);
const { frames, tableAt } = readSeekTable(ours);

const readsAs = (source, expected) => deepStrictEqual([...openSequence(source)], expected);
const badCompression = (text, fields) =>
  coded('ERR_BAD_COMPRESSION', { message: expect.stringContaining(text), ...fields });

function withWord(bytes, at, value) {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(value, at);
  return copy;
}

describe('files of other writers', () => {
  test.each([
    ['records-1k-checksums.cbor.zst', 16, 1024],
    ['records-1k-no-checksums.cbor.zst', 16, 1024],
    ['records-4k-checksums.cbor.zst', 4, 4096],
  ])('%s reads as its content, from a file and from memory', (name, count, largestFrame) => {
    const bytes = readFileSync(sample(name));
    for (const source of [sample(name), bytes]) {
      const log = openSequence(source);
      expect(log.cursor(60).get('samples').length).toBe(900);
      deepStrictEqual([...log.values({ reverse: true })], records.toReversed());
      expect(log.info()).toMatchObject({ items: 150, size: plain.length, index: 'none' });
      expect(log.info().compression).toEqual({
        size: bytes.length,
        frames: count,
        largestFrame,
        seekTable: true,
        seekable: true,
        truncated: false,
      });
    }
  });

  test('an ordinary .zst is read, and info says what would make it seekable', () => {
    const log = openSequence(zstd(sealed));
    deepStrictEqual([...log], events);
    expect(log.info()).toMatchObject({
      index: 'used',
      compression: { seekable: false, advice: expect.stringContaining('compress') },
    });
  });

  test('joined files give the records of all, whether or not they had tables', () => {
    readsAs(Buffer.concat([zstd(plain), zstd(plain)]), [...records, ...records]);
    readsAs(Buffer.concat([foreign, foreign]), [...records, ...records]);
  });

  test('skippable and empty frames are passed over, listed or not', () => {
    const note = skippable(Buffer.from('a note'));
    const [head, tail] = [plain.subarray(0, 999), plain.subarray(999)];
    const parts = [note, zstd(head), note, zstd(''), zstd(tail), zstd('')];
    const sizes = [0, head.length, 0, 0, tail.length, 0];
    const entries = parts.map((part, i) => [part.length, sizes[i]]);
    readsAs(Buffer.concat([...parts, seekTable(entries)]), records);
    readsAs(Buffer.concat([...parts, seekTable(entries.slice(1))]), records);
    readsAs(seekTable([]), []);
  });

  test('a byte string that starts as a skippable frame does is still CBOR', () => {
    const lookalike = Uint8Array.of(0x2a, 0x4d, 0x18, 9, 0, 0, 0, ...range(9));
    readsAs(encode(lookalike), [lookalike]);
  });

  test('compressed JSON is named as JSON', () => {
    expect(() => openSequence(zstd('{"a":1}\n'))).toThrow(coded('ERR_NOT_CBOR'));
  });
});

describe('a frame larger than the cache', () => {
  const record = (i) => ({ i, text: `${i} `.padEnd(40_000, 'abc') });
  const content = Buffer.concat(range(1000, (i) => encode(record(i))));
  const frame = zstd(content, '-1');
  const listed = (bytes) => Buffer.concat([bytes, seekTable([[bytes.length, content.length]])]);

  test.each([
    ['alone', frame],
    ['in a table', listed(frame)],
  ])('is read in any order, %s', (_, bytes) => {
    const log = openSequence(bytes);
    for (const i of [999, 0, 500, 26, 998, 1, 700]) deepStrictEqual(log.at(i), record(i));
    expect(log.info()).toMatchObject({ items: 1000, compression: { frames: 1, seekable: false } });
  });

  test('gives the records before a cut', () => {
    const log = openSequence(frame.subarray(0, frame.length >> 1));
    const { items } = log.info();
    expect(items).toBeGreaterThan(400);
    deepStrictEqual(log.at(items - 1), record(items - 1));
    expect(() => log.length).toThrow(coded('ERR_TRUNCATED'));
    expect(log.info().compression).toMatchObject({ truncated: true });
  });

  test('gives nothing if its checksum fails', () => {
    const bytes = listed(flipped(frame, frame.length - 1));
    expect(() => openSequence(bytes).at(0)).toThrow(badCompression('checksum'));
  });
});

describe('a lost seek table', () => {
  test.each([
    ['absent', ours.subarray(0, tableAt)],
    ['cut', ours.subarray(0, -3)],
    ['cut in its magic', ours.subarray(0, tableAt + 2)],
    ['followed by zeros', Buffer.concat([ours, Buffer.alloc(100)])],
  ])('is rebuilt from the frames when %s', (_, bytes) => {
    readsAs(bytes, events);
    expect(openSequence(bytes).info()).toMatchObject({
      index: 'used',
      compression: { seekTable: false, truncated: false },
    });
  });

  test('is rebuilt from frames that state no size', () => {
    readsAs(foreign.subarray(0, readSeekTable(foreign).tableAt), records);
  });

  test.each([2, 100])('with a frame cut at byte %i leaves the whole ones', (within) => {
    const bytes = ours.subarray(0, frames[5].at + within);
    const [log, end] = [openSequence(bytes), itemAt(frames[5].begin)];
    deepStrictEqual([...log.values({ end })], events.slice(0, end));
    expect(() => [...log]).toThrow(coded('ERR_TRUNCATED', { item: end }));
    expect(log.info().compression.truncated).toBe(true);
  });

  test.each([0, 8])('does not hide a frame whose byte %i is damaged', (within) => {
    const log = openSequence(flipped(ours, frames[5].at + within).subarray(0, tableAt));
    const first = itemAt(frames[5].begin);
    deepStrictEqual(log.at(first - 1), events[first - 1]);
    expect(() => log.at(first)).toThrow(coded('ERR_BAD_COMPRESSION', { item: first }));
  });
});

describe('a seek table that disagrees with the file', () => {
  const { entryAt, stored, begin, end } = frames[2];

  test.each([
    ['a count of ffffffff', ours.length - 9, 0xffffffff],
    ['a count that is one short', ours.length - 9, frames.length - 1],
    ['a frame longer than the file', entryAt, 0xffffffff],
    ['a frame that claims 4 GiB', entryAt + 4, 0xffffffff],
    ['reserved bits', ours.length - 8, 0x04000000],
  ])('is refused for %s', (_, at, value) => {
    expect(() => openSequence(withWord(ours, at, value))).toThrow(badCompression('seek table'));
  });

  test.each([1, -1, stored * 20_000])('fails at a frame whose size is out by %i', (error) => {
    const log = openSequence(withWord(ours, entryAt + 4, end - begin + error));
    deepStrictEqual(log.at(0), events[0]);
    expect(() => log.length).toThrow(badCompression('size is not the one stated'));
  });
});

describe('a damaged frame', () => {
  const lastOfData = frames.length - 2;

  test.each([0, 3, lastOfData])('number %i names the items lost, and spares the rest', (number) => {
    const { at, stored, begin, end } = frames[number];
    const [first, last] = [itemAt(begin), itemAt(end - 1)];
    const log = openSequence(flipped(ours, at + (stored >> 1)));
    const lost = badCompression(`items ${first} to ${last} are lost`, {
      item: first,
      offset: begin,
    });
    expect(log.length).toBe(1000);
    for (const [i, expected] of events.entries()) {
      if (i < first || i > last) deepStrictEqual(log.at(i), expected);
      else expect(() => log.at(i)).toThrow(lost);
    }
  });

  test('that held the index leaves every record to a scan', () => {
    const log = openSequence(flipped(ours, tableAt - 1));
    deepStrictEqual(log.at(999), events[999]);
    expect(log.info()).toMatchObject({
      index: 'refused',
      items: 1000,
      damage: { code: 'ERR_BAD_COMPRESSION' },
    });
  });

  test("is caught by the table's checksum, and stops a scan", () => {
    const log = openSequence(flipped(foreign, readSeekTable(foreign).frames[3].entryAt + 8));
    const { items } = log.info();
    deepStrictEqual(log.at(items - 1), records[items - 1]);
    expect(() => log.at(items)).toThrow(badCompression(`items from ${items} on`, { offset: 3072 }));
  });
});

(process.platform === 'win32' ? test.skip : test)('truncation under a reader is an error', () => {
  writeFileSync(path('cut.zst'), ours);
  const log = openSequence(path('cut.zst'));
  truncateSync(path('cut.zst'), 100);
  expect(() => log.at(500)).toThrow(coded('ERR_FILE_CHANGED'));
});
