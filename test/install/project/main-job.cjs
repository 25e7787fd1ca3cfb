// What a user does first, once through each part that depends on the system: files, mappings,
// locks, threads, zstd and errors thrown in C++. It throws unless every answer is right.
const assert = require('node:assert/strict');
const { mkdtempSync, readFileSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const COUNT = 20_000;
const record = (i) => ({
  i,
  level: i % 100 === 0 ? 'error' : 'info',
  http: { path: `/größe/${i}`.padEnd(100, '.'), ms: i / 8 },
});

function write({ createWriter }, file) {
  const writer = createWriter(file);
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
  log.close();
}

module.exports = async function mainJob(cborseek) {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  const file = join(folder, 'événements.cbor');
  try {
    write(cborseek, file);
    await read(cborseek, file);
    const { output } = await cborseek.compress(file, undefined, { threads: 2 });
    await read(cborseek, output);
    const copy = await cborseek.decompress(output, join(folder, 'copy.cbor'));
    assert.ok(readFileSync(copy.output).equals(readFileSync(file)));

    await assert.rejects(cborseek.decompress(file, `${file}.copy`), cborseek.CborseekError);
    assert.throws(() => cborseek.decode(Uint8Array.of(0x82, 1)), { code: 'ERR_TRUNCATED' });
  } finally {
    rmSync(folder, { recursive: true });
  }
  console.log('the main job ran');
};
