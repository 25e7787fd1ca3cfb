// Writing, sealing and appending keep the same summaries.
import { readFileSync, writeFileSync } from 'node:fs';
import { createWriter, encodeStream, openSequence, seal, verify } from 'cborseek';
import { event } from '../../../bench/events.mjs';
import { range, scratch } from '../../support/index.mjs';
import { pieceOf } from '../../support/stripes.mjs';
import { BLOCK, blocksRead, dataOf, overwrite, positionsOf, sealed } from './support.mjs';

const newFile = scratch();
const summarize = ['ts', 'level', 'trace', 'tags'];
const events = range(3 * BLOCK + 100, event);
const whole = sealed(events, { summarize });

function write(file, records, options) {
  const writer = createWriter(file, options);
  for (const record of records) writer.write(record);
  writer.close();
  return file;
}

const append = (file, records, options) => write(file, records, { mode: 'append', ...options });
const holds = (file, bytes) => expect(readFileSync(file).equals(bytes)).toBe(true);

function fileOf(bytes) {
  const file = newFile();
  writeFileSync(file, bytes);
  return file;
}

function using(file, options, use) {
  const log = openSequence(file, options);
  try {
    return use(log);
  } finally {
    log.close();
  }
}

test('a writer, a stream and `seal` give the same bytes', async () => {
  holds(write(newFile(), events, { summarize: summarize.toReversed() }), whole);

  const chunks = [];
  for await (const chunk of encodeStream(events, { summarize })) chunks.push(chunk);
  expect(Buffer.concat(chunks).equals(whole)).toBe(true);

  for (const before of [dataOf(events), sealed(events), sealed(events, { summarize: ['msg'] })]) {
    const file = fileOf(before);
    await seal(file, { summarize });
    holds(file, whole);
  }
});

test('sealing again does not vouch for an edit', async () => {
  const edited = overwrite(whole, 'error', 'fatal');
  const file = fileOf(edited);
  await expect(seal(file, { summarize })).rejects.toMatchObject({ code: 'ERR_DAMAGED' });
  holds(file, edited);
});

test('records written with a dictionary are summarized', () => {
  const file = write(newFile(), events.slice(0, 700), { summarize, dictionary: true });
  append(file, events.slice(700), { dictionary: true });
  using(file, { index: 'verify' }, (log) =>
    expect(log.summaries()).toEqual(openSequence(whole).summaries()),
  );
});

describe('appending', () => {
  test('keeps summaries unasked, and gives the bytes of one write', () => {
    const file = write(newFile(), [], { summarize });
    let done = 0;
    for (const end of [1, 2, 2, 200, BLOCK, BLOCK + 1, 3 * BLOCK - 1, events.length]) {
      append(file, events.slice(done, end));
      done = end;
    }
    holds(file, whole);
  });

  test.each([400, 1500])('does not hide damage in a log of %i records', async (count) => {
    const file = fileOf(overwrite(sealed(events.slice(0, count), { summarize }), 'error', 'fatal'));
    append(file, events.slice(count));
    expect((await verify(file)).problems).toMatchObject([{ code: 'ERR_DAMAGED' }]);
    using(file, {}, (log) => {
      expect(log.at(-1)).toEqual(events.at(-1));
      expect(() => [...log]).toThrow(/do not match their checksum/);
    });
  });

  test.each([
    ['no summaries', {}, { summarize }, { summarize }],
    ['other summaries', { summarize: ['ts', 'msg'] }, { summarize }, { summarize }],
    ['checksums, unasked', { checksums: true }, {}, { checksums: true }],
    ['summaries, dropping them', { summarize }, { summarize: [] }, { summarize: [] }],
    [
      'summaries, dropping checksums too',
      { summarize },
      { checksums: false },
      { checksums: false },
    ],
  ])('to a log with %s', (_, before, options, after) => {
    const file = fileOf(sealed(events.slice(0, 1200), before));
    holds(append(file, events.slice(1200), options), sealed(events, after));
  });

  test('rebuilds a damaged summary', () => {
    const damaged = sealed(events.slice(0, 1200), { summarize });
    pieceOf(damaged, 'summary', 'trace').bytes[5] ^= 1;
    holds(append(fileOf(damaged), events.slice(1200)), whole);
  });

  test('leaves an open reader the summaries of its full blocks', () => {
    const file = write(newFile(), events.slice(0, 1200), { summarize });
    using(file, {}, (log) => {
      expect(blocksRead(log, { level: 'fatal' })).toBe(0);
      append(file, events.slice(1200));

      const where = { trace: events[900].trace };
      expect(blocksRead(log, { level: 'fatal' })).toBe(1);
      expect(blocksRead(log, where)).toBe(2);
      expect(positionsOf(log, { where })).toEqual([900]);
      log.refresh();
      expect(blocksRead(log, where)).toBe(1);
    });
  });
});

test('bounds that are cut within a character still enclose every value', () => {
  const texts = range(600, (n) => `${n % 2 ? 'a語語語' : 'b😀😀😀'}${n}`);
  const log = openSequence(
    sealed(
      texts.map((text) => ({ text })),
      { summarize: ['text'] },
    ),
  );
  expect(log.summaries()[0].ranges.text).toEqual({ min: 'a語語', max: 'b😀\u{10FFFF}' });
});
