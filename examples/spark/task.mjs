// The Node side of job.py. It reads { files, query } as JSON, and prints the rows of the query as
// NDJSON. With no query it prints the positions that the files hold.
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { openDataset, Printer } from 'cborseek';

const withDates = (_key, value) => (value?.$date === undefined ? value : new Date(value.$date));
const { files, query } = JSON.parse(await text(process.stdin), withDates);
const log = openDataset(files);

async function* rows() {
  const printer = new Printer({ format: 'ndjson' });
  for await (const { bytes } of log.query(query).encoded()) yield* printer.bytes(bytes);
  yield* printer.end();
}

if (query) await pipeline(rows, process.stdout);
else console.log(JSON.stringify({ start: log.start, end: log.end }));
log.close();
