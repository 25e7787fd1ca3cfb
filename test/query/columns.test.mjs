import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DuckDBInstance, version } from '@duckdb/node-api';
import { DataType, tableFromIPC } from 'apache-arrow';
import { createWriter, exportRows, Fixed, importJson, openDataset, openSequence } from 'cborseek';
import { registerLog } from 'cborseek/duckdb';
import { parquetStream, writeParquet } from 'cborseek/parquet';
import { openRemote } from 'cborseek/remote';
import { sourceOf } from '../remote/support.mjs';
import { cborseek } from '../support/cli.mjs';
import { coded, describeWithShared, range, root, scratch, shared } from '../support/index.mjs';
import { appendTo, filesBeside, loneLog, recordsOf } from '../support/logs.mjs';
import { typedRecord } from './typed-records.mjs';
import { concat, VARIANTS } from './variants.mjs';

const newFile = scratch();
const logOf = (records) => openSequence(concat(records));

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

function fromArrow(vector, index) {
  const { type } = vector;
  if (!vector.isValid(index)) return null;
  const value = DataType.isTimestamp(type)
    ? vector.slice(index, index + 1).data[0].values[0]
    : vector.get(index);
  if (DataType.isDecimal(type)) return BigInt(value.toString());
  if (DataType.isList(type)) return range(value.length, (k) => fromArrow(value, k));
  if (DataType.isBinary(type)) return [...value];
  if (!DataType.isStruct(type)) return value;
  return Object.fromEntries(
    type.children.map(({ name }, k) => [name, fromArrow(vector.getChildAt(k), index)]),
  );
}

function rowsOfArrow(bytes) {
  const table = tableFromIPC(bytes);
  const columns = table.schema.fields.map(({ name }, k) => [name, table.getChildAt(k)]);
  return range(table.numRows, (row) =>
    Object.fromEntries(columns.map(([name, vector]) => [name, fromArrow(vector, row)])),
  );
}

const arrowRows = async (query, options) =>
  rowsOfArrow(Buffer.concat(await collect(query.arrow(options))));

function fromDuck(value) {
  if (value === null || typeof value !== 'object') return value;
  if (value.items) return Array.from(value.items, fromDuck);
  if (value.bytes) return [...value.bytes];
  return value.entries ? fromDuckRow(value.entries) : (value.nanos ?? value.micros ?? value.value);
}
const fromDuckRow = (row) =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [name, fromDuck(value)]));

let connection;
beforeAll(async () => {
  const options = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false' };
  connection = await (await DuckDBInstance.create(':memory:', options)).connect();
});
afterAll(() => connection.closeSync());
const sql = async (text) => (await connection.runAndReadAll(text)).getRowObjects().map(fromDuckRow);

/** The rows as `apache-arrow` reads the stream, and as DuckDB reads the Parquet file and the table. */
async function readBack(query) {
  const file = newFile(`${performance.now()}.parquet`);
  await writeParquet(query, file);
  await registerLog(connection, 'a "log"', query);
  return {
    arrow: await arrowRows(query),
    parquet: await sql(`FROM '${file}'`),
    table: await sql('FROM "a ""log"""'),
  };
}

const pick = (n, values) => values[n % values.length];
const expectedRow = (n) => ({
  n: BigInt(n),
  real: typedRecord(n).real,
  signed: typedRecord(n).signed,
  unsigned: BigInt(typedRecord(n).unsigned),
  price: pick(n, [19_990n, -5n, 7000n, -(2n ** 70n) * 1000n, 0n]),
  at: BigInt(typedRecord(n).at.getTime()) * 1000n,
  nanos: BigInt(Date.UTC(2025, 0, 1)) * 1_000_000n + BigInt(n + 1),
  text: typedRecord(n).text ?? null,
  bytes: [...typedRecord(n).bytes],
  list: pick(n, [[], [1n, null, 3n], null]),
  nested: pick(n, [
    { flag: n % 2 === 0, rows: [{ id: 'a' }, { id: null }] },
    { flag: null, rows: null },
    null,
  ]),
  mixed: pick(n, ['1', '"one"', '{"deep":[{"$float":"NaN"}]}']),
});

