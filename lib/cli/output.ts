// Writes to standard output. Every byte is written, or the write throws.
import { fstatSync, writeFileSync } from 'node:fs';
import { hasLostReader } from '..';
import { endQuietly, isBrokenPipe } from './messages';

const STDOUT = 1;
const WATCH_MS = 200;

const status = fstatSync(STDOUT);
/** Node's stream for a file ignores a short write, which is how a full disk first shows. */
const toFile = status.isFile() || status.isBlockDevice();

/** Resolves once the data is written, so a slow reader slows the verb. */
export function write(data: Uint8Array | string): Promise<void> {
  // A line of progress may stand where the data goes.
  if (process.stdout.isTTY && process.stderr.isTTY) process.stderr.write('\x1b[K');
  return new Promise<void>((resolve, reject) => {
    if (toFile) resolve(writeFileSync(STDOUT, data));
    else process.stdout.write(data, (error) => (error ? reject(error) : resolve()));
  }).catch((error: Error) => {
    throw Object.assign(error, { path: 'standard output' });
  });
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
