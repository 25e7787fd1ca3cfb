import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { createWriter } from 'cborseek';
import { range, root, scratch } from '../support/index.mjs';
import { appendTo, loneLog } from '../support/logs.mjs';

const newFile = scratch();
const START = Date.UTC(2025, 0, 1);

test('the service answers by id, by user and by time while its log grows and rotates', async () => {
  const file = loneLog(newFile);
  const writer = createWriter(file, { rotate: { items: 200 } });
  const recordAt = (n) => ({ ts: START + 1000 * n, trace: `t/${n}`, user: n % 2 });
  const writeUpTo = (end) => {
    while (writer.length < end) writer.write(recordAt(writer.length));
    return writer.syncAsync();
  };
  await writeUpTo(10);
  const service = spawn(process.execPath, ['examples/serve.mjs', file], { cwd: root });
  try {
    const origin = String(await once(service.stdout, 'data')).trim();
    const get = async (path) => {
      const reply = await fetch(origin + path);
      return reply.ok ? reply.json() : reply.status;
    };
    expect(await get('/traces/t%2F250')).toBe(404);
    await writeUpTo(300);
    expect(await get('/traces/t%2F250')).toEqual(recordAt(250));

    const first = await get('/users/1');
    const second = await get(`/users/1?before=${first.before}`);
    expect([...first.records, ...second.records]).toEqual(range(150, (k) => recordAt(299 - 2 * k)));
    expect(await get('/events?since=2025-01-01T00:03:19Z&until=2025-01-01T00:03:21Z')).toEqual(
      [199, 200].map(recordAt),
    );
    expect(
      await Promise.all(['/events?since=soon', '/users/1?before=x', '/constructor'].map(get)),
    ).toEqual([400, 400, 404]);
  } finally {
    service.kill();
    writer.close();
  }
});

test('the nightly job writes each past day once, with no repeats and with the same types', async () => {
  const order = (day, id, amount) => ({ ts: START + day * 86_400_000 + id, id, amount });
  const orders = [order(0, 1, 7), order(0, 1, 20), order(1, 2, 19.5), order(1, 3, 0.25)];
  const [file, folder] = [
    appendTo(newFile(), [...orders, { ts: Date.now() + 1e6, id: 4 }]),
    newFile(),
  ];
  const run = () =>
    execFileSync(process.execPath, ['examples/nightly.mjs', file, folder, 'id'], {
      cwd: root,
      encoding: 'utf8',
    });
  run();
  expect([readdirSync(folder).sort(), run()]).toEqual([
    ['2025-01-01.parquet', '2025-01-02.parquet'],
    '',
  ]);
  const options = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false' };
  const connection = await (await DuckDBInstance.create(':memory:', options)).connect();
  const total = await connection.runAndReadAll(`SELECT sum(amount) FROM '${folder}/*.parquet'`);
  expect(total.getRows()).toEqual([[39.75]]);
  connection.closeSync();
});
