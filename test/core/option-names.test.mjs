import { existsSync } from 'node:fs';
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
import { writeLog } from '../cli/support.mjs';
import { failure, scratch } from '../support/index.mjs';

const newFile = scratch();

const log = writeLog(newFile(), [{ n: 0 }]);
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
