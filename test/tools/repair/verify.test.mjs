import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import {
  buildIndex,
  compress,
  decode,
  encode,
  encodeIndexed,
  openDocument,
  openSequence,
  verify,
} from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { coded, fromHex, range, scratch, seeded } from '../../support/index.mjs';
import { unsealed } from '../../support/logs.mjs';
import { extensionOf } from '../../support/stripes.mjs';
import { flipped, inTinyFrames, readSeekTable } from '../../support/zstd.mjs';
import { bitFlipped, offsets, overwritten, repairing, values } from './support.mjs';

const newFile = scratch();
const { fileOf, logBytes, verified } = repairing(newFile);
const sealed = logBytes(values);
const document = { kind: 'document' };

describe('a sound log', () => {
  test.each([
    {},
    { stride: 1, nodes: 'all', indexMin: 2 },
    { stride: 7, checksums: true },
    { summarize: ['n', 'text'] },
    { dictionary: true, summarize: ['n'] },
    { shapes: true, shapedMaps: true },
  ])('written with %j passes, also compressed', async (options) => {
    const bytes = logBytes(values, options);
    const checksums = Boolean(options.checksums ?? options.summarize);
    const expected = {
      ok: true,
      problems: [],
      problemCount: 0,
      items: 1200,
      sealed: true,
      checksums,
      unchecked: checksums ? 0 : 1200,
    };
    expect(await verified(bytes)).toStrictEqual(expected);
    expect(await verified(inTinyFrames(bytes, 13))).toStrictEqual(expected);
  });

  test('may be unsealed, empty, mixed or behind a header', async () => {
    expect(await verified(unsealed(values))).toMatchObject({
      ok: true,
      sealed: false,
      items: 1200,
    });
    expect(await verified(Buffer.alloc(0))).toMatchObject({ ok: true, items: 0 });
    const mixed = [...values, ...range(3000, (i) => [i, 'text', [i], null][i % 4])];
    for (const bytes of [unsealed(mixed), logBytes(mixed)])
      expect(await verified(bytes)).toMatchObject({ ok: true, items: 4200 });
    const headed = Buffer.concat([fromHex('fcfcfc'), sealed]);
    expect(await verified(headed, { offset: 3 })).toMatchObject({ ok: true, items: 1200 });
  });
});

describe('what decoding would refuse', () => {
  const refused = [
    ['62 c328', 'ERR_INVALID_UTF8'],
    ['a1 61ff 01', 'ERR_INVALID_UTF8'],
    ['7f 61 61 61 ff ff', 'ERR_INVALID_UTF8'],
    ['d819 00', 'ERR_BAD_STRINGREF'],
    ['d90100 82 63616263 d819 01', 'ERR_BAD_STRINGREF'],
    ['c0 63 616263', 'ERR_BAD_TAG_CONTENT'],
    [`c0 ${Buffer.from(encode('2025-01-01T24:00:00Z')).toString('hex')}`, 'ERR_BAD_TAG_CONTENT'],
    ['c1 6161', 'ERR_BAD_TAG_CONTENT'],
    ['c2 01', 'ERR_BAD_TAG_CONTENT'],
    ['d90102 a0', 'ERR_BAD_TAG_CONTENT'],
    ['d90103 80', 'ERR_BAD_TAG_CONTENT'],
    ['d846 43 010203', 'ERR_BAD_TAG_CONTENT'],
    ['d99ae1 82 81 6161 81 82 01 02', 'ERR_BAD_TAG_CONTENT'],
    ['d99ae2 82 05 01', 'ERR_BAD_TAG_CONTENT'],
    ['82 d9dfff 83 19e000 81 6161 01 d9e000 82 01 02', 'ERR_BAD_TAG_CONTENT'],
    ['d9e000 81 01', 'ERR_UNKNOWN_NAME'],
  ];

  test.each(refused)('%s is %s, and the records after it still count', async (hex, code) => {
    expect(() => decode(fromHex(hex))).toThrow(coded(code));
    const log = Buffer.concat([
      unsealed(values.slice(0, 5)),
      fromHex(hex),
      unsealed(values.slice(0, 5)),
    ]);
    for (const bytes of [log, buildIndex(log), inTinyFrames(log, 3)])
      expect(await verified(bytes)).toMatchObject({ items: 10, problems: [{ code, item: 5 }] });
    expect(await verified(fromHex(hex), document)).toMatchObject({ problems: [{ code }] });
  });

  test('a changed byte in a document is a problem exactly if decoding refuses it', async () => {
    const rows = range(3, (n) => ({ name: 'naïve', n, when: new Date(1500 * n) }));
    const value = { rows, set: new Set(['naïve']), big: 2n ** 70n, cells: Int16Array.of(1, 2) };
    const forms = [
      { stringref: true, shapes: true },
      { shapedMaps: true, dates: 'text' },
    ];
    const change = [fc.constantFrom(...forms), fc.nat(), fc.nat(255)];
    const agrees = async (form, at, byte) => {
      const whole = encode(value, form);
      const bytes = overwritten(whole, at % whole.length, [byte]);
      const { ok } = await verified(bytes, document).catch(() => ({ ok: false }));
      const decoding = expect(() => decode(bytes));
      (ok ? decoding.not : decoding).toThrow();
    };
    await fc.assert(fc.asyncProperty(...change, agrees), seeded(500));
  });

  test('is found anywhere in a large item, and may be allowed', async () => {
    const large = encode([range(40_000, (n) => new Date(n)), 'é'.repeat(400_000)]);
    const bad = overwritten(large, large.length - 4, [0x41]);
    for (const kind of ['sequence', 'document']) {
      expect(await verified(large, { kind })).toMatchObject({ ok: true });
      expect((await verified(bad, { kind })).problems).toMatchObject([
        { code: 'ERR_INVALID_UTF8', offset: large.length - 3 },
      ]);
      expect(await verified(bad, { kind, invalidUtf8: 'replace' })).toMatchObject({ ok: true });
    }
  });

  test('a million nested arrays, tags or shapes neither crash it nor hold it up', async () => {
    const nested = (hex) => fromHex(`${hex.repeat(1e6)}80`);
    for (const hex of ['81', 'd9d9f7', 'd86f']) expect((await verified(nested(hex))).ok).toBe(true);
    const shapes = fromHex(`${'d99ae1 82 816161 81 81'.repeat(5000)}00`);
    expect((await verified(shapes)).problems).toMatchObject([{ code: 'ERR_LIMIT' }]);
    expect((await verified(fromHex('9b1000000000000000'))).problems).toMatchObject([
      { code: 'ERR_TRUNCATED', item: 0, offset: 0 },
    ]);
  });
});

