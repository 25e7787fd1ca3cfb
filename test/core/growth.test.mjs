// Inputs at which a quadratic cost would outlast any test, or exhaust its memory.
import { writeFileSync } from 'node:fs';
import { encode, openSequence, Printer } from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { openJournal } from 'cborseek/edit';
import { coded, range, scratch } from '../support/index.mjs';
import { unsealed } from '../support/logs.mjs';

const file = scratch();

test('a filter or a selection of very many paths', async () => {
  const log = openSequence(unsealed([{ k7: 1 }, { k299999: 1 }, { other: 1 }]));
  const paths = range(300_000, (i) => `k${i}`);
  expect(await log.query({ where: { $or: paths.map((path) => ({ [path]: 1 })) } }).count()).toBe(2);
  expect([...log.query({ select: paths })]).toEqual([{ k7: 1 }, { k299999: 1 }, {}]);
});

test('$contains with a needle and a text that repeat themselves', async () => {
  const needle = 'a'.repeat(4e6) + 'b';
  const log = openSequence(unsealed([{ t: 'a'.repeat(2e7) }, { t: `${'a'.repeat(2e7)}bc` }]));
  expect(await log.query({ where: { t: { $contains: needle } } }).count()).toBe(1);
});

test('a C-BSON array that is read by position', () => {
  const names = cbson.FieldDictionary.open(file());
  const list = cbson.openDocuments(
    cbson.encode({ list: range(300_000) }, names, { addNames: true }),
    names,
  );
  const array = list.cursor(0).get('list');
  expect(range(300_000).findIndex((i) => array.get(i).value() !== i)).toBe(-1);
  expect([array.get(-2).value(), array.get(300_000), array.length]).toEqual([
    299_998,
    undefined,
    300_000,
  ]);
  names.close();
});

test('a table of records that share no key stays narrow', () => {
  const printer = new Printer({ format: 'table' });
  const bytes = unsealed(range(10_000, (i) => ({ [`k${i}`]: i })));
  const [header] = String(Buffer.concat([...printer.bytes(bytes), ...printer.end()])).split('\n');
  expect(header.split(/ +/).filter(Boolean)).toHaveLength(32);
  expect(printer.losses.omittedFields).toContain('k32');
});

test('a journal forgets the copies that it has replaced, but not those that it keeps', async () => {
  const path = file();
  const value = 'x'.repeat(2 ** 20);
  writeFileSync(path, encode({ value, list: [] }));
  const options = { maxExpansion: 2 ** 26 };
  const journal = openJournal(path, options);
  for (let n = 0; n < 200; n++) {
    journal.append([
      { op: 'copy', from: '/value', path: '/copy' },
      { op: 'add', path: '/n', value: n },
    ]);
  }
  await journal.compact();
  expect(journal.get()).toEqual({ value, list: [], copy: value, n: 199 });
  expect(() => {
    for (let n = 0; n < 200; n++) journal.append([{ op: 'copy', from: '/value', path: '/list/-' }]);
  }).toThrow(coded('ERR_LIMIT'));
  journal.close();
});

test('an array with no room for its holes', () => {
  expect(() => encode(new Array(2 ** 32 - 1))).toThrow(coded('ERR_LIMIT'));
});