test('every type is read back, value for value', async () => {
  const query = logOf(range(3000, typedRecord)).query({ grain: 65_536 });
  expect(await query.schema()).toEqual({
    ...{
      n: 'int64',
      real: 'float64',
      signed: 'int64',
      unsigned: 'uint64',
      price: 'decimal(38,3)',
      at: 'timestamp',
    },
    ...{ nanos: 'timestamp(ns)', text: 'text', bytes: 'bytes', list: ['int64'], mixed: 'json' },
    nested: { flag: 'boolean', rows: [{ id: 'text' }] },
  });
  const { arrow, parquet, table } = await readBack(query);
  const expected = range(3000, expectedRow);
  expect(arrow).toEqual(expected);
  expect(table).toEqual(expected);
  // DuckDB 1.5 reads a Parquet time with a zone only to the microsecond.
  const step = version().startsWith('v1.') ? 1000n : 1n;
  expect(parquet).toEqual(expected.map((row) => ({ ...row, nanos: row.nanos / step })));
});

test.each(Object.entries(VARIANTS))(
  'columns are the rows, also sorted and limited: %s',
  async (_, open) => {
    const log = open(
      range(90, (n) => ({ a: n, b: [{ x: `x${n}` }, { x: 'y' }], ...(n % 2 && { level: 'odd' }) })),
    );
    const row = (n) => ({ a: BigInt(n), xs: [`x${n}`, 'y'], level: n % 2 ? 'odd' : null });
    const spec = {
      select: { a: 'a', xs: 'b.x', level: 'level' },
      where: { a: { $gte: 10 } },
      threads: 3,
      grain: 128,
    };
    expect(await arrowRows(log.query(spec))).toEqual(range(80, (n) => row(n + 10)));
    expect(await arrowRows(log.query({ ...spec, reverse: true }))).toEqual(
      range(80, (n) => row(89 - n)),
    );
    expect(await arrowRows(log.query({ ...spec, orderBy: { a: -1 }, limit: 2 }))).toEqual(
      [89, 88].map(row),
    );
    log.close();
  },
);

test('a schema gives typed arrays, and makes times of numbers and text', async () => {
  const log = logOf([
    { ts: 1_735_689_600, v: 1.5, k: new Fixed(2, 'float64') },
    { ts: '2025-01-01T00:00:00.001Z', k: 255 },
  ]);
  const [{ length, columns }] = await collect(
    log
      .query()
      .toColumns({ schema: { ts: 'timestamp(ms)', v: 'float32', k: 'uint8', later: ['text'] } }),
  );
  expect([length, [...columns.ts.values], [...columns.k.values]]).toEqual([
    2,
    [1_735_689_600_000n, 1_735_689_600_001n],
    [2, 255],
  ]);
  expect(columns.v).toMatchObject({
    type: 'float32',
    nullCount: 1,
    validity: Uint8Array.of(1),
    values: Float32Array.of(1.5, 0),
  });
  expect(columns.later.nullCount).toBe(2);
  for (const schema of [{ v: 'double' }, { v: 'decimal(39,0)' }, { v: [] }, ['text']])
    expect(() => log.query().arrow({ schema })).toThrow(coded('ERR_INVALID_ARGUMENT'));
});

test.each([
  [0.1, 'float32'],
  [2n ** 53n + 1n, 'float64'],
  [1.5, 'int64'],
  [-0, 'int64'],
  [128, 'int8'],
  [-1, 'uint64'],
  [0.005, 'decimal(5,2)'],
  [1000, 'decimal(5,2)'],
  [new Date(1), 'timestamp(s)'],
  [new Date(8e15), 'timestamp(ns)'],
  [1, 'text'],
  ['1', ['text']],
])('%p is not made to fit %j', async (v, type) => {
  await expect(
    collect(
      logOf([{ v }])
        .query()
        .toColumns({ schema: { v: type } }),
    ),
  ).rejects.toEqual(coded('ERR_WRONG_TYPE'));
});

