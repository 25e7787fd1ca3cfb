import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Arena, compress, createWriter, encode, openDataset } from 'cborseek';
import { coded, range, scratch } from '../../support/index.mjs';
import { record, records, sealed, segmentName, unsealed } from '../../support/logs.mjs';

const temp = scratch();
let folders = 0;
function folder() {
  const path = temp(`folder${folders++}`);
  mkdirSync(path);
  return path;
}

/** A rotated log of `count` sealed segments, made without the writer's syncs. */
async function segments(count, size) {
  const log = join(folder(), 'events.cbor');
  for (const k of range(count))
    writeFileSync(segmentName(log, k * size), await sealed(records(k * size, (k + 1) * size)));
  return log;
}

function open(...args) {
  return arena.adopt(openDataset(...args));
}
let arena;
beforeEach(() => (arena = new Arena()));
afterEach(() => arena.close());

describe('a rotated log', () => {
  test('reads as one sequence, by the path that its writer was given', () => {
    const log = join(folder(), 'events.cbor');
    const writer = createWriter(log, { rotate: { items: 10 } });
    for (const value of records(0, 35)) writer.write(value);
    writer.flush();
    const dataset = open(pathToFileURL(log));
    writer.write(record(35));
    writer.close();

    expect([dataset.start, dataset.end, dataset.length]).toEqual([0, 35, 35]);
    expect([...dataset]).toEqual(records(0, 35));
    expect([...dataset.values({ start: 8, end: -3, reverse: true })]).toEqual(
      records(8, 32).reverse(),
    );
    expect(dataset.at(35)).toBeUndefined();
    expect(dataset.cursor(-6).get('n').value()).toBe(29);
    expect(dataset.locate(-14)).toEqual({
      file: segmentName(log, 20),
      item: 1,
      offset: encode(record(20)).length,
    });
    expect(dataset.locate(35)).toBeUndefined();
    expect(dataset.files).toEqual([0, 10, 20, 30].map((first) => segmentName(log, first)));
    expect(dataset.info().files.map(({ start, items }) => [start, items])).toEqual([
      [0, 10],
      [10, 10],
      [20, 10],
      [30, 5],
    ]);
  });

  test('keeps its positions when old segments go', async () => {
    const log = await segments(4, 10);
    rmSync(segmentName(log, 0));
    const dataset = open(log);
    expect([dataset.start, dataset.end, dataset.length]).toEqual([10, 40, 30]);
    expect([...dataset]).toEqual(records(10, 40));
    expect([...dataset.values({ start: -100 })]).toEqual(records(10, 40));
    expect(dataset.at(-31)).toBeUndefined();
    expect(() => dataset.at(9)).toThrow(coded('ERR_EXPIRED'));
    expect(() => [...dataset.values({ start: 0 })]).toThrow(coded('ERR_EXPIRED'));

    const later = open(log);
    rmSync(segmentName(log, 10));
    expect(() => later.at(10)).toThrow(coded('ERR_EXPIRED'));
    later.refresh();
    expect([later.start, later.at(20)]).toEqual([20, record(20)]);
  });

  test('does not pass over a segment that is missing from the middle', async () => {
    const log = await segments(3, 10);
    rmSync(segmentName(log, 10));
    const dataset = open(log);
    expect(() => [...dataset]).toThrow(coded('ERR_EXPIRED', { file: segmentName(log, 0) }));
    expect(() => dataset.cursor(19)).toThrow(coded('ERR_EXPIRED'));
    expect(dataset.at(20)).toEqual(record(20));
  });

  test('takes in new records and segments on refresh, and its cursors stay valid', () => {
    const log = join(folder(), 'events.cbor');
    const writer = arena.adopt(createWriter(log, { rotate: { items: 10 } }));
    writer.write(record(0));
    writer.flush();
    const dataset = open(log, { maxOpen: 2 });
    const cursor = dataset.cursor(0);
    for (const value of records(1, 55)) writer.write(value);
    writer.flush();
    expect(dataset.length).toBe(1);
    dataset.refresh();
    expect([...dataset]).toEqual(records(0, 55));
    expect(cursor.value()).toEqual(record(0));
  });
});

