// Logs so long that a reader loads their anchors by pages, as it needs them.
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createWriter, openSequence, verify } from 'cborseek';
import { coded, range, scratch } from '../support/index.mjs';
import { appendTo } from '../support/logs.mjs';
import { flipped, zstd } from '../support/zstd.mjs';

const COUNT = 300_000;
const PAGE = 8192;
const recordAt = (n) => 'x'.repeat(n % 7) + n;
const POSITIONS = [COUNT - 1, 0, PAGE - 1, PAGE, 20 * PAGE + 5, 5 * PAGE + 1, 35 * PAGE - 1];
const readsAll = (log) => expect(POSITIONS.map((n) => log.at(n))).toEqual(POSITIONS.map(recordAt));

const newFile = scratch();
let bytes;
beforeAll(() => {
  bytes = readFileSync(appendTo(newFile(), range(COUNT, recordAt), { stride: 1, summarize: [] }));
});
function written(content = bytes) {
  const file = newFile();
  writeFileSync(file, content);
  return file;
}
function withDamagedPage() {
  const log = openSequence(bytes);
  const { dataEnd } = log.info();
  log.close();
  // Each anchor takes one byte, and they come first in the frame.
  return flipped(bytes, dataEnd + 20 * PAGE + 1000);
}

test.each(['writes', 'has sealed it', 'has died and lost its checkpoint'])(
  'an open reader finds every record after an appender %s',
  async (state) => {
    const file = written();
    const log = openSequence(file);
    const writer = createWriter(file, { mode: 'append' });
    writer.write('new');
    writer.flush();
    if (state === 'has sealed it') writer.close();
    if (state.startsWith('has died')) rmSync(join(dirname(file), `.${basename(file)}.checkpoint`));
    readsAll(log);
    expect(await log.query().count()).toBe(COUNT);
    log.refresh();
    expect([log.length, log.at(-1)]).toEqual([COUNT + 1, 'new']);
    readsAll(log);
    log.close();
    writer.close();
    expect((await verify(file)).problems).toEqual([]);
  },
);

test.each(['plain', 'compressed'])(
  'opening a %s log does not read a damaged page of anchors, and reading rebuilds it',
  (form) => {
    const damaged = withDamagedPage();
    const log = openSequence(written(form === 'plain' ? damaged : zstd(damaged)));
    expect(log.info().index).toBe('used');
    readsAll(log);
    log.close();
  },
);

test('the checks of the whole index find a damaged page', async () => {
  const file = written(withDamagedPage());
  expect((await verify(file)).problems).toMatchObject([{ code: 'ERR_BAD_INDEX' }]);
  const log = openSequence(file, { index: 'verify' });
  expect(log.info().index).toBe('refused');
  readsAll(log);
  log.close();
});

test('an appender replaces a damaged page with a sound one', async () => {
  const file = appendTo(written(withDamagedPage()), ['new']);
  expect((await verify(file)).problems).toEqual([]);
});

test('a log that was cut short under a reader gives an error, and no other record', () => {
  const file = written();
  const log = openSequence(file);
  truncateSync(file, 1000);
  expect(() => log.at(20 * PAGE + 5)).toThrow(coded('ERR_FILE_CHANGED'));
  log.close();
});