test.each([
  ['has stripes', (records) => openSequence(appendTo(newFile(), records))],
  ['has none', logOf],
  ['is remote', (records) => openRemote(sourceOf(readFileSync(appendTo(newFile(), records))))],
])('the types are those of the whole log, if it %s', async (_, open) => {
  const odd = {
    1000: { http: { ms: 1.5 } },
    30_000: { http: { ms: 1, rare: true }, list: [{ n: 1 }] },
    59_000: { late: 'x', 'dotted.key': 1, dotted: { key: 0.5 } },
    59_001: { dotted: { key: 0.5 } },
  };
  const log = await open(range(60_000, (n) => odd[n] ?? { http: { ms: n } }));
  const few = { where: { 'http.ms': { $gte: 5, $lt: 7 } }, end: 100 };
  const schemaOf = (select) => log.query({ ...few, select }).schema();
  expect(await schemaOf()).toMatchObject({
    http: { ms: 'float64', rare: 'boolean' },
    late: 'text',
  });
  expect(await schemaOf({ ms: 'http.ms', late: 'late' })).toEqual({ ms: 'float64', late: 'text' });
  expect(await schemaOf(['late', 'nope'])).toEqual({ late: 'text', nope: 'json' });
  const { http, late } = await log.query({ ...few, omit: ['http.ms', 'late', 'nope'] }).schema();
  expect([http, late]).toEqual([{ rare: 'boolean' }, undefined]);
  expect(await schemaOf(['list.n'])).toEqual({ 'list.n': ['int64'] });
  expect(await schemaOf(['dotted.key'])).toEqual({ 'dotted.key': 'float64' });

  const file = newFile();
  await writeParquet(log.query(), file);
  expect(await sql(`SELECT count(*) AS n FROM read_parquet('${file}')`)).toEqual([{ n: 60_000n }]);
  log.close();
});

test('the types of a remote log with stripes take few of its bytes', async () => {
  const bytes = readFileSync(
    appendTo(
      newFile(),
      range(30_000, (n) => ({ n, text: 'x'.repeat(99) })),
    ),
  );
  const log = await openRemote(sourceOf(bytes));
  for (const spec of [{}, { omit: ['text'] }, { select: ['n', 'nope'] }])
    expect(await log.query(spec).schema()).toMatchObject({ n: 'int64' });
  expect(log.transfer().bytes).toBeLessThan(bytes.length / 10);
  log.close();
});

test('an export ends where the log did when it began', async () => {
  const file = appendTo(
    loneLog(newFile),
    range(9, (n) => ({ n })),
    { rotate: { items: 2 } },
  );
  const log = openDataset(file);
  let rows = 0;
  for await (const { length } of log.query().toColumns()) {
    if (rows === 0)
      appendTo(
        file,
        range(5, () => ({ late: 1 })),
        { rotate: { items: 2 } },
      );
    log.refresh();
    rows += length;
  }
  expect(rows).toBe(9);
  log.close();
});

test('a value that does not fit a given type names its field, its position and a schema', async () => {
  const [query, file] = [logOf([{ http: { ms: 1 } }, { http: { ms: 1.5 } }]).query(), newFile()];
  await expect(writeParquet(query, file, { schema: { http: { ms: 'int64' } } })).rejects.toThrow(
    `position 1 has a field "http.ms" that does not fit the columns' types; schema: {"http":{"ms":"float64"}} would`,
  );
  expect(existsSync(file)).toBe(false);
});

test('damage or very many fields elsewhere leave the types to the matches', async () => {
  const wide = logOf([{ a: 1 }, Object.fromEntries(range(2001, (k) => [`k${k}`, k]))]);
  expect(await wide.query({ end: 1 }).schema()).toEqual({ a: 'int64' });
  await expect(collect(wide.query().arrow())).rejects.toEqual(coded('ERR_LIMIT'));

  const bytes = readFileSync(
    appendTo(
      newFile(),
      range(9000, (n) => ({ n })),
    ),
  );
  bytes[30_000] ^= 1;
  expect(await openSequence(bytes).query({ end: 5 }).schema()).toEqual({ n: 'int64' });
});

