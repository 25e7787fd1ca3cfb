// Every public call that reads a file. Each goes through `attempt`, so that a refusal stops no other.
import { copyFileSync, rmSync } from 'node:fs';
import * as cborseek from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { applyPatch, erase, openJournal, patchFile, poke, update } from 'cborseek/edit';
import { names } from '../formats/cbson/support.mjs';

const FORMATS = ['ndjson', 'diag', 'cbor', 'csv', 'table', 'pretty', 'raw'];
const QUERIES = [
  {},
  { select: ['n'] },
  { select: ['http.tags', 'odd'], where: { level: 'warn' }, reverse: true },
  { where: { $or: [{ n: { $gte: 40 } }, { 'http.tags': ['a', 'b1'] }] }, limit: 15 },
  {
    where: {
      $or: [
        { $search: /\bw.rn\b/im },
        { 'http.tags': { $elemMatch: { $type: 'string' }, $size: 2 } },
      ],
    },
  },
  { orderBy: { odd: 'desc', at: 1 }, select: ['n'] },
  // Watching a query sends it to another thread, however small it is.
  { where: { at: { $lt: new Date(50_000) } }, onProgress() {} },
  { shard: [1, 2], end: 2 },
  {
    where: { $level: { $gte: 'warn' } },
    since: new Date(9000),
    timeField: 'at',
    omit: ['http.ms'],
  },
  { orderBy: { level: 1 }, select: ['$time', '$message'], messageField: 'odd', numericText: true },
];
const GROUPS = {
  by: ['level', { path: 'at', bucket: 10_000 }],
  fields: {
    sum: { sum: 'http.ms' },
    kinds: { distinct: 'odd' },
    most: { max: 'odd' },
    median: { quantile: 'n', q: 0.5 },
  },
};

async function drain(iterable) {
  const values = [];
  for await (const value of iterable) values.push(value);
  return values;
}

async function each(attempt, calls) {
  for (const call of calls) await attempt(call);
}

/** Runs `use` on what `open` gives, if it opens, and closes that. */
async function opened(attempt, open, use) {
  const resource = await attempt(open);
  if (!resource) return;
  await use(resource);
  resource.close();
}

/** Calls that make or change `output`. Each starts with no such file, or with a copy of `original`. */
async function writing({ attempt, output }, calls, original) {
  for (const call of calls) {
    rmSync(output, { force: true });
    if (original) copyFileSync(original, output);
    await attempt(call);
  }
}

const printing = (print) =>
  FORMATS.map((format) => () => {
    const printer = new cborseek.Printer({ format });
    return [...print(printer), ...printer.end(), printer.losses];
  });

function walk(cursor, visit) {
  visit(cursor);
  if (!['array', 'map', 'document'].includes(cursor.type)) return;
  for (const [key, child] of cursor.entries()) {
    if (typeof key !== 'object' && key !== undefined) cursor.get(key);
    walk(child, visit);
  }
}

function readCursor(attempt, cursor) {
  return each(attempt, [
    () => cursor.value(),
    () => cursor.raw(),
    () => [cursor.path('http.tags.1'), cursor.path('/rows/3/n'), cursor.get(-1), ...cursor.keys()],
    () => walk(cursor, (at) => [at.type, at.length, at.tag, at.offset, at.byteLength]),
  ]);
}

async function readCborCursor(attempt, cursor) {
  await readCursor(attempt, cursor);
  await each(attempt, [
    () => walk(cursor, (at) => at.type === 'bytes' && [at.view(), at.view({ mapped: true })]),
    () => cursor.zipper().down()?.right()?.left()?.up(),
    ...printing((printer) => printer.cursor(cursor)),
  ]);
}

async function readCollection(attempt, records, readOne) {
  await each(attempt, [
    () => [...records],
    () => records.at(-1),
    () => records.ready(),
    () => [...records.values({ reverse: true })],
    () => records.refresh(),
    () => [records.start, records.end, records.length],
  ]);
  for (const position of [0, 5, 33]) {
    const cursor = await attempt(() => records.cursor(position));
    if (cursor) await readOne(attempt, cursor);
  }
  await attempt(() => [...records.cursors()].map((cursor) => cursor.byteLength));
}

