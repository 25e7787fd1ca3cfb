// Inputs and outputs of `importJson`, and the command.
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import * as cbor2 from 'cbor2';
import { createWriter, importJson, openSequence } from 'cborseek';
import { cborseek, parseLines, startCborseek } from '../../support/cli.mjs';
import { coded, describeWithShared, range, root, scratch, shared } from '../../support/index.mjs';
import { appendTo, loneLog, recordsOf } from '../../support/logs.mjs';

const file = scratch();
const records = range(100, (n) => ({ n, text: `é😀${n}` }));
const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const BAD = '{"n":1}\n{"n":\n\n{"n":3}\n';

function saved(content, name) {
  const path = file(name);
  writeFileSync(path, content);
  return path;
}

function folder() {
  const path = file();
  mkdirSync(path);
  return path;
}

function readLog(path, use = (log) => [...log]) {
  const log = openSequence(path, { index: 'verify' });
  try {
    return use(log);
  } finally {
    log.close();
  }
}

const isSealed = (path) => readLog(path, (log) => log.info().sealed);
const input = saved(ndjson(records), 'in.ndjson');

describe('importJson', () => {
  test.each([
    ['a file', () => input],
    ['a URL', () => pathToFileURL(input)],
    ['gzip', () => saved(gzipSync(ndjson(records)), 'in.ndjson.gz')],
    ['bytes', () => Buffer.from(ndjson(records))],
    ['strings cut inside characters', () => ndjson(records).split('')],
  ])('from %s, it writes what a writer does', async (_, source) => {
    const [imported, written] = [file(), file()];
    const result = await importJson(source(), imported, { stride: 4 });
    const writer = createWriter(written, { stride: 4 });
    for (const record of records) writer.write(record);
    writer.close();
    expect(result).toEqual({ records: 100, skipped: 0, problems: [] });
    expect(readFileSync(imported)).toEqual(readFileSync(written));
  });

  test.each(['out.cbor', 'out.cbor.zst'])(
    'a failure leaves no %s, and no other file',
    async (name) => {
      const output = join(folder(), name);
      const cut = saved(gzipSync(ndjson(records)).subarray(0, -20), 'cut.gz');
      await expect(importJson([ndjson(records), BAD], output)).rejects.toThrow(/line 102 /);
      await expect(importJson(cut, output)).rejects.toThrow(
        coded('ERR_BAD_COMPRESSION', { file: cut }),
      );
      await expect(importJson(file('absent'), output)).rejects.toThrow(coded('ENOENT'));
      expect(readdirSync(join(output, '..'))).toEqual([]);
    },
  );

  test('what is in the way stays unless a whole import replaces it', async () => {
    const output = saved('old');
    await expect(importJson(input, output)).rejects.toThrow(coded('EEXIST'));
    await expect(importJson([BAD], output, { mode: 'overwrite' })).rejects.toThrow(/line 2/);
    await expect(importJson(output, output, { mode: 'overwrite' })).rejects.toThrow(/another file/);
    expect(readFileSync(output, 'utf8')).toBe('old');
    await importJson(input, output, { mode: 'overwrite' });
    expect(readLog(output)).toEqual(records);
  });

  test('a bad file appends nothing, and a bad stream keeps its earlier records', async () => {
    const output = file();
    await importJson(input, output, { mode: 'append' });
    const before = readFileSync(output);
    await expect(importJson(saved(BAD), output, { mode: 'append' })).rejects.toThrow(/line 2/);
    expect(readFileSync(output)).toEqual(before);
    await expect(importJson([BAD], output, { mode: 'append' })).rejects.toThrow(/line 2/);
    expect(readLog(output)).toEqual([...records, { n: 1 }]);
    expect(isSealed(output)).toBe(true);
  });

  test('a stream replaces a rotated log only once it has a record, or has ended', async () => {
    const options = { mode: 'overwrite', rotate: { items: 2 } };
    const log = appendTo(loneLog(file), ['old'], options);
    await expect(importJson(['{"n":\n'], log, options)).rejects.toEqual(coded('ERR_BAD_JSON'));
    await importJson([], log, { ...options, stop: AbortSignal.abort() });
    expect(recordsOf(log)).toEqual(['old']);

    const seen = [];
    async function* input() {
      for (const record of records.slice(0, 3)) {
        seen.push(recordsOf(log));
        yield ndjson([record]);
      }
    }
    await importJson(input(), log, options);
    expect(seen).toEqual([['old'], records.slice(0, 1), records.slice(0, 2)]);
    expect(recordsOf(log)).toEqual(records.slice(0, 3));

    await expect(importJson([BAD], log, options)).rejects.toEqual(coded('ERR_BAD_JSON'));
    expect(recordsOf(log)).toEqual([{ n: 1 }]);
    await importJson([], log, options);
    expect(recordsOf(log)).toEqual([]);
  });

  test('an abort ends the wait for input, and leaves nothing', async () => {
    const [output, stream, controller] = [
      join(folder(), 'out'),
      new PassThrough(),
      new AbortController(),
    ];
    const importing = importJson(stream, output, { signal: controller.signal });
    stream.write(ndjson(records));
    await setTimeout(10);
    controller.abort(new Error('enough'));
    await expect(importing).rejects.toThrow('enough');
    expect(readdirSync(join(output, '..'))).toEqual([]);
    expect(stream.destroyed).toBe(true);
  });

  test.each([
    ['1\n2\n34', [1, 2], 1],
    ['{"a":1}\n{"a":2}', [{ a: 1 }, { a: 2 }], 0],
    ['[{"a":1},\n{"a"', [{ a: 1 }], 1],
    ['[{"a":1},\n', [{ a: 1 }], 0],
  ])('stopping after %j keeps the whole records', async (text, kept, skipped) => {
    const output = file();
    const result = await importJson([text], output, { stop: AbortSignal.abort() });
    expect([readLog(output), result.skipped]).toEqual([kept, skipped]);
  });

  test('progress ends at the size of the file', async () => {
    const reports = [];
    await importJson(input, file(), { onProgress: (progress) => reports.push(progress) });
    const size = readFileSync(input).length;
    expect(reports.at(-1)).toEqual({ bytes: size, total: size });
  });

  test.each([
    { items: '/a', document: true },
    { document: true, mode: 'append' },
    { from: 'csv' },
    { items: '/~' },
    { profile: 'canonical' },
    { mode: 'add' },
  ])('%j is refused before a file is made', async (options) => {
    const output = file();
    await expect(importJson(input, output, options)).rejects.toThrow(coded('ERR_INVALID_ARGUMENT'));
    expect(existsSync(output)).toBe(false);
  });
});

