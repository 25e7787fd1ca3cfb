import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  buildIndex,
  compress,
  decompress,
  encode,
  encodeIndexed,
  openDocument,
  openSequence,
} from 'cborseek';
import { poke } from 'cborseek/edit';
import { event } from '../../../bench/events.mjs';
import { cborseek } from '../../support/cli.mjs';
import { coded, range, scratch } from '../../support/index.mjs';
import { appendTo } from '../../support/logs.mjs';
import { readSeekTable, zstd } from '../../support/zstd.mjs';

const path = scratch();
const events = range(15_000, event);
const items = events.map((record) => encode(record));
const unsealed = Buffer.concat(items);
const sealed = Buffer.from(buildIndex(unsealed, { summarize: [] }));

let end = 0;
const boundaries = items.map((item) => (end += item.length));

function saved(bytes, name) {
  const file = path(name);
  writeFileSync(file, bytes);
  return file;
}

async function compressed(bytes, options) {
  return readFileSync((await compress(saved(bytes), undefined, options)).output);
}

describe('compress', () => {
  test.each([
    ['a sealed log', sealed],
    ['a log with a torn tail', unsealed.subarray(0, -5)],
    ['a damaged log', Buffer.concat([items[0], Buffer.of(0x1c), unsealed])],
    ['a document', encodeIndexed({ events })],
    ['an empty file', Buffer.alloc(0)],
  ])('of %s is undone by `zstd -d` and by decompress, and keeps its input', async (_, bytes) => {
    const file = saved(bytes);
    const result = await compress(file);
    const packed = readFileSync(`${file}.zst`);
    expect(result).toEqual({
      output: `${file}.zst`,
      inputBytes: bytes.length,
      outputBytes: packed.length,
    });
    expect(zstd(packed, '-d').equals(bytes)).toBe(true);
    const { output } = await decompress(pathToFileURL(result.output), path());
    expect(readFileSync(output).equals(bytes)).toBe(true);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });

  test('and decompress give a log all its stripes back, as the next append does after `zstd -d`', async () => {
    const whole = Buffer.from(buildIndex(unsealed));
    const packed = await compressed(whole);
    const { output } = await decompress(saved(packed), path());
    expect(readFileSync(output).equals(whole)).toBe(true);

    const thin = saved(zstd(packed, '-d'));
    expect(statSync(thin).size).toBeLessThan(whole.length);
    expect(readFileSync(appendTo(thin, [])).equals(whole)).toBe(true);
  });

  test('leaves a log that can be poked after `zstd -d`', async () => {
    const thin = saved(zstd(await compressed(buildIndex(unsealed)), '-d'));
    poke(thin, [7, 'ts'], events[8].ts, { kind: 'sequence' });
    expect(openSequence(thin).get(7, 'ts')).toBe(events[8].ts);
  });

  test('keeps the stripes that are worth 15% of the compressed records', async () => {
    const [striped, bare] = [await compressed(buildIndex(unsealed)), await compressed(sealed)];
    expect(striped.length / bare.length).toBeLessThan(1.15);
    const plain = zstd(striped, '-d');
    expect(plain.subarray(0, unsealed.length).equals(unsealed)).toBe(true);
    const info = openSequence(plain, { index: 'verify' }).info();
    expect(info).toMatchObject({ index: 'used', stripes: { records: events.length } });
    expect(info.stripes.columns).toContain('level');
  });

  test.each([1024, 4096, 32_768])('ends frames of %i bytes between items', async (frameSize) => {
    const packed = await compressed(sealed, { frameSize });
    const { frames } = readSeekTable(packed);
    const ends = new Set(boundaries);
    const inData = frames.filter((frame) => frame.begin < unsealed.length);
    expect(inData.filter((frame) => !ends.has(frame.end))).toEqual([]);
    expect(frames.filter((frame) => frame.end - frame.begin > frameSize)).toEqual([]);
    // The descriptor has a content size, in its own field or as one segment, and a checksum.
    const descriptors = frames.map((frame) => packed[frame.at + 4]);
    expect(descriptors.filter((bits) => !(bits & 0xe0 && bits & 4))).toEqual([]);
  });

  test.each([
    ['sealed', sealed],
    ['unsealed', unsealed],
  ])('starts nearly every frame of a %s log where a look-up starts', async (_, bytes) => {
    const { frames } = readSeekTable(await compressed(bytes, { frameSize: 4096 }));
    const anchors = new Set(boundaries.filter((_, i) => i % 16 === 15));
    const aligned = frames.filter((frame) => anchors.has(frame.begin));
    expect(aligned.length / frames.length).toBeGreaterThan(0.9);
  });

  test('cuts only the items that are larger than a frame', async () => {
    const values = ['a'.repeat(50), 'b'.repeat(250), 'c'.repeat(30), 'd'.repeat(60)];
    const packed = await compressed(Buffer.concat(values.map((value) => encode(value))), {
      frameSize: 100,
    });
    expect(readSeekTable(packed).frames.map((frame) => frame.end)).toEqual([
      52, 152, 252, 336, 398,
    ]);
    expect([...openSequence(packed)]).toEqual(values);
  });

  test('gives the same bytes on any number of threads, and others at another level', async () => {
    const alone = await compressed(sealed, { threads: 1 });
    expect((await compressed(sealed, { threads: 5 })).equals(alone)).toBe(true);
    expect((await compressed(sealed, { level: 6 })).length).toBeLessThan(alone.length);
    expect(alone.length).toBeLessThan(1.2 * zstd(sealed, '-3').length);
  });

  test('makes an ordinary .zst seekable', async () => {
    const file = saved(zstd(sealed), 'ordinary.cbor.zst');
    await expect(compress(file)).rejects.toEqual(coded('ERR_INVALID_ARGUMENT'));
    const { output } = await compress(file, path());
    expect(readFileSync(output).equals(await compressed(sealed))).toBe(true);
  });

  test('keeps a document open to cursors, and view() copies', async () => {
    const blob = Uint8Array.from(range(300_000, (i) => i % 251));
    const { root } = openDocument(saved(await compressed(encodeIndexed({ blob, events }))));
    expect(root.get('events', -1, 'http').value()).toEqual(events.at(-1).http);
    root.get('blob').view().fill(0);
    expect(Buffer.compare(root.get('blob').view(), blob)).toBe(0);
  });

  test('reports progress up to the whole input', async () => {
    const reports = [];
    await compressed(sealed, { onProgress: (progress) => reports.push(progress) });
    expect(reports.at(-1)).toEqual({ bytes: sealed.length, total: sealed.length });
  });

  (process.platform === 'win32' ? test.skip : test)('keeps a private file private', async () => {
    const file = saved(items[0]);
    chmodSync(file, 0o600);
    expect(statSync((await compress(file)).output).mode & 0o777).toBe(0o600);
  });
});

