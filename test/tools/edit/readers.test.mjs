import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createWriter, openSequence, verify } from 'cborseek';
import { poke } from 'cborseek/edit';
import { coded, range, root, scratch } from '../../support/index.mjs';
import { systemError, withDisk, writeLog } from '../../write/support.mjs';
import { SEQUENCE } from './support.mjs';

const newFile = scratch();
const SIZE = 200_000;
const [OLD, NEW] = ['x', 'y'].map((letter) => letter.repeat(SIZE));
const values = range(1000, (n) => ({ n, pad: n === 500 ? OLD : 'small' }));
const CHANGED = coded('ERR_FILE_CHANGED');

const READS = {
  at: (log) => log.at(500).pad,
  cursor: (log) => log.cursor(500).get('pad').value(),
  iteration: (log) => [...log.values({ start: 499, end: 502 })][1].pad,
  query: (log) => [...log.query({ where: { n: 500 } })][0].pad,
  'sorted query': (log) => [...log.query({ where: { n: 500 }, orderBy: 'n' })][0].pad,
};

/** Opens a log, and reads all of it, so that every page has been checked and the note is mapped. */
function checkedReader(file) {
  const log = openSequence(file);
  expect(values.map((_, n) => log.at(n).n)).toEqual(range(values.length));
  return log;
}

/** Pokes `NEW`, and calls `meanwhile` when this share of it has been written. */
function pokeWithPause(file, share, meanwhile) {
  const writeSync = (original, descriptor, bytes, at, length, position) => {
    if (length < SIZE) return original(descriptor, bytes, at, length, position);
    original(descriptor, bytes, at, Math.floor(length * share), position);
    meanwhile();
    return original(descriptor, bytes, at, length, position);
  };
  return withDisk({ writeSync }, async () => poke(file, [500, 'pad'], NEW, SEQUENCE));
}

describe.each(Object.entries(READS))('%s of checked pages', (_, read) => {
  test.each(
    [
      [0, OLD],
      [0.5, undefined],
      [1, NEW],
    ].map(([share, pad]) => ({ share, pad })),
  )('with $share of a poke written', async ({ share, pad }) => {
    const file = writeLog(newFile(), values);
    const log = checkedReader(file);
    expect.assertions(3);
    await pokeWithPause(file, share, () => {
      if (pad) expect(read(log) === pad).toBe(true);
      else expect(() => read(log)).toThrow(CHANGED);
    });
    expect(read(log) === NEW).toBe(true);
  });
});

test('a value that a crash has torn fails an open reader, and only its own pages in a new one', async () => {
  const file = writeLog(newFile(), values);
  const log = checkedReader(file);
  const crash = () => {
    throw systemError('EIO');
  };
  await expect(pokeWithPause(file, 0.5, crash)).rejects.toEqual(coded('EIO'));
  expect(() => log.at(500)).toThrow(CHANGED);
  const again = openSequence(file);
  expect(() => again.at(500)).toThrow(coded('ERR_DAMAGED'));
  expect(again.at(0)).toEqual(values[0]);
});

test('a reader goes on when an append cuts the frame, and sees pokes again after a refresh', async () => {
  const file = writeLog(newFile(), values);
  poke(file, [1, 'n'], 1, SEQUENCE);
  const log = checkedReader(file);
  const writer = createWriter(file, { mode: 'append' });
  for (const pad of ['', NEW]) {
    writer.write({ pad });
    writer.flush();
    for (const read of Object.values(READS)) expect(read(log) === OLD).toBe(true);
  }
  writer.close();
  log.refresh();
  expect(log.at(500).pad === OLD).toBe(true);
  await pokeWithPause(file, 0.5, () => expect(() => log.at(500)).toThrow(CHANGED));
});

test('a poke that is undone still shows in the frame, for a read that both overtake', () => {
  const file = writeLog(newFile(), values);
  const states = range(3, () => {
    const bytes = readFileSync(file, 'latin1');
    for (const pad of [NEW, OLD]) poke(file, [500, 'pad'], pad, SEQUENCE);
    return bytes;
  });
  expect(new Set(states).size).toBe(3);
});

test('no read is a mix while another process pokes', async () => {
  const file = writeLog(newFile(), values);
  const log = checkedReader(file);
  const source = `
    import { poke } from 'cborseek/edit';
    const pads = ['y', 'x'].map((letter) => letter.repeat(${SIZE}));
    for (let n = 0; n < 600; n++) poke(process.argv[1], [500, 'pad'], pads[n % 2], { kind: 'sequence' });`;
  const poker = spawn(process.execPath, ['--input-type=module', '--eval', source, file], {
    cwd: root,
    stdio: 'inherit',
  });
  const ended = once(poker, 'exit');
  const seen = new Set();
  while (poker.exitCode === null && poker.signalCode === null) {
    for (const read of Object.values(READS)) {
      try {
        const pad = read(log);
        seen.add(pad === OLD ? 'old' : pad === NEW ? 'new' : 'mix');
      } catch (error) {
        expect(error).toEqual(CHANGED);
      }
    }
    await new Promise(setImmediate);
  }
  expect([await ended, [...seen].sort()]).toEqual([
    [0, null],
    ['new', 'old'],
  ]);
  expect((await verify(file)).ok).toBe(true);
});
