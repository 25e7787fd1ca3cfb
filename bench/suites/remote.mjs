// What a cold start fetches of ten million events; and time through a server that adds 30 ms to each request.
import { rmSync, statSync } from 'node:fs';
import { asyncBufferFromUrl, parquetMetadataAsync, parquetQuery } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { compress } from '../../dist/bundle/index.js';
import { openRemote } from '../../dist/bundle/remote.js';
import { event } from '../events.mjs';
import { compare } from '../harness/comparison.mjs';
import { COUNT, dataFile, eventLines, events, writeLog } from '../harness/data.mjs';
import { digits, megabytes } from '../harness/figures.mjs';
import { race } from '../harness/measure.mjs';
import {
  atMost,
  claim,
  costGoal,
  headline,
  speedGoal,
  table,
  timings,
} from '../harness/report.mjs';
import { startSlowServer } from '../harness/serve.mjs';
import { openLines } from '../peers/duckdb.mjs';

const { origin, stop } = await startSlowServer();

const cold = (name, ask) => async () => {
  const log = await openRemote(`${origin}/${name}`);
  const answer = await ask(log);
  log.close();
  return answer;
};
const byTrace = (count) => (log) =>
  log.query({ where: { trace: event(count / 2).trace }, select: ['ts'] }).toArray();

const many = writeLog(dataFile('many.cbor'), events(10 * COUNT));
await compress(many, undefined, { overwrite: true });
const rows = [];
for (const [form, name] of [
  ['plain', 'many.cbor'],
  ['compressed', 'many.cbor.zst'],
]) {
  const { size } = statSync(dataFile(name));
  const transferOf = (ask) => cold(name, (log) => ask(log).then(() => log.transfer()))();
  const last = await transferOf((log) => log.at(-1));
  const trace = await transferOf(byTrace(10 * COUNT));
  const count = await transferOf((log) => log.query({ where: { level: 'error' } }).count());
  rows.push([
    `${form}, ${megabytes(size)}`,
    ...[last, trace, count].map(
      ({ requests, bytes }) => `${megabytes(bytes)} in ${requests} requests`,
    ),
  ]);
  atMost(`${form}: requests for the last record`, last.requests, 5, '');
  atMost(`${form}: share of the file for one trace id`, (100 * trace.bytes) / size, 1, '%');
  atMost(`${form}: share of the file for a count of errors`, (100 * count.bytes) / size, 0.1, '%');
  if (form === 'plain')
    claim(
      `Over HTTP, the library finds one trace id among ten million events by fetching ${digits((100 * trace.bytes) / size)}% of the file.`,
    );
  rmSync(dataFile(name));
}
table(['Fetched from a cold start', 'The last record', 'One trace id', 'A count of errors'], rows);

writeLog(dataFile('served.cbor'), events());
await (await openLines(eventLines())).db.run(`COPY lines TO '${dataFile('served.parquet')}'`);
const finding = await race({
  cborseek: cold('served.cbor', async (log) => (await byTrace(COUNT)(log)).map(({ ts }) => ts)),
  async hyparquet() {
    const file = await asyncBufferFromUrl({ url: `${origin}/served.parquet` });
    const [metadata, filter] = [
      await parquetMetadataAsync(file),
      { trace: { $eq: event(COUNT / 2).trace } },
    ];
    return (
      await parquetQuery({ file, metadata, compressors, filter, columns: ['ts', 'trace'] })
    ).map(({ ts }) => Number(ts));
  },
});
const scanning = await race({
  cborseek: cold(
    'served.cbor',
    async (log) => (await log.query({ where: { msg: { $contains: '' } } }).count()) === COUNT,
  ),
  async 'A plain download'() {
    let size = 0;
    for await (const chunk of (await fetch(`${origin}/served.cbor`)).body) size += chunk.length;
    return size === statSync(dataFile('served.cbor')).size;
  },
});
stop();
timings({ 'One trace id': finding, 'A full scan': scanning });
speedGoal('One trace id, against hyparquet', compare(...Object.values(finding)), 5);
costGoal('A full scan, against a plain download', compare(...Object.values(scanning)), 1.3);

headline('library', 'Find one trace id over HTTP', finding.cborseek, {
  hyparquet: finding.hyparquet,
});
