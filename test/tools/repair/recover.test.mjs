import { linkSync, readFileSync } from 'node:fs';
import { encode, recover, verify } from 'cborseek';
import { coded, fromHex, range, scratch } from '../../support/index.mjs';
import { unsealed } from '../../support/logs.mjs';
import { inTinyFrames, skippable, zstd } from '../../support/zstd.mjs';
import { inOwnFolder, siblings } from '../../write/support.mjs';
import {
  bitFlipped,
  lossOf,
  offsets,
  overwritten,
  repairing,
  values,
  without,
} from './support.mjs';

const newFile = scratch();
const { fileOf, logBytes, recovered } = repairing(newFile);
const sealed = logBytes(values);
const salvage = { salvage: true };

describe('a sound log', () => {
  test.each([{}, { stride: 5, checksums: true }, { summarize: ['n'], dictionary: true }])(
    'written with %j is copied byte for byte',
    async (options) => {
      const bytes = logBytes(values, options);
      const checksums = Boolean(options.checksums ?? options.summarize);
      const { output, ...report } = await recovered(bytes, { checksums });
      expect(report).toEqual({
        complete: true,
        items: 1200,
        lost: [],
        uncertain: [],
        droppedFrames: 0,
        unchecked: checksums ? 0 : 1200,
        values,
      });
      expect(readFileSync(output).equals(bytes)).toBe(true);
    },
  );

  const large = [...values.slice(0, 9), { text: 'x'.repeat(600_000) }, ...values.slice(0, 9)];
  test.each([
    ['a record larger than a frame', large, () => inTinyFrames(logBytes(large), 4096)],
    [
      'a frame with no records',
      values,
      () => Buffer.concat([zstd(''), skippable(encode(1)), zstd(sealed)]),
    ],
    ['no index', values, () => logBytes(values, { stride: 0 })],
    ['one anchor', values, () => logBytes(values, { stride: 2 ** 31 - 1 })],
    ['no records', [], () => logBytes([], { checksums: true })],
  ])('with %s gives what a plain scan does', async (_, expected, make) => {
    expect(await recovered(make())).toMatchObject({ complete: true, values: expected });
  });

  test('loses a foreign header, and takes summaries if asked', async () => {
    const headed = Buffer.concat([fromHex('fcfcfc'), sealed]);
    const { output } = await recovered(headed, { offset: 3, summarize: ['n'] });
    expect(readFileSync(output).equals(logBytes(values, { summarize: ['n'] }))).toBe(true);
  });
});

describe('damage in a sealed log', () => {
  const broken = overwritten(sealed, offsets[500], [0xff]);

  test('costs the records from there to the next anchor', async () => {
    expect(await recovered(broken)).toMatchObject({
      complete: false,
      values: without(500, 512),
      lost: [{ ...lossOf(500, 512), code: 'ERR_MALFORMED' }],
      uncertain: [],
    });
  });

  test('costs one record with salvage, which lists those that it guessed', async () => {
    expect(await recovered(broken, salvage)).toMatchObject({
      values: without(500, 501),
      lost: [lossOf(500, 501)],
      uncertain: [
        { start: 500, end: 511, offset: offsets[501], bytes: offsets[512] - offsets[501] },
      ],
    });
  });

  test('that leaves well-formed items is found by the anchors', async () => {
    const shortened = overwritten(sealed, offsets[500], [0xa2]);
    expect((await recovered(shortened)).values).toEqual(without(500, 512));
    const swallowing = overwritten(sealed, offsets[500], [0xa4]);
    expect((await recovered(swallowing)).values).toEqual(without(496, 512));
  });

  test('costs only the record whose text is not UTF-8, unless that is allowed', async () => {
    const bytes = overwritten(sealed, sealed.indexOf('record 500'), [0xff]);
    expect(await recovered(bytes)).toMatchObject({
      values: without(500, 501),
      lost: [{ ...lossOf(500, 501), code: 'ERR_INVALID_UTF8' }],
    });
    expect(await recovered(bytes, { invalidUtf8: 'replace' })).toMatchObject({
      complete: true,
      items: 1200,
    });
  });

  test('costs a page that fails its checksum, up to an anchor, which salvage keeps as uncertain', async () => {
    const at = sealed.indexOf('record 700');
    const page = at - (at % 4096);
    const start = offsets.findLastIndex((offset) => offset <= page);
    const end = 16 * Math.ceil(offsets.findIndex((offset) => offset >= page + 4096) / 16);
    const bytes = bitFlipped(logBytes(values, { checksums: true }), at);
    const report = await recovered(bytes);
    expect(report).toMatchObject({ values: without(start, end), lost: [lossOf(start, end)] });
    expect((await verify(report.output)).checksums).toBe(true);
    expect(await recovered(bytes, salvage)).toMatchObject({
      complete: false,
      items: 1200,
      lost: [],
      uncertain: [{ start, end }],
    });
  });
});

