import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { openSequence, recover, verify } from 'cborseek';
import { fromHex, scratch } from '../../support/index.mjs';
import { records, unsealed } from '../../support/logs.mjs';

const newFile = scratch();
const withSparseFiles = process.platform === 'win32' ? test.skip : test;

withSparseFiles('offsets past 4 GiB are reported and read exactly', async () => {
  const [file, output] = [newFile(), newFile()];
  // A time that holds 4 GiB of bytes.
  writeFileSync(file, fromHex('c1 5b 0000000100000000'));
  const after = 10 + 2 ** 32;
  truncateSync(file, after);
  const tail = unsealed(records(0, 20));
  appendFileSync(file, Buffer.concat([tail, fromHex('a1')]));

  const torn = { code: 'ERR_TRUNCATED', item: 21, offset: after + tail.length };
  expect((await verify(file)).problems).toMatchObject([{ code: 'ERR_BAD_TAG_CONTENT' }, torn]);
  expect((await recover(file, output)).lost).toMatchObject([{ offset: 0, bytes: after }, torn]);
  const log = openSequence(output);
  expect([...log]).toEqual(records(0, 20));
  log.close();
});
