// What a job that fails or is killed leaves. The model test tries every step; these are the cases beside it.
import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import {
  createWriter,
  importJson,
  openDataset,
  openSequence,
  recover,
  seal,
  verify,
} from 'cborseek';
import { ended, records as printed } from '../cli/support.mjs';
import { cborseek, parseLines } from '../support/cli.mjs';
import { coded, range, runScript, scratch } from '../support/index.mjs';
import { appendTo, loneLog, records, recordsOf, segmentName } from '../support/logs.mjs';
import { systemError, withDisk } from '../write/support.mjs';

const newFile = scratch();
const ndjson = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const flip = (file, offset) => {
  const bytes = readFileSync(file);
  bytes[offset] ^= 1;
  writeFileSync(file, bytes);
};

describe('an atomic append that is killed just before its commit', () => {
  function killed(options = {}) {
    const log = appendTo(loneLog(newFile), records(0, 15), options);
    const { signal } = runScript(
      `import fs from 'node:fs';
      import { createWriter } from 'cborseek';
      const { writeSync } = fs;
      // The commit starts by writing over the last 8 bytes of the guard.
      fs.writeSync = (...args) => args[3] === 8 ? process.kill(process.pid, 'SIGKILL') : writeSync(...args);
      const writer = createWriter(process.argv[1], { mode: 'append', atomic: true, ...${JSON.stringify(options)} });
      for (let n = 0; n < 40; n++) writer.write({ added: n });
      await writer.commit();`,
      { args: [log] },
    );
    expect(signal).toBe('SIGKILL');
    return log;
  }

  test('is hidden from a folder and a glob', () => {
    const folder = dirname(killed({ rotate: { items: 10 } }));
    for (const input of [folder, join(folder, '*.cbor')])
      expect(recordsOf(input)).toEqual(records(0, 15));
  });

  test('stays hidden after a rename, in a pipe, and from an import and a repair', async () => {
    const moved = newFile();
    renameSync(killed(), moved);
    const input = readFileSync(moved);
    expect(input.includes('added')).toBe(true);
    expect(printed(['cat', moved])).toEqual(records(0, 15));
    expect(printed(['cat', '-'], { input })).toEqual(records(0, 15));
    const [imported, recovered] = [newFile(), newFile()];
    await importJson(moved, imported, { from: 'cbor' });
    await recover(moved, recovered);
    expect([recordsOf(imported), recordsOf(recovered)]).toEqual([records(0, 15), records(0, 15)]);
    expect(await verify(moved)).toMatchObject({ problems: [] });
    const joined = Buffer.concat([input, readFileSync(imported)]);
    expect(cborseek(['count', '-'], { input: joined })).toEqual(ended(1, /never committed/));
    expect(recordsOf(appendTo(moved, records(15, 16)))).toEqual(records(0, 16));
  });

  test('hides nothing of a backup that takes its place', () => {
    const rotate = { items: 10 };
    const [log, backup] = [
      killed({ rotate }),
      appendTo(loneLog(newFile), records(0, 45), { rotate }),
    ];
    for (const first of [0, 10, 20, 30, 40])
      copyFileSync(segmentName(backup, first), segmentName(log, first));
    expect(recordsOf(log)).toEqual(records(0, 45));
    expect(recordsOf(appendTo(log, records(45, 46), { rotate }))).toEqual(records(0, 46));
  });
});

test('a reader sees all of a commit or none', async () => {
  const rotate = { items: 5 };
  const log = appendTo(loneLog(newFile), records(0, 3), { rotate });
  const lengths = new Set();
  const looking = (original, ...args) => {
    const result = original(...args);
    lengths.add(recordsOf(log).length).add(recordsOf(dirname(log)).length);
    return result;
  };
  const writer = createWriter(log, { mode: 'append', atomic: true, rotate });
  for (const value of records(3, 30)) writer.write(value);
  await withDisk({ writeSync: looking, renameSync: looking, unlinkSync: looking }, () =>
    writer.commit(),
  );
  expect([...lengths]).toEqual([3, 30]);
});

test('an import that has committed succeeds, though `onRotate` fails', async () => {
  const [input, log, errors] = [newFile('in.ndjson'), loneLog(newFile), []];
  writeFileSync(input, ndjson(records(0, 25)));
  const rotate = { items: 10, onRotate: () => Promise.reject(new Error('no upload')) };
  const result = await importJson(input, log, {
    rotate,
    onError: ({ message }) => errors.push(message),
  });
  expect([result.records, recordsOf(log), errors[0]]).toEqual([
    25,
    records(0, 25),
    expect.stringMatching('no upload'),
  ]);
});

