import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { Arena, createWriter, openSequence } from 'cborseek';
import { coded, range, root, runScript, scratch } from '../support/index.mjs';
import {
  inOwnFolder,
  readLog,
  record,
  records,
  siblings,
  until,
  withDisk,
  writeLog,
} from './support.mjs';

const newFile = scratch();

describe('a writer', () => {
  test('seals what it wrote, over many batches', () => {
    const values = records(0, 30_000);
    const log = readLog(writeLog(pathToFileURL(newFile()), values));
    expect(log).toMatchObject({ sealed: true, index: 'used', items: 30_000 });
    expect(JSON.stringify(log.values)).toBe(JSON.stringify(values));
  });

  test('takes a record larger than its buffer', () => {
    const values = [1, 'x'.repeat(3_000_000), 2, 3];
    expect(readLog(writeLog(newFile(), values)).values).toEqual(values);
  });

  test('is left as it was by a value that has no encoding', () => {
    const file = newFile();
    const writer = createWriter(file);
    for (const value of records(0, 20)) {
      writer.write(value);
      expect(() => writer.write({ a: [1, { f() {} }] })).toThrow(coded('ERR_UNENCODABLE'));
    }
    expect(writer.length).toBe(20);
    writer.close();
    expect(readFileSync(file)).toEqual(readFileSync(writeLog(newFile(), records(0, 20))));
  });

  test.each(['write', 'flush', 'close'])('refuses %s() from a getter of its own record', (call) => {
    const file = newFile();
    const writer = createWriter(file);
    writer.write(1);
    const value = {
      get a() {
        return writer[call](2);
      },
    };
    expect(() => writer.write(value)).toThrow(coded('ERR_BUSY'));
    writer.write(3);
    writer.close();
    expect(readLog(file).values).toEqual([1, 3]);
  });

  test('shows readers its records once they are flushed', () => {
    const file = newFile();
    const writer = createWriter(file, { flushMs: Infinity });
    writer.write('a');
    expect(readLog(file).values).toEqual([]);
    writer.flush();
    expect(readLog(file)).toMatchObject({ values: ['a'], sealed: false });
    writer.close();
  });

  test('flushes before the event loop next waits, and until then only full buffers', async () => {
    const file = newFile();
    const writer = createWriter(file);
    let writes = 0;
    const counting = { writeSync: (original, ...rest) => (writes++, original(...rest)) };
    await withDisk(counting, async () => {
      for (const value of records(0, 30_000)) writer.write(value);
      await setImmediate();
    });
    expect(readLog(file).items).toBe(30_000);
    expect(writes).toBe(Math.ceil(statSync(file).size / 2 ** 18));
    writer.close();
  });

  test('flushes each record with flushMs: 0, and later ones by its timer', async () => {
    const [eager, timed] = [newFile(), newFile()];
    const arena = new Arena();
    createWriter(eager, { flushMs: 0, arena }).write('a');
    expect(readLog(eager).values).toEqual(['a']);

    const writer = createWriter(timed, { flushMs: 5, arena });
    for (const size of [1, 2]) {
      writer.write(size);
      await until(() => statSync(timed).size === size);
    }
    arena.close();
    expect(() => writer.write(3)).toThrow(coded('ERR_CLOSED'));
  });

  test.each(['close', 'closeAsync'])('is closed for good by %s', async (close) => {
    const file = newFile();
    const writer = createWriter(file);
    for (const value of records(0, 5)) writer.write(value);
    const closing = writer[close]();
    for (const call of ['write', 'flush', 'sync'])
      expect(() => writer[call](1)).toThrow(coded('ERR_CLOSED', { file }));
    await closing;
    writer.close();
    await writer.closeAsync();
    expect(writer.length).toBe(5);
    expect(readLog(file)).toMatchObject({ values: records(0, 5), sealed: true });
  });

  test.each([
    { mode: 'w' },
    { flushMs: -1 },
    { onError: 'log' },
    { dictionary: 1 },
    { stringref: true },
    { mkdir: 'yes' },
    { fileMode: 600 },
    { fileMode: '600' },
    { onDamage: 'ignore' },
    { rotate: { ms: 5, keepMs: '1d' } },
    { rotate: {} },
    { rotate: null },
    { rotate: { bytes: '10MB' } },
    { rotate: { items: 0 } },
    { rotate: { ms: 5, keep: -1 } },
    { rotate: { ms: 5, compress: { level: 99 } } },
  ])('refuses %j before it touches the folder', (options) => {
    const file = inOwnFolder(newFile);
    expect(() => createWriter(file, options)).toThrow(coded('ERR_INVALID_ARGUMENT'));
    expect(siblings(file)).toEqual([]);
  });
});

