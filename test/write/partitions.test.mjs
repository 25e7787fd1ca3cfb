import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { createPartitions, createWriter, encode, partitionName, verify } from 'cborseek';
import { bin, cborseek } from '../support/cli.mjs';
import { coded, range, root, runScript, scratch, seeded, toHex } from '../support/index.mjs';
import { appendTo, records, recordsOf } from '../support/logs.mjs';

const newFile = scratch();
const all = records(0, 2000);

test.each([
  ['close', { maxOpen: 3, summarize: ['n'] }],
  ['closeAsync', { maxOpen: 1, dictionary: true }],
  ['closeAsync', { maxOpen: 4, rotate: { items: 60 } }],
  ['close', {}],
])('each log gets its records in order: %s with %j', async (close, options) => {
  const folder = newFile();
  const fileOf = ({ n }) => join(folder, `${n % 10}.cbor`);
  const partitions = createPartitions(fileOf, { mkdir: true, ...options });
  for (const record of all) {
    partitions.write(record);
    if (record.n % 500 === 0) await setTimeout(2);
  }
  expect(() => partitions.write({ n: 7, bad: Symbol() })).toThrow(coded('ERR_UNENCODABLE'));
  await partitions[close]();
  expect(partitions.files).toHaveLength(10);
  for (const file of partitions.files) {
    expect(recordsOf(file)).toEqual(all.filter((record) => fileOf(record) === file));
    if (!options.rotate) expect(await verify(file)).toMatchObject({ problems: [], sealed: true });
  }
  expect(readdirSync(folder).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('records that wait for a closed log are written at exit', () => {
  const folder = newFile();
  runScript(
    `import { createPartitions } from 'cborseek';
     const logs = createPartitions((n) => process.argv[1] + '/' + (n % 5) + '.cbor', { maxOpen: 2, mkdir: true });
     for (let n = 1; n <= 100; n++) logs.write(n);
     process.exit();`,
    { args: [folder] },
  );
  expect(recordsOf(folder)).toHaveLength(100);
});

test('one log that cannot be made costs the others nothing', () => {
  const [taken, free] = [appendTo(newFile(), [0]), newFile()];
  const partitions = createPartitions((n) => [newFile('first.cbor'), taken, free][n], {
    maxOpen: 1,
  });
  for (const n of [0, 1, 2]) partitions.write(n);
  expect(() => partitions.close()).toThrow(coded('EEXIST'));
  expect([recordsOf(taken), recordsOf(free)]).toEqual([[0], [2]]);
  expect(() => createPartitions(String, { atomic: true })).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('any value has a safe name of its own', () => {
  const awkward = [
    '',
    '.',
    '..',
    '../x',
    'a/b',
    'a\\b',
    'US',
    'us',
    'Us',
    'con',
    'NUL.txt',
    '-rf',
    'a.',
    'a ',
    '1',
    1,
    -1,
    1.5,
  ];
  awkward.push(
    'true',
    true,
    null,
    'null',
    undefined,
    '_missing',
    'é',
    'e\u0301',
    'x'.repeat(300),
    'x'.repeat(301),
    [1],
    {},
  );
  awkward.push('a.0000000000000001', 2n ** 70n, NaN, new Date(0), '\0');
  const values = [...awkward, ...fc.sample(fc.jsonValue(), seeded(500))];
  const distinct = [
    ...new Map(values.map((value) => [toHex(encode(value === 0 ? 0 : value)), value])).values(),
  ];
  const names = distinct.map(partitionName);
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(distinct.length);
  for (const name of names) {
    expect(name).toMatch(/^[\w+][\w.+-]{0,99}$/);
    expect(name).not.toMatch(/^(con|nul)(\.|$)|\.$|\.\d{16}$/i);
  }
  expect(['api', 'eu-west.1', 404, 404n].map(partitionName)).toEqual([
    'api',
    'eu-west.1',
    '404',
    '404',
  ]);
});

describe('cborseek split', () => {
  test('writes a log for each value, and replaces none unasked', () => {
    const rows = [{ k: 'a' }, { k: 'A' }, { k: '../up' }, { other: 1 }, { k: 'a', again: true }];
    const [log, folder] = [appendTo(newFile(), rows), newFile()];
    expect(cborseek(['split', log, folder, '--by', 'k']).stderr).toMatch('5 records to 4 logs');
    expect(readdirSync(folder)).toHaveLength(4);
    expect(recordsOf(join(folder, 'a.cbor'))).toEqual([rows[0], rows[4]]);
    expect(cborseek(['split', log, folder, '--by', 'k'])).toMatchObject({ status: 1 });
    expect(cborseek(['split', log, folder, '--by', 'k', '-f', '--max-files', 3]).status).toBe(2);
    expect(cborseek(['split', log, folder, '--by', 'k', '-f', '-w', 'again=true']).status).toBe(0);
    expect(recordsOf(folder)).toHaveLength(4);
  });

  (process.platform === 'win32' ? test.skip : test)('makes more logs than it may open', () => {
    const [log, folder] = [
      appendTo(
        newFile(),
        range(900, (n) => ({ k: n % 300 })),
      ),
      newFile(),
    ];
    const argv = [process.execPath, bin, 'split', log, folder, '--by', 'k'];
    expect(spawnSync('sh', ['-c', 'ulimit -n 200; exec "$@"', 'sh', ...argv]).status).toBe(0);
    expect([readdirSync(folder).length, recordsOf(folder).length]).toEqual([300, 900]);
  });
});

describe('each log gets what one writer promises', () => {
  const inFolder =
    (folder) =>
    ({ n }) =>
      join(folder, `${n % 10}.cbor`);

  test('when another cannot be opened', () => {
    const folder = newFile();
    const locked = createWriter(join(folder, '3.cbor'), { mkdir: true });
    const partitions = createPartitions(inFolder(folder), { maxOpen: 2, mode: 'append' });
    for (const record of records(0, 100)) partitions.write(record);
    expect(() => partitions.flush()).toThrow(coded('ERR_LOCKED'));
    expect(recordsOf(folder)).toHaveLength(90);
    locked.close();
    partitions.close();
    expect(recordsOf(folder)).toHaveLength(100);
  });

  test('a `write` throws only for its own log, and has then taken nothing', () => {
    const folder = newFile();
    const locked = createWriter(join(folder, '3.cbor'), { mkdir: true });
    const partitions = createPartitions(inFolder(folder), {
      maxOpen: 2,
      mode: 'append',
      flushMs: 0,
    });
    for (const record of records(0, 100)) {
      if (record.n % 10 === 3) expect(() => partitions.write(record)).toThrow(coded('ERR_LOCKED'));
      else partitions.write(record);
    }
    locked.close();
    partitions.close();
    expect(recordsOf(folder)).toHaveLength(90);
  });

  test('records that wait for a closed log are flushed as soon as any others', async () => {
    const folder = newFile();
    const partitions = createPartitions(inFolder(folder), { maxOpen: 2, mkdir: true, flushMs: 10 });
    for (const record of records(0, 600)) partitions.write(record);
    await setTimeout(11);
    expect(recordsOf(folder)).toHaveLength(600);
    partitions.close();
  });

  test('`closeAsync` waits for the writers that made way', async () => {
    const handed = new Set();
    const onRotate = ({ file }) => setTimeout(20).then(() => handed.add(file));
    const options = { maxOpen: 2, mkdir: true, flushMs: 0, rotate: { items: 2, onRotate } };
    const partitions = createPartitions(inFolder(newFile()), options);
    for (const record of records(0, 30)) partitions.write(record);
    await partitions.closeAsync();
    expect(handed.size).toBe(10);
  });

  (process.platform === 'win32' ? test.skip : test)('when descriptors run out', () => {
    const folder = newFile();
    const source = `import { createPartitions } from 'cborseek';
      const partitions = createPartitions((n) => process.argv[1] + '/' + (n % 100) + '.cbor', { mkdir: true });
      for (let n = 0; n < 1000; n++) partitions.write(n);
      await partitions.closeAsync();`;
    const command = 'ulimit -n 64 && exec "$0" --input-type=module --eval "$1" "$2"';
    const { stderr } = spawnSync('sh', ['-c', command, process.execPath, source, folder], {
      cwd: root,
      encoding: 'utf8',
    });
    expect([stderr, recordsOf(folder).length]).toEqual(['', 1000]);
  });
});
