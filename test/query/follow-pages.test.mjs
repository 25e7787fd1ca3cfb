import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createWriter, openDataset, openSequence } from 'cborseek';
import { coded, range, scratch } from '../support/index.mjs';
import { appendTo, loneLog, unsealed } from '../support/logs.mjs';

const newFile = scratch();
const numbered = (start, end) =>
  range(end - start, (k) => ({ n: start + k, odd: (start + k) % 2 }));
const iteratorOf = (pages) => pages[Symbol.asyncIterator]();
const FOLLOW = { follow: true, pollMs: 1 };

test.each([
  ['a file', {}, (file) => file],
  ['a rotated log', { rotate: { items: 4 } }, (file) => file],
  ['a folder', {}, dirname],
])('pages of %s go on with new records, and each bookmark resumes', async (_, options, nameOf) => {
  const file = loneLog(newFile);
  const writer = createWriter(file, options);
  const write = (records) => (records.forEach((record) => writer.write(record)), writer.flush());
  write(numbered(0, 2));
  const log = openDataset(nameOf(file));
  const pages = iteratorOf(log.query({ where: { odd: 1 } }).pages(FOLLOW));
  expect((await pages.next()).value.rows).toEqual(numbered(1, 2));

  write(range(5, () => ({ odd: 0 })));
  const { rows, bookmark: after } = (await pages.next()).value;
  expect(rows).toEqual([]);
  write(numbered(7, 8));
  expect((await pages.next()).value.rows).toEqual(numbered(7, 8));
  await pages.return();
  expect([...log.query({ after })]).toEqual(numbered(7, 8));
  log.close();
  writer.close();
});

test('an earlier log of a folder may grow too', async () => {
  const first = appendTo(loneLog(newFile), numbered(0, 1));
  appendTo(join(dirname(first), 'next.cbor'), numbered(1, 2));
  const log = openDataset(dirname(first));
  const seen = [];
  for await (const { rows } of log.query({ limit: 3 }).pages(FOLLOW))
    if (seen.push(...rows) === 2) appendTo(first, numbered(2, 3));
  expect(seen).toEqual(numbered(0, 3));
  log.close();
});

test('a signal ends the wait, and `reverse` cannot be followed', async () => {
  const log = openSequence(appendTo(newFile(), []));
  const signal = AbortSignal.timeout(20);
  const pages = iteratorOf(log.query().pages({ ...FOLLOW, signal }));
  await expect(pages.next()).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(() => log.query({ reverse: true }).pages(FOLLOW)).toThrow(coded('ERR_INVALID_ARGUMENT'));
  log.close();
});

test('a bookmark notices a log that lost its end to a power cut, and has grown again', async () => {
  const file = appendTo(newFile(), numbered(0, 110));
  const firstPage = async (after) => {
    const log = openSequence(file);
    try {
      for await (const page of log.query({ after }).pages(FOLLOW)) return page;
    } finally {
      log.close();
    }
  };
  const { bookmark } = await firstPage();
  truncateSync(file, unsealed(numbered(0, 100)).length);
  appendTo(file, numbered(200, 215));
  await expect(firstPage(bookmark)).rejects.toEqual(coded('ERR_FILE_CHANGED'));
});