test('with `missing: null`, paths through one array stay in step', async () => {
  const items = [{ sku: 'a' }, { sku: 'b', qty: 2 }, 'no map', { qty: 3 }];
  const log = logOf([{ items }, { items: [{ sku: 'c' }] }, { items: [{ sku: 'd' }] }, {}]);
  const select = { sku: 'items.sku', qty: 'items.qty' };
  const rows = (two, three) => [
    { sku: ['a', 'b', null], qty: [null, two, three] },
    ...['c', 'd'].map((sku) => ({ sku: [sku], qty: [null] })),
    { sku: null, qty: null },
  ];
  expect([...log.query({ select, missing: null })]).toEqual(rows(2, 3));
  expect(await arrowRows(log.query({ select, missing: null }))).toEqual(rows(2n, 3n));
  expect([...log.query({ select, limit: 2 })]).toEqual([
    { sku: ['a', 'b'], qty: [2, 3] },
    { sku: ['c'] },
  ]);

  const nested = logOf([{ a: [{ b: [{ x: 1 }, { x: 2 }] }, { b: [{ x: 3, y: 4 }] }] }]);
  expect([...nested.query({ select: ['a.b.y'], missing: null })]).toEqual([
    { 'a.b.y': [null, null, 4] },
  ]);
});

describe('Parquet', () => {
  async function written(records, options) {
    const file = newFile();
    await writeParquet(logOf(records).query(), file, options);
    return file;
  }

  test.each([
    [undefined, 'ZSTD'],
    ['snappy', 'SNAPPY'],
  ])('with the compression %s is %s', async (compression, name) => {
    const file = await written([{ n: 1 }], { compression });
    expect(await sql(`SELECT compression FROM parquet_metadata('${file}')`)).toEqual([
      { compression: name },
    ]);
  });

  test('hides no NaN behind its statistics', async () => {
    const file = await written([1.5, NaN, null].map((b) => ({ b, inner: { b } })));
    for (const path of ['b', '"inner".b'])
      expect(
        await sql(`SELECT count(*) AS n FROM read_parquet('${file}') WHERE ${path} <> 1.5`),
      ).toEqual([{ n: 1n }]);
  });

  test('keeps a time in seconds a time', async () => {
    const file = await written([{ at: new Date(2000) }], { schema: { at: 'timestamp(s)' } });
    expect(await sql(`SELECT epoch_ms("at") AS ms FROM read_parquet('${file}')`)).toEqual([
      { ms: 2000n },
    ]);
  });

  (process.platform === 'linux' && process.version.startsWith('v20.') ? test : test.skip)(
    'names a limit on addresses',
    () => {
      const script = `const rows = require('cborseek').openSequence(Uint8Array.of(0xa0)).query();
      require('cborseek/parquet').writeParquet(rows, process.argv[1]).catch(({ code }) => console.log(code))`;
      const args = [
        '-c',
        'ulimit -v 8000000; "$0" -e "$1" "$2"',
        process.execPath,
        script,
        newFile(),
      ];
      expect(execFileSync('sh', args, { cwd: root, encoding: 'utf8' })).toBe('ERR_LIMIT\n');
    },
  );
});

describe('exportRows', () => {
  test('writes an Arrow file that holds a whole stream', async () => {
    const file = newFile('whole.arrow');
    await exportRows(logOf([{ n: 1 }]).query(), file);
    const bytes = readFileSync(file);
    expect([bytes, bytes.subarray(8)].map(rowsOfArrow)).toEqual([[{ n: 1n }], [{ n: 1n }]]);
  });

  test('writes the groups of an aggregate', async () => {
    const query = logOf(range(5, (n) => ({ a: { odd: n % 2 }, n }))).query();
    const aggregate = { by: ['a.odd'], fields: { total: { sum: 'n' } } };
    const [csv, parquet] = ['groups.csv', 'groups.parquet'].map((name) => newFile(name));
    for (const file of [csv, parquet]) await exportRows(query, file, { aggregate });
    expect(readFileSync(csv, 'utf8').split(/\r?\n/)).toEqual(['"a.odd","total"', '0,6', '1,4', '']);
    expect(await sql(`SELECT sum(total)::INT AS n FROM '${parquet}'`)).toEqual([{ n: 10 }]);
  });

  test('keeps the dictionary, the named paths and the words of its inputs', async () => {
    const records = range(600, (n) => ({ id: n, msg: `word ${n}` }));
    const first = appendTo(loneLog(newFile), records, { dictionary: true, summarize: ['id'] });
    appendTo(join(dirname(first), 'next.cbor'), records, { words: ['msg'] });
    const [logs, file] = [openDataset(dirname(first)), newFile('year.cbor.zst')];
    await exportRows(logs.query(), file);
    const year = openSequence(file);
    expect(year.info()).toMatchObject({
      extensions: expect.arrayContaining(['dictionary']),
      stripes: { words: ['msg'] },
    });
    expect(year.summaries().map(({ path }) => path)).toContain('id');
    for (const log of [logs, year]) log.close();
  });
});

