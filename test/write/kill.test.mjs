// KILLS=200 runs the long form: that many kills in each variant. SEED picks other moments.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { createWriter, openDataset } from 'cborseek';
import { scratch, seeded } from '../support/index.mjs';
import { bulkyRecord } from './bulky-record.mjs';
import { inOwnFolder, readLog, readSegments, siblings } from './support.mjs';

const KILLS = Number(process.env.KILLS ?? 5);
/** Each victim takes over what the last one left, until there is a new log. */
const KILLS_PER_LOG = 5;
const VICTIM = fileURLToPath(new URL('victim.mjs', import.meta.url));
const newFile = scratch();

function sampleMoments() {
  const moment = fc.record({ lines: fc.integer({ min: 1, max: 30 }), ms: fc.nat(12) });
  return fc.sample(fc.noBias(moment), seeded(KILLS));
}

/** Kills a writer `ms` after its `lines`th line, and returns the count that it last acknowledged. */
async function kill(file, options, { lines, ms }) {
  const child = spawn(process.execPath, [VICTIM, file, JSON.stringify(options)]);
  const ended = once(child, 'close');
  let [output, errors] = ['', ''];
  child.stderr.on('data', (text) => (errors += text));
  const due = new Promise((resolve) => {
    child.stdout.on('data', (text) => (output += text).split('\n').length > lines && resolve());
  });
  await Promise.race([due, ended]);
  await setTimeout(ms);
  child.kill('SIGKILL');
  const [, signal] = await ended;
  expect({ signal, errors }).toEqual({ signal: 'SIGKILL', errors: '' });
  return Number(output.split('\n').at(-2));
}

/** Checks that each record stands at its position, and returns how many there are. */
function countRecords(file, { rotate }) {
  const segments = rotate
    ? readSegments(file)
    : existsSync(file)
      ? [{ start: 0, ...readLog(file) }]
      : [];
  let position = rotate?.keep === undefined ? 0 : (segments[0]?.start ?? 0);
  for (const segment of segments) {
    expect(segment).toMatchObject({ start: position, strayFrames: 0 });
    expect(segment.damage ?? segment.refusal).toBeUndefined();
    if (segment !== segments.at(-1)) expect(segment.sealed).toBe(true);
    const expected = segment.values.map(() => bulkyRecord(position++));
    expect(JSON.stringify(segment.values) === JSON.stringify(expected)).toBe(true);
  }
  return position;
}

test.each([
  ['one file', {}],
  ['a dictionary and summaries', { dictionary: true, summarize: ['n'] }],
  ['rotation', { rotate: { items: 40, keep: 4 } }],
  ['compression on rotation', { dictionary: true, rotate: { items: 40, compress: true } }],
])(
  'kill -9 loses no flushed record and invents none, with %s',
  async (_, options) => {
    const moments = sampleMoments();
    while (moments.length > 0) {
      const file = inOwnFolder(newFile);
      let count = 0;
      for (const next of moments.splice(0, KILLS_PER_LOG)) {
        const least = Math.max(count, await kill(file, options, next));
        count = countRecords(file, options);
        expect(count).toBeGreaterThanOrEqual(least);
        // The first victim may die before it has made the log.
        if (siblings(file).every((name) => name.startsWith('.'))) continue;
        // Through the checkpoint, which a verifying reader leaves aside.
        const log = openDataset(file);
        expect([log.end, await log.query({ where: { n: count - 1 } }).count()]).toEqual([
          count,
          count > log.start ? 1 : 0,
        ]);
        log.close();
      }

      const writer = createWriter(file, { ...options, mode: 'append' });
      expect(writer.length).toBe(count);
      await writer.closeAsync();
      expect(countRecords(file, options)).toBe(count);
      if (options.rotate?.compress)
        expect(siblings(file).filter((name) => !/\.zst$|\.torn-/.test(name))).toHaveLength(1);
    }
  },
  KILLS * 30_000,
);

test.each([false, true])(
  'kill -9 deletes no segment before onRotate has had it, with compress: %s',
  async (compress) => {
    const moments = sampleMoments();
    let deleted = 0;
    while (moments.length > 0) {
      const [file, uploads] = [inOwnFolder(newFile), newFile()];
      const rotate = { items: 20, keep: 1, compress };
      writeFileSync(uploads, '');
      const uploadedUpTo = () => {
        const lines = readFileSync(uploads, 'utf8').split('\n').slice(0, -1);
        const ends = new Map(lines.map((line) => line.split(' ').map(Number)));
        let position = 0;
        while (ends.get(position)) position = ends.get(position);
        return position;
      };

      for (const next of moments.splice(0, KILLS_PER_LOG)) {
        await kill(file, { rotate, uploads }, next);
        const oldest = readSegments(file)[0]?.start ?? 0;
        expect(uploadedUpTo()).toBeGreaterThanOrEqual(oldest);
        deleted += oldest;
      }

      const onRotate = ({ start, end }) => appendFileSync(uploads, `${start} ${end}\n`);
      await createWriter(file, { mode: 'append', rotate: { ...rotate, onRotate } }).closeAsync();
      const segments = readSegments(file);
      expect(uploadedUpTo()).toBe(segments.at(-1).start);
      expect(segments.length).toBeLessThanOrEqual(2);
    }
    expect(deleted).toBeGreaterThan(0);
  },
  KILLS * 30_000,
);