describe('queries across segments', () => {
  const all = records(0, 600);
  let log;
  beforeAll(async () => {
    log = join(folder(), 'events.cbor');
    const rotate = { items: 70, compress: true };
    const writer = createWriter(log, { rotate, dictionary: true, summarize: ['n'] });
    for (const value of all) writer.write(value);
    await writer.closeAsync();
  });

  test('filter, limit, reverse and aggregate as over one log', async () => {
    const dataset = open(log, { maxOpen: 2 });
    const where = { n: { $gte: 65, $lt: 300 } };
    expect([...dataset.query({ where })]).toEqual(all.slice(65, 300));
    expect(await dataset.query({ where, start: 100 }).count()).toBe(200);
    expect([...dataset.query({ where, reverse: true, limit: 100 })]).toEqual(
      all.slice(200, 300).reverse(),
    );
    expect([...dataset.query({ start: 138, end: 142 }).entries()]).toEqual(
      range(4, (i) => [138 + i, all[138 + i]]),
    );
    expect(await dataset.query().aggregate({ fields: { total: { sum: 'n' } } })).toMatchObject([
      { total: (599 * 600) / 2 },
    ]);
  });

  test.each([1, 4, 13])('%i shards have each record once', (count) => {
    const dataset = open(log);
    const shards = range(count, (index) => [...dataset.query({ shard: [index, count] })]);
    expect(shards.flat().sort((a, b) => a.n - b.n)).toEqual(all);
  });

  test('bisect finds every position, from the oldest that is left', async () => {
    const dataset = open(log, { maxOpen: 2 });
    expect(range(602, (n) => dataset.bisect('n', n))).toEqual([...range(601), 600]);
    const trimmed = await segments(4, 10);
    rmSync(segmentName(trimmed, 0));
    expect([3, 25].map((n) => open(trimmed).bisect('n', n))).toEqual([10, 25]);
  });

  test('go on when their segments are compressed midway', async () => {
    const plain = await segments(5, 2000);
    const dataset = open(plain, { maxOpen: 2 });
    const cursor = dataset.cursor(2001);
    const seen = [];
    for await (const { n } of dataset.query({ select: ['n'] })) {
      if (seen.push(n) !== 2500) continue;
      for (const file of dataset.files.slice(0, -1)) {
        await compress(file);
        rmSync(file);
      }
    }
    expect(seen).toEqual(range(10_000));
    expect(cursor.value()).toEqual(record(2001));
    expect(dataset.locate(6000).file).toBe(`${segmentName(plain, 6000)}.zst`);
  });
});

describe('1,000 segments', () => {
  let log;
  beforeAll(async () => (log = await segments(1000, 5)));

  const openFiles = () =>
    readdirSync('/proc/self/fd').filter((descriptor) => {
      try {
        return dirname(readlinkSync(`/proc/self/fd/${descriptor}`)) === dirname(log);
      } catch (error) {
        // A scanning thread can close a descriptor after the listing.
        if (error.code === 'ENOENT') return false;
        throw error;
      }
    }).length;
  const onLinux = process.platform === 'linux' ? test : test.skip;

  onLinux('have a bounded number open, while every cursor stays valid', () => {
    const dataset = open(log, { maxOpen: 8 });
    const cursors = [...dataset.cursors()];
    expect(openFiles()).toBe(8);
    expect(cursors.map((cursor) => cursor.get('n').value())).toEqual(range(5000));
    expect(openFiles()).toBe(8);
    dataset.close();
    expect(openFiles()).toBe(0);
    expect(() => cursors[0].value()).toThrow(coded('ERR_CLOSED'));
    expect(() => dataset.at(0)).toThrow(coded('ERR_CLOSED'));
    expect(() => dataset.length).toThrow(coded('ERR_CLOSED'));
  });

  onLinux('stay within that bound through queries and a search', async () => {
    const dataset = open(log, { maxOpen: 8 });
    let [count, most] = [0, 0];
    for await (const { n } of dataset.query({ where: { n: { $gte: 0 } } })) {
      if (n % 500 === 0) most = Math.max(most, openFiles());
      count++;
    }
    expect([count, await dataset.query().count()]).toEqual([5000, 5000]);
    expect(dataset.bisect('n', 3777)).toBe(3777);
    expect(Math.max(most, openFiles())).toBeLessThanOrEqual(8);
  });

  onLinux('give a record from its own segment alone, through its index', () => {
    const dataset = open(log);
    expect(dataset.at(2503)).toEqual(record(2503));
    expect(dataset.length).toBe(5000);
    expect(openFiles()).toBe(2);
  });
});

