// Stripes may change what a query reads, and never what it answers, whatever the log has been through.
import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { compress, createWriter, openSequence, Printer, seal, verify } from 'cborseek';
import { erase, poke } from 'cborseek/edit';
import { range, scratch, seeded } from '../../support/index.mjs';
import { appendTo, loneLog } from '../../support/logs.mjs';

const newFile = scratch();
const ABSENT = Symbol('absent');
const START = Date.UTC(2025, 0, 1);
const PADDING = 'x'.repeat(120);
const mixed = (n, salt = 0) => Math.imul(n ^ (n >> 3), 0x9e3779b1 + 2 * salt) >>> 12;

const SERIES = {
  integers: (n) => (mixed(n) % 900) - 40,
  decimals: (n) => (mixed(n) % 5000) / 100,
  floats: (n) => Math.sqrt(mixed(n) % 90),
  few: (n) => ['info', 'warn', 'a text of more than 23 bytes', ''][mixed(n) % 4],
  ids: (n) => `id-${mixed(n) % 3000}`,
  flags: (n) => mixed(n) % 3 === 0,
  millis: (n) => START + 20 * n,
  dates: (n) => new Date(START + 20 * n),
  times: (n) => new Date(START + 20 * n).toISOString(),
  rare: (n) => (mixed(n) % 40 === 0 ? n : ABSENT),
  absent: () => ABSENT,
};
const SCALARS = [
  null,
  -0,
  0,
  NaN,
  Infinity,
  1.5,
  7,
  '7',
  'info',
  true,
  2 ** 53,
  2n ** 63n + 1n,
  -(2n ** 70n),
];
const STRANGERS = [...SCALARS, ABSENT, undefined, [7, 'info'], [], { x: 7 }, Uint8Array.of(7)];

/** A field over a run of records. From one run to the next its type drifts, or it comes and goes. */
const anyField = fc.record({
  series: fc.constantFrom(...Object.keys(SERIES)),
  strangers: fc.array(fc.constantFrom(...STRANGERS), { minLength: 1, maxLength: 3 }),
  every: fc.constantFrom(3, 200, 5000, Infinity, Infinity),
});
const anyRun = (...counts) =>
  fc.record({ count: fc.constantFrom(...counts), a: anyField, b: anyField });

function recordsOf({ count, a, b }, first) {
  const entry = (key, { series, strangers, every }, n) => {
    const value = n % every === 1 ? strangers[mixed(n, 1) % strangers.length] : SERIES[series](n);
    return value === ABSENT ? {} : { [key]: value };
  };
  return range(count, (k) => {
    const n = first + k;
    const ts = START + 20 * n;
    return { ts, mark: 100 + (n % 7), ...entry('a', a, n), in: entry('b', b, n + 5), PADDING };
  });
}

const anyPath = fc.constantFrom('a', 'a', 'in.b', 'in.b', 'mark', 'a.x');
const anyOperand = fc.oneof(
  fc.constantFrom(...SCALARS.filter((value) => value !== null)),
  fc
    .tuple(fc.constantFrom(...Object.keys(SERIES).slice(0, -2)), fc.nat(9000))
    .map(([series, n]) => SERIES[series](n)),
);
const anyLeaf = fc.oneof(
  fc
    .tuple(anyPath, fc.constantFrom('$eq', '$ne', '$gt', '$gte', '$lt', '$lte'), anyOperand)
    .map(([path, name, operand]) => ({ [path]: { [name]: operand } })),
  fc
    .tuple(
      anyPath,
      fc.constantFrom(null, { $exists: true }, { $in: [7, 'warn', null, 1] }, /^i|Z$/, 1),
    )
    .map(([path, test]) => ({ [path]: test })),
  fc.nat(9000).map((n) => ({ $time: { $gte: SERIES.dates(n) } })),
);
const anyWhere = fc.oneof(
  fc.constant({}),
  anyLeaf,
  anyLeaf,
  fc
    .tuple(fc.constantFrom('$and', '$or', '$nor'), anyLeaf, anyLeaf)
    .map(([name, ...parts]) => ({ [name]: parts })),
);

async function textOf(query, format) {
  const chunks = [];
  for await (const chunk of new Printer({ format }).rows(query)) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks).toString();
}

const hexOf = async (bytes) => Buffer.from(await bytes).toString('hex');
const grouped = (query, spec) => hexOf(query().aggregateEncoded(spec));