describe.each(['log.cbor', 'log.cbor.zst'])('a pipe into %s that ends in a bad line', (name) => {
  const input = `${ndjson(records(0, 1000))}Segmentation fault\n`;

  test('keeps what came', () => {
    const log = join(dirname(loneLog(newFile)), name);
    expect(cborseek(['import', '-', log], { input })).toEqual(
      ended(1, /line 1001.*the 1000 records before it are in /),
    );
    expect(recordsOf(log)).toEqual(records(0, 1000));
  });

  test('replaces no whole log with a part', () => {
    const log = join(dirname(loneLog(newFile)), name);
    cborseek(['import', '-', log], { input: '1\n' });
    expect(cborseek(['import', '-', log, '--force'], { input })).toEqual(
      ended(1, /partial-1000\n/),
    );
    expect([recordsOf(log), recordsOf(`${log}.partial-1000`)]).toEqual([[1], records(0, 1000)]);
    expect(readdirSync(dirname(log))).toHaveLength(2);
  });
});

test('a pipe that fails its checksum gives no log that passes for sound', () => {
  const [source, log] = [appendTo(newFile(), records(0, 50)), newFile()];
  flip(source, 12);
  const run = cborseek(['import', '-', log, '--from', 'cbor'], { input: readFileSync(source) });
  expect([run, existsSync(log)]).toEqual([ended(1, /partial-50, and may be damaged/), false]);
});

test('the first writer of a process can be made in an exit listener', () => {
  const log = newFile();
  runScript(
    `import { createWriter } from 'cborseek';
    process.on('exit', () => createWriter(process.argv[1]).write('last'));`,
    { args: [log] },
  );
  expect(recordsOf(log)).toEqual(['last']);
});

describe('split', () => {
  const values = range(6, (n) => ({ n, kind: `k${n % 2}` }));
  const split = (log, folder, ...flags) =>
    cborseek(['split', log, folder, '--by', 'kind', ...flags]);

  (process.platform === 'win32' ? test.skip : test)(
    'makes no log more open than its source',
    () => {
      const [log, folder] = [appendTo(newFile(), values, { fileMode: 0o600 }), newFile()];
      chmodSync(appendTo(join(folder, 'k0.cbor'), [1]), 0o644);
      expect(split(log, folder, '--force').status).toBe(0);
      expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([
        0o600, 0o600,
      ]);
    },
  );

  test('leaves alone a log that a writer has, and a rotated one', () => {
    const [log, folder] = [appendTo(newFile(), values), newFile()];
    const writer = createWriter(join(folder, 'k1.cbor'), { mkdir: true });
    writer.write('synced');
    writer.sync();
    expect(split(log, folder, '--force')).toEqual(ended(1, /writer/));
    writer.close();
    expect(recordsOf(folder)).toEqual(['synced']);
    rmSync(join(folder, 'k1.cbor'));
    appendTo(join(folder, 'k1.cbor'), [1, 2], { rotate: { items: 1 } });
    expect(split(log, folder)).toEqual(ended(1, /rotated log/));
    expect([recordsOf(folder), existsSync(join(folder, 'k0.cbor'))]).toEqual([[1, 2], false]);
  });
});

describe('checksums', () => {
  const full = () => {
    throw systemError('ENOSPC');
  };

  test.each([
    ['seal', (log) => seal(log, { words: ['text'] })],
    ['an append', async (log) => appendTo(log, records(100, 101))],
  ])('outlast %s on a full disk', async (_, job) => {
    const log = appendTo(loneLog(newFile), records(0, 100), { summarize: ['n'] });
    await expect(
      withDisk({ writeSync: full }, () => job(log), { checkpoints: true }),
    ).rejects.toEqual(coded('ENOSPC'));
    const dataset = openDataset(log);
    expect(dataset.summaries().map(({ path }) => path)).toContain('n');
    dataset.close();
    flip(log, 100);
    expect(() => recordsOf(log)).toThrow(coded('ERR_DAMAGED'));
  });

  test('follow a flush with no further write', async () => {
    const [log, copy] = [loneLog(newFile), loneLog(newFile)];
    const writer = createWriter(log);
    for (const value of records(0, 100)) {
      writer.write(value);
      writer.flush();
    }
    // Timers fire in order, so this is no race.
    await setTimeout(50);
    for (const name of readdirSync(dirname(log)))
      copyFileSync(join(dirname(log), name), join(dirname(copy), name));
    writer.close();
    expect(await verify(copy)).toMatchObject({ unchecked: 0 });
    flip(copy, statSync(copy).size - 12);
    expect((await verify(copy)).problems).not.toEqual([]);
  });

  test('are used for standard input that is a file', () => {
    const log = appendTo(newFile(), records(0, 100));
    const redirected = (args) => {
      const descriptor = openSync(log);
      const run = cborseek(args, { stdio: [descriptor, 'pipe', 'pipe'] });
      closeSync(descriptor);
      return run;
    };
    expect(parseLines(redirected(['head', '-n', 1, '-']).stdout)).toEqual(records(0, 1));
    const reader = openSequence(log);
    const { offset } = reader.cursor(0).get('text');
    reader.close();
    flip(log, offset + 2);
    expect(redirected(['head', '-n', 1, '-'])).toMatchObject({ status: 1, stdout: '' });
  });
});