describe('a file that exists', () => {
  test('is refused by default', () => {
    const file = writeLog(newFile(), [1]);
    expect(() => createWriter(file)).toThrow(coded('EEXIST'));
    expect(readLog(file).values).toEqual([1]);
  });

  test('is overwritten without harm to its readers', () => {
    const file = writeLog(inOwnFolder(newFile), records(0, 1000));
    const reader = openSequence(file);
    writeLog(file, ['new'], { mode: 'overwrite' });
    expect([...reader]).toEqual(records(0, 1000));
    reader.close();
    expect(readLog(file).values).toEqual(['new']);
    expect(siblings(file)).toEqual(['log.cbor']);
  });

  test('keeps its permissions, and the links to it, when overwritten', () => {
    const [file, link] = [writeLog(newFile(), [1]), newFile()];
    chmodSync(file, 0o600);
    symlinkSync(file, link);
    writeLog(link, [2], { mode: 'overwrite' });
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readLog(file).values).toEqual([2]);
  });

  test.each(['append', 'overwrite'])('is locked against %s until its writer closes', (mode) => {
    const file = newFile();
    const writer = createWriter(file, { flushMs: 0 });
    writer.write(1);
    expect(() => createWriter(file, { mode })).toThrow(coded('ERR_LOCKED', { file }));
    const other = runScript(
      `import { createWriter } from 'cborseek'; createWriter(process.argv[1], { mode: '${mode}' });`,
      { args: [file] },
    );
    expect(other.stderr).toContain('ERR_LOCKED');
    writer.close();
    expect(readLog(file).values).toEqual([1]);
    createWriter(file, { mode }).close();
  });

  test('in a missing folder is reported by its own name', () => {
    const file = `${newFile()}/log.cbor`;
    for (const mode of ['create', 'append', 'overwrite'])
      expect(() => createWriter(file, { mode })).toThrow(coded('ENOENT', { path: file }));
  });
});

describe.each([{}, { dictionary: true }])('logrotate, with %j', (options) => {
  function interrupt(interfere) {
    const file = newFile();
    const writer = createWriter(file, options);
    for (const value of records(0, 50)) writer.write(value);
    writer.flush();
    interfere(file);
    for (const value of records(50, 100)) writer.write(value);
    writer.close();
    return file;
  }

  test('may rename the file', () => {
    const file = interrupt((name) => renameSync(name, `${name}.1`));
    expect(existsSync(file)).toBe(false);
    expect(readLog(`${file}.1`)).toMatchObject({ values: records(0, 100), index: 'used' });
  });

  test('may copy and truncate it', () => {
    const file = interrupt((name) => {
      writeFileSync(`${name}.1`, readFileSync(name));
      truncateSync(name, 0);
    });
    expect(readLog(`${file}.1`).values).toEqual(records(0, 50));
    expect(readLog(file)).toMatchObject({ values: records(50, 100), index: 'used' });
  });
});

