import { deepStrictEqual, equal, ok } from 'node:assert/strict';
import fc from 'fast-check';
import {
  buildIndex,
  CborseekError,
  decode,
  decodeSequence,
  encode,
  encodeIndexed,
  openDocument,
  openSequence,
} from 'cborseek';
import { anyOptions, anyValue } from '../support/arbitraries.mjs';
import { range, seeded, splitOptions } from '../support/index.mjs';
import { checkCursor } from '../support/walk.mjs';
import { inTinyFrames } from '../support/zstd.mjs';

const MODES = ['trust', 'verify', 'ignore'];

/** Half the time compressed, in frames so small that they cut most heads and strings. */
const anyFrameSize = fc.option(fc.integer({ min: 1, max: 40 }), { freq: 2 });
const stored = (bytes, frameSize) => (frameSize ? inTinyFrames(bytes, frameSize) : bytes);

test('a document reads the same through cursors, with its index and without', () => {
  let withNodes = 0;
  const property = fc.property(anyValue, anyOptions, anyFrameSize, (value, options, frameSize) => {
    const bytes = encodeIndexed(value, options);
    deepStrictEqual(decode(bytes), value);
    for (const index of MODES) {
      const document = openDocument(stored(bytes, frameSize), { index });
      equal(document.info().refusal, undefined);
      if (index === 'trust' && document.info().nodes > 0) withNodes++;
      checkCursor(document.root, value);
      document.close();
    }
  });
  fc.assert(property, seeded(300));
  expect(withNodes).toBeGreaterThan(50);
});

test('a log reads the same in any order, with its index and without', () => {
  const picks = fc.array(fc.integer({ min: -70, max: 70 }), { maxLength: 60, size: 'max' });
  const property = fc.property(
    fc.array(anyValue, { minLength: 1, maxLength: 3 }),
    fc.nat(60),
    anyOptions,
    picks,
    anyFrameSize,
    (some, count, options, positions, frameSize) => {
      const items = range(count, (i) => (i % 7 === 0 ? some[i % some.length] : { i }));
      const { encoding, indexing } = splitOptions(options);
      const bytes = buildIndex(Buffer.concat(items.map((item) => encode(item, encoding))), {
        ...indexing,
        nodes: 'all',
      });
      deepStrictEqual([...decodeSequence(bytes)], items);
      for (const index of MODES) {
        const log = openSequence(stored(bytes, frameSize), { index });
        for (const i of positions) deepStrictEqual(log.at(i), items.at(i));
        equal(log.info().refusal, undefined);
        equal(log.length, count);
        if (count > 0) checkCursor(log.cursor(0), items[0]);
        deepStrictEqual([...log.values({ reverse: true })], items.toReversed());
        log.close();
      }
    },
  );
  fc.assert(property, seeded(100));
});

describe('a damaged frame', () => {
  const rows = range(90, (i) => ({ name: `name ${i % 9}`, level: i, list: [i, i] }));
  const value = {
    rows,
    byName: Object.fromEntries(range(150, (i) => [`k${100 + i}`, i])),
    a: 1,
    b: 2,
  };
  const damage = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })), {
    minLength: 1,
    maxLength: 3,
  });

  function damaged(bytes, dataEnd, flips) {
    const copy = Buffer.from(bytes);
    for (const [at, bits] of flips) copy[dataEnd + (at % (copy.length - dataEnd))] ^= bits;
    return copy;
  }

  /** Each read may fail only with a typed error, and under 'verify' may give only the right value. */
  function readAll(reads) {
    for (const index of ['trust', 'verify']) {
      for (const [read, expected] of reads(index)) {
        let result;
        try {
          result = read();
        } catch (error) {
          ok(error instanceof CborseekError && error.code !== 'ERR_INTERNAL', error);
          continue;
        }
        if (index === 'verify') deepStrictEqual(result, expected);
      }
    }
  }

  test.each([
    { stride: 3 },
    { stringref: true, shapedMaps: true },
    { shapes: true, stringref: true },
    { profile: 'archival' },
  ])("of a document never gives a wrong value under 'verify' (%j)", (options) => {
    const bytes = encodeIndexed(value, options);
    const { dataEnd } = openDocument(bytes).info();
    const property = fc.property(damage, (flips) =>
      readAll((index) => {
        const { root } = openDocument(damaged(bytes, dataEnd, flips), { index });
        return [
          ...range(30, (i) => [() => root.get('rows', 3 * i)?.value(), rows[3 * i]]),
          ...range(30, (i) => [() => root.get('byName', `k${100 + 5 * i}`)?.value(), 5 * i]),
          [() => root.get('b')?.value(), 2],
          [() => root.byteLength, dataEnd],
        ];
      }),
    );
    fc.assert(property, seeded(300));
  });

  test("of a log never gives a wrong value under 'verify'", () => {
    const plain = Buffer.concat(rows.map((row) => encode(row)));
    const bytes = buildIndex(plain, { stride: 4 });
    // One changed byte leaves either end of the frame to know it by.
    const property = fc.property(damage, ([flip]) =>
      readAll((index) => {
        const log = openSequence(damaged(bytes, plain.length, [flip]), { index });
        return [...range(93, (i) => [() => log.at(i), rows[i]]), [() => log.length, 90]];
      }),
    );
    fc.assert(property, seeded(500));
  });
});
