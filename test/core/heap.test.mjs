// Input that would fill the heap. Each case has a process of its own, which V8 would end.
import { writeFileSync } from 'node:fs';
import { range, runScript, scratch } from '../support/index.mjs';
import { unsealed } from '../support/logs.mjs';

const newFile = scratch();

const PRELUDE = `
  import * as cborseek from 'cborseek';
  import * as cbson from 'cborseek/cbson';
  import { openJournal } from 'cborseek/edit';
  const { decode, encode, openDocument, openSequence, Printer } = cborseek;
  const file = process.argv[1];
  const repeat = (hex, count) => Buffer.alloc((hex.length / 2) * count, hex, 'hex');
  const head = (initial, count) => Buffer.from(initial + count.toString(16).padStart(8, '0'), 'hex');
  const array = (hex, count) => Buffer.concat([head('9a', count), repeat(hex, count)]);
  /** A map whose keys are six letters or digits, or with an initial byte of 1a numbers. */
  function map(count, initial = 0x66) {
    const size = initial === 0x66 ? 8 : 6;
    const entries = Buffer.alloc(size * count);
    for (let i = 0; i < count; i++) {
      entries[size * i] = initial;
      if (size === 6) entries.writeUInt32BE(i, size * i + 1);
      else entries.write((2 ** 30 + i).toString(36), size * i + 1, 'latin1');
    }
    return Buffer.concat([head('ba', count), entries]);
  }
  async function outcome(read) {
    try { await read(); return 'read'; } catch (error) { return error.code ?? error.stack; }
  }
  /** Reads ever more, up to a refusal. Gives that, and whether anything was read before it. */
  async function grow(read) {
    for (let count = 500; ; count = Math.ceil(count * 1.5)) {
      const result = await outcome(() => read(count));
      if (result !== 'read') return count === 500 ? 'refused at once' : result;
    }
  }`;

function run(body, { file = '', flags = [] } = {}) {
  const { stdout, stderr } = runScript(`${PRELUDE}\n${body}`, {
    flags: ['--max-old-space-size=32', ...flags],
    args: [file],
  });
  return stdout.trim() + stderr;
}

const wideMap = `b828${range(40, (n) => `626b${(0x41 + n).toString(16)}00`).join('')}`;

test('an array of any kind of value is read until it is refused', () => {
  const elements = {
    integer: '00',
    float: 'f93e00',
    bigint: '1bffffffffffffffff',
    text: '626162',
    wideText: '64c4a9c4a9',
    bytes: '40',
    date: 'c11a65000000',
    simple: 'e0',
    tagged: 'c600',
    keyword: 'd827633a6162',
    typedArray: 'd85540',
    set: 'd9010280',
    emptyMap: 'd90103a0',
    numberKeys: 'a10000',
    indexKey: 'a1643130303000',
    object: 'a0',
    array: '80',
    wideMap,
  };
  const report = run(
    `for (const [name, hex] of Object.entries(${JSON.stringify(elements)}))
       console.log(name, await grow((n) => decode(array(hex, n), { keywords: 'preserve' })));`,
  );
  expect(report.split('\n')).toEqual(Object.keys(elements).map((name) => `${name} ERR_LIMIT`));
});

test.each([
  ['an object', 'decode(map(n))'],
  ['a Map', 'decode(map(n, 0x1a))'],
  [
    'a Set',
    "decode(Buffer.concat([repeat('d901029a', 1), head('', 2 * n), map(n, 0x1a).subarray(5)]))",
  ],
  ['text', "decode(Buffer.concat([head('7a', 9 * n), repeat('61', 9 * n)]))"],
  ['a bignum', "decode(Buffer.concat([head('c25a', 9 * n), repeat('61', 9 * n)]))"],
  ['a row', "[...openSequence(array('40', n)).query()]"],
  ['a stream', "[...cborseek.decodeSequence(array('40', n))]"],
  ['the keys that a cursor has seen', 'for (const _ of openDocument(map(n)).root);'],
  [
    "a zipper's siblings",
    'for (let at = openDocument(map(n)).root.zipper().down(); at; ) at = at.right();',
  ],
  [
    'C-BSON',
    `const names = new cbson.FieldDictionary();
     cbson.decode(cbson.encode({ _id: Array(500).fill(Array(n >> 8).fill(new Uint8Array())) }, names), names)`,
  ],
])('%s is read until it is refused', (_, read) => {
  expect(run(`console.log(await grow((n) => { ${read} }));`)).toBe('ERR_LIMIT');
});

test('so are wide objects, where code generation is forbidden', () => {
  const flags = ['--disallow-code-generation-from-strings'];
  const body = `console.log(await grow((n) => decode(array('${wideMap}', n))));`;
  expect(run(body, { flags })).toBe('ERR_LIMIT');
});

test('a wide table takes no heap', () => {
  const printing = `() => {
    const printer = new Printer({ format: 'table' });
    const wide = Object.fromEntries(Array.from({ length: 900 }, (_, i) => ['k' + i, 1e15]));
    return [...printer.bytes(Buffer.concat([encode(wide), repeat('a0', 4000)])), ...printer.end()];
  }`;
  expect(run(`console.log(await outcome(${printing}));`)).toBe('read');
});

test("a journal's value is refused, and its parts are read", () => {
  const body = `process.getBuiltinModule('fs').writeFileSync(file, array('40', 400_000));
    const journal = openJournal(file);
    console.log(await outcome(() => journal.value()), await outcome(() => journal.get(7)));`;
  expect(run(body, { file: newFile() })).toBe('ERR_LIMIT read');
});

test('groups that do not fit are refused, and can be had encoded or limited', () => {
  const file = newFile();
  writeFileSync(file, unsealed(range(40_000, (n) => ({ key: String(n).padEnd(1000, 'x') }))));
  const body = `const query = openSequence(file).query();
    console.log(await outcome(() => query.aggregate({ by: ['key'] })));
    console.log((await query.aggregate({ by: ['key'], limit: 5000 })).length);
    console.log((await query.aggregateEncoded({ by: ['key'] })).length > 40e6);`;
  expect(run(body, { file })).toBe('ERR_LIMIT\n5000\ntrue');
});

test('a batch of rows that are small only while encoded is cut short', () => {
  const body = `const log = openSequence(repeat(array('40', 250).toString('hex'), 1000));
    let rows = 0;
    for (const batch of log.query().batches()) rows += batch.length;
    console.log(rows);`;
  expect(run(body)).toBe('1000');
});

test('what the caller holds counts, and its garbage does not', () => {
  const body = `const bytes = array('40', 60_000);
    let held = decode(bytes);
    let more = decode(array('40', 30_000));
    console.log(await outcome(() => decode(bytes)), held.length + more.length);
    held = more = undefined;
    for (let i = 0; i < 20; i++) decode(bytes);`;
  expect(run(body)).toBe('ERR_LIMIT 90000');
});

test("a worker's own limit counts", () => {
  const { stdout, stderr } = runScript(
    `import { Worker } from 'node:worker_threads';
     const code = \`const bytes = Buffer.alloc(5 + 2 ** 17, 0x40).fill('9a00020000', 0, 5, 'hex');
       try { require('cborseek').decode(bytes); } catch (error) { console.log(error.code); }\`;
     new Worker(code, { eval: true, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 16 } });`,
  );
  expect(stdout + stderr).toBe('ERR_LIMIT\n');
});