describe('damage', () => {
  test('is named by item and offset, each place once, up to maxProblems', async () => {
    const items = [100, 500, 1199];
    const bytes = items.reduce((log, item) => overwritten(log, offsets[item], [0xff]), sealed);
    expect(await verified(bytes)).toMatchObject({
      ok: false,
      problems: items.map((item) => ({ code: 'ERR_MALFORMED', item, offset: offsets[item] })),
    });
    const few = await verified(bytes, { maxProblems: 2 });
    expect([few.problems.length, few.problemCount]).toEqual([2, 3]);
  });

  test.each([
    ['a torn tail', [unsealed(values).subarray(0, -1)], { code: 'ERR_TRUNCATED', item: 1199 }],
    ['a torn frame', [sealed.subarray(0, -1)], { code: 'ERR_TRUNCATED', offset: offsets[1200] }],
    [
      'zeros',
      [unsealed(values), Buffer.alloc(99), encode({})],
      { code: 'ERR_DAMAGED', item: 1200 },
    ],
    ['a joined file', [sealed, encode({})], { code: 'ERR_BAD_INDEX', offset: offsets[1200] }],
  ])('%s is a problem', async (_, parts, problem) => {
    expect((await verified(Buffer.concat(parts))).problems).toMatchObject([problem]);
  });

  test('a flipped bit in a string is found only by checksums, which name the page', async () => {
    const at = sealed.indexOf('record 700');
    expect((await verified(bitFlipped(sealed, at))).ok).toBe(true);
    const checked = logBytes(values, { checksums: true });
    expect((await verified(bitFlipped(checked, at))).problems).toEqual([
      {
        code: 'ERR_DAMAGED',
        message: expect.stringMatching(/36864 to 40959/),
        item: offsets.findLastIndex((offset) => offset <= 36864),
        offset: 36864,
      },
    ]);
  });

  test('a summary that is not that of the records is stale', async () => {
    const [ours, other] = [values, values.map(({ n, ...rest }) => ({ n: n + 1, ...rest }))].map(
      (records) => logBytes(records.slice(0, 21), { summarize: ['n'] }),
    );
    const grafted = Buffer.from(ours);
    for (const name of ['stripes', 'stripePieces:0'])
      extensionOf(grafted, name).set(extensionOf(other, name));
    expect((await verified(grafted)).problems).toMatchObject([
      { code: 'ERR_BAD_INDEX', message: expect.stringMatching(/summary of `n`/) },
    ]);
  });

  test('a flipped bit in an index is found, unless reading is none the worse for it', async () => {
    const some = range(40, event);
    const options = { stride: 4, nodes: 'all', dictionary: true, summarize: ['level'] };
    const bytes = logBytes([...some, { rows: some }], options);
    const dataEnd = Number(bytes.readBigUInt64BE(bytes.length - 8));
    let found = 0;
    for (let at = dataEnd; at < bytes.length; at++) {
      const damaged = bitFlipped(bytes, at, at % 8);
      if (!(await verified(damaged)).ok) {
        found++;
        continue;
      }
      const log = openSequence(damaged);
      expect([...log.values({ reverse: true })].reverse()).toEqual([...some, { rows: some }]);
      expect(log.cursor(-1).get('rows', 39).value()).toEqual(some[39]);
      log.close();
    }
    expect(found).toBeGreaterThan(0.8 * (bytes.length - dataEnd));
  });
});

