import { existsSync, rmSync } from 'node:fs';
import { createWriter, importJson, openDataset, openSequence } from 'cborseek';
import { ended, records, writeLog } from '../cli/support.mjs';
import { cborseek } from '../support/cli.mjs';
import { failure, scratch } from '../support/index.mjs';

const newFile = scratch();

const rows = Array.from({ length: 30 }, (_, n) => ({
  n,
  day: `2024-03-${10 + (n % 5)}`,
  status: '503',
}));
const log = writeLog(newFile(), rows);
const json = Buffer.from('{"n":1}\n');

describe("a rotated log's name", () => {
  const rotated = writeLog(newFile(), rows, { rotate: { items: 10, keep: 1 } });

  test.each(['create', 'append', 'overwrite'])(
    'is not taken by a plain log in mode %s',
    async (mode) => {
      const refusal = failure('ERR_UNSUPPORTED', 'would hide its segments');
      expect(() => createWriter(rotated, { mode })).toThrow(refusal);
      await expect(importJson(json, rotated, { mode })).rejects.toEqual(refusal);
      expect(existsSync(rotated)).toBe(false);
    },
  );

  test('is explained by the verbs that take one file', () => {
    for (const verb of ['compress', 'decompress', 'recover'])
      expect(cborseek([verb, rotated, newFile()])).toEqual(ended(2, /stands for 2 files/));
  });

  test('leads from openSequence to openDataset', () => {
    expect(() => openSequence(rotated)).toThrow(failure('ENOENT', 'openDataset'));
  });
});

test.each([
  [{}, ['dictionary', 'stripePieces:0', 'stripeState', 'stripes', 'sums']],
  [{ summarize: [] }, ['dictionary', 'stripeState', 'stripes', 'sums']],
  [{ dictionary: false, checksums: false }, []],
])('a rotated log that is continued with %j has %j in new segments', (options, extensions) => {
  const rotate = { items: 10 };
  const file = writeLog(newFile(), rows, { rotate, dictionary: true, summarize: ['n'] });
  writeLog(file, rows, { rotate, mode: 'append', ...options });
  const continued = openDataset(file);
  expect(continued.info().files.at(-1).extensions).toEqual(extensions);
  expect([...continued]).toEqual([...rows, ...rows]);
  continued.close();
});

test('a segment that is missing among several inputs is an error', () => {
  const rotated = writeLog(newFile(), rows, { rotate: { items: 10 } });
  expect(records(['count', rotated, log])).toEqual([60]);
  rmSync(rotated.replace(/cbor$/, '0000000000000010.cbor'));
  expect(cborseek(['count', rotated, log])).toEqual(ended(1, /is gone.*the next starts at 20/));
});

test('a plain log is not named .gz', () => {
  expect(() => createWriter(`${newFile()}.gz`)).toThrow(failure('ERR_INVALID_ARGUMENT', 'zstd'));
});
