// Folders, globs, and files that change under a dataset.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { compress, openDataset, openDocument, openSequence, encode } from 'cborseek';
import { ended, records as printed, writeLog } from '../../cli/support.mjs';
import { bin, cborseek, startCborseek } from '../../support/cli.mjs';
import { coded, range, root, runScript, scratch } from '../../support/index.mjs';
import { record, records, recordsOf, sealed, segmentName } from '../../support/logs.mjs';

const file = scratch();
const onLinux = process.platform === 'linux' ? test : test.skip;

function folderOf(count, name = 'logs') {
  const folder = join(file(), name);
  mkdirSync(folder, { recursive: true });
  for (let n = 0; n < count; n++) writeLog(join(folder, `${n}.cbor`), records(10 * n, 10 * n + 10));
  return folder;
}

const rotated = (count, options) =>
  writeLog(join(folderOf(0), 'app.cbor'), records(0, 10 * count), {
    rotate: { items: 10 },
    ...options,
  });

async function compressSegments(log, firsts) {
  for (const first of firsts) {
    await compress(segmentName(log, first));
    rmSync(segmentName(log, first));
  }
}

describe('a folder', () => {
  test('stands for its logs, in the order of their numbers', async () => {
    const folder = folderOf(12);
    await compress(join(folder, '3.cbor'));
    rmSync(join(folder, '3.cbor'));
    for (const other of ['notes.txt', '.hidden.cbor', '1.cbor.torn-5'])
      writeFileSync(join(folder, other), 'x');
    expect([...openDataset(folder)]).toEqual(records(0, 120));
    expect(printed(['count', folder])).toEqual([120]);
    expect(cborseek(['verify', folder]).stdout.match(/: ok/g)).toHaveLength(12);
  });

  test('may have a name that looks like a pattern', () => {
    const folder = folderOf(2, 'logs (x86) [a]');
    for (const name of [folder, `${folder}/*.cbor`]) expect(openDataset(name).length).toBe(20);
  });

  test('gives a follower its new files', async () => {
    const folder = folderOf(1);
    const follower = openDataset(folder).follow({ start: 10, pollMs: 1 });
    const next = follower.next();
    setTimeout(() => writeLog(join(folder, '1.cbor'), [record(10)]), 20);
    expect((await next).value).toEqual(record(10));
  });
});

describe('a glob', () => {
  test('that matches a segment matches the compressed ones, which a shell does not', async () => {
    const log = rotated(4);
    await compressSegments(log, [0, 10]);
    expect(recordsOf(`${dirname(log)}/*.cbor`)).toEqual(records(0, 40));
    const named = [20, 30].map((first) => segmentName(log, first));
    expect(cborseek(['count', ...named])).toEqual(
      ended(0, /left out 2 compressed segments, .*00\.cbor\.zst to .*10\.cbor\.zst/),
    );
  });

  onLinux('passes a folder that cannot be listed, and reports one that it had to list', () => {
    const folder = folderOf(1);
    const [outer, closed] = [dirname(folder), join(dirname(folder), 'closed')];
    mkdirSync(closed, 0);
    chmodSync(dirname(outer), 0o711);
    const script = `
      import { openDataset } from 'cborseek';
      openDataset(process.argv[1]);
      if (process.getuid() === 0) process.setuid(65534);
      const log = openDataset(process.argv[1]);
      console.log(JSON.stringify([log.length, log.omissions()]));`;
    const { stdout } = runScript(script, { args: [`${outer}/*/*.cbor`] });
    chmodSync(closed, 0o700);
    expect(JSON.parse(stdout)).toEqual([10, [{ path: closed, reason: 'unreadable' }]]);
  });
});

test('a relative dataset outlasts process.chdir', () => {
  const script = `
    import { openDataset } from 'cborseek';
    process.chdir(process.argv[1]);
    const logs = ['app.cbor', '*.cbor', '.'].map((name) => openDataset(name));
    process.chdir('/');
    for (const log of logs) log.refresh();
    console.log(logs.map((log) => log.at(3).n).join());`;
  expect(runScript(script, { args: [dirname(rotated(3))] }).stdout).toBe('3,3,3\n');
});

describe('a file that the dataset has closed', () => {
  const others = range(10, (n) => ({ ...record(n), n: n + 10 }));
  test.each([
    ['made again', (path) => (rmSync(path), writeLog(path, others))],
    ['copied over', (path) => copyFileSync(writeLog(file(), others), path)],
  ])('is not read once it has been %s', (_, change) => {
    const folder = folderOf(5);
    const dataset = openDataset(folder, { maxOpen: 2 });
    expect(dataset.length).toBe(50);
    change(join(folder, '0.cbor'));
    expect(() => dataset.at(0)).toThrow(coded('ERR_FILE_CHANGED'));
  });

  test('is read if only its inode has changed', () => {
    const folder = folderOf(5);
    const dataset = openDataset(folder, { maxOpen: 2 });
    expect(dataset.length).toBe(50);
    rmSync(join(folder, '0.cbor'));
    writeLog(join(folder, '0.cbor'), records(0, 10));
    expect(dataset.at(0)).toEqual(record(0));
  });

  test('is not read from a rotated log that was started anew', () => {
    const log = rotated(3);
    const dataset = openDataset(log);
    writeLog(log, records(100, 130), { mode: 'overwrite', rotate: { items: 10 } });
    expect(() => dataset.at(0)).toThrow(coded('ERR_FILE_CHANGED'));
  });
});