/** `query` adds to the case's own options. Encoded results tell -0 from 0, and a date from its text. */
const QUESTIONS = {
  count: (query) => query().count(),
  groups: (query, path, other) => grouped(query, { by: [...new Set([path, other])] }),
  top: (query, path) =>
    grouped(query, { by: [path], fields: { n: 'count' }, orderBy: { n: 'desc' }, limit: 5 }),
  buckets: (query, path) => grouped(query, { by: [{ path, bucket: 7000 }] }),
  histogram: (query, path) => grouped(query, { by: [{ path: '$time', ms: 3000 }, path] }),
  metrics: (query, path, other) =>
    grouped(query, {
      by: other === path ? [] : ['mark'],
      fields: Object.fromEntries([
        ...['sum', 'mean', 'min', 'max', 'distinct', 'first', 'last', 'count'].map((name) => [
          `the ${name}`,
          { [name]: path },
        ]),
        ['median', { quantile: path, q: 0.5 }],
      ]),
    }),
  leaders: (query, path, other) =>
    query({ orderBy: { [path]: other === 'a' ? 'asc' : 'desc' }, limit: 9 }).toArray(),
  sorted: (query, path) =>
    textOf(query({ orderBy: { [path]: 'asc' }, select: ['ts'], end: 4000 }), 'ndjson'),
  rows: (query, path) => query({ select: ['ts', path], reverse: true, limit: 300 }).toArray(),
  csv: (query) => textOf(query({ select: ['a', 'in.b'], end: 5000 }), 'csv'),
  columns: async (query, path) => {
    const batches = [];
    for await (const { columns } of query({ select: ['ts', path] }).toColumns())
      batches.push(Array.from(columns.ts?.values ?? []));
    return batches.flat().join();
  },
};

const anyQuestion = fc.record({
  question: fc.constantFrom(...Object.keys(QUESTIONS)),
  where: anyWhere,
  start: fc.constantFrom(0, 0, 0, 700),
  paths: fc.tuple(anyPath, anyPath),
});

function lengthOf(file) {
  const log = openSequence(file);
  const { length } = log;
  log.close();
  return length;
}

/** Each may give the file to go on with. */
const CHANGES = {
  append: (file, run) => appendTo(file, recordsOf(run, lengthOf(file))),
  poke(file, { count }) {
    const log = openSequence(file);
    const [[position] = []] = log
      .query({ where: { mark: 103 }, start: count % log.length })
      .entries();
    log.close();
    if (position !== undefined) poke(file, [position, 'mark'], 1, { kind: 'sequence' });
  },
  async erase(file, { count }) {
    await erase(
      file,
      { ts: { $gte: START + count, $lt: START + 2 * count } },
      { ignoreDoubts: true },
    );
  },
  /** What a kill would leave, whichever stripes had been built by then. */
  crash(file, run) {
    const writer = createWriter(file, { mode: 'append' });
    for (const record of recordsOf(run, writer.length)) writer.write(record);
    writer.sync();
    const copy = loneLog(newFile);
    for (const name of readdirSync(dirname(file)))
      cpSync(join(dirname(file), name), join(dirname(copy), name));
    writer.close();
    return copy;
  },
  seal: async (file) => void (await seal(file)),
};

const anyCase = fc.record({
  runs: fc.array(anyRun(2100, 3000, 3000, 20_000), { minLength: 1, maxLength: 3 }),
  dictionary: fc.boolean(),
  changes: fc.array(
    fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), anyRun(1, 300, 2500, 2500, 33_000)),
    { maxLength: 3 },
  ),
  isCompressed: fc.constantFrom(false, false, false, true),
  questions: fc.array(anyQuestion, { minLength: 40, maxLength: 40 }),
});

test('every kind of query gives the same result with and without stripes', async () => {
  const served = new Set();
  const property = fc.asyncProperty(anyCase, async (given) => {
    let first = 0;
    const records = given.runs.flatMap((run) => recordsOf(run, (first += run.count) - run.count));
    let file = appendTo(loneLog(newFile), records, { dictionary: given.dictionary });
    for (const [change, run] of given.changes) file = (await CHANGES[change](file, run)) ?? file;
    if (given.isCompressed) file = (await compress(file)).output;
    expect((await verify(file)).problems).toEqual([]);

    const [striped, bare] = [openSequence(file), openSequence(file, { index: 'ignore' })];
    for (const { question, where, start, paths } of given.questions) {
      const onReport = ({ byColumns }) => byColumns > 0 && served.add(question);
      const ask = (log) =>
        QUESTIONS[question](
          (more) => log.query({ where, start, onReport, ...more }),
          ...paths,
        ).catch((error) => (error.code === 'ERR_WRONG_TYPE' ? error.code : Promise.reject(error)));
      expect([question, where, paths, await ask(striped)]).toEqual([
        question,
        where,
        paths,
        await ask(bare),
      ]);
    }
    for (const log of [striped, bare]) log.close();
  });
  await fc.assert(property, { ...seeded(Number(process.env.RUNS ?? 25)), endOnFailure: true });
  expect([...served].sort()).toEqual(Object.keys(QUESTIONS).sort());
}, 600_000);
