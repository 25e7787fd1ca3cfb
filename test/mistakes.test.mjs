// Ordinary slips, each of which could pass for success.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  buildIndex,
  compress,
  createWriter,
  createWriteStream,
  decode,
  decodeSequence,
  decodeStream,
  decompress,
  encode,
  encodeIndexed,
  encodeStream,
  importJson,
  openDataset,
  openDocument,
  openSequence,
  openShared,
  Printer,
  recover,
  seal,
  verify,
} from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { applyPatch, openJournal, patchFile, poke } from 'cborseek/edit';
import { ended, records, writeLog } from './cli/support.mjs';
import { cborseek } from './support/cli.mjs';

const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
let files = 0;
const newFile = () => join(folder, `${files++}.cbor`);

const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const rows = Array.from({ length: 30 }, (_, n) => ({
  n,
  day: `2024-03-${10 + (n % 5)}`,
  status: '503',
}));
const log = writeLog(newFile(), rows);
const json = Buffer.from('{"n":1}\n');

describe('an unknown option', () => {
  const typo = { typo: true };
  const names = new cbson.FieldDictionary();
  const withLog = (use) => () => {
    const records = openSequence(log);
    try {
      use(records);
    } finally {
      records.close();
    }
  };

  test.each([
    ['createWriter', (output) => createWriter(output, typo)],
    ['rotate', (output) => createWriter(output, { rotate: { items: 1, ...typo } })],
    ['rotate.compress', (output) => createWriter(output, { rotate: { items: 1, compress: typo } })],
    ['createWriteStream', (output) => createWriteStream(output, typo)],
    ['importJson', (output) => importJson(json, output, typo)],
    ['compress', (output) => compress(log, output, typo)],
    ['decompress', (output) => decompress(log, output, typo)],
    ['recover', (output) => recover(log, output, typo)],
    ['verify', () => verify(log, typo)],
    ['seal', () => seal(log, typo)],
    ['openSequence', () => openSequence(log, typo)],
    ['openDocument', () => openDocument(log, typo)],
    ['openDataset', () => openDataset(log, typo)],
    ['poke', () => poke(log, [0, 'n'], 1, { kind: 'sequence', ...typo })],
    ['applyPatch', () => applyPatch(encode({}), [], typo)],
    ['patchFile', () => patchFile(log, [], { kind: 'sequence', ...typo })],
    ['openJournal', (output) => openJournal(output, { initial: {}, ...typo })],
    ['encode', () => encode(1, typo)],
    ['decode', () => decode(encode(1), typo)],
    ['encodeIndexed', () => encodeIndexed(1, typo)],
    ['buildIndex', () => buildIndex(encode(1), typo)],
    ['decodeSequence', () => decodeSequence(encode(1), typo).next()],
    ['decodeStream', () => decodeStream([], typo).next()],
    ['encodeStream', () => encodeStream([], typo).next()],
    ['Printer', () => new Printer(typo)],
    ['encode', () => cbson.encode({}, names, typo)],
    ['decode', () => cbson.decode(cbson.encode({}, names), names, typo)],
    ['openDocuments', () => cbson.openDocuments(log, names, typo)],
    ['FieldDictionary.open', (output) => cbson.FieldDictionary.open(output, typo)],
    ['openShared', withLog((records) => openShared(records.share(), typo))],
    ['a range', withLog((records) => records.values(typo))],
    ['follow', withLog((records) => records.follow(typo))],
  ])('is refused by %s', async (owner, call) => {
    const output = newFile();
    await expect(async () => call(output)).rejects.toEqual(
      failure('ERR_INVALID_ARGUMENT', `${owner} has no option "typo"`),
    );
    expect(existsSync(output)).toBe(false);
  });

  test('includes a value in place of the options', () => {
    const refusal = failure('ERR_INVALID_ARGUMENT', 'must be an object');
    expect(() => createWriter(newFile(), 'append')).toThrow(refusal);
    expect(withLog((records) => records.values(5, 10))).toThrow(refusal);
  });
});

describe('plain text', () => {
  test.each([
    ['a service log', (n) => `2024-03-01 12:00:0${n % 10} INFO started worker ${n}\n`],
    ['syslog', (n) => `Mar  1 12:00:01 host sshd[${n}]: Accepted key\n`],
    ['CSV from a spreadsheet', (n) => (n ? `${n},Ann,Paris\r\n` : '\ufeffid,name,city\r\n')],
    ['logfmt', (n) => `level=info msg="started" worker=${n}\n`],
    ['JSON after a banner', (n) => (n ? `{"n":${n}}\n` : 'Listening on port 80\n')],
  ])('is not read, sealed or appended to: %s', async (_, line) => {
    const text = Array.from({ length: 100 }, (_, n) => line(n)).join('');
    const file = newFile();
    writeFileSync(file, text);
    const refusal = failure('ERR_NOT_CBOR', 'plain text');
    expect(() => openSequence(file)).toThrow(refusal);
    expect(() => createWriter(file, { mode: 'append' })).toThrow(refusal);
    await expect(seal(file)).rejects.toEqual(refusal);
    expect(readFileSync(file, 'utf8')).toBe(text);
  });

  test('is not seen in a log of lines and numbers', () => {
    const values = Array.from({ length: 90 }, (_, n) =>
      n % 3 ? `${'Ab 1'.repeat(n % 20)}\n` : -1,
    );
    expect([...openSequence(Buffer.concat(values.map((value) => encode(value))))]).toEqual(values);
  });
});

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

describe('a query that cannot match', () => {
  test.each([
    [['count', '-w', 'dya=1'], /no record has a field dya/],
    [['query', '-w', 'dya=1', '--reverse'], /no record has a field dya/],
    [['count', '-w', 'day>=500'], /passed over where a number is wanted/],
    [['count', '-w', 'n=1,status=503'], /its own --where/],
    [['query', '--agg', 'sum:m'], /no record has a field m/],
    [['query', '--select', 'n,dya'], /no record has a field dya/],
  ])('says why: %j', ([verb, ...flags], message) => {
    expect(cborseek([verb, log, ...flags])).toEqual(ended(0, message));
  });

  test('says why of a pipe', () => {
    const run = cborseek(['count', '-', '-w', 'dya=1'], { input: readFileSync(log) });
    expect(run).toEqual(ended(0, /no record has a field dya/));
  });

  test('is told from one that merely does not', () => {
    expect(records(['count', log, '-w', 'n=99', '-w', 'status=404'])).toEqual([0]);
    expect(records(['count', log, '-w', 'day>="2024-03-12"'])).toEqual([18]);
    expect(records(['count', log, '-w', 'day>=2024-03-12'])).toEqual([18]);
  });
});