test('SQL reaches names that differ only in case', async () => {
  const records = [
    { h: { Host: 'x' }, userId: 1, userid_1: 3 },
    { h: { host: 'y' }, userID: 2 },
  ];
  await registerLog(connection, 'twins', logOf(records));
  expect(
    await sql(
      'SELECT h.Host AS a, h.host_1 AS b, userId AS c, userID_2 AS d, userid_1 AS e FROM twins',
    ),
  ).toEqual([
    { a: 'x', b: null, c: 1n, d: null, e: 3n },
    { a: null, b: 'y', c: null, d: 2n, e: null },
  ]);
});

test('SQL gets long lists, text of any length and narrow types, across its chunks', async () => {
  const textOf = (n) => (n % 7 === 0 ? null : `${n}é`.repeat(n % 6));
  const records = range(7000, (n) => ({
    texts: range(n % 4, (k) => textOf(n + k)),
    price: 0 - n / 4,
    at: new Date(1000 * n),
  }));
  const schema = { price: 'decimal(9,2)', at: 'timestamp(s)' };
  await registerLog(connection, 'chunks', logOf(records), { schema });
  expect(await sql('FROM chunks')).toEqual(
    records.map(({ texts }, n) => ({ texts, price: BigInt(-25 * n), at: BigInt(n) * 10n ** 6n })),
  );
});

test('no match gives a valid empty file, with the columns of the log', async () => {
  for (const [records, names] of [
    [range(9, typedRecord), 12],
    [[], 1],
  ]) {
    const query = logOf(records).query({ where: { n: -1 } });
    expect(await readBack(query)).toEqual({ arrow: [], parquet: [], table: [] });
    expect(tableFromIPC(Buffer.concat(await collect(query.arrow()))).numCols).toBe(names);
  }
});

test('Parquet waits for a slow consumer', async () => {
  let read = 0;
  const onProgress = ({ bytes, total }) => (read = bytes / total);
  const query = logOf(range(900_000, (n) => ({ n, text: `${Math.sin(n)}` }))).query({ onProgress });
  const chunks = parquetStream(query)[Symbol.asyncIterator]();
  await chunks.next();
  await setTimeout(400);
  expect(read).toBeLessThan(1);
  await chunks.return();
});

test('SQL joins logs, and reads only the columns that it uses', async () => {
  await registerLog(
    connection,
    'events',
    logOf(range(5000, (n) => ({ user: n % 2, bad: 'text' }))),
    { schema: { bad: 'int8' } },
  );
  await registerLog(
    connection,
    'users',
    logOf([{ id: 1, name: 'one' }]).query({ select: ['name', 'id'] }),
  );
  expect(
    await sql(
      'SELECT name, count(*) AS n FROM events JOIN users ON events.user = id GROUP BY name',
    ),
  ).toEqual([{ name: 'one', n: 2500n }]);
  expect(await sql('SELECT count(*) AS n FROM events')).toEqual([{ n: 5000n }]);
  await expect(sql('SELECT bad FROM events')).rejects.toThrow(/"bad" that does not fit/);
});

test('writeTo copies bytes', async () => {
  const values = range(50, (n) => ({ n, two: new Fixed(2, 'float64') }));
  const writer = createWriter(newFile('copy.cbor'));
  expect(
    await logOf(values)
      .query({ where: { n: { $gte: 5 } } })
      .writeTo(writer),
  ).toBe(45);
  writer.close();
  expect(
    readFileSync(newFile('copy.cbor')).equals(readFileSync(appendTo(newFile(), values.slice(5)))),
  ).toBe(true);
});