describe('other files', () => {
  async function someFiles() {
    const files = ['9.cbor', '10.cbor', '11.cbor', '12.cbor'].map(
      (
        (parent) => (name) =>
          join(parent, name)
      )(folder()),
    );
    writeFileSync(files[0], await sealed(records(0, 20)));
    writeFileSync(files[1], '');
    writeFileSync(files[2], unsealed(records(20, 30)));
    writeFileSync(files[3], await sealed(records(30, 50)));
    return files;
  }

  test('are counted from 0, as a list or a glob in numeric order', async () => {
    const files = await someFiles();
    for (const source of [files, join(dirname(files[0]), '*.cbor')]) {
      expect([...open(source)]).toEqual(records(0, 50));
      expect(open(source).at(31)).toEqual(record(31));
      expect(open(source).locate(20)).toEqual({ file: files[2], item: 0, offset: 0 });
      expect([...open(source).values({ reverse: true })]).toEqual(records(0, 50).reverse());
      const dataset = open(source);
      await dataset.ready();
      expect(dataset.length).toBe(50);
    }
    expect([...open([files[3], files[0]])]).toEqual([...records(30, 50), ...records(0, 20)]);
  });

  test('may be a single file, or several rotated logs', async () => {
    const [file] = await someFiles();
    expect([...open(file)]).toEqual(records(0, 20));
    const logs = [await segments(2, 5), await segments(3, 5)];
    expect([...open(logs)]).toEqual([...records(0, 10), ...records(0, 15)]);
  });

  test('grow only at the end', async () => {
    const files = await someFiles();
    const dataset = open(join(dirname(files[0]), '*.cbor'), { maxOpen: 2 });
    expect(dataset.length).toBe(50);
    appendFileSync(files[2], encode('late'));
    writeFileSync(join(dirname(files[0]), '13.cbor'), unsealed(records(50, 53)));
    dataset.refresh();
    expect([...dataset]).toEqual(records(0, 53));
  });

  test('notice a file that was replaced while it was not open', async () => {
    const files = await someFiles();
    const dataset = open(files, { maxOpen: 2 });
    const cursor = dataset.cursor(3);
    dataset.at(25);
    copyFileSync(files[3], `${files[0]}.new`);
    renameSync(`${files[0]}.new`, files[0]);
    expect(() => cursor.value()).toThrow(coded('ERR_FILE_CHANGED'));
  });

  test('must exist', () => {
    const parent = folder();
    expect(() => openDataset(join(parent, 'none.cbor'))).toThrow(coded('ENOENT'));
    expect(() => openDataset(join(parent, '*.cbor'))).toThrow(/no file matches/);
    expect(() => openDataset(parent)).toThrow(/a directory/);
    expect(() => openDataset([])).toThrow(coded('ERR_INVALID_ARGUMENT'));
  });

  test('close with their arena', async () => {
    const dataset = openDataset(await someFiles(), { arena });
    arena.close();
    expect(() => dataset.at(0)).toThrow(coded('ERR_CLOSED'));
  });
});
