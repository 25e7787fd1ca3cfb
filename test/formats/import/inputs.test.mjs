// What an import reads beside one sound file of JSON: many files, compressed or damaged ones,
// container logs and other producers' CBOR.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { CborseekError, encode, importJson, openSequence, Tagged } from 'cborseek';
import { ended } from '../../cli/support.mjs';
import { anyValue } from '../../support/arbitraries.mjs';
import { cborseek } from '../../support/cli.mjs';
import { coded, fromHex, range, scratch, seeded } from '../../support/index.mjs';
import { skippable, zstd } from '../../support/zstd.mjs';

const newFile = scratch();
const rows = range(40_000, (n) => ({ n, text: `row ${(n * 7919) % 10_007}` }));
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const bytewise = (input) => Array.from(Buffer.from(input), (byte) => Uint8Array.of(byte));

function named(name, bytes) {
  const file = `${newFile()}.${name}`;
  writeFileSync(file, bytes);
  return file;
}

async function run(input, options) {
  const log = newFile();
  const result = await importJson(input, log, options);
  return { ...result, values: [...openSequence(log)] };
}

/** The same, whole and a byte at a time. */
async function convert(input, options) {
  const whole = await run(Buffer.from(input), options);
  expect(await run(bytewise(input), options)).toEqual(whole);
  return whole;
}

test('many files, in any compression, by name or by a glob', async () => {
  const folder = newFile();
  mkdirSync(folder);
  const files = Object.entries({
    '1.ndjson': '{"n":1}',
    '2.json.gz': gzipSync('[{"n":2}]'),
    '9.ndjson.zst': zstd('{"n":3}\n'),
    '10.log': Buffer.concat([skippable(fromHex('00')), zstd('{"n"'), zstd(':4}')]),
  }).map(([name, bytes]) => (writeFileSync(join(folder, name), bytes), join(folder, name)));
  for (const input of [{ files }, join(folder, '*')])
    expect((await run(input)).values).toEqual(range(4, (n) => ({ n: n + 1 })));
  expect(cborseek(['import', ...files, newFile()])).toEqual(ended(0, /wrote 4 records/));
  expect(cborseek(['import', ...files, '--force'])).toEqual(ended(2, /looks like an input/));
  await expect(run({ files: [files[0], named('json', '{')] })).rejects.toThrow(/json: line 1/);
});

test('a lone array in a file of lines is one record', async () => {
  expect((await run(named('ndjson', '[1,2,3]\n'))).values).toEqual([[1, 2, 3]]);
  expect((await run(named('json', '[1,2,3]\n'))).values).toEqual([1, 2, 3]);
});

describe.each([
  ['gzip', gzipSync],
  ['zstd', zstd],
])('%s', (_, compressed) => {
  const whole = compressed(lines(rows));

  test('that is cut gives its whole records', async () => {
    const cut = whole.subarray(0, whole.length * 0.8);
    await expect(run(cut)).rejects.toThrow(coded('ERR_BAD_COMPRESSION'));
    const { values, skipped, problems } = await run(cut, { skipInvalid: true });
    expect(values.length).toBeGreaterThan(rows.length * 0.6);
    expect(JSON.stringify(values)).toBe(JSON.stringify(rows.slice(0, values.length)));
    expect([skipped > 0, problems[0]]).toEqual([true, expect.stringMatching(/not whole/)]);
    expect(cborseek(['import', named('z', cut), newFile(), '--skip-invalid']).status).toBe(3);
  });

  test('is read through all its members, and what follows them is reported', async () => {
    expect((await run(Buffer.concat([whole, whole]))).records).toBe(2 * rows.length);
    const followed = Buffer.concat([whole, Buffer.from('{"n":-1}\n')]);
    await expect(run(followed)).rejects.toThrow(coded('ERR_BAD_COMPRESSION'));
    expect(await run(followed, { skipInvalid: true })).toMatchObject({
      records: rows.length,
      skipped: 1,
    });
    expect((await convert(compressed('1\n2\n'))).values).toEqual([1, 2]);
  });
});