describe('a document', () => {
  const value = {
    rows: range(300, event),
    byId: Object.fromEntries(range(300, (n) => [`k${n}`, [n]])),
  };

  test.each([{}, { stringref: true, shapedMaps: true }, { profile: 'archival', checksums: true }])(
    'written with %j passes, and a changed byte of its index fails or is harmless',
    async (options) => {
      const bytes = Buffer.from(encodeIndexed(value, options));
      expect(await verified(bytes, document)).toMatchObject({ ok: true, items: 1, sealed: true });
      expect(await verified(inTinyFrames(bytes, 100), document)).toMatchObject({ ok: true });
      for (let at = Number(bytes.readBigUInt64BE(bytes.length - 8)); at < bytes.length; at += 5) {
        const damaged = bitFlipped(bytes, at);
        if (!(await verified(damaged, document)).ok) continue;
        const opened = openDocument(damaged, { index: 'verify' });
        expect(opened.info().index).toBe('used');
        opened.close();
      }
    },
  );

  test('must be one whole value that matches its checksum', async () => {
    const codeOf = async (bytes) => (await verified(bytes, document)).problems[0]?.code;
    expect(await codeOf(sealed)).toBe('ERR_TRAILING_DATA');
    expect(await codeOf(encode(value).subarray(0, -1))).toBe('ERR_TRUNCATED');
    expect(await codeOf(Buffer.alloc(0))).toBe('ERR_TRUNCATED');
    const checked = Buffer.from(encodeIndexed(value, { checksums: true }));
    expect(await codeOf(bitFlipped(checked, checked.indexOf('rows')))).toBe('ERR_DAMAGED');
  });
});

test('of a compressed log, it names the items of a damaged frame, a bad table and a cut', async () => {
  const bytes = readFileSync(
    (await compress(fileOf(sealed), newFile(), { frameSize: 4096 })).output,
  );
  const { frames } = readSeekTable(bytes);
  const [first, end] = [frames[2].begin, frames[2].end].map((offset) => offsets.indexOf(offset));
  const message = expect.stringContaining(`items ${first} to ${end - 1} are lost`);
  expect(await verified(flipped(bytes, frames[2].at + 40))).toMatchObject({
    items: 1200 - (end - first),
    problems: [{ code: 'ERR_BAD_COMPRESSION', item: first, message }],
  });
  expect(await verified(flipped(bytes, frames[2].entryAt))).toMatchObject({
    items: 1200,
    problems: [{ code: 'ERR_BAD_COMPRESSION', message: expect.stringMatching(/seek table/) }],
  });
  expect((await verified(bytes.subarray(0, frames[2].at + 40))).problems).toMatchObject([
    { code: 'ERR_TRUNCATED' },
  ]);
});

describe('the call', () => {
  test('rejects what is not CBOR at all, and bad options', async () => {
    const file = fileOf(sealed);
    await expect(verify(newFile())).rejects.toEqual(coded('ENOENT'));
    await expect(verify(dirname(file))).rejects.toEqual(coded('ERR_NOT_CBOR'));
    await expect(verified('{"a":1}\n')).rejects.toEqual(coded('ERR_NOT_CBOR'));
    await expect(verified(gzipSync(sealed))).rejects.toEqual(coded('ERR_NOT_CBOR'));
    for (const options of [
      { kind: 'log' },
      { maxProblems: 0 },
      { offset: 1e9 },
      { invalidUtf8: 1 },
    ])
      await expect(verify(file, options)).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
  });

  test('reports progress, and can be aborted while it runs', async () => {
    const bytes = Buffer.alloc(32 << 20, 0x01);
    const file = fileOf(bytes);
    const seen = [];
    await verify(fileOf(sealed), { onProgress: (progress) => seen.push(progress) });
    expect(seen.at(-1)).toEqual({ bytes: sealed.length, total: sealed.length });

    const controller = new AbortController();
    const running = verify(file, { signal: controller.signal });
    controller.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
  });
});
