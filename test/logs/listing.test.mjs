// Which files make a log, for every way of naming it.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { openDataset } from 'cborseek';
import { openRemote } from 'cborseek/remote';
import { ended } from '../cli/support.mjs';
import { cborseek, parseLines } from '../support/cli.mjs';
import { coded, range, scratch } from '../support/index.mjs';
import { appendTo, loneLog, records, recordsOf, segmentName, unsealed } from '../support/logs.mjs';
import { answer, servers } from '../support/servers.mjs';

const newFile = scratch();
const serve = servers();
const rotate = { items: 10 };

test('`logs` gives the name and the range of each log', () => {
  const log = appendTo(loneLog(newFile), records(0, 25), { rotate });
  const other = appendTo(join(dirname(log), 'UP.CBOR'), records(25, 30));
  const dataset = openDataset(dirname(log));
  expect(dataset.logs()).toEqual([
    { name: log, start: 0, end: 25 },
    { name: other, start: 25, end: 30 },
  ]);
  expect([...dataset]).toEqual(records(0, 30));
  dataset.close();
});

test('a missing segment is an error, by name, folder and glob', async () => {
  const log = appendTo(loneLog(newFile), records(0, 30), { rotate });
  rmSync(segmentName(log, 10));
  for (const input of [log, dirname(log), join(dirname(log), '*.cbor')]) {
    expect(() => recordsOf(input)).toThrow(coded('ERR_EXPIRED'));
    const dataset = openDataset(input);
    await expect(dataset.query({ where: { n: 1 } }).count()).rejects.toEqual(coded('ERR_EXPIRED'));
    dataset.close();
  }
});

test('segments that are named without their older ones get a message', () => {
  const log = appendTo(loneLog(newFile), records(0, 30), { rotate });
  const run = cborseek(['count', segmentName(log, 10), segmentName(log, 20)]);
  expect(run).toEqual(ended(0, /left out 1 older segment/));
  expect(run.stdout).toBe('20\n');
});

test('a gap between segments that are named gets a message', () => {
  const log = appendTo(loneLog(newFile), records(0, 30), { rotate });
  rmSync(segmentName(log, 10));
  const run = cborseek(['count', segmentName(log, 0), segmentName(log, 20)]);
  expect(run).toEqual(ended(0, /no input has the 10 records before/));
});

test('files that are merely numbered with 16 digits are read whole', () => {
  const log = loneLog(newFile);
  for (const n of [1, 2, 3]) appendTo(segmentName(log, n), records(10 * n, 10 * n + 10));
  expect(recordsOf(dirname(log))).toEqual(records(10, 40));
});

test('--merge reads the files that `cat` does', () => {
  const timed = (count) => range(count, (n) => ({ ts: 1735689600000 + n }));
  const log = appendTo(loneLog(newFile), timed(35), { rotate });
  renameSync(appendTo(newFile(), timed(4)), log);
  const rowsOf = (input) => parseLines(cborseek(['query', input, '--merge']).stdout).length;
  expect([dirname(log), join(dirname(log), '*0010.cbor')].map(rowsOf)).toEqual([39, 10]);
});

test('a count over more segments than stay open reads each once', async () => {
  const log = appendTo(loneLog(newFile), records(0, 400), { rotate: { items: 4 } });
  const dataset = openDataset(log, { maxOpen: 2 });
  const where = { n: { $gte: 7 } };
  expect(await dataset.query({ where }).count()).toBe(393);
  expect(await dataset.query({ where, reverse: true, end: 395 }).toArray()).toEqual(
    records(7, 395).reverse(),
  );
  writeFileSync(segmentName(log, 200), unsealed(records(200, 202)));
  await expect(dataset.query({ where }).count()).rejects.toEqual(coded('ERR_FILE_CHANGED'));
  dataset.close();
});

test.each(['logs', 'logs/', 'logs/*.cbor', 'logs/part-*'])(
  's3://b/%s lists as a disk does',
  async (key) => {
    const folder = newFile();
    const names = ['.hidden', 'part-1', 'part-10', 'part-2'].map((stem) => `logs/${stem}.cbor`);
    for (const name of names) appendTo(join(folder, name), [{ name }]);
    const { origin } = await serve((request, response) => {
      const url = new URL(request.url, origin);
      const name = decodeURIComponent(url.pathname).replace(/^\/b\/?/, '');
      if (names.includes(name)) return answer(request, response, readFileSync(join(folder, name)));
      if (name !== '') return response.writeHead(404).end();
      const keys = names.filter((one) => one.startsWith(url.searchParams.get('prefix')));
      const contents = keys.map((one) => `<Contents><Key>${one}</Key></Contents>`).join('');
      response.end(
        `<ListBucketResult><IsTruncated>false</IsTruncated>${contents}</ListBucketResult>`,
      );
    });
    const remote = await openRemote(`s3://b/${key}`, { endpoint: origin });
    const expected = [1, 2, 10].map((n) => ({ name: `logs/part-${n}.cbor` }));
    expect([await remote.query({}).toArray(), recordsOf(join(folder, key))]).toEqual([
      expected,
      expected,
    ]);
    expect(remote.logs().map(({ name }) => basename(name))).toEqual(
      expected.map(({ name }) => basename(name)),
    );
    remote.close();
  },
);

test('a file that is rewritten while it is parked is not read as the old one', async () => {
  const folder = newFile();
  const values = (middle) => range(3000, (n) => ({ n, s: n === 1500 ? middle : 'a' }));
  for (const name of 'abcd') appendTo(join(folder, `${name}.cbor`), values('a'));
  const dataset = openDataset(folder, { maxOpen: 2 });
  const cursor = dataset.cursor(1500);
  expect([...dataset]).toHaveLength(12_000);
  renameSync(appendTo(newFile(), values('b')), join(folder, 'a.cbor'));
  expect(() => cursor.value()).toThrow(coded('ERR_FILE_CHANGED'));
  dataset.close();
});
