import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { Arena } from 'cborseek';
import { decode, encode, FieldDictionary } from 'cborseek/cbson';
import { coded, range, root, runScript, scratch } from '../../support/index.mjs';
import { names, namesFile } from './support.mjs';

const newFile = scratch();
const HEADER = '["cborseek-names",1]\n';

function fileOf(content) {
  const file = newFile();
  writeFileSync(file, content);
  return file;
}

describe('in memory', () => {
  test("it starts with BLite's names, and gives out ids in order", () => {
    const dictionary = new FieldDictionary();
    expect(dictionary.addAll(['_ID', 'T', 'HeightM', 'heightm', ''])).toEqual([
      101, 102, 109, 109, 110,
    ]);
    expect([dictionary.nameOf(109), dictionary.size]).toEqual(['heightm', 10]);
    expect([dictionary.nameOf(111), dictionary.idOf('x')]).toEqual([undefined, undefined]);
    expect(FieldDictionary.fromJSON({}).add('x')).toBe(101);
  });

  test.each([
    ['CITTÀ', 'città'],
    ['ΟΔΟΣ', 'οδοσ'],
    ['İL', 'İl'],
    ['\u{10400}\ud800', '\u{10428}\ufffd'],
  ])('%j is stored as %j', (name, stored) => {
    const dictionary = new FieldDictionary();
    expect(dictionary.nameOf(dictionary.add(name))).toBe(stored);
  });

  test('JSON goes both ways, and its names are kept as they are', () => {
    expect(JSON.parse(JSON.stringify(names))).toEqual(JSON.parse(readFileSync(namesFile, 'utf8')));
    const mixed = FieldDictionary.fromJSON({ 200: 'Email' });
    expect(decode(encode({ EMAIL: 1 }, mixed), mixed)).toEqual({ Email: 1 });
  });

  test.each(
    [
      null,
      ['a'],
      { _id: 101 },
      { 101: 1 },
      { 100: 'a' },
      { 65536: 'a' },
      { 101: 'a', '0101': 'b' },
      { 101: 'a', 102: 'A' },
    ].map((json) => [json]),
  )('%j is refused', (json) =>
    expect(() => FieldDictionary.fromJSON(json)).toThrow(coded('ERR_INVALID_ARGUMENT')),
  );

  test('a long name or a full dictionary adds nothing', () => {
    const dictionary = FieldDictionary.fromJSON({ 65534: 'a' });
    expect(() => dictionary.add('é'.repeat(128))).toThrow(/longer than 255 bytes/);
    expect(() => dictionary.addAll(['b', 'c'])).toThrow(coded('ERR_LIMIT'));
    const longest = 'x'.repeat(255);
    expect(dictionary.add(longest)).toBe(65535);
    expect(decode(encode({ [longest]: 1 }, dictionary), dictionary)).toEqual({ [longest]: 1 });
    expect(() => encode({ b: 1 }, dictionary, { addNames: true })).toThrow(/full/);
  });
});

describe('load', () => {
  const json = '{\r\n"101": "città"\r\n}\r\n';

  test.each(['utf8', 'utf16le'])('takes %s with a byte order mark', (encoding) => {
    const file = fileOf(Buffer.from(`\ufeff${json}`, encoding));
    expect(FieldDictionary.load(file).toJSON()).toEqual({ 101: 'città' });
  });

  test.each([
    ['ERR_INVALID_UTF8', Buffer.from(json, 'latin1')],
    ['ERR_BAD_JSON', ''],
    ['ERR_DAMAGED', '{"_id": 101}'],
  ])('names the file in %s', (code, content) => {
    const file = fileOf(content);
    expect(() => FieldDictionary.load(file)).toThrow(coded(code, { file }));
  });
});

