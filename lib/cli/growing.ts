// Reads a file of text as `tail -F` does.
import { statSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';

const CHUNK_BYTES = 256 * 1024;
/** Each read repeats this many bytes. If they differ, the file was truncated and has grown again. */
const OVERLAP_BYTES = 1024;
const POLL_MS = 100;

/**
 * Yields the file's present and future bytes, across rotations. Calls `caughtUp` whenever it must
 * wait.
 */
export async function* growing(name: string, caughtUp: () => void): AsyncGenerator<Buffer, never> {
  for (;;) {
    const file = await open(name);
    try {
      yield* untilRotated(file, name, caughtUp);
    } finally {
      await file.close();
    }
    yield Buffer.from('\n');
  }
}

async function* untilRotated(
  file: FileHandle,
  name: string,
  caughtUp: () => void,
): AsyncGenerator<Buffer, void> {
  const { ino } = await file.stat();
  let last: Buffer = Buffer.alloc(0);
  for (let end = 0, isReplaced = false; ;) {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const { bytesRead } = await file.read({ buffer, position: end - last.length });
    const read = buffer.subarray(0, bytesRead);
    if (!read.subarray(0, last.length).equals(last)) return;
    const added = read.subarray(last.length);
    [end, last] = [end + added.length, read.subarray(-OVERLAP_BYTES)];
    if (added.length > 0) {
      yield added;
      continue;
    }
    if (isReplaced) return;
    caughtUp();
    await setTimeout(POLL_MS);
    // The writer may add to the old file until it has written to the new one.
    const named = statSync(name, { throwIfNoEntry: false });
    isReplaced = named !== undefined && named.ino !== ino && named.size > 0;
  }
}