describe('a refusal leaves no file behind', () => {
  const file = saved(sealed);
  const packed = saved(zstd(sealed));
  const reason = new Error('enough');
  const aborted = (run) => {
    const controller = new AbortController();
    const running = run({ signal: controller.signal, level: 19, threads: 1 });
    controller.abort(reason);
    return running;
  };
  const json = saved('{"a":1}\n');
  const cut = saved(zstd(sealed).subarray(0, -100));
  const invalid = coded('ERR_INVALID_ARGUMENT');

  test.each([
    ['an abort', () => aborted((options) => compress(file, undefined, options)), reason],
    ['a missing input', () => compress(path()), coded('ENOENT')],
    ['JSON', () => compress(json), coded('ERR_NOT_CBOR', { file: json })],
    ['an existing output', () => compress(file, packed), coded('EEXIST')],
    ['the input as output', () => compress(file, file, { overwrite: true }), invalid],
    ['options in place of the output', () => compress(file, { level: 1 }), invalid],
    ['a level of 23', () => compress(file, undefined, { level: 23 }), invalid],
    ['a frame size of 0', () => compress(file, undefined, { frameSize: 0 }), invalid],
    ['no name to derive', () => decompress(packed), invalid],
    ['a plain input', () => decompress(file, path()), coded('ERR_BAD_COMPRESSION')],
    ['a cut input', () => decompress(cut, path()), coded('ERR_TRUNCATED')],
  ])('%s', async (_, run, error) => {
    const before = readdirSync(dirname(file));
    await expect(run()).rejects.toEqual(error);
    expect(readdirSync(dirname(file))).toEqual(before);
  });
});

test('the commands compress and decompress, and replace a file only with --force', () => {
  const file = saved(sealed, 'command.cbor');
  const flags = ['--frame-size', '4K', '--level', '1', '--threads', '2'];
  expect(cborseek(['compress', file, ...flags])).toMatchObject({ status: 0, stdout: '' });
  expect(openSequence(`${file}.zst`).info().compression.largestFrame).toBeLessThanOrEqual(4096);

  writeFileSync(file, 'kept');
  const refused = cborseek(['decompress', `${file}.zst`]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('exists') });
  expect(readFileSync(file, 'utf8')).toBe('kept');
  expect(cborseek(['decompress', `${file}.zst`, '--force']).status).toBe(0);
  expect(readFileSync(file).equals(sealed)).toBe(true);

  expect(cborseek(['compress', file, path('never.zst'), '--level', '99']).status).toBe(2);
  expect(existsSync(path('never.zst'))).toBe(false);
});