describe('in a file', () => {
  test('the format is a header and a line for each name', () => {
    const file = newFile();
    const dictionary = FieldDictionary.open(file, {
      initial: FieldDictionary.fromJSON({ 105: 'a' }),
    });
    dictionary.add('É\n');
    expect(readFileSync(file, 'utf8')).toBe(`${HEADER}[105,"a"]\n[106,"é\\n"]\n`);
    expect(FieldDictionary.load(file).toJSON()).toEqual(dictionary.toJSON());
    dictionary.close();
  });

  test('one adds at a time, and the others catch up', () => {
    const file = newFile();
    const arena = new Arena();
    const [first, second] = range(2, () => FieldDictionary.open(file, { arena }));
    expect(decode(encode({ x: 1 }, first, { addNames: true }), second)).toEqual({ x: 1 });
    first.add('y');
    expect(decode(encode({ y: 1 }, second), first)).toEqual({ y: 1 });
    expect([first.add('z'), second.add('z')]).toEqual([111, 111]);
    expect(() => second.add('w')).toThrow(coded('ERR_LOCKED'));
    first.close();
    expect(second.add('w')).toBe(112);
    arena.close();
    expect(() => encode({}, second)).toThrow(coded('ERR_CLOSED'));
  });

  test('readOnly neither creates nor adds', () => {
    const missing = newFile();
    expect(() => FieldDictionary.open(missing, { readOnly: true })).toThrow(coded('ENOENT'));
    expect(existsSync(missing)).toBe(false);
    expect(() => FieldDictionary.open(fileOf(HEADER), { readOnly: true }).add('x')).toThrow(
      /read-only/,
    );
  });

  test('a last line that is cut anywhere is whole or is replaced', () => {
    const line = Buffer.from('[102,"a long cité"]\n');
    for (let length = 0; length <= line.length; length++) {
      const file = fileOf(`${HEADER}[101,"a"]\n`);
      appendFileSync(file, line.subarray(0, length));
      const reader = FieldDictionary.load(file);
      const writer = FieldDictionary.open(file);
      const whole = length >= line.length - 1;
      expect(writer.add('b')).toBe(whole ? 103 : 102);
      writer.close();
      reader.refresh();
      expect(Object.values(reader.toJSON())).toEqual(
        whole ? ['a', 'a long cité', 'b'] : ['a', 'b'],
      );
    }
  });

  test('a byte order mark and CRLF change nothing', () => {
    const file = fileOf(`\ufeff${HEADER}[101,"a"]\n\n`.replaceAll('\n', '\r\n'));
    expect(FieldDictionary.load(file).toJSON()).toEqual({ 101: 'a' });
  });

  test.each([
    ['ERR_UNSUPPORTED', ''],
    ['ERR_UNSUPPORTED', '{"101": "_id"}'],
    ['ERR_UNSUPPORTED', '["cborseek-names",2]\n'],
    ['ERR_DAMAGED', `${HEADER}[101,"a\n[102,"b"]\n`],
    ['ERR_DAMAGED', `${HEADER}[101,"a"]\n[101,"b"]\n`],
  ])('%s leaves %j alone', (code, content) => {
    const file = fileOf(content);
    expect(() => FieldDictionary.open(file)).toThrow(coded(code, { file }));
    expect(readFileSync(file, 'utf8')).toBe(content);
  });

  test('a file that was cut gives out no id again', () => {
    const file = newFile();
    const dictionary = FieldDictionary.open(file);
    dictionary.add('x');
    truncateSync(file, HEADER.length);
    expect(() => dictionary.add('y')).toThrow(coded('ERR_FILE_CHANGED'));
  });

  test('a name is synced before its id is given, and a failed sync gives none', () => {
    const { stdout, stderr } = runScript(
      `import fs from 'node:fs';
       import { FieldDictionary } from 'cborseek/cbson';
       const dictionary = FieldDictionary.open(process.argv[1]);
       const { fsyncSync } = fs;
       fs.fsyncSync = () => {
         if (fs.readFileSync(process.argv[1], 'utf8').includes('"x"')) throw new Error('EIO');
       };
       try { dictionary.add('x'); } catch ({ message }) { console.log(message, dictionary.idOf('x')); }
       fs.fsyncSync = fsyncSync;
       console.log(dictionary.add('y'), dictionary.add('x'));`,
      { args: [newFile()] },
    );
    expect(stdout + stderr).toBe('EIO undefined\n110 109\n');
  });

  test('it is read while another process adds, and outlives the killing of that', async () => {
    const file = newFile();
    const source = `import { writeSync } from 'node:fs';
      import { FieldDictionary } from 'cborseek/cbson';
      const dictionary = FieldDictionary.open(process.argv[1]);
      for (let id = 109; id < 9999; id++) writeSync(1, dictionary.add('n' + id) + '\\n');
      setInterval(() => {}, 1000);`;
    const child = spawn(process.execPath, ['--input-type=module', '-e', source, file], {
      cwd: root,
    });
    const closed = once(child, 'close');
    let given = '';
    child.stdout.on('data', (chunk) => (given += chunk));

    const reader = FieldDictionary.open(file);
    try {
      for (; reader.size < 60 && child.exitCode === null; reader.refresh()) await setTimeout(1);
    } finally {
      child.kill('SIGKILL');
      await closed;
    }
    const ids = given.trim().split('\n').map(Number);
    expect(reader.add('after')).toBeGreaterThan(Math.max(160, ...ids));
    expect(ids.map((id) => reader.nameOf(id))).toEqual(ids.map((id) => `n${id}`));
    reader.close();
  }, 60_000);
});
