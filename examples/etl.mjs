// Copies the errors of one log into another. Kill it at any moment and run it again: no record is
// lost, and none is copied twice. A later run takes in what the input has gained since.
//
//   node examples/etl.mjs INPUT OUTPUT [RECORDS BETWEEN CHECKPOINTS]
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createWriter, openDataset, Raw } from 'cborseek';

const where = { level: 'error' };

const [input, output, interval = '1000000'] = process.argv.slice(2);
if (!output || !/^[1-9]\d*$/.test(interval)) {
  console.error('usage: node etl.mjs INPUT OUTPUT [RECORDS BETWEEN CHECKPOINTS]');
  process.exit(2);
}

const checkpointFile = `${output}.checkpoint`;
const log = openDataset(input);
// The writer's lock also keeps a second run away from the checkpoint.
const writer = createWriter(output, { mode: 'append' });

/** Says that the matches before `position` are the first `written` records of the output. */
function saveCheckpoint(position, written) {
  // A checkpoint must never be ahead of the output, even after a loss of power.
  writer.sync();
  writeFileSync(`${checkpointFile}.tmp`, JSON.stringify({ position, written }), { flush: true });
  renameSync(`${checkpointFile}.tmp`, checkpointFile);
}

if (!existsSync(checkpointFile)) saveCheckpoint(log.start, writer.length);
let { position, written } = JSON.parse(readFileSync(checkpointFile, 'utf8'));
if (position > log.end || written > writer.length)
  throw new Error(`${checkpointFile} is ahead of ${input} or ${output}, so one was replaced`);

while (position < log.end) {
  const end = Math.min(position + Number(interval), log.end);
  for await (const { bytes, ends } of log.query({ where, start: position, end }).encoded()) {
    ends.forEach((rowEnd, row) => {
      // A killed run may have got past its checkpoint. Its matches come again in the same order.
      if (written++ < writer.length) return;
      writer.write(new Raw(bytes.subarray(ends[row - 1] ?? 0, rowEnd)));
    });
  }
  position = end;
  saveCheckpoint(position, written);
}

writer.close();
log.close();
console.log(`${output} has ${written} records, from the input up to position ${position}`);
