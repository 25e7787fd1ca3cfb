// Reads a file of text as `tail -F` does.
import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';

const CHUNK_BYTES = 256 * 1024;
const POLL_MS = 100;

/** All that the file has and will have, across rotations. It calls `caughtUp` whenever it must wait. */
export async function* growing(name: string, caughtUp: () => void): AsyncGenerator<Buffer, never> {
  for (;;) {
    const file = await open(name);
    try {
      for (let position = 0, isReplaced = false; ;) {
        const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
        const { bytesRead } = await file.read({ buffer, position });
        position += bytesRead;
        if (bytesRead > 0) {
          yield buffer.subarray(0, bytesRead);
          continue;
        }
        if (isReplaced) break;
        caughtUp();
        await setTimeout(POLL_MS);
        // The writer may add to the old file until it has written to the new one.
        const [held, named] = [await file.stat(), statSync(name, { throwIfNoEntry: false })];
        if (held.size < position) break;
        isReplaced = named !== undefined && named.ino !== held.ino && named.size > 0;
      }
    } finally {
      await file.close();
    }
    yield Buffer.from('\n');
  }
}
