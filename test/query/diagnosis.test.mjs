// What a scan says against its own query.
import { readFileSync } from 'node:fs';
import { Diagnosis, openSequence } from 'cborseek';
import { coded, range, scratch } from '../support/index.mjs';
import { cborseek } from '../support/cli.mjs';
import { appendTo } from '../support/logs.mjs';

const newFile = scratch();
const padding = 'x'.repeat(60);
/** No sample would find the one quoted status. */
const records = range(120_000, (n) => ({
  status: n === 77_777 ? '503' : 200 + (n % 400),
  level: n % 3 === 0 ? 50 : n % 50_000 === 1 ? 'error' : 'info',
  padding,
}));
const plain = appendTo(newFile(), records);
const summarized = appendTo(newFile(), records, { summarize: ['level'] });

async function doubtsOf(file, spec, use = (query) => query.count()) {
  const log = openSequence(file);
  const diagnosis = new Diagnosis();
  await use(log.query({ ...spec, diagnosis }));
  return diagnosis.doubts().finally(() => log.close());
}

const RARE = { path: 'status', reason: 'type', count: 1, example: '503', complete: true };

test('one value of another type among many is found by each way of asking', async () => {
  const where = { status: { $gte: 500 } };
  const fields = { mean: { mean: 'status' } };
  expect(await doubtsOf(plain, { where })).toMatchObject([RARE]);
  expect(await doubtsOf(plain, { where }, (query) => [...query])).toMatchObject([RARE]);
  expect(await doubtsOf(plain, {}, (query) => query.aggregate({ fields }))).toMatchObject([RARE]);
  const log = openSequence(summarized);
  expect(await log.query({ where }).diagnose()).toMatchObject([RARE]);
  log.close();
  for (const input of [[plain], ['-']]) {
    const { stderr } = cborseek(['count', ...input, '-w', 'status>=500'], {
      input: readFileSync(plain),
    });
    expect(stderr).toMatch(/status holds text, such as "503" \(1 value in 120,000 records\)/);
  }
});

test.each([
  ['a search', plain],
  ['summaries', summarized],
])('values that %s would hide are sampled', async (_, file) => {
  expect(await doubtsOf(file, { where: { level: 'error' } })).toMatchObject([
    { path: 'level', reason: 'type', example: 50, complete: false },
  ]);
});

test('a field that is selected or sorted by, and that no match has', async () => {
  const spec = { select: ['status', 'tpyo'], orderBy: 'absent', limit: 5 };
  const doubts = await doubtsOf(plain, spec, (query) => query.toArray());
  expect(doubts.map(({ path, reason }) => [path, reason])).toEqual([
    ['tpyo', 'absent'],
    ['absent', 'absent'],
  ]);
});

test('a sound query, or none, has no doubts', async () => {
  expect(await doubtsOf(plain, { where: { padding } })).toEqual([]);
  expect(await new Diagnosis().doubts()).toEqual([]);
  expect(() => openSequence(new Uint8Array()).query({ diagnosis: true })).toThrow(
    coded('ERR_INVALID_ARGUMENT'),
  );
});