describe('without close()', () => {
  const script = (ending) => `
    import { createWriter } from 'cborseek';
    const writer = createWriter(process.argv[1], { flushMs: 1_000_000_000 });
    writer.write(${JSON.stringify(record(1))});
    process.on('exit', () => writer.write('last'));
    ${ending}`;

  test.each([
    ['an idle event loop', '', 0],
    ['process.exit', 'process.exit(7)', 7],
    ['an uncaught error', 'throw new Error("x")', 1],
  ])('%s loses nothing', (_, ending, status) => {
    const file = newFile();
    expect(runScript(script(ending), { args: [file] }).status).toBe(status);
    expect(readLog(file).values).toEqual([record(1), 'last']);
  });

  test('a worker that ends loses nothing, and leaves no lock', async () => {
    const file = newFile();
    const source = `require(${JSON.stringify(root)}).createWriter(${JSON.stringify(file)}).write(1)`;
    await once(new Worker(source, { eval: true }), 'exit');
    expect(readLog(writeLog(file, [2], { mode: 'append' })).values).toEqual([1, 2]);
  });

  test.each(['SIGTERM', 'SIGKILL'])(
    '%s loses nothing that came before the loop waited',
    (signal) => {
      const file = newFile();
      const source = `
      import { createWriter } from 'cborseek';
      const writer = createWriter(process.argv[1]);
      for (let n = 0; n < 1000; n++) writer.write(n);
      setImmediate(() => process.kill(process.pid, '${signal}'));
      setInterval(() => {}, 1000);`;
      expect(runScript(source, { args: [file] }).signal).toBe(signal);
      expect(readLog(file).values).toEqual(range(1000));
    },
  );

  test('an earlier exit listener that exits loses nothing', () => {
    const file = newFile();
    const source = `
      import { createWriter } from 'cborseek';
      process.on('exit', () => process.exit(3));
      createWriter(process.argv[1]).write(1);
      process.exit();`;
    expect(runScript(source, { args: [file] }).status).toBe(3);
    expect(readLog(file).values).toEqual([1]);
  });

  test.each([{}, { rotate: { items: 1000 } }])(
    'a terminated worker loses nothing that came before its loop waited, and leaves no lock, with %j',
    async (options) => {
      const file = inOwnFolder(newFile);
      const source = `
        const { createWriter } = require(${JSON.stringify(root)});
        const writer = createWriter(${JSON.stringify(file)}, ${JSON.stringify(options)});
        for (let n = 0; n < 100; n++) writer.write(n);
        setInterval(() => require('node:worker_threads').parentPort.postMessage(0), 1_000);
        setImmediate(() => require('node:worker_threads').parentPort.postMessage(0));`;
      // As pino starts its worker: Node then closes none of its descriptors.
      const worker = new Worker(source, { eval: true, trackUnmanagedFds: false });
      await once(worker, 'message');
      await worker.terminate();
      const next = createWriter(file, { ...options, mode: 'append' });
      expect(next.length).toBe(100);
      next.close();
    },
  );

  test('a flush that fails at exit is reported', () => {
    const ending = `
      (await import('node:fs')).default.writeSync = () => { throw new Error('ENOSPC'); };
      process.removeListener('exit', process.listeners('exit').at(-1));`;
    const { status, stderr } = runScript(script(ending), { args: [newFile()] });
    expect(stderr).toContain('records were lost at exit: Error: ENOSPC');
    expect(status).toBe(1);
  });
});

test('ten times the records need no more heap', () => {
  const { stdout, stderr } = runScript(
    `import { createWriter } from 'cborseek';
     const writer = createWriter(process.argv[1]);
     const heapAfter = (count) => {
       while (writer.length < count) writer.write({ n: writer.length, text: 'a record' });
       gc();
       const { heapUsed, arrayBuffers } = process.memoryUsage();
       return heapUsed + arrayBuffers;
     };
     const before = heapAfter(100_000);
     console.log(heapAfter(1_000_000) - before);`,
    { flags: ['--expose-gc'], args: [newFile()] },
  );
  expect(stderr).toBe('');
  expect(Number.parseInt(stdout)).toBeLessThan(500_000);
});

test('close frees the index, with no turn of the event loop', () => {
  const { stdout, stderr } = runScript(
    `import { createWriter } from 'cborseek';
     const open = () => createWriter(process.argv[1], { mode: 'append', stride: 1 });
     const first = open();
     while (first.length < 500_000) first.write([0]);
     first.close();
     const rssAfter = (rounds) => {
       for (let i = 0; i < rounds; i++) open().close();
       gc();
       return process.memoryUsage.rss();
     };
     const before = rssAfter(5);
     console.log(rssAfter(50) - before);`,
    { flags: ['--expose-gc'], args: [newFile()] },
  );
  expect(stderr).toBe('');
  // Each index that stayed would hold 4 MB.
  expect(Number.parseInt(stdout)).toBeLessThan(100e6);
});