describe('cborseek import', () => {
  test('it converts the example', () => {
    const [example, output] = [join(root, 'examples/events.ndjson'), file()];
    expect(cborseek(['import', example, output])).toMatchObject({ status: 0, stdout: '' });
    expect(readLog(output)).toEqual(parseLines(readFileSync(example, 'utf8')));
    const again = cborseek(['import', example, output]);
    expect(again).toMatchObject({ status: 1, stderr: expect.stringMatching(/--force.*--append/) });
  });

  test('a bad line fails with 1, or with --skip-invalid is counted and gives 3', () => {
    const output = file();
    const failed = cborseek(['import', '-', output], { input: BAD });
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('line 2') });
    expect(failed.stderr).toMatch(`the record before it is in ${output}`);
    const skipped = cborseek(['import', '-', output, '--skip-invalid', '--force'], { input: BAD });
    expect(skipped).toMatchObject({
      status: 3,
      stderr: expect.stringMatching(/line 2[^]*skipped 1 line/),
    });
    expect(readLog(output)).toEqual([{ n: 1 }, { n: 3 }]);
  });

  test.each([
    ['--keep', 1],
    ['--compress'],
    ['--force', '--append'],
    ['--document', '--items', '/a'],
  ])('%s alone or in conflict is wrong usage', (...flags) =>
    expect(cborseek(['import', input, file(), ...flags]).status).toBe(2),
  );

  test("the writer's flags reach the file, and a name in .zst compresses it", () => {
    const output = file('flags.cbor.zst');
    const flags = ['--stride', 4, '--summarize', 'n', '--checksums', '--dictionary'];
    expect(cborseek(['import', input, output, ...flags]).status).toBe(0);
    expect(readLog(output)).toEqual(records);

    const written = file();
    const options = { stride: 4, summarize: ['n'], checksums: true, dictionary: true };
    const writer = createWriter(written, options);
    for (const record of records) writer.write(record);
    writer.close();
    expect(cborseek(['decompress', output]).status).toBe(0);
    expect(readFileSync(output.slice(0, -4))).toEqual(readFileSync(written));
  });

  test('it rotates, compresses and expires segments', () => {
    const logs = folder();
    const flags = ['--append', '--rotate-bytes', '500', '--keep', 2, '--compress'];
    const run = cborseek(['import', '-', join(logs, 'a.cbor'), ...flags], {
      input: ndjson(records),
    });
    expect(run.status).toBe(0);
    const names = readdirSync(logs).filter((name) => /^a\.\d+\.cbor/.test(name));
    expect(names.map((name) => name.replace(/\d+/, 'N'))).toEqual([
      'a.N.cbor.zst',
      'a.N.cbor.zst',
      'a.N.cbor',
    ]);
    const kept = names.flatMap((name) => readLog(join(logs, name)));
    expect(kept).toEqual(records.slice(Number(/\d+/.exec(names[0]))));
  });

  test.each([
    ['SIGTERM', '', 0],
    ['SIGINT', '{"n":', 3],
  ])(
    "it flushes a service's records as they come, and seals on %s",
    async (signal, partial, status) => {
      const output = file();
      const run = startCborseek(['import', '-', output, '--append']);
      run.child.stdin.write(ndjson(records) + partial);
      while (!existsSync(output) || readLog(output).length < records.length) await setTimeout(20);
      expect(isSealed(output)).toBe(false);
      run.child.kill(signal);
      await once(run.child.stderr, 'data');
      run.child.stdin.end();
      expect(await run.done).toMatchObject({ status, stderr: expect.stringContaining(signal) });
      expect(readLog(output)).toEqual(records);
      expect(isSealed(output)).toBe(true);
    },
  );
});

describeWithShared('corpus', 'the corpus', () => {
  test.each([
    'zeek-dns.ndjson',
    'chrome-trace.ndjson',
    'earthquakes.ndjson',
    'football.ndjson',
    'land-50m.json',
    'annual-precip.json',
    'cldr-annotations-ja.json',
  ])('%s survives import and cat, and cbor2 reads it', async (name) => {
    const [source, output] = [shared('corpus', name), file()];
    const text = readFileSync(source, 'utf8');
    const values = name.endsWith('.json') ? [JSON.parse(text)] : parseLines(text);
    await importJson(source, output);
    // Text is compared, since jest takes seconds over so many objects.
    const expected = JSON.stringify(values);
    expect(JSON.stringify(parseLines(cborseek(['cat', output]).stdout)) === expected).toBe(true);
    const decoded = [...cbor2.decodeSequence(readFileSync(output))].slice(0, values.length);
    expect(JSON.stringify(decoded) === expected).toBe(true);
  });
});
