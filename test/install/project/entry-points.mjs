// One call into each entry point beside the main one, so that a missing dependency shows.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { DuckDBInstance } from '@duckdb/node-api';
import { openSequence } from 'cborseek';
import * as cbson from 'cborseek/cbson';
import { registerLog } from 'cborseek/duckdb';
import { update } from 'cborseek/edit';
import { writeParquet } from 'cborseek/parquet';
import * as pino from 'cborseek/pino';
import { openRemote } from 'cborseek/remote';
import { CborseekTransport } from 'cborseek/winston';

const file = 'entry-points.cbor';
const lines = await (pino.default.default ?? pino.default)({ file });
await once(lines.end('{"level":"info"}\n'), 'close');
const transport = new CborseekTransport({ file });
transport.log({ level: 'error' }, () => {});
transport.close();
assert.equal((await update(file, { level: /^e/ }, { $set: { level: 'fatal' } })).changed, 1);

const log = openSequence(file);
await writeParquet(log.query(), 'entry-points.parquet');
assert.equal(readFileSync('entry-points.parquet', 'latin1').slice(-4), 'PAR1');
const db = await (await DuckDBInstance.create()).connect();
await registerLog(db, 'log', log);
assert.deepEqual((await db.runAndReadAll('FROM log')).getRows(), [['info'], ['fatal']]);
db.closeSync();
log.close();

const names = new cbson.FieldDictionary();
assert.deepEqual(cbson.decode(cbson.encode({ a: 'b' }, names, { addNames: true }), names), {
  a: 'b',
});

const server = createServer((_, response) => response.end(readFileSync(file)));
await once(server.listen(0, '127.0.0.1'), 'listening');
const remote = await openRemote('s3://bucket/log.cbor', {
  endpoint: `http://127.0.0.1:${server.address().port}`,
  credentials: { accessKeyId: 'id', secretAccessKey: 'secret' },
  onDownload() {},
});
assert.deepEqual(await remote.at(-1), { level: 'fatal' });
remote.close();
server.close().closeAllConnections();
console.log('every entry point ran');
