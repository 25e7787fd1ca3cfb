import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { Arena, buildIndex, encode, openDocument, openSequence, openShared } from 'cborseek';
import { coded, range, root, runScript, scratch } from '../support/index.mjs';

const newFile = scratch();
const file = newFile();
const blob = new Uint8Array(200_000).fill(7);
const records = range(50, (n) => ({
  n,
  text: 'a string that is long enough to be a slice',
  blob: n < 2 ? blob : blob.slice(0, 3),
}));
writeFileSync(file, buildIndex(Buffer.concat(records.map((record) => encode(record)))));

const closed = coded('ERR_CLOSED');
const onLinux = existsSync('/proc/self/maps') ? test : test.skip;

test('after close, cursors and iterators throw, and values and views are intact', () => {
  const log = openSequence(file);
  const cursor = log.cursor(0);
  const [value, view, small] = [
    cursor.value(),
    cursor.get('blob').view({ mapped: true }),
    log.cursor(9).get('blob').view(),
  ];
  const iterators = [log.values(), log.cursors(), cursor.entries()];
  for (const iterator of iterators) iterator.next();
  log.close();
  log.close();

  for (const property of ['type', 'length', 'tag', 'offset', 'byteLength'])
    expect(() => cursor[property]).toThrow(closed);
  for (const method of ['get', 'value', 'raw', 'view', 'asSequence', 'zipper'])
    expect(() => cursor[method]()).toThrow(closed);
  for (const method of ['info', 'share', 'refresh']) expect(() => log[method]()).toThrow(closed);
  for (const iterator of iterators) expect(() => iterator.next()).toThrow(closed);
  expect(() => log.at(0)).toThrow(closed);
  expect(Buffer.compare(view, blob) + Buffer.compare(value.blob, blob)).toBe(0);
  expect([value.text, [...small]]).toEqual([records[0].text, [7, 7, 7]]);
});

test('closing inside an iteration or a tag handler is safe', () => {
  const log = openSequence(file);
  expect(() => {
    for (const record of log) if (record) log.close();
  }).toThrow(closed);

  const document = openDocument(encode([new Date(0), 'after', blob]), {
    tags: [{ tag: 1, decode: () => document.close() }],
  });
  expect(document.root.value().slice(0, 2)).toEqual([undefined, 'after']);
});

test('writing to a view changes neither the file nor its readers', () => {
  const before = readFileSync(file);
  const log = openSequence(file);
  for (const mapped of [false, true]) log.cursor(0).get('blob').view({ mapped }).fill(0);
  expect(log.cursor(0).get('blob').view()[5]).toBe(7);
  expect(readFileSync(file).equals(before)).toBe(true);
  log.close();
});

test('a view keeps its content when the file is written over, unless it is mapped', () => {
  const other = newFile();
  writeFileSync(other, encode(blob));
  const document = openDocument(other);
  const [copy, mapped] = [document.root.view(), document.root.view({ mapped: true })];
  expect(() => document.root.view({ map: true })).toThrow(coded('ERR_INVALID_ARGUMENT'));
  document.close();
  writeFileSync(other, encode(blob.map(() => 9)), { flag: 'r+' });
  expect([copy.at(-1), mapped.at(-1)]).toEqual([7, 9]);
});

test('bytes are copied, so their buffer may go', () => {
  const bytes = new Uint8Array(encode(['abc']));
  const document = openDocument(bytes);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  expect(document.root.get(0).value()).toBe('abc');
});

test('an arena closes all that it owns, even past a failure', () => {
  const arena = new Arena();
  const inner = new Arena({ arena });
  const [log, document] = [openSequence(file, { arena }), openDocument(file, { arena: inner })];
  arena.adopt({ close: () => JSON.parse('{') });
  expect(() => arena[Symbol.dispose]()).toThrow(SyntaxError);
  expect(() => log.length).toThrow(closed);
  expect(() => document.root.type).toThrow(closed);
  expect(() => openSequence(file, { arena })).toThrow(closed);
  arena.close();
});

onLinux('ten thousand opens and closes leak no mapping or descriptor', () => {
  const held = () => [
    readdirSync('/proc/self/fd').length,
    readFileSync('/proc/self/maps', 'utf8')
      .split('\n')
      .filter((line) => line.endsWith(file)).length,
  ];
  const before = held();
  // Kept, so that the collector cannot do what close() failed to.
  const kept = range(10_000, (i) => {
    const source = i % 2 ? openSequence(file) : openDocument(file);
    source.info();
    source.close();
    if (i % 100 === 0) expect(() => openSequence(file, { offset: 2 ** 40 })).toThrow();
    return source;
  });
  held().forEach((count, i) => expect(count).toBeLessThanOrEqual(before[i]));
  expect(kept).toHaveLength(10_000);
});

onLinux('views are mapped up to a cap, and released when collected', () => {
  const { stdout } = runScript(
    `import { readFileSync } from 'node:fs';
     import { setImmediate } from 'node:timers/promises';
     import { openSequence } from 'cborseek';
     const file = process.argv[1];
     const mapped = () => readFileSync('/proc/self/maps', 'utf8').split(file).length - 1;
     const log = openSequence(file);
     const views = Array.from({ length: 1100 }, () => log.cursor(0).get('blob').view({ mapped: true }));
     log.close();
     const report = [mapped(), views.every((view) => view[199_999] === 7)];
     views.length = 0;
     for (let i = 0; i < 100 && mapped() > 0; i++) await setImmediate(gc());
     console.log(JSON.stringify([...report, mapped()]));`,
    { flags: ['--expose-gc'], args: [file] },
  );
  expect(JSON.parse(stdout)).toEqual([1024, true, 0]);
});

describe('sharing', () => {
  const startWorker = (workerData) =>
    new Worker(
      `const { parentPort, workerData } = require('node:worker_threads');
       const log = require(${JSON.stringify(root)}).openShared(workerData);
       parentPort.postMessage('open');
       parentPort.once('message', () => {
         parentPort.postMessage(log.at(-1).n);
         log.close();
       });`,
      { eval: true, workerData },
    );

  async function ask(worker) {
    worker.postMessage('read');
    const [[answer]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    return answer;
  }

  test('closing on one thread never breaks another', async () => {
    const log = openSequence(readFileSync(file));
    const workers = [startWorker(log.share()), startWorker(log.share())];
    await Promise.all(workers.map((worker) => once(worker, 'message')));
    expect(await ask(workers[0])).toBe(49);
    expect(log.at(3).n).toBe(3);
    log.close();
    expect(await ask(workers[1])).toBe(49);
  });

  test('a file that was closed before the worker started is opened afresh', async () => {
    const log = openSequence(file);
    const worker = startWorker(log.share());
    log.close();
    await once(worker, 'message');
    expect(await ask(worker)).toBe(49);
  });

  test('a document keeps its options, and closed bytes are refused', () => {
    const document = openDocument(Uint8Array.of(0x61, 0xff), { invalidUtf8: 'replace' });
    const handle = structuredClone(document.share());
    const other = openShared(handle);
    document.close();
    expect(other.root.value()).toBe('\ufffd');
    other.close();
    expect(() => openShared(handle)).toThrow(closed);
  });
});
