import { readFileSync, writeFileSync } from 'node:fs';
import { buildIndex, createWriter, openDataset, openSequence, seal, verify } from 'cborseek';
import { erase, poke } from 'cborseek/edit';
import { range, scratch } from '../../support/index.mjs';
import { appendTo, loneLog, unsealed } from '../../support/logs.mjs';
import { pieceOf } from '../../support/stripes.mjs';

const newFile = scratch();
const RARE = {
  100: 'A Deadlock, again',
  40_000: 'the disk is full',
  69_000: 'deadlocks abound',
  50_000: 'deadloc\u212a',
};
const all = range(70_000, (n) => ({ n, msg: RARE[n] ?? `request w${n % 700} served` }));
const file = appendTo(newFile(), all, { words: ['msg'] });

function ask(source, where) {
  const log = openDataset(source);
  const query = log.query({ where });
  const answer = { found: Array.from(query, ({ n }) => n), blocks: query.explain().blocksRead };
  log.close();
  return answer;
}

const word = (text, ignoreCase) => ({ msg: { $search: { text, word: true, ignoreCase } } });

// The block with the Kelvin sign is always read, and a filter may pass one by chance.
test.each([
  [word('deadlock', true), [100, 50_000]],
  [word('deadlock'), []],
  [{ msg: /\b(disk|Deadlock)\b/ }, [100, 40_000]],
  [{ msg: /^the\s+d/ }, [40_000]],
  [{ msg: 'the disk is full' }, [40_000]],
  [{ msg: { $contains: 'e disk i' } }, [40_000]],
  [{ msg: { $startsWith: 'deadlocks ' } }, [69_000]],
])('%j skips blocks', (where, found) => {
  const answer = ask(file, where);
  expect(answer.found).toEqual(found);
  expect(answer.blocks).toBeLessThanOrEqual(4);
});

test.each([
  [{ msg: { $search: 'eadlock' } }, [100, 69_000]],
  [{ msg: /\bdeadlock/ }, [69_000]],
  [{ msg: /\bdisk\b|bound/ }, [40_000, 69_000]],
  [{ $search: { text: 'disk', word: true } }, [40_000]],
])('%j holds no whole word of the field, and skips none', (where, found) => {
  expect(ask(file, where)).toEqual({ found, blocks: 137 });
});

test('the same records give the same bytes, however they were appended', async () => {
  const pieces = newFile();
  appendTo(pieces, all.slice(0, 300), { words: ['msg'] });
  for (const [start, end] of [
    [300, 32_768],
    [32_768, 66_000],
    [66_000, 70_000],
  ])
    appendTo(pieces, all.slice(start, end));
  expect(readFileSync(pieces).equals(readFileSync(file))).toBe(true);
  expect(
    Buffer.from(buildIndex(unsealed(all), { words: ['msg'] })).equals(readFileSync(file)),
  ).toBe(true);
  expect((await verify(file)).problems).toEqual([]);

  poke(pieces, [3, 'msg'], 'the disk is empty', { kind: 'sequence' });
  expect(ask(pieces, word('disk')).found).toEqual([3, 40_000]);
  await erase(pieces, word('disk'));
  expect(ask(pieces, word('disk'))).toEqual({ found: [], blocks: 1 });
  await seal(pieces, { words: false });
  expect(ask(pieces, word('disk')).blocks).toBe(137);
  expect(openSequence(readFileSync(pieces)).info().stripes.words).toEqual([]);
});

test('a live log, and the segments after a restart, have them', () => {
  const log = loneLog(newFile);
  const rotate = { items: 10_000 };
  appendTo(log, all.slice(0, 5), { rotate, words: true });
  appendTo(log, all.slice(5, 45_000), { rotate });
  expect(ask(log, { $search: /\bdisk\b/ })).toEqual({ found: [40_000], blocks: 1 });

  const writer = createWriter(newFile('live.cbor'), { words: true });
  for (const record of all) writer.write(record);
  writer.sync();
  const { found, blocks } = ask(newFile('live.cbor'), { $search: /\b(disk|abound)\b/ });
  expect(found).toEqual([40_000, 69_000]);
  expect(blocks).toBeLessThan(15);
  writer.close();
});

test('damaged filters hide no match, and `verify` finds them', async () => {
  const bytes = readFileSync(file);
  const damaged = newFile();
  pieceOf(bytes, 'words', 'msg').bytes.fill(0, 100);
  writeFileSync(damaged, bytes);
  const log = openSequence(damaged);
  expect([...log.query({ where: word('again') })]).toEqual([all[100]]);
  log.close();
  expect((await verify(damaged)).problems).toMatchObject([
    { message: expect.stringContaining('`msg`') },
  ]);
});
