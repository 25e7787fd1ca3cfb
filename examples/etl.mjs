// Copies the errors of a log, a folder or a glob into another log. Kill it at any moment and run it
// again: no record is lost, and none is copied twice. A later run takes in what is new.
//
//   node examples/etl.mjs INPUT OUTPUT
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createWriter, openDataset } from 'cborseek';

const [input, output] = process.argv.slice(2);
const log = openDataset(input);
// The writer's lock also keeps a second run away from the state.
const writer = createWriter(output, { mode: 'append', atomic: true });

// The state has the bookmark for each length that the output may have: before a commit, and after it.
const stateFile = `${output}.state`;
const start = writer.length;
const state = existsSync(stateFile)
  ? JSON.parse(readFileSync(stateFile, 'utf8'))
  : { [start]: null };
const after = state[start];
if (after === undefined) throw new Error(`${stateFile} is not that of ${output}`);

let bookmark = after;
for await (const page of log.query({ where: { level: 'error' }, after }).pages({ raw: true })) {
  for (const row of page.rows) writer.write(row);
  bookmark = page.bookmark;
}

const next = JSON.stringify({ [start]: after, [writer.length]: bookmark });
writeFileSync(`${stateFile}.tmp`, next, { flush: true });
renameSync(`${stateFile}.tmp`, stateFile);
await writer.commit();
log.close();
console.log(`added ${writer.length - start} records to ${output}`);
