// Lets a chosen step of the file system fail, within this process. It must be imported before cborseek.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const TAKE_SPACE = ['openSync', 'mkdirSync', 'linkSync', 'writeSync', 'writeFileSync'];
const CHANGE = ['renameSync', 'ftruncateSync', 'unlinkSync', 'rmSync', 'rmdirSync'];
/** They count as steps and can fail, but do nothing: a killed process loses nothing that it wrote. */
const SYNC = ['fsyncSync', 'fdatasyncSync'];

/** What is written of a write that fails. */
const HALVES = {
  writeSync: (file, bytes, offset = 0, length = bytes.length - offset, at) => [
    file,
    bytes,
    offset,
    length >> 1,
    at,
  ],
  writeFileSync: (file, content) => [file, content.slice(0, content.length >> 1)],
};

let armed;
let depth = 0;

/**
 * After a crash nothing changes the disk any more, so it stays as a kill would leave it. A full disk
 * stays full, and EIO comes once.
 */
function failureOf(name) {
  if (!armed || (armed.kind === 'ENOSPC' && !TAKE_SPACE.includes(name))) return undefined;
  const isFirst = ++armed.steps === armed.step;
  if (!isFirst && (armed.kind === 'EIO' || armed.steps < armed.step)) return undefined;
  const code = armed.kind === 'crash' ? 'EIO' : armed.kind;
  const error = Object.assign(new Error(`${code}: injected, ${name}`), { code, syscall: name });
  return { error, isFirst };
}

function changesDisk(name, [file, flags]) {
  if (name !== 'openSync') return file !== 1 && file !== 2;
  const creates =
    typeof flags === 'number' ? flags & fs.constants.O_CREAT : /[wa]/.test(flags ?? '');
  return creates && !fs.existsSync(file);
}

for (const name of [...TAKE_SPACE, ...CHANGE, ...SYNC]) {
  const real = SYNC.includes(name) ? () => {} : fs[name];
  fs[name] = (...args) => {
    const failure = armed && depth === 0 && changesDisk(name, args) && failureOf(name);
    depth++;
    try {
      if (!failure) return real(...args);
      const isTorn = failure.isFirst && name in HALVES && armed.kind !== 'EIO';
      const written = isTorn && real(...HALVES[name](...args));
      // The system reports a short write, and fails the next.
      if (written > 0 && armed.kind === 'ENOSPC') return written;
      throw failure.error;
    } finally {
      depth--;
    }
  };
}
fs.fsync = (_, callback) => setImmediate(callback, failureOf('fsync')?.error ?? null);
syncBuiltinESMExports();

/** How many faults of each kind have struck. */
export const struck = { crash: 0, EIO: 0, ENOSPC: 0 };

/**
 * Runs a job with a fault, `{ kind, step }`, or with none. The job has `'done'` or `'failed'`, as it
 * says itself, or has `'crashed'`. An error with no fault behind it is thrown.
 */
export async function underFault(fault, job) {
  const state = (armed = fault && { ...fault, steps: 0 });
  const [outcome] = await Promise.allSettled([(async () => job())()]);
  armed = undefined;
  const hasStruck = state !== undefined && state.steps >= state.step;
  if (hasStruck) struck[state.kind]++;
  else if (outcome.status === 'rejected') throw outcome.reason;
  if (hasStruck && state.kind === 'crash') return 'crashed';
  return outcome.status === 'fulfilled' ? 'done' : 'failed';
}
