import fc from 'fast-check';
import { compress, encode, encodeIndexed } from 'cborseek';
import { applyPatch, openJournal, patchFile, poke } from 'cborseek/edit';
import { anyOptions, anyValue } from '../../support/arbitraries.mjs';
import { coded, scratch, seeded, splitOptions, toHex } from '../../support/index.mjs';
import { writeLog } from '../../write/support.mjs';
import { anyMoves, patchFor } from './model.mjs';
import { DOCUMENT, exactly, expectSound, readDocument, readSequence, remove } from './support.mjs';
import { saved, SEQUENCE } from './support.mjs';

const newFile = scratch();
const runs = (count) => seeded(count * Number(process.env.SCALE ?? 1));

const anyItems = fc.array(anyValue, { minLength: 1, maxLength: 5 });
const anyDocument = fc.oneof(
  anyItems,
  anyItems.map((items) => Object.fromEntries(items.map((item, i) => [`k${9 - i}`, item]))),
);

test('a patch does to a document what it does to its value, under every option', async () => {
  const file = newFile();
  await fc.assert(
    fc.asyncProperty(anyDocument, anyOptions, anyMoves, async (value, options, moves) => {
      const { patch, expected } = patchFor(value, moves);
      const bytes = encodeIndexed(value, options);
      const patched = applyPatch(bytes, patch, { profile: options.profile });
      const result = readDocument(patched);
      expect(exactly(result.value)).toBe(exactly(expected));
      await expectSound(saved(file, patched), DOCUMENT);
      if (result.sealed) expect(result.stride).toBe(options.stride);
      if (options.profile)
        expect(toHex(patched.subarray(0, result.dataEnd))).toBe(
          toHex(encode(expected, splitOptions(options).encoding)),
        );
    }),
    runs(400),
  );
});

const anyLogOptions = fc.record({
  dictionary: fc.boolean(),
  shapes: fc.boolean(),
  shapedMaps: fc.boolean(),
  stride: fc.constantFrom(1, 3, 16),
  nodes: fc.constantFrom('all', 'large'),
  summarize: fc.constantFrom([], ['id', 'name']),
});

test('a patch does to a log, plain or compressed, what it does to its records', async () => {
  const anyRecords = fc.array(fc.oneof(anyValue, fc.record({ id: fc.nat(), name: anyValue })), {
    maxLength: 8,
  });
  const inputs = [anyRecords, anyLogOptions, anyMoves, fc.constantFrom(0, 0, 7, 500)];
  await fc.assert(
    fc.asyncProperty(...inputs, async (records, options, moves, frameSize) => {
      const { patch, expected } = patchFor(records, moves);
      let file = writeLog(newFile(), records, options);
      if (frameSize) file = (await compress(file, undefined, { frameSize })).output;
      await patchFile(file, patch, SEQUENCE);
      expect(exactly(readSequence(file).value)).toBe(exactly(expected));
      await expectSound(file);
    }),
    runs(60),
  );
});

test('a journal folds to the patched value, after refusals, reopening and compaction', async () => {
  const anyHistory = fc.array(anyMoves, { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(anyDocument, anyOptions, anyHistory, async (value, options, history) => {
      const file = saved(newFile(), encodeIndexed(value, options));
      const journal = openJournal(file, { sync: false });
      for (const moves of history) {
        const { patch, expected } = patchFor(value, moves);
        expect(() => journal.append([...patch, remove('/absent')])).toThrow(
          coded('ERR_PATH_ABSENT'),
        );
        expect(exactly(journal.value())).toBe(exactly(value));
        journal.append(patch);
        value = expected;
        for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value))
          expect(exactly(journal.get(key))).toBe(exactly(child));
      }
      const reader = openJournal(file);
      expect(exactly(reader.value())).toBe(exactly(value));
      reader.close();
      await journal.compact();
      journal.close();
      expect(exactly(readSequence(file).value)).toBe(exactly([value]));
      await expectSound(file);
    }),
    runs(40),
  );
});

test('a poke changes one value and keeps the index right, or changes nothing', () => {
  const anyNew = fc.oneof(fc.nat(30), fc.nat(), fc.constantFrom('nAme', 'lEvel', 'xy', [1, 2]));
  const anyChoices = fc.noBias(fc.array(fc.nat(), { minLength: 1, maxLength: 4 }));
  const outcomes = { poked: 0, refused: 0 };
  fc.assert(
    fc.property(anyItems, anyOptions, anyChoices, anyNew, (value, options, choices, fresh) => {
      const before = encodeIndexed(value, options);
      const expected = readDocument(before).value;
      const steps = [];
      let [parent, child] = [undefined, expected];
      for (const choice of choices) {
        const opens = Array.isArray(child) || child?.constructor?.name === 'Object';
        const keys = opens ? Object.keys(child) : [];
        if (keys.length === 0) break;
        steps.push(Array.isArray(child) ? choice % keys.length : keys[choice % keys.length]);
        [parent, child] = [child, child[steps.at(-1)]];
      }

      const bytes = Buffer.from(before);
      try {
        poke(bytes, steps, fresh, DOCUMENT);
      } catch (error) {
        expect(error).toEqual(coded('ERR_NOT_POKEABLE'));
        expect(bytes.equals(before)).toBe(true);
        return void outcomes.refused++;
      }
      parent[steps.at(-1)] = fresh;
      expect(exactly(readDocument(bytes).value)).toBe(exactly(expected));
      outcomes.poked++;
    }),
    runs(400),
  );
  expect(Math.min(outcomes.poked, outcomes.refused)).toBeGreaterThan(20);
});
