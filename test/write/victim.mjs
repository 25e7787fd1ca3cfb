// Writes until it is killed, in short sittings, so that much of its time goes to opening and sealing.
// Each line of its output is a count of records that `flush` or `close` has returned from.
import { appendFileSync, writeSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { createWriter, openSequence, seal } from 'cborseek';
import { bulkyRecord } from './bulky-record.mjs';

const [file, json] = process.argv.slice(2);
const { uploads, ...given } = JSON.parse(json);
const options = { ...given, mode: 'append' };
if (uploads) {
  options.rotate.onRotate = upload;
  options.onError = (error) => error.message === 'refused' || console.error(error);
}
const refused = new Set();
const acknowledge = (count) => writeSync(1, `${count}\n`);

/** Slow, and refused now and then. It notes a segment only if that was still there, and whole. */
async function upload({ file: segment, start, end }) {
  await setTimeout(start % 7);
  if ((start + process.pid) % 3 === 0 && !refused.has(start)) {
    refused.add(start);
    throw new Error('refused');
  }
  const log = openSequence(segment);
  if (log.length === end - start) appendFileSync(uploads, `${start} ${end}\n`);
  log.close();
}

acknowledge(0);
for (let sitting = 1; ; sitting++) {
  const writer = createWriter(file, options);
  for (let i = 0; i < 150; i++) {
    writer.write(bulkyRecord(writer.length));
    if (i % 13 !== 0) continue;
    writer.flush();
    acknowledge(writer.length);
    await setImmediate();
  }
  await writer.closeAsync();
  acknowledge(writer.length);
  if (!options.rotate && sitting % 2 === 0) await seal(file, { stride: 1 + (sitting % 7) });
}