test.each([
  ['zeros before a line', '1\n\0\0\0\0{"n":2}\n3\n', [1, { n: 2 }, 3]],
  ['zeros first', '\0\0\0\0{"n":2}\n', [{ n: 2 }]],
  ['zeros after a torn line', '1\n{"n":"to\0\0\0{"n":2}\n', [1, { n: 2 }]],
  ['zeros between records', '{"n":1}\0\0{"n":2}\n', [{ n: 1 }, { n: 2 }]],
  ['an array with no end', '[{"n":1},{"n":2}', [{ n: 1 }, { n: 2 }]],
  ['an array that is cut in an element', '[\n{"n":1},\n{"n":2},\n{"n":tr', [{ n: 1 }, { n: 2 }]],
  ['an array that is cut in text', '[{"n":1},{"n":"tw', [{ n: 1 }]],
  [
    'an array with a bad line',
    '[\n  {"n":1},\n  {"n":oops},\n  {"n":3}\n]\n',
    [{ n: 1 }, { n: 3 }],
  ],
])('`skipInvalid` keeps every whole record of %s', async (_, text, values) => {
  await expect(run(Buffer.from(text))).rejects.toThrow(coded('ERR_BAD_JSON'));
  expect(await convert(text, { skipInvalid: true })).toMatchObject({ values, skipped: 1 });
});

test.each([
  ['xz', fromHex('fd377a585a000004e6d6b446'), /xz -dc/],
  ['zip', fromHex('504b03040a0000000000'), /unzip -p/],
  ['parquet', Buffer.from('PAR1\x15\x04\x15\x10\x15\x14'), /Parquet.*duckdb/],
  ['csv', 'id,name\n1,ann\n', /CSV.*duckdb/],
])('%s is named, with a line that converts it', async (name, bytes, message) => {
  for (const skipInvalid of [false, true])
    await expect(run(named(name, bytes), { skipInvalid })).rejects.toThrow(message);
});

test('a URL is named', () => expect(run('https://example.com/a.json')).rejects.toThrow(/curl/));

describe.each([
  [
    'docker',
    (time, stream, log, ends) =>
      `${JSON.stringify({ log: log + (ends ? '\n' : ''), stream, time })}\n`,
  ],
  ['cri', (time, stream, log, ends) => `${time} ${stream} ${ends ? 'F' : 'P'} ${log}\n`],
])('from %s', (from, line) => {
  const at = (n) => `2024-03-01T13:00:0${n}.123456789Z`;
  const log = [
    line(at(0), 'stdout', 'listening', true),
    line(at(1), 'stdout', '{"id":9007199254', false),
    line(at(2), 'stderr', '  at main', true),
    line(at(3), 'stdout', '740993,"time":5}', true),
    line(at(4), 'stdout', '{"torn":', true),
    line(at(5), 'stdout', '{"ok":NaN}', true),
    line(at(6), 'stdout', '', true),
    line(at(7), 'stdout', 'unfinished', false),
  ].join('');
  const values = [
    { time: at(0), stream: 'stdout', text: 'listening' },
    { time: at(2), stream: 'stderr', text: '  at main' },
    { container_time: at(1), stream: 'stdout', id: 9_007_199_254_740_993n, time: 5 },
    { time: at(4), stream: 'stdout', text: '{"torn":' },
    { time: at(5), stream: 'stdout', ok: NaN },
    { time: at(6), stream: 'stdout', text: '' },
    { time: at(7), stream: 'stdout', text: 'unfinished' },
  ];

  test('split lines are joined, and JSON is unwrapped', async () => {
    for (const text of [log, `\ufeff${log.replaceAll(/\n/g, '\r\n\r\n')}`])
      expect((await convert(text, { from })).values).toEqual(values);
  });

  test('a bad line is refused, skipped or kept', async () => {
    const text = `oops\n\0\0${log}`;
    await expect(run(Buffer.from(text), { from })).rejects.toThrow(/line 1 is not of the form/);
    expect(await convert(text, { from, skipInvalid: true })).toMatchObject({ values, skipped: 2 });
    expect(await convert(text, { from, keepText: true })).toMatchObject({
      records: 9,
      keptAsText: 2,
    });
  });

  test('any damage gives records or a typed error', () => {
    const change = fc.tuple(fc.nat(log.length - 1), fc.nat(255));
    const property = fc.asyncProperty(
      fc.noBias(fc.array(change, { minLength: 1 })),
      async (changes) => {
        const bytes = Buffer.from(log);
        for (const [place, byte] of changes) bytes[place] = byte;
        await run(bytes, { from }).catch((error) => expect(error).toBeInstanceOf(CborseekError));
        const { records, skipped } = await run(bytes, { from, skipInvalid: true });
        expect(records + skipped).toBeGreaterThan(0);
      },
    );
    return fc.assert(property, seeded(100));
  });
});

