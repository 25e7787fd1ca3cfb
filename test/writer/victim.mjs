// Writes until it is killed, in short sittings, so that much of its time goes to opening and sealing.
// Each line of its output is a count of records that `flush` or `close` has returned from.
import { writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { createWriter, seal } from 'cborseek';
import { bulkyRecord } from './bulky-record.mjs';

const [file, json] = process.argv.slice(2);
const options = { ...JSON.parse(json), mode: 'append' };
const acknowledge = (count) => writeSync(1, `${count}\n`);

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
