// Writes to standard output. Every byte is written, or the write throws.
import { fstatSync, writeFileSync, writeSync } from 'node:fs';
import { hasLostReader } from '..';
import { endQuietly, isBrokenPipe } from './messages';
import { DESCRIPTORS, isTerminal, streamOf } from './streams';

const STDOUT = DESCRIPTORS.stdout;
const WATCH_MS = 200;

const status = fstatSync(STDOUT);
/** Node's stream for a file ignores a short write, which is how a full disk first shows. */
const toFile = status.isFile() || status.isBlockDevice();
const toTerminal = isTerminal('stdout');
/** An empty pipe takes this much without waiting, so a short answer needs no stream. */
let room = toTerminal ? 0 : 4096;

/** Resolves once the data is written, so a slow reader slows the verb. */
export function write(data: Uint8Array | string): Promise<void> {
  // A line of progress may stand where the data goes.
  if (toTerminal && isTerminal('stderr')) streamOf('stderr').write('\x1b[K');
  return new Promise<void>((resolve, reject) => {
    if (toFile) return resolve(writeFileSync(STDOUT, data));
    const rest = writeWhatFits(typeof data === 'string' ? Buffer.from(data) : data);
    if (!rest) return resolve();
    room = 0;
    streamOf('stdout').write(rest, (error) => (error ? reject(error) : resolve()));
  }).catch((error: Error) => {
    throw Object.assign(error, { path: 'standard output' });
  });
}

/** Returns the bytes that are left for the stream, if there are any. */
function writeWhatFits(bytes: Uint8Array): Uint8Array | undefined {
  if (bytes.length >= room) return bytes;
  try {
    const written = writeSync(STDOUT, bytes);
    room -= written;
    return written < bytes.length ? bytes.subarray(written) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    return bytes;
  }
}

/** For a verb whose work or verdict counts even if nobody reads on, as in `verify … | head -1`. */
export function ignoreBrokenPipe(error: unknown): void {
  if (!isBrokenPipe(error)) throw error;
}

/** For a verb that may wait for ever with nothing to write, and so would never see `EPIPE`. */
export function endWithReader(): void {
  setInterval(() => {
    if (hasLostReader(STDOUT)) endQuietly();
  }, WATCH_MS).unref();
}