describe('a run of zeros', () => {
  const gap = Buffer.concat([fromHex('a1616e01'), Buffer.alloc(4096)]);
  const lost = [{ offset: 4, bytes: 4096 }];

  test('at the end is not 4,096 records', async () => {
    for (const options of [{}, salvage])
      expect(await recovered(gap, options)).toMatchObject({
        values: [{ n: 1 }],
        lost,
        uncertain: [],
      });
  });

  test('between records is passed only by salvage', async () => {
    const bytes = Buffer.concat([gap, fromHex('a1616e02')]);
    expect(await recovered(bytes)).toMatchObject({
      values: [{ n: 1 }],
      lost: [{ offset: 4, bytes: 4100, code: 'ERR_DAMAGED' }],
    });
    expect(await recovered(bytes, salvage)).toMatchObject({
      values: [{ n: 1 }, { n: 2 }],
      lost,
      uncertain: [{ start: 1, end: 2, offset: 4100 }],
    });
  });

  test('over whole pages costs the records that it touches, and those up to an anchor', async () => {
    for (let at = 0; at < 50_000; at += 3 * 4096) {
      const first = offsets.findLastIndex((offset) => offset <= at);
      const next = offsets.findIndex((offset) => offset >= at + 4096);
      const bytes = overwritten(sealed, at, Buffer.alloc(4096));
      expect((await recovered(bytes)).values).toEqual(without(first, Math.ceil(next / 16) * 16));
      expect((await recovered(bytes, salvage)).values).toEqual(without(first, next));
      const live = bytes.subarray(0, offsets[1200]);
      expect((await recovered(live)).values).toEqual(values.slice(0, first));
      expect((await recovered(live, salvage)).values).toEqual(without(first, next));
    }
  });
});

describe('files joined with cat', () => {
  const other = range(50, (id) => ({ id, kind: 'other' }));

  test.each([{}, { dictionary: true }])('written with %j become one log', async (options) => {
    const [one, two] = [values, other].map((part) => logBytes(part, options));
    expect(await recovered(Buffer.concat([one, two, one, unsealed(other)]))).toMatchObject({
      complete: true,
      droppedFrames: 3,
      values: [...values, ...other, ...values, ...other],
    });
    for (const bytes of [Buffer.concat([one, one]), Buffer.concat([zstd(one), zstd(one)])])
      expect(await recovered(bytes)).toMatchObject({
        complete: true,
        values: [...values, ...values],
      });
  });
});

describe('the call', () => {
  test('never writes over its input, and over another file only if told', async () => {
    const [file, alias, taken] = [fileOf(sealed), newFile(), fileOf('mine')];
    linkSync(file, alias);
    for (const output of [file, alias, newFile('out.cbor.zst')])
      await expect(recover(file, output, { overwrite: true })).rejects.toEqual(
        coded('ERR_INVALID_ARGUMENT'),
      );
    await expect(recover(file, taken)).rejects.toEqual(coded('EEXIST'));
    expect(readFileSync(taken, 'utf8')).toBe('mine');
    await recover(file, taken, { overwrite: true });
    expect(readFileSync(taken).equals(logBytes(values, { checksums: true }))).toBe(true);
  });

  test('leaves nothing behind when it is aborted or refused', async () => {
    const output = inOwnFolder(newFile);
    const controller = new AbortController();
    const running = recover(fileOf(Buffer.alloc(32 << 20, 0x01)), output, {
      signal: controller.signal,
    });
    controller.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
    await expect(recover(fileOf('{"a":1}\n'), output)).rejects.toEqual(coded('ERR_NOT_CBOR'));
    expect(siblings(output)).toEqual([]);
  });
});
