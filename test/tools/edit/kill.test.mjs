// KILLS=200 runs the long form. SEED picks other moments.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { encodeIndexed, Fixed } from 'cborseek';
import { openJournal, patchFile } from 'cborseek/edit';
import { range, scratch, seeded } from '../../support/index.mjs';
import { inOwnFolder, siblings } from '../../write/support.mjs';
import { DOCUMENT, expectSound, readDocument, saved } from './support.mjs';

const KILLS = Number(process.env.KILLS ?? 6);
const VICTIM = fileURLToPath(new URL('victim.mjs', import.meta.url));
const newFile = scratch();
const middle = range(2000, (n) => String(n).repeat(300));

/** Kills an editor `ms` after its first edit, and returns the last number that it acknowledged. */
async function kill(file, tier, start, ms) {
  const child = spawn(process.execPath, [VICTIM, file, tier, start]);
  const ended = once(child, 'close');
  let [output, errors] = ['', ''];
  child.stdout.on('data', (text) => (output += text));
  child.stderr.on('data', (text) => (errors += text));
  await Promise.race([once(child.stdout, 'data'), ended]);
  await setTimeout(ms);
  child.kill('SIGKILL');
  const [, signal] = await ended;
  expect({ signal, errors }).toEqual({ signal: 'SIGKILL', errors: '' });
  return Number(output.split('\n').at(-2));
}

async function withJournal(file, use) {
  const journal = openJournal(file);
  try {
    return await use(journal);
  } finally {
    journal.close();
  }
}

const tiers = {
  patchFile: {
    read: (file) => readDocument(file).value,
    rewrite: (file) => patchFile(file, [], DOCUMENT),
  },
  compact: {
    read: (file) => withJournal(file, (journal) => journal.value()),
    rewrite: (file) => withJournal(file, (journal) => (journal.append([]), journal.compact())),
  },
};

test.each(Object.entries(tiers))(
  'kill -9 during %s leaves the old file or the new one, whole',
  async (tier, { read, rewrite }) => {
    const file = saved(inOwnFolder(newFile), encodeIndexed({ first: [0], middle, last: 0 }));
    let last = 0;
    for (const ms of fc.sample(fc.noBias(fc.nat(40)), seeded(KILLS))) {
      const acknowledged = await kill(file, tier, last, ms);
      const value = await read(file);
      last = value.last;
      expect([acknowledged, acknowledged + 1]).toContain(last);
      expect(value.first[0]).toBe(last);
      expect(String(value.middle) === String(middle)).toBe(true);
    }
    await rewrite(file);
    await expectSound(file, DOCUMENT);
    expect(siblings(file)).toEqual(['log.cbor']);
  },
  KILLS * 30_000,
);

test(
  'kill -9 during a poke leaves the old value or the new one, and a sound file',
  async () => {
    const file = saved(newFile(), encodeIndexed({ middle, last: new Fixed(0, 'uint32') }));
    let last = 0;
    for (const ms of fc.sample(fc.noBias(fc.nat(40)), seeded(KILLS))) {
      const acknowledged = await kill(file, 'poke', last, ms);
      last = readDocument(file).value.last;
      expect([acknowledged, acknowledged + 1]).toContain(last);
      await expectSound(file, DOCUMENT);
    }
  },
  KILLS * 30_000,
);
