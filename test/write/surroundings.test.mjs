// What other programs, and the limits of a process, do to a writer.
import {
  appendFileSync,
  chmodSync,
  chownSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { createWriter, openDataset, recover } from 'cborseek';
import { coded, fromHex, range, root, runScript, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  name,
  readLog,
  readSegments,
  record,
  records,
  segment,
  siblings,
  starts,
  valuesOf,
  writeAndWait,
  writeLog,
} from './support.mjs';

const newFile = scratch();
const newLog = () => inOwnFolder(newFile);
const rotate = { items: 10 };
const modesBeside = (log) =>
  new Set(siblings(log).map((file) => statSync(`${dirname(log)}/${file}`).mode & 0o777));

test('mkdir makes the missing folders', () => {
  for (const options of [{}, { mode: 'append' }, { mode: 'overwrite' }, { rotate }]) {
    const log = writeLog(`${newFile()}/a/b/log.cbor`, [1], { ...options, mkdir: true });
    expect(options.rotate ? valuesOf(log) : readLog(log).values).toEqual([1]);
  }
});

test('`link/..` leads where the kernel takes it', () => {
  const [here, there] = [dirname(newLog()), dirname(newLog())];
  for (const folder of [`${here}/logs`, `${there}/logs`, `${there}/inner`]) mkdirSync(folder);
  symlinkSync(`${there}/inner`, `${here}/link`);
  writeLog(`${here}/link/../logs/log.cbor`, records(0, 25), { rotate: { ...rotate, keep: 1 } });
  expect(siblings(`${there}/logs/log.cbor`)).toEqual([name(10), name(20)]);
  expect(siblings(`${here}/logs/log.cbor`)).toEqual([]);
});

describe('permissions', () => {
  test.each([0o600, 0o666])('fileMode %i is that of segments and side files', async (fileMode) => {
    const log = writeLog(newLog(), records(0, 5), { rotate, stride: 0 });
    appendFileSync(segment(log, 0), fromHex('a261'));
    const options = { mode: 'append', fileMode, rotate: { ...rotate, compress: true } };
    await writeAndWait(log, records(5, 25), options);
    expect(siblings(log)).toHaveLength(4);
    expect(modesBeside(log)).toEqual(new Set([fileMode]));
    for (const mode of ['create', 'append', 'overwrite'])
      expect(modesBeside(writeLog(newLog(), [1], { mode, fileMode }))).toEqual(new Set([fileMode]));
  });

  test.each(['append', 'overwrite'])('a segment follows the one before, with %s', async (mode) => {
    const log = writeLog(newLog(), records(0, 5), { rotate });
    chmodSync(segment(log, 0), 0o600);
    await writeAndWait(log, records(5, 35), { mode, rotate: { ...rotate, compress: true } });
    expect(siblings(log).length).toBeGreaterThan(2);
    expect(modesBeside(log)).toEqual(new Set([0o600]));
  });

  test('a read-only segment is compressed and deleted', () => {
    const log = writeLog(newLog(), records(0, 25), { rotate });
    for (const start of [0, 10]) chmodSync(segment(log, start), 0o444);
    // Root may write any file, so it hands the job to another user.
    const uid = process.getuid() || 4242;
    chmodSync(dirname(dirname(log)), 0o755);
    for (const file of [dirname(log), ...[0, 10, 20].map((start) => segment(log, start))])
      chownSync(file, uid, -1);
    const source = `
      import { createWriter } from 'cborseek';
      process.setuid(${uid});
      const rotate = { items: 10, keep: 1, compress: true };
      await createWriter(process.argv[1], { mode: 'append', rotate }).closeAsync();`;
    expect(runScript(source, { args: [log] }).stderr).toBe('');
    expect(siblings(log)).toEqual([name(10, '.zst'), name(20)]);
  });
});

describe("onDamage: 'set-aside'", () => {
  const offsetOf = (n, options) => readLog(writeLog(newFile(), records(0, n), options)).dataEnd;

  describe.each([{}, { dictionary: true }])('with %j', (options) => {
    test.each([
      ['a hole', (bytes, at) => bytes.fill(0, at, at + 512)],
      ['a bad byte', (bytes, at) => bytes.fill(0xff, at, at + 1)],
      [
        'a long tail of zeros',
        (bytes, at) => Buffer.concat([bytes.subarray(0, at), Buffer.alloc(2 ** 21)]),
      ],
    ])('starts on %s, and loses no byte', async (_, damage) => {
      const log = writeLog(newLog(), records(0, 100), {
        ...options,
        stride: 0,
        rotate: { items: 500 },
      });
      const at = offsetOf(40, options);
      const bytes = damage(readFileSync(segment(log, 0)), at);
      writeFileSync(segment(log, 0), bytes);
      const restart = { mode: 'append', rotate: { items: 50, keep: 0 } };
      expect(() => createWriter(log, restart)).toThrow(/cborseek recover/);

      const told = [];
      const onSetAside = (damaged) => told.push(damaged);
      const writer = createWriter(log, { ...restart, onDamage: 'set-aside', onSetAside });
      for (const value of records(40, 45)) writer.write(value);
      writer.flush();
      expect(valuesOf(log)).toEqual(records(0, 45));
      for (const value of records(45, 60)) writer.write(value);
      writer.close();

      const file = segment(log, 0, `.damaged-${at}`);
      expect(told).toEqual([{ file, cause: expect.objectContaining({ item: 40 }) }]);
      expect(readFileSync(file).equals(bytes)).toBe(true);
      const saved = newFile();
      await recover(file, saved);
      expect(readLog(saved).values.slice(0, 40)).toEqual(records(0, 40));
    });
  });

  test('warns by default', () => {
    const file = newFile();
    writeFileSync(file, fromHex('a0 ff a0'));
    const source = `
      import { createWriter } from 'cborseek';
      createWriter(process.argv[1], { mode: 'append', onDamage: 'set-aside' }).close();`;
    expect(runScript(source, { args: [file] }).stderr).toContain(`set aside as ${file}.damaged-1`);
  });

  test('does not take a file of another kind for a damaged log', () => {
    const file = newLog();
    writeFileSync(file, '{"level":30}\n{"level":40}\n');
    const options = { mode: 'append', onDamage: 'set-aside' };
    expect(() => createWriter(file, options)).toThrow(coded('ERR_NOT_CBOR'));
    expect(siblings(file)).toEqual(['log.cbor']);
  });
});

describe('a live file that is deleted', () => {
  function writerOnDeleted(file, options) {
    const writer = createWriter(file, options);
    writer.write(record(0));
    writer.flush();
    rmSync(file);
    return writer;
  }

  test.each(['sync', 'close', 'closeAsync'])('fails %s, which loses no more', async (call) => {
    for (const later of [[], records(1, 3)]) {
      const file = newFile();
      const writer = writerOnDeleted(file, { dictionary: true });
      for (const value of later) writer.write(value);
      await expect(async () => writer[call]()).rejects.toEqual(coded('ERR_FILE_CHANGED', { file }));
      writer.close();
      expect(readLog(file).values).toEqual(later);
    }
  });

  test('is reported once, to an onError that may write', () => {
    const file = newFile();
    const writer = writerOnDeleted(file, { onError: ({ code }) => writer.write(code) });
    writer.write(1);
    writer.sync();
    writer.write(2);
    writer.close();
    expect(readLog(file).values).toEqual([1, 'ERR_FILE_CHANGED', 2]);
  });

  test('leaves a gap in a rotated log, and keeps its mode', () => {
    const log = newLog();
    const errors = [];
    const writer = createWriter(log, {
      rotate,
      flushMs: 0,
      onError: ({ code }) => errors.push(code),
    });
    for (const value of records(0, 15)) writer.write(value);
    chmodSync(segment(log, 10), 0o600);
    rmSync(segment(log, 10));
    for (const value of records(15, 30)) writer.write(value);
    writer.close();
    expect(errors).toEqual(['ERR_FILE_CHANGED']);
    expect(starts(log)).toEqual([0, 15, 25]);
    const dataset = openDataset(log);
    expect([dataset.at(9), dataset.at(15), dataset.end]).toEqual([
      ...records(9, 10),
      ...records(15, 16),
      30,
    ]);
    expect(() => dataset.at(10)).toThrow(coded('ERR_EXPIRED'));
    dataset.close();
    expect(statSync(segment(log, 25)).mode & 0o777).toBe(0o600);
  });

  test('with its folder keeps records buffered until there is one', () => {
    const file = newLog();
    const writer = writerOnDeleted(file, { onError() {} });
    rmSync(dirname(file), { recursive: true });
    writer.write(1);
    expect(() => writer.flush()).toThrow(/deleted.*no new one can be made: ENOENT/);
    mkdirSync(dirname(file));
    writer.close();
    expect(readLog(file).values).toEqual([1]);
  });

  test('does not end a stream before its input', () => {
    const file = newFile();
    const source = `
      import { rmSync } from 'node:fs';
      import { pipeline } from 'node:stream/promises';
      import { setImmediate } from 'node:timers/promises';
      import { createWriteStream } from 'cborseek';
      async function* values() {
        for (let n = 0; n < 5; n++) {
          if (n === 2) rmSync(process.argv[1]);
          yield n;
          await setImmediate().then(setImmediate);
        }
      }
      await pipeline(values, createWriteStream(process.argv[1])).catch(({ code }) => console.log(code));`;
    const { stdout, stderr } = runScript(source, { args: [file] });
    expect(stderr).toContain('was deleted');
    expect(stdout).toBe('ERR_FILE_CHANGED\n');
    expect(readLog(file).values).toEqual([2, 3, 4]);
  });
});

test.each([{}, { rotate }])('a folder that is renamed loses nothing, with %j', (options) => {
  const log = newLog();
  const errors = new Set();
  const writer = createWriter(log, { ...options, onError: ({ code }) => errors.add(code) });
  writer.write(record(0));
  renameSync(dirname(log), `${dirname(log)}.old`);
  writer.sync();
  for (const value of records(1, 25)) writer.write(value);
  writer.close();
  const moved = `${dirname(log)}.old/log.cbor`;
  expect(options.rotate ? readSegments(moved) : [readLog(moved)]).toMatchObject([
    { values: records(0, 25), sealed: true },
  ]);
  expect([...errors]).toEqual(options.rotate ? ['ENOENT'] : []);
});

test.each(range(5))('with %i descriptors free for a moment, nothing is lost or thrown', (free) => {
  const log = newLog();
  const source = `
    import { closeSync, openSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    import { createWriter } from 'cborseek';
    const handed = new Set();
    const rotate = { items: 10, keep: 99, compress: true, onRotate: ({ end }) => handed.add(end) };
    const writer = createWriter(process.argv[1], { rotate });
    const taken = [];
    try {
      for (;;) taken.push(openSync('/dev/null'));
    } catch {}
    taken.splice(0, ${free}).forEach((descriptor) => closeSync(descriptor));
    writer.write(0);
    writer.sync();
    while (writer.length < 25) writer.write(writer.length);
    await setTimeout(5);
    taken.forEach((descriptor) => closeSync(descriptor));
    while (handed.size === 0) await setTimeout(5);
    while (writer.length < 101) writer.write(writer.length);
    await writer.closeAsync();`;
  const command = 'ulimit -n 64 && exec "$0" --input-type=module --eval "$1" "$2"';
  const options = { cwd: root, encoding: 'utf8', timeout: 100_000 };
  const { status, stderr } = spawnSync(
    'sh',
    ['-c', command, process.execPath, source, log],
    options,
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const segments = readSegments(log);
  expect(segments.length).toBeGreaterThan(7);
  for (const { start, values } of segments) expect(values[0]).toBe(start);
  expect(valuesOf(log)).toEqual(range(101));
});
