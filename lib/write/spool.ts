import { closeSync, openSync, read } from 'node:fs';
import { promisify } from 'node:util';
import { removeIfPresent } from '../files/files';
import { hiddenBeside } from '../files/paths';
import { PRIVATE_MODE } from '../files/permissions';
import { writeAll } from './tail';

/** Batches of records that wait beside their log, in a file with no name, of which a kill leaves nothing. */
export class Spool {
  private readonly descriptor: number;
  private readonly batches: { size: number; count: number }[] = [];
  private size = 0;

  /** The caller holds the log's lock. */
  constructor(private readonly log: string) {
    const path = hiddenBeside(log, '.spool');
    removeIfPresent(path);
    this.descriptor = openSync(path, 'wx+', PRIVATE_MODE);
    removeIfPresent(path);
  }

  /** If it throws, nothing was added. */
  add(items: Uint8Array, count: number): void {
    const file = { descriptor: this.descriptor, path: this.log };
    writeAll(file, items, this.size);
    this.batches.push({ size: items.length, count });
    this.size += items.length;
  }

  /** Each batch is valid until the next. */
  async *replay(): AsyncGenerator<[items: Uint8Array, count: number], void> {
    let [buffer, offset] = [Buffer.alloc(0), 0];
    for (const { size, count } of this.batches) {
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
      yield [buffer.subarray(0, size), count];
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
