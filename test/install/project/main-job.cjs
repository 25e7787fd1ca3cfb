// What a user does first, once through each part that depends on the system: files, mappings,
// locks, renames, threads, zstd, the text of numbers, and errors thrown in C++. It throws unless every answer is right.
const assert = require('node:assert/strict');
const { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const COUNT = 20_000;
const record = (i) => ({
  i,
  level: i % 100 === 0 ? 'error' : 'info',
  http: { path: `/größe/${i}`.padEnd(100, '.'), ms: i / 8 },
});

function write({ createWriter }, file) {
  const writer = createWriter(file, { summarize: ['i'] });
  for (let i = 0; i < COUNT - 1; i++) writer.write(record(i));
  assert.throws(() => createWriter(file, { mode: 'append' }), { code: 'ERR_LOCKED' });
  writer.close();

  const appender = createWriter(file, { mode: 'append' });
  appender.write(record(COUNT - 1));
  appender.close();
}

async function read({ openSequence }, file) {
  const log = openSequence(file);
  assert.equal(log.info().index, 'used');
  assert.equal(log.length, COUNT);
  assert.deepEqual(log.at(12_345), record(12_345));
  assert.equal(log.cursor(-1).get('http', 'ms').value(), (COUNT - 1) / 8);
  assert.equal(await log.query({ where: { level: 'error' }, threads: 2 }).count(), COUNT / 100);
  const one = log.query({ where: { i: 777 }, select: ['http.ms'] });
  assert.deepEqual([...one], [{ 'http.ms': 777 / 8 }]);
  assert.equal(one.explain().blocksRead, 1);
  log.close();
}

async function resumeAfterCrash(cborseek, file) {
  writeFileSync(file, cborseek.encode(record(0)));
  appendFileSync(file, cborseek.encode(record(1)).subarray(0, 9));
  const writer = cborseek.createWriter(file, { mode: 'append' });
  writer.write(record(1));
  writer.flush();
  const log = cborseek.openSequence(file);
  writer.write(record(2));
  writer.close();
  log.refresh();
  assert.deepEqual([...log], [0, 1, 2].map(record));
  log.close();

  assert.equal((await cborseek.seal(file, { indexMin: 1 })).items, 3);
  const replacement = cborseek.createWriter(file, { mode: 'overwrite' });
  assert.equal(replacement.length, 0);
  replacement.close();
}

async function rotateUnderReader({ createWriter, openDataset }, file) {
  const rotate = { items: 100, keep: 2, compress: true };
  const writer = createWriter(file, { rotate });
  for (let i = 0; i < 50; i++) writer.write(record(i));
  writer.flush();
  // Windows will not delete the segment that this reader holds, which must not stop the writer.
  const early = openDataset(file);
  assert.deepEqual(early.at(49), record(49));
  for (let i = 50; i < 350; i++) writer.write(record(i));
  await writer.closeAsync();
  early.close();

  const next = createWriter(file, { mode: 'append', rotate });
  for (let i = 350; i < 450; i++) next.write(record(i));
  await next.closeAsync();
  const log = openDataset(file);
  assert.deepEqual([log.start, log.end, log.at(250)], [200, 450, record(250)]);
  log.close();
}

async function importAndEdit({ importJson, openSequence, Printer }, edit, file) {
  const lines = (level) => `{"x":0.1,"y":1e+300,"z":18446744073709551615}\n{"level":"${level}"}\n`;
  writeFileSync(`${file}.ndjson`, lines('info'));
  await importJson(`${file}.ndjson`, file);
  const kind = 'sequence';
  await edit.patchFile(file, [{ op: 'replace', path: '/1/level', value: 'error' }], { kind });
  edit.poke(file, [1, 'level'], 'fatal', { kind });
  const log = openSequence(file);
  assert.equal(Buffer.concat([...new Printer().records(log)]).toString(), lines('fatal'));
  log.close();
}

module.exports = async function mainJob(cborseek, edit) {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  const file = join(folder, 'événements.cbor');
  try {
    write(cborseek, file);
    await read(cborseek, file);
    const { output } = await cborseek.compress(file, undefined, { threads: 2 });
    await read(cborseek, output);
    const copy = await cborseek.decompress(output, join(folder, 'copy.cbor'));
    assert.ok(readFileSync(copy.output).equals(readFileSync(file)));
    await resumeAfterCrash(cborseek, join(folder, 'crashed.cbor'));
    await rotateUnderReader(cborseek, join(folder, 'rotated.cbor'));
    await importAndEdit(cborseek, edit, join(folder, 'imported.cbor'));

    await assert.rejects(cborseek.decompress(file, `${file}.copy`), cborseek.CborseekError);
    assert.throws(() => cborseek.decode(Uint8Array.of(0x82, 1)), { code: 'ERR_TRUNCATED' });
  } finally {
    rmSync(folder, { recursive: true });
  }
  console.log('the main job ran');
};
