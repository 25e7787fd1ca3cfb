import { closeSync, openSync, read } from 'node:fs';
import { promisify } from 'node:util';
import { removeIfPresent, writeAll } from '../files/files';
import { PRIVATE_MODE } from '../files/permissions';
import { sidePath } from '../logs/names';

/** Smaller batches are joined, so that a writer that flushes each record does not commit them one by one. */
const LEAST_BATCH = 2 ** 16;

/**
 * Holds pending batches of records in an unlinked file beside the log, so a kill leaves nothing
 * behind.
 */
export class Spool {
  size = 0;
  private readonly descriptor: number;
  /** The size of each batch in bytes. */
  private readonly batches: number[] = [];
  private isOpen = true;

  /** The caller holds the log's lock. */
  constructor(private readonly log: string) {
    const path = sidePath(log, 'spool');
    removeIfPresent(path);
    this.descriptor = openSync(path, 'wx+', PRIVATE_MODE);
    try {
      removeIfPresent(path);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** If it throws, nothing was added. */
  add(items: Uint8Array): void {
    const file = { descriptor: this.descriptor, path: this.log };
    writeAll(file, items, this.size);
    const joined = this.batches.at(-1)! < LEAST_BATCH ? this.batches.pop()! : 0;
    this.batches.push(joined + items.length);
    this.size += items.length;
  }

  /** Each batch is valid until the next. */
  async *replay(): AsyncGenerator<Uint8Array, void> {
    let [buffer, offset] = [Buffer.alloc(0), 0];
    for (const size of this.batches) {
      if (buffer.length < size) buffer = Buffer.allocUnsafe(size);
      for (let done = 0; done < size;) {
        const length = Math.min(size - done, 2 ** 30);
        const { bytesRead } = await promisify(read)(
          this.descriptor,
          buffer,
          done,
          length,
          offset + done,
        );
        if (bytesRead === 0) throw new Error(`${this.log}: its spool has lost records`);
        done += bytesRead;
      }
      offset += size;
      yield buffer.subarray(0, size);
    }
  }

  close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }
}
