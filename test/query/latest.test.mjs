import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { compress, createWriter, exportRows, merge, openDataset, openSequence } from 'cborseek';
import { erase } from 'cborseek/edit';
import { openRemote } from 'cborseek/remote';
import { sourceOf } from '../remote/support.mjs';
import { cborseek, parseLines } from '../support/cli.mjs';
import { coded, range, scratch, seeded } from '../support/index.mjs';
import { appendTo, loneLog, recordsOf, unsealed } from '../support/logs.mjs';

const newFile = scratch();

function latestOf(records) {
  const keyOf = ({ key }) => JSON.stringify(key);
  const last = new Map(records.map((record, n) => [keyOf(record), n]));
  return records.filter((record, n) => !('key' in record) || last.get(keyOf(record)) === n);
}

const keys = [undefined, null, 1, '1', 2.5, true, [1], { a: 1 }, 'a key of more than 23 bytes'];
const recordAt = (key, n) => ({ ...(key !== undefined && { key }), n, odd: n % 2, v: (n * 7) % 5 });

test('it agrees with plain JavaScript, under every stage that may follow', async () => {
  const anyCase = fc.record({
    records: fc
      .array(fc.constantFrom(...keys), { maxLength: 300, size: 'max' })
      .map((all) => all.map(recordAt)),
    where: fc.constantFrom({}, { odd: 1 }, { odd: 9 }),
    reverse: fc.boolean(),
    isSorted: fc.boolean(),
    limit: fc.constantFrom(undefined, 0, 3),
    start: fc.constantFrom(0, 20),
  });
  const property = fc.asyncProperty(anyCase, async ({ records, isSorted, ...spec }) => {
    const matches = records.slice(spec.start).filter(({ odd }) => odd === (spec.where.odd ?? odd));
    const ordered = spec.reverse ? latestOf(matches).reverse() : latestOf(matches);
    const expected = (isSorted ? ordered.sort((a, b) => a.v - b.v) : ordered).slice(0, spec.limit);
    const orderBy = isSorted ? 'v' : undefined;
    const query = openSequence(unsealed(records)).query({
      ...spec,
      orderBy,
      latestBy: 'key',
      grain: 256,
    });
    expect([...query]).toEqual(expected);
    expect(await query.toArray()).toEqual(expected);
    expect(await query.count()).toBe(expected.length);
    const [{ sum }] = await query.aggregate({ fields: { sum: { sum: 'n' } } });
    expect(sum).toBe(expected.reduce((total, { n }) => total + n, 0));
  });
  await fc.assert(property, seeded(150));
});

const PADDING = 'x'.repeat(100);
const many = range(40_000, (n) => ({ key: `k${(n * 7919) % 3001}`, n, PADDING }));
const LOGS = {
  'with stripes': () => openSequence(appendTo(newFile(), many)),
  'with a dictionary, compressed': async () =>
    openSequence((await compress(appendTo(newFile(), many, { dictionary: true }))).output),
  rotated: () => openDataset(appendTo(loneLog(newFile), many, { rotate: { items: 9000 } })),
  'in a folder': () => {
    const first = appendTo(loneLog(newFile), many.slice(0, 30_000));
    appendTo(join(dirname(first), 'next.cbor'), many.slice(30_000));
    return openDataset(dirname(first));
  },
  remote: () => openRemote(sourceOf(readFileSync(appendTo(newFile(), many)))),
};

test.each(Object.entries(LOGS))('it reads a log that is %s', async (_, open) => {
  const log = await open();
  const [query, expected] = [log.query({ latestBy: 'key' }), latestOf(many)];
  expect(await query.toArray()).toEqual(expected);
  expect(await log.query({ latestBy: 'key', reverse: true, limit: 2 }).toArray()).toEqual(
    many.slice(-2).reverse(),
  );
  expect(await log.query({ latestBy: 'key', where: { n: -1 } }).toArray()).toEqual([]);
  const copy = newFile('copy.cbor');
  await exportRows(query, copy, { overwrite: true });
  expect(recordsOf(copy)).toEqual(expected);
  log.close();
});

test('it reads a live log, and an erased record does not bring another key back', async () => {
  const file = appendTo(newFile(), [1, 2, 1].map(recordAt));
  await erase(file, { key: 1 });
  const writer = createWriter(file, { mode: 'append' });
  writer.write(recordAt(2, 3));
  writer.flush();
  const log = openSequence(file);
  expect([...log.query({ latestBy: 'key' })]).toEqual([{}, {}, recordAt(2, 3)]);
  log.close();
  writer.close();
});

test('it is refused where only a part of the records would be seen', () => {
  const log = openSequence(unsealed([{ key: 1 }]));
  const query = log.query({ latestBy: 'key' });
  for (const call of [
    () => query.pages(),
    () => query.follow(),
    () => query.withContext(1),
    () => merge([query, query]),
    () => log.query({ latestBy: 'key', shard: [0, 2] }),
    () => log.query({ latestBy: 7 }),
  ])
    expect(call).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test('the command takes a file or a pipe as a whole, and refuses a misspelt key', () => {
  const file = appendTo(newFile(), many);
  const select = ['--latest-by', 'key', '--select', 'n'];
  const expected = latestOf(many).map(({ n }) => ({ n }));
  expect(parseLines(cborseek(['query', file, ...select]).stdout)).toEqual(expected);
  expect(cborseek(['count', '-', '--latest-by', 'key'], { input: readFileSync(file) }).stdout).toBe(
    '3001\n',
  );
  expect(cborseek(['count', file, '--latest-by', 'kye'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('no record has the field kye'),
  });
});

test('the command asks for no key in a log whose records are all erased', () => {
  const file = appendTo(newFile(), [{}, {}]);
  expect(cborseek(['count', file, '--latest-by', 'key']).status).toBe(0);
});

test.each(['$id', '$level'])('the command takes %s for a key', (key) => {
  const file = appendTo(newFile(), [
    { $id: 1, level: 'warn' },
    { $id: 1, level: 40 },
  ]);
  expect(cborseek(['count', file, '--latest-by', key])).toMatchObject({ status: 0, stdout: '1\n' });
});