async function readRecords(attempt, records) {
  for (const spec of QUERIES) {
    const query = records.query(spec);
    await each(attempt, [() => [...query], () => drain(query), () => query.count()]);
  }
  const query = records.query({ where: { n: { $ne: 7 } } });
  await each(attempt, [
    () => drain(query.batches()),
    () => [...query.entries()],
    () => drain(query.encoded()),
    () => drain(query.pages()),
    () => drain(query.toColumns()),
    () =>
      drain(
        records
          .query({ select: ['odd', 'n', 'at'], limit: 50 })
          .toColumns({ schema: { n: 'decimal(9,2)', at: 'timestamp' } }),
      ),
    () => drain(cborseek.merge([query, query], { by: 'at', onLate() {} })),
    () => records.query().schema(),
    () => query.aggregate(GROUPS),
    () => query.aggregateEncoded({ by: ['level'] }),
    () =>
      query.aggregate({
        by: [
          { path: 'level', pattern: true },
          { path: 'at', calendar: 'month' },
        ],
        fields: { first: { first: 'odd' }, last: { last: '$level' } },
      }),
    () => drain(records.query({ where: { n: 30 } }).withContext(2)),
    () => query.explain('count'),
    () => query.diagnose(GROUPS),
    () => records.bisect('n', 31),
    () => records.query({ where: { odd: new Date(0) }, timeZone: '+01:00' }).count(),
    () => records.query({ where: { level: 'error' } }).count(),
    () => records.get(40, 'http.ms'),
    () =>
      records.getMany(
        Array.from({ length: 60 }, (_, n) => (n * 17) % 60),
        'http.ms',
      ),
    ...printing((printer) => printer.records(records)),
  ]);
  await readCollection(attempt, records, readCborCursor);
  // With no record to give, a follower would wait for one.
  if (!(await attempt(() => records.length))) return;
  for (const follower of [records.follow(), records.followRanges()]) {
    await attempt(() => follower.next());
    await follower.return();
  }
}

async function readLog(input) {
  const { file, bytes, output, attempt } = input;
  const open = (source, options) => () => cborseek.openSequence(source, options);
  await opened(attempt, open(file), async (log) => {
    await readRecords(attempt, log);
    await each(attempt, [() => log.info(), () => log.summaries(), () => log.fields()]);
    const share = () => cborseek.openShared(log.share());
    await opened(attempt, share, (shared) => attempt(() => shared.at(-2)));
  });
  for (const options of [{ index: 'verify', strict: true }, { index: 'ignore' }]) {
    await opened(attempt, open(bytes, options), (log) =>
      each(attempt, [() => drain(log.query({ select: ['n'] })), () => log.at(-1)]),
    );
  }
  await attempt(() => cborseek.verify(file));
  await writing(input, [
    () => cborseek.recover(file, output),
    () => cborseek.recover(file, output, { salvage: true }),
  ]);
  const changes = { $set: { 'http.new': 1 }, $unset: ['http.tags.0'], $rename: { odd: 'even' } };
  const revisions = [
    () => erase(output, { level: 'warn' }, { ignoreDoubts: true }),
    () => update(output, { n: { $gt: 30 } }, changes, { ignoreDoubts: true }),
  ];
  await writing(input, revisions, file);
}