test('tail opens only the files that it reads', () => {
  const log = rotated(20);
  writeFileSync(segmentName(log, 0), '{"not":"cbor"}\n');
  for (const name of [log, `${dirname(log)}/*.cbor`])
    expect(printed(['tail', '-n', 12, name])).toEqual(records(188, 200));
});

onLinux('a count goes on when descriptors are scarce', () => {
  const command = ['-c', 'ulimit -n 32; exec "$@"', '-', process.execPath, bin];
  const run = spawnSync('sh', [...command, 'count', rotated(100), '-w', 'n>=0'], {
    encoding: 'utf8',
  });
  expect([run.stderr, run.stdout]).toEqual(['', '1000\n']);
});

test('zstd is known in a pipe that starts with one byte', async () => {
  const { output } = await compress(writeLog(file(), records(0, 5)));
  const bytes = readFileSync(output);
  const run = startCborseek(['count', '-']);
  run.child.stdin.write(bytes.subarray(0, 1));
  setTimeout(() => run.child.stdin.end(bytes.subarray(1)), 500);
  expect(await run.done).toMatchObject({ status: 0, stdout: '5\n' });
});

test('rows come in order, and before the failure of a later segment', async () => {
  const log = rotated(60);
  const damaged = await sealed(records(400, 410));
  writeFileSync(segmentName(log, 400), damaged.fill(0xff, 0, 1));
  const rows = [];
  const read = async () => {
    for await (const row of openDataset(log).query({ threads: 4, grain: 64 })) rows.push(row);
  };
  await expect(read()).rejects.toMatchObject({ file: segmentName(log, 400) });
  expect(rows).toEqual(records(0, 400));
});

test('a worker sees the dataset that was shared', async () => {
  const log = rotated(4, { rotate: { items: 15, keep: 1 } });
  const dataset = openDataset(log);
  const workerData = dataset.share();
  writeLog(log, records(40, 42), { mode: 'append', rotate: { items: 15 } });
  const worker = new Worker(
    `const { parentPort, workerData } = require('node:worker_threads');
    const log = require(${JSON.stringify(root + 'dist/bundle/index.js')}).openShared(workerData);
    const shared = [...log].map(({ n }) => n);
    log.refresh();
    parentPort.postMessage(JSON.stringify([shared, log.start, log.end]));`,
    { eval: true, workerData },
  );
  const [message] = await once(worker, 'message');
  expect(JSON.parse(message)).toEqual([range(25, (n) => 15 + n), 15, 42]);
  dataset.close();
});

test("a dataset's summaries are those of the same records in one file", () => {
  const values = range(3000, (n) => ({ n, kind: `k${n % 30 < 25 ? n % 30 : 0}`, at: new Date(n) }));
  const summarize = ['n', 'kind', 'at', 'absent'];
  const whole = openSequence(writeLog(file(), values, { summarize })).summaries();
  const log = writeLog(join(folderOf(0), 'a.cbor'), values, { summarize, rotate: { items: 1024 } });
  expect(openDataset(log).summaries()).toEqual(whole);

  const [kind] = openDataset([log, writeLog(file(), [{ kind: 'z' }])])
    .summaries()
    .slice(2);
  expect([kind.path, kind.unreadable, kind.commonest]).toEqual(['kind', 1, undefined]);
});

test('fields are sampled from the whole range', () => {
  const values = range(5000, (n) => (n < 2500 ? { a: n } : { a: `${n}`, b: [new Date(0)] }));
  const log = writeLog(join(folderOf(0), 'a.cbor'), values, { rotate: { items: 1000, keep: 3 } });
  const dataset = openDataset(log);
  expect(dataset.fields()).toMatchObject({
    sampled: 1000,
    fields: [
      { path: 'a', types: ['integer', 'text'], records: 1000, example: 1000 },
      { path: 'b', types: ['array'] },
      { path: 'b.0', types: ['time'], example: new Date(0) },
    ],
  });
  expect(dataset.fields({ end: 1010 })).toMatchObject({ sampled: 10, fields: [{ path: 'a' }] });
  expect(openDocument(encode({ x: 1.5 })).fields().fields).toEqual([
    { path: 'x', types: ['float'], records: 1, example: 1.5 },
  ]);
});
