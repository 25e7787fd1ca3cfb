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
  ...(n % 100 === 99 && { error: 'now and then' }),
  padding,
}));
const plain = appendTo(newFile(), records, { summarize: [] });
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
  for (const use of [undefined, (query) => [...query]])
    expect(await doubtsOf(summarized, { where }, use)).toMatchObject([{ example: '503' }]);
  const log = openSequence(summarized);
  expect(await log.query({ where }).diagnose()).toMatchObject([RARE]);
  log.close();
  // The command takes a quoted number as a number, so it is asked for a time.
  for (const input of [[plain], ['-']]) {
    const { stderr } = cborseek(['count', ...input, '-w', 'status>=2024-01-01'], {
      input: readFileSync(plain),
    });
    expect(stderr).toMatch(/status holds text, such as "503" \(1 value in 120,000 records\)/);
  }
});

test.each([
  ['a search', plain],
  ['summaries', summarized],
])('values that %s would hide are sampled', async (_, file) => {
  expect(await doubtsOf(file, { where: { level: 'error', levle: null } })).toMatchObject([
    { path: 'level', reason: 'type', example: 50, complete: false },
    { path: 'levle', reason: 'absent' },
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

test('a limit changes no verdict, whatever the threads have read past it', async () => {
  const toArray = (query) => query.toArray();
  for (const orderBy of [undefined, 'status'])
    expect(await doubtsOf(plain, { select: ['error'], orderBy, limit: 3 }, toArray)).toEqual([]);
  const where = { level: { $gt: 1 } };
  const [expected] = await doubtsOf(plain, { where, limit: 1 }, toArray);
  expect(expected).toMatchObject({ path: 'level', reason: 'type', complete: false });
  for (const threads of [1, 4])
    expect(await doubtsOf(plain, { where, limit: 9000, threads }, toArray)).toEqual([expected]);
  const top = { where: { status: { $gte: 500 } }, orderBy: 'status', limit: 3 };
  expect(await doubtsOf(plain, top, toArray)).toMatchObject([RARE]);
});

test('a value counts once, however often it is read', async () => {
  const fields = { median: { quantile: 'status', q: 0.5 } };
  expect(
    await doubtsOf(plain, { grain: 4096 }, (query) => query.aggregate({ fields })),
  ).toMatchObject([{ ...RARE, records: 120_000 }]);

  const large = range(40, (n) => ({ n: n === 30 ? '30' : n, text: 'x'.repeat(600_000) }));
  const spec = { where: { n: { $gte: 0 } }, grain: 2 ** 24 };
  expect(await doubtsOf(appendTo(newFile(), large), spec, (query) => [...query])).toMatchObject([
    { count: 1, records: 40 },
  ]);
});

test('each question of one diagnosis is judged', async () => {
  const doubts = await doubtsOf(plain, {}, async (query) => {
    await query.count();
    await query.aggregate({ fields: { total: { sum: 'status' } } });
  });
  expect(doubts).toMatchObject([RARE]);
});

test('a sound query, or none, has no doubts', async () => {
  expect(await doubtsOf(plain, { where: { padding } })).toEqual([]);
  expect(await new Diagnosis().doubts()).toEqual([]);
  expect(() => openSequence(new Uint8Array()).query({ diagnosis: true })).toThrow(
    coded('ERR_INVALID_ARGUMENT'),
  );
});
