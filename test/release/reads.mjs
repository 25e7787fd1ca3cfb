// The last release, on the files that this tree writes. scripts/release.mjs runs it.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as ours from 'cborseek';
import { erase, openJournal, poke } from 'cborseek/edit';
import { event } from '../../bench/events.mjs';

const load = createRequire(`${process.env.RELEASE_FOLDER}/`);
const [release, releaseEdit] = [load('cborseek'), load('cborseek/edit')];
const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
after(() => rmSync(folder, { recursive: true }));

const events = Array.from({ length: 3000 }, (_, n) => event(n));
let files = 0;

function write(library, values, options, file = join(folder, `${files++}.cbor`)) {
  const writer = library.createWriter(file, options);
  for (const value of values) writer.write(value);
  return { file, writer };
}

async function expectWhole(library, file, values) {
  const log = library.openSequence(file, { index: 'verify' });
  assert.deepEqual([[...log], log.info().refusal], [values, undefined]);
  const errors = values.filter(({ level }) => level === 'error').length;
  assert.equal(await log.query({ where: { level: 'error' } }).count(), errors);
  assert.deepEqual((await library.verify(file)).problems, []);
}

for (const options of [
  {},
  { dictionary: true },
  { summarize: ['level', 'trace'] },
  { nodes: 'all' },
]) {
  test(`a log with ${JSON.stringify(options)}: live, sealed, compressed and continued by each`, async () => {
    const { file, writer } = write(ours, events.slice(0, 1000), options);
    writer.sync();
    await expectWhole(release, file, events.slice(0, 1000));
    writer.close();
    await expectWhole(release, file, events.slice(0, 1000));
    await expectWhole(release, (await ours.compress(file)).output, events.slice(0, 1000));
    write(release, events.slice(1000, 2000), { mode: 'append' }, file).writer.close();
    await expectWhole(ours, file, events.slice(0, 2000));
    write(ours, events.slice(2000), { mode: 'append' }, file).writer.close();
    await expectWhole(release, file, events);
  });
}

test('a log that has been revised', async () => {
  const { file, writer } = write(ours, events);
  writer.close();
  await erase(file, { trace: events[7].trace });
  await expectWhole(release, file, events.with(7, {}));
});

test('a document, also once poked', () => {
  const bytes = ours.encodeIndexed({ events, n: 1 }, { stringref: true });
  poke(bytes, ['n'], 2, { kind: 'document' });
  const document = release.openDocument(bytes, { index: 'verify' });
  assert.deepEqual([document.root.value(), document.info().index], [{ events, n: 2 }, 'used']);
});

test('a journal, to which each appends in turn', () => {
  const file = join(folder, 'journal.cbor');
  [openJournal, releaseEdit.openJournal, openJournal, releaseEdit.openJournal].forEach(
    (open, n) => {
      const journal = open(file, { initial: [] });
      assert.deepEqual(journal.value(), [0, 1, 2].slice(0, n));
      journal.append([{ op: 'add', path: '/-', value: n }]);
      journal.close();
    },
  );
});
