import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { openSequence, Tagged } from 'cborseek';
import { Decimal, encode, importDocuments } from 'cborseek/cbson';
import { cborseek } from '../../support/cli.mjs';
import { coded, fromHex, scratch, toHex } from '../../support/index.mjs';
import {
  allSamples,
  bytesOf,
  expected,
  framed,
  names,
  namesFile,
  PLAIN,
  samples,
} from './support.mjs';

const newFile = scratch();
const FROM = ['--from', 'cbson', '--names', namesFile];

const IN_A_LOG = {
  ...PLAIN,
  $decimal: ({ $decimal }) => {
    const mantissa = PLAIN.$int64({ $int64: $decimal.replace('.', '') });
    return new Tagged(4, [0 - ($decimal.split('.')[1]?.length ?? 0), mantissa]);
  },
  $oid: ({ $oid }) => new Tagged(27, ['ObjectId', { hex: $oid }]),
  $binary: ({ $binary, subtype }) =>
    subtype === 0
      ? fromHex($binary)
      : new Tagged(27, ['Binary', { subtype, bytes: fromHex($binary) }]),
};
const records = samples.map((sample) => expected(sample, IN_A_LOG));

function withLog(file, use = (log) => [...log]) {
  const log = openSequence(file, { index: 'verify' });
  try {
    return use(log);
  } finally {
    log.close();
  }
}

test.each([false, true])(
  'types are kept, from chunks of a byte (dictionary: %s)',
  async (dictionary) => {
    const output = newFile();
    const chunks = Array.from(allSamples, (byte) => Buffer.of(byte));
    expect(await importDocuments(chunks, output, names, { dictionary })).toEqual({
      records: 13,
      skipped: 0,
      problems: [],
    });
    withLog(output, (log) => {
      expect([...log]).toStrictEqual(records);
      expect(toHex(log.cursor(1).get('i64small').raw())).toBe('1b0000000000000007');
      const where = { '_id.hex': '8087ec658877665544332211' };
      expect([...log.query({ where, select: ['name'] })]).toEqual([{ name: 'outer' }]);
    });
  },
);

test('negative decimals are exact around 64 bits', async () => {
  const output = newFile();
  const sizes = [2n ** 64n - 1n, 2n ** 64n, 2n ** 64n + 1n, 2n ** 65n];
  await importDocuments(
    encode({ a: sizes.map((n) => new Decimal(n, 3, true)) }, names),
    output,
    names,
  );
  expect(withLog(output)).toEqual([{ a: sizes.map((n) => new Tagged(4, [-3, -n])) }]);
});

test('a document past the limit is refused by its size alone', async () => {
  const start = bytesOf('13-long-array').subarray(0, 8);
  await expect(importDocuments(start, newFile(), names, { maxItemBytes: 100 })).rejects.toEqual(
    coded('ERR_LIMIT', { item: 0 }),
  );
});

describe('the command', () => {
  test('takes gzip, and names with a byte order mark', () => {
    const [input, marked, output] = [newFile('all.cbson.gz'), newFile(), newFile()];
    writeFileSync(input, gzipSync(allSamples));
    writeFileSync(marked, `\ufeff${readFileSync(namesFile, 'utf8')}`);
    const run = cborseek(['import', input, output, '--from', 'cbson', '--names', marked]);
    expect(run).toMatchObject({ status: 0, stderr: `cborseek: wrote 13 records to ${output}\n` });
    expect(withLog(output)).toStrictEqual(records);
    expect(cborseek(['get', output, 4, 'last']).stdout).toContain('9999-12-31T23:59:59.999Z');
  });

  test('stops at a bad document, or skips and counts it', () => {
    const good = bytesOf('01-minimal');
    const input = Buffer.concat([good, framed('0a e703'), good, good.subarray(0, 9)]);
    const output = newFile();
    const cause = 'cborseek: id 999 is not in the dictionary (item 1, byte 31)\n';
    expect(cborseek(['import', '-', output, ...FROM], { input })).toMatchObject({
      status: 1,
      stderr: cause.replace('\n', `; the record before it is in ${output}\n`),
    });
    rmSync(output);
    expect(existsSync(output)).toBe(false);

    const run = cborseek(['import', '-', output, ...FROM, '--skip-invalid'], { input });
    expect(run).toMatchObject({ status: 3, stderr: expect.stringContaining(cause) });
    expect(run.stderr).toMatch(/after 9 of a document's 27 bytes.*skipped 2 documents/s);
    expect(withLog(output)).toHaveLength(2);
  });

  test.each([
    [FROM, allSamples.subarray(0, -1), 1, /ends after .*item 12/],
    [FROM, '{"_id": 1}\n', 1, /text, not C-BSON\n/],
    [['--from', 'cbson'], '', 2, /needs --names/],
    [['--names', namesFile], '', 2, /needs --from cbson/],
    [[...FROM, '--document'], '', 2, /are for JSON/],
  ])('explains mistake %#', (flags, input, status, message) => {
    expect(cborseek(['import', '-', newFile(), ...flags], { input })).toMatchObject({
      status,
      stderr: expect.stringMatching(message),
    });
  });
});
