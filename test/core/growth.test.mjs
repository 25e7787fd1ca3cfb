// Inputs at which a quadratic cost would outlast any test, or exhaust its memory.
import { writeFileSync } from 'node:fs';
import { encode, openSequence, Printer } from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { openJournal, update } from 'cborseek/edit';
import { coded, range, runScript, scratch } from '../support/index.mjs';
import { appendTo, recordsOf, unsealed } from '../support/logs.mjs';

const file = scratch();

test('a filter or a selection of very many paths', async () => {
  const log = openSequence(unsealed([{ k7: 1 }, { k149999: 1 }, { other: 1 }]));
  const paths = range(150_000, (i) => `k${i}`);
  expect(await log.query({ where: { $or: paths.map((path) => ({ [path]: 1 })) } }).count()).toBe(2);
  expect([...log.query({ select: paths })]).toEqual([{ k7: 1 }, { k149999: 1 }, {}]);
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

test.each(['', 'within.'])('an update of very many fields, under %j', async (prefix) => {
  const fields = (step) =>
    Object.fromEntries(range(200_000 / step, (i) => [`k${i * step}`, i * step]));
  const recordOf = (step) => (prefix ? { within: fields(step) } : fields(step));
  const path = appendTo(file(), [recordOf(1)]);
  const $unset = range(100_000, (i) => `${prefix}k${2 * i + 1}`);
  await update(path, {}, { $unset }, { all: true });
  expect(Buffer.from(encode(recordsOf(path)[0])).equals(encode(recordOf(2)))).toBe(true);
});

test('a merge of more equal times than it holds, in a small heap', () => {
  const path = file();
  writeFileSync(path, Buffer.concat(Array(1_200_000).fill(encode({ ts: 1_700_000_000 }))));
  const { stdout } = runScript(
    `import { merge, openSequence } from 'cborseek';
    let count = 0;
    for await (const row of merge([openSequence(process.argv[1]).query()])) count += 'ts' in row;
    console.log(count);`,
    { flags: ['--max-old-space-size=32'], args: [path] },
  );
  expect(stdout).toBe('1200000\n');
});

test('quantiles of more numbers than they may keep, over many groups', async () => {
  const value = (n) => Math.imul(n, 2654435761) >>> 12;
  const log = openSequence(unsealed(range(120_000, (n) => ({ key: n % 60, value: value(n) }))));
  const fields = Object.fromEntries([0, 0.5, 0.99].map((q) => [q, { quantile: 'value', q }]));
  const rows = await log.query({ grain: 4096 }).aggregate({ by: ['key'], fields });
  expect(rows).toEqual(
    range(60, (key) => {
      const sorted = range(2000, (i) => value(60 * i + key)).sort((a, b) => a - b);
      return { key, 0: sorted[0], 0.5: sorted[999], 0.99: sorted[1979] };
    }),
  );
});
