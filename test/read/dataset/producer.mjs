// Appends records to a log in short sittings, each of which ends by sealing it.
import { setImmediate, setTimeout } from 'node:timers/promises';
import { createWriter, seal } from 'cborseek';
import { record } from '../../support/logs.mjs';

const [file, count, json] = process.argv.slice(2);
const options = { ...JSON.parse(json), mode: 'append' };

for (let sitting = 1, length = 0; length < Number(count); sitting++) {
  const writer = createWriter(file, options);
  const end = Math.min(writer.length + 1 + ((sitting * 37) % 90), Number(count));
  while (writer.length < end) {
    writer.write(record(writer.length));
    if (writer.length % 7 !== 0) continue;
    writer.flush();
    await (writer.length % 3 === 0 ? setTimeout(1) : setImmediate());
  }
  length = writer.length;
  await writer.closeAsync();
  if (!options.rotate && sitting % 3 === 0) await seal(file, { stride: 1 + (sitting % 7) });
}