/** The calls that take only a file which is not compressed. `steps` lead to a small number. */
async function readBytes(input, kind, steps) {
  const { file, bytes, output, attempt } = input;
  const patch = [{ op: 'move', from: `/${steps.join('/')}`, path: `/${steps.join('/')}2` }];
  await each(attempt, [
    () => [...cborseek.decodeSequence(bytes)],
    () => drain(cborseek.decodeStream([bytes.subarray(0, 99), bytes.subarray(99)])),
    () => cborseek.buildIndex(bytes, { kind }),
    () => applyPatch(bytes, patch, { kind }),
    () => poke(Buffer.from(bytes), steps, 1, { kind }),
    ...printing((printer) => printer.bytes(bytes)),
    ...printing((printer) => printer.logBytes(bytes)),
  ]);
  await writing(input, [
    () => cborseek.compress(file, output),
    () => cborseek.importJson(bytes, output, { from: 'cbor', skipInvalid: true }),
  ]);
  const inPlace = [() => cborseek.seal(output, { kind }), () => patchFile(output, patch, { kind })];
  await writing(input, inPlace, file);
}

export async function readPlain(input) {
  await readLog(input);
  await readBytes(input, 'sequence', [41, 'n']);
  const append = () => cborseek.createWriter(input.output, { mode: 'append' }).close();
  await writing(input, [append], input.file);
}

export async function readCompressed(input) {
  await readLog(input);
  await writing(input, [() => cborseek.decompress(input.file, input.output)]);
}

export async function readDataset({ file, attempt }) {
  const open = () => cborseek.openDataset(file.replace(/\.\d+\.cbor$/, '.cbor'), { maxOpen: 2 });
  await opened(attempt, open, async (dataset) => {
    await readRecords(attempt, dataset);
    await each(attempt, [() => dataset.info(), () => dataset.locate(30)]);
  });
}

export async function readDocument(input) {
  const { file, bytes, attempt } = input;
  const open = () => cborseek.openDocument(file);
  await opened(attempt, open, async (document) => {
    const { root, offsets } = document;
    await readCborCursor(attempt, root);
    const describe = (seen, key, at) =>
      at < 0 ? seen : [seen, key, offsets.type(at), offsets.value(at), offsets.cursor(at)];
    await each(attempt, [
      () => document.info(),
      () => offsets.number(offsets.path(offsets.root, 'rows.9.n')),
      () => offsets.length(offsets.get(offsets.root, 'blob')),
      () => offsets.fold(offsets.root, 0, Math.max),
      () => offsets.foldEntries(offsets.root, [], describe),
    ]);
    const rows = await attempt(() => root.get('rows')?.asSequence());
    if (rows) await readRecords(attempt, rows);
  });
  await each(attempt, [
    () => cborseek.decode(bytes, { keywords: 'preserve', invalidUtf8: 'replace' }),
    () => cborseek.encode(new cborseek.Raw(bytes)),
    () => cborseek.verify(file, { kind: 'document' }),
  ]);
  await readBytes(input, 'document', ['rows', 9, 'n']);
}

export function readJournal(input) {
  const { file, output, attempt } = input;
  const use = (journal) =>
    each(attempt, [
      () => [journal.patches, journal.get('rows', 3, 'http')],
      () => journal.value(),
      () => journal.append([{ op: 'copy', from: '/rows', path: '/again' }]),
      () => journal.compact(),
    ]);
  const open = () => openJournal(output, { sync: false });
  return writing(input, [() => opened(attempt, open, use)], file);
}

export async function readCbson(input) {
  const { file, bytes, output, attempt } = input;
  const asNumber = (at) => at.type === 'int32' && [at.asInt32(), at.asInt64(), at.asDouble()];
  for (const types of ['plain', 'stored']) {
    const open = () => cbson.openDocuments(types === 'plain' ? file : bytes, names, { types });
    await opened(attempt, open, async (documents) => {
      await readCollection(attempt, documents, readCursor);
      await attempt(() => documents.info());
      for (const cursor of (await attempt(() => [...documents.cursors()])) ?? []) {
        await attempt(() => cbson.decode(cursor.raw(), names, { types }));
        await attempt(() => walk(cursor, asNumber));
      }
    });
  }
  await writing(input, [
    () => cbson.importDocuments(file, output, names),
    () => cbson.importDocuments(file, output, names, { skipInvalid: true }),
  ]);
}