describe('query --output', () => {
  const rows = [
    { k: 'a', n: 1 },
    { k: 'b', n: 2 },
  ];
  const typed = rows.map(({ k, n }) => ({ k, n: BigInt(n) }));

  test('writes by the extension, no more openly than its input', async () => {
    const file = appendTo(loneLog(newFile), rows);
    chmodSync(file, 0o600);
    const written = (name, ...more) => {
      expect(cborseek(['query', file, '-o', newFile(name), ...more])).toMatchObject({
        status: 0,
        stdout: '',
      });
      expect(statSync(newFile(name)).mode & 0o077).toBe(0);
      return newFile(name);
    };
    expect([recordsOf(written('o.cbor')), recordsOf(written('o.cbor.zst'))]).toEqual([rows, rows]);
    expect(readFileSync(written('o.ndjson', '--limit', 1), 'utf8')).toBe('{"k":"a","n":1}\n');
    expect(readFileSync(written('o.csv', '--group-by', 'k'), 'utf8')).toMatch(
      /^"k","count"\r?\n"a",1/,
    );
    expect(readFileSync(written('o.arrow'), 'latin1')).toMatch(/^ARROW1.*ARROW1$/s);
    expect(rowsOfArrow(readFileSync(newFile('o.arrow')))).toEqual(typed);
    expect(
      await sql(`FROM '${written('o.parquet', '--schema', 'n=decimal(3,1),k=text')}'`),
    ).toEqual([
      { k: 'a', n: 10n },
      { k: 'b', n: 20n },
    ]);
    expect(rowsOfArrow(cborseek(['query', file, '--format', 'arrow']).bytes)).toEqual(typed);
    writeFileSync(newFile('piped.parquet'), cborseek(['query', file, '--format', 'parquet']).bytes);
    expect(await sql(`FROM '${newFile('piped.parquet')}'`)).toEqual(typed);
  });

  test('leaves nothing when it fails, and replaces nothing unasked', async () => {
    const file = appendTo(loneLog(newFile), rows);
    const [files, beside] = [filesBeside(file), (name) => file.replace('log.cbor', name)];
    expect(cborseek(['query', file, '-o', beside('x.arrow'), '--schema', 'k=int8'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`--schema '{"k":"text"}'`),
    });
    expect(cborseek(['query', file, '-o', beside('x.xlsx')]).status).toBe(2);
    expect(cborseek(['query', file, '-o', file, '--force']).status).toBe(2);
    await expect(exportRows(logOf(rows).query(), file)).rejects.toEqual(coded('EEXIST'));
    expect(filesBeside(file)).toEqual(files);
  });
});

describeWithShared('corpus', 'the logs of the corpus', () => {
  /** A decoded value as a column of that type holds it. */
  function held(value, type) {
    if (value === undefined || value === null) return null;
    if (Array.isArray(type)) return value.map((element) => held(element, type[0]));
    if (typeof type !== 'string')
      return Object.fromEntries(
        Object.entries(type).map(([name, one]) => [name, held(value[name], one)]),
      );
    return type === 'json'
      ? value
      : /int/.test(type)
        ? BigInt(value)
        : type === 'float64'
          ? Number(value)
          : value;
  }
  /** With its JSON parsed. */
  function parsed(value, type) {
    if (value === null || (typeof type === 'string' && type !== 'json')) return value;
    if (type === 'json') return JSON.parse(value);
    return Array.isArray(type)
      ? value.map((one) => parsed(one, type[0]))
      : Object.fromEntries(
          Object.entries(type).map(([name, one]) => [name, parsed(value[name], one)]),
        );
  }

  test.each(readdirSync(shared('corpus')).filter((name) => name.endsWith('.ndjson')))(
    '%s is read back',
    async (name) => {
      await importJson(shared('corpus', name), newFile(`${name}.cbor`));
      const log = openSequence(newFile(`${name}.cbor`));
      const schema = await log.query().schema();
      const expected = Array.from(log, (record) => held(record, schema));
      for (const found of Object.values(await readBack(log.query())))
        expect(found.map((row) => parsed(row, schema))).toEqual(expected);
      log.close();
    },
    60_000,
  );
});
