import { readdirSync, readFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { compress, createWriter, encode, encodeIndexed } from 'cborseek';
import { event } from '../../bench/events.mjs';
import { cborseek, linesPrinted, parseLines, startCborseek } from '../support/cli.mjs';
import { fromHex, range, scratch, toHex } from '../support/index.mjs';
import { ended, output, records, writeLog } from './support.mjs';

const newFile = scratch();
const events = range(1000, event);
const log = writeLog(newFile(), events);

function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}

describe('cat', () => {
  test('prints a log, a range of it, or it backwards', () => {
    expect(records(['cat', log])).toEqual(events);
    expect(records(['cat', log, '--reverse'])).toEqual(events.toReversed());
    expect(records(['cat', log, '--reverse', '--end', 5000])).toEqual(events.toReversed());
    expect(records(['cat', log, '--start', -5, '--end', 998, '--reverse'])).toEqual(
      events.slice(-5, 998).reverse(),
    );
  });

  test('takes several files, a glob, or standard input among them', () => {
    writeLog(newFile('part-9.cbor'), [9]);
    writeLog(newFile('part-10.cbor'), [10]);
    expect(records(['cat', newFile('part-*.cbor'), '-'], { input: encode(11) })).toEqual([
      9, 10, 11,
    ]);
  });

  test('reads a sealed log from a pipe, compressed too, and leaves no file behind', async () => {
    expect(records(['cat', '-'], { input: readFileSync(log) })).toEqual(events);
    const input = readFileSync((await compress(log)).output);
    const folder = newFile('temporary');
    mkdirSync(folder);
    const env = { ...process.env, TMPDIR: folder, TEMP: folder };
    expect(records(['cat', '-'], { input, env })).toEqual(events);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('keeps the digits of a 64-bit integer, and with --format cbor every byte', () => {
    const hex = 'bf626e731b17979cfe3d85cd156166f94000ff';
    const file = fileOf(fromHex(hex));
    expect(output(['cat', file])).toBe('{"ns":1700000000123456789,"f":2.0}\n');
    expect(toHex(cborseek(['cat', file, '--format', 'cbor']).bytes)).toBe(hex);
  });

  test('a torn tail costs that record, from a file or a pipe', () => {
    const input = fromHex('01 a1616d636162');
    for (const run of [cborseek(['cat', fileOf(input)]), cborseek(['cat', '-'], { input })]) {
      expect(run).toEqual(ended(3, /unfinished last record/));
      expect(run.stdout).toBe('1\n');
    }
  });

  test.each([['--sort', 'a'], ['--reverse'], ['--group-by', 'a'], ['-o', 'rows.csv']])(
    'a torn tail is reported although --limit is reached, with %s',
    (...flags) => {
      const file = fileOf(fromHex('a1616101 a1616102 a1616d6361'));
      const named = flags.map((flag) => (flag === 'rows.csv' ? `${file}.csv` : flag));
      expect(cborseek(['query', file, '--limit', '1', ...named])).toEqual(
        ended(3, /unfinished last record/),
      );
    },
  );

  test('damage ends it after the records before', () => {
    const run = cborseek(['cat', fileOf(fromHex('01 02 ff 03')), '--format', 'csv']);
    expect(run).toEqual(ended(1, /byte 2.*cborseek recover/));
    expect(run.stdout).toBe('"value"\n1\n2\n');
  });

  test('text that is not UTF-8 is replaced and counted', () => {
    const run = cborseek(['cat', fileOf(fromHex('61ff 01'))]);
    expect(run).toEqual(ended(3, /invalid UTF-8 in 1 string/));
    expect(parseLines(run.stdout)).toEqual(['\ufffd', 1]);
  });

  test('a late field gets a column of CSV, also from a pipe, and following needs the columns', () => {
    const rows = [...range(10_000, (time) => ({ time })), { time: 10_000, late: { x: 1 } }];
    const [file, output] = [writeLog(newFile(), rows), newFile('late.csv')];
    const csv = (...args) => cborseek([...args, '--format', 'csv']);
    const expected = `"time","late.x"\n${range(10_000, (n) => `${n},\n`).join('')}10000,1\n`;
    for (const args of [
      ['cat'],
      ['head', '-n', 10_001],
      ['tail', '-n', 10_001, '-w', 'time>=0'],
      ['query'],
      ['query', '--sort', 'time'],
      ['query', '--merge'],
      ['query', '-w', 'time>0', '-B', 1],
    ])
      expect(csv(...args, file)).toMatchObject({ status: 0, stdout: expected, stderr: '' });
    expect(csv('query', '-n', file).stdout).toMatch(/^"position","record.time","record.late.x"\n/);
    expect(csv('head', '-n', 2, file).stdout).toBe('"time"\n0\n1\n');
    cborseek(['query', file, '-o', output]);
    expect(readFileSync(output, 'utf8')).toBe(expected);
    for (const verb of ['cat', 'query']) {
      const piped = cborseek([verb, '-', '--format', 'csv'], { input: readFileSync(file) });
      expect(piped).toMatchObject({ status: 0, stdout: expected, stderr: '' });
    }
    expect(csv('tail', '-f', file)).toEqual(ended(2, /--select/));
  });
});

describe('head and tail', () => {
  test.each([
    [['head'], events.slice(0, 10)],
    [['head', '-n', 0], []],
    [['tail', '-n', 3], events.slice(-3)],
    [['tail', '-n', 0], []],
    [['tail', '-n', 5000], events],
  ])('%j', (args, expected) => expect(records([...args, log])).toEqual(expected));

  test('head does not wait for the end of a pipe', async () => {
    const run = startCborseek(['head', '-n', 2, '-']);
    run.child.stdin.write(fromHex('01 02 03'));
    expect(await run.done).toMatchObject({ status: 0, stdout: '1\n2\n' });
  });

  test('a rotated log is read by its name, with the positions that it was written at', () => {
    const rotated = writeLog(newFile('expiring.cbor'), range(100), {
      rotate: { items: 10, keep: 2 },
    });
    const [first] = records(['head', '-n', 1, rotated]);
    expect(first).toBeGreaterThan(0);
    expect(records(['get', rotated, first])).toEqual([first]);
    expect(cborseek(['get', rotated, 0])).toEqual(ended(1, /expired/));
  });

  test('tail -f prints each record once, across seals and rotations', async () => {
    const options = { mode: 'append', rotate: { items: 7 } };
    const live = writeLog(newFile('live.cbor'), range(10), options);
    const run = startCborseek(['tail', '-f', '-n', 2, live]);
    try {
      await linesPrinted(run, 2);
      for (const from of [10, 20, 30]) {
        const writer = createWriter(live, options);
        for (const n of range(10)) writer.write(from + n);
        writer.flush();
        await linesPrinted(run, from + 2);
        writer.close();
      }
    } finally {
      run.child.kill();
    }
    expect(parseLines((await run.done).stdout)).toEqual(range(32, (i) => 8 + i));
  });
});

describe('get', () => {
  test('prints a record or a field', () => {
    expect(records(['get', log, 17])).toEqual([events[17]]);
    expect(records(['get', log, -1, 'http.status'])).toEqual([events.at(-1).http.status]);
  });

  test('reads a document, after a header too', () => {
    const file = fileOf(Buffer.concat([Buffer.from('HEAD'), encode({ events }, { shapes: true })]));
    expect(records(['get', '--document', '--offset', 4, file, '/events/999/http'])).toEqual([
      events[999].http,
    ]);
    expect(records(['get', '--document', '-'], { input: encodeIndexed({ events }) })).toEqual([
      { events },
    ]);
  });

  test.each([
    [[1000], 1, /no record 1000; it has 1,000 records/],
    [[0, 'http.nothing'], 1, /record 0 has nothing at http.nothing/],
    [['http.status'], 2, /--document/],
  ])('%j says what is missing', (args, status, message) => {
    expect(cborseek(['get', log, ...args])).toEqual(ended(status, message));
  });
});