describe('from cbor', () => {
  const from = 'cbor';

  test('plain values stay as they are', () => {
    const property = fc.asyncProperty(fc.array(anyValue), async (values) => {
      const bytes = Buffer.concat(
        values.map((value) => encode([value], { stringref: true, shapes: true })),
      );
      const hasByteKeys =
        /[\x40-\x5b]/.test(bytes.toString('latin1')) &&
        values.some((value) => /Map/.test(fc.stringify(value)));
      fc.pre(!hasByteKeys);
      expect((await run(bytes, { from })).values).toEqual([...openSequence(bytes)]);
    });
    return fc.assert(property, seeded(60));
  });

  test('`items` takes the rows of an array', async () => {
    const some = rows.slice(0, 30);
    expect((await convert(encode(some), { from, items: '' })).values).toEqual(some);
    expect((await run(encode({ data: some }), { from, items: 'data' })).values).toEqual(some);
    await expect(run(encode({}), { from, items: 'data' })).rejects.toThrow(
      coded('ERR_PATH_ABSENT'),
    );
  });

  test('a cycle and a cut are counted', async () => {
    const bytes = Buffer.concat([
      encode(1),
      fromHex('d81c 81 d81d00'),
      encode(2),
      fromHex('82 01'),
    ]);
    await expect(run(bytes, { from })).rejects.toThrow(/contains itself/);
    expect(await convert(bytes, { from, skipInvalid: true })).toMatchObject({
      values: [1, 2],
      skipped: 2,
    });
  });

  test('shared values cannot expand without bound', async () => {
    const doublings = range(
      60,
      (n) => new Tagged(28, n === 0 ? 'x' : [new Tagged(29, n - 1), new Tagged(29, n - 1)]),
    );
    await expect(run(encode(doublings), { from })).rejects.toThrow(coded('ERR_LIMIT'));
  });
});

test('a CR ends the lines of a container log only if it has no LF', async () => {
  const line = (text) => `2024-03-01T13:00:00Z stdout F ${text}`;
  const texts = async (input) =>
    (await convert(input, { from: 'cri' })).values.map(({ text }) => text);
  expect(await texts(`${line('a')}\r${line('b')}\r`)).toEqual(['a', 'b']);
  expect(await texts(`${line('10%\r20%')}\n`)).toEqual(['10%\r20%']);
});

describe('items', () => {
  const pages = { pages: [{ rows: [1, 2] }, {}, { rows: null }, [{ rows: [3] }]], data: [4] };

  test.each([
    ['pages.rows', [1, 2, 3]],
    ['/pages/rows', [1, 2, 3]],
    ['.pages[].rows[]', [1, 2, 3]],
    ['pages.0.rows', [1, 2]],
    ['.data', [4]],
  ])('%s finds every element', async (items, values) => {
    expect((await convert(JSON.stringify(pages), { items })).values).toEqual(values);
  });

  test('passes through arrays of CBOR too', async () => {
    const input = encode({ pages: [{ rows: [1, 2] }, { rows: [3] }] });
    expect((await run(input, { from: 'cbor', items: 'pages.rows' })).values).toEqual([1, 2, 3]);
  });

  test('that no element has is an error', () =>
    expect(convert(JSON.stringify(pages), { items: 'pages.row' })).rejects.toThrow(
      /no element has `row`/,
    ));

  test('that a file lacks costs only that file, with `skipInvalid`', async () => {
    const files = ['{"Records":[1]}', '{"digest":{}}', '{"Records":[2]}'].map((text) =>
      named('json', text),
    );
    expect(await run({ files }, { items: '/Records', skipInvalid: true })).toMatchObject({
      values: [1, 2],
      skipped: 1,
      problems: [expect.stringContaining(files[1])],
    });
  });
});

test('a file that is named as lines gives the elements of an array that spans lines', async () => {
  expect((await run(named('jsonl', '[\n  1,\n  2\n]\n'))).values).toEqual([1, 2]);
  expect((await run(named('jsonl', '[1, 2]\n'))).values).toEqual([[1, 2]]);
});

test('`keepText` keeps a line that looks like a number as text', async () => {
  const { values } = await convert('8080\n1.10\nnull\n[1]\n', { keepText: true });
  expect(values).toEqual([{ text: '8080' }, { text: '1.10' }, { text: 'null' }, [1]]);
});

test('a compressed tar archive is named, with a line that converts it', async () => {
  const file = named('json', '{}');
  const archive = execFileSync('tar', ['-czf', '-', '-C', dirname(file), basename(file)]);
  await expect(run(archive, { keepText: true })).rejects.toThrow(/tar -xOf FILE/);
});
