// An atomic append writes a guard in place of its first bytes, and commits by writing those bytes; see
// native/index/guard.hpp. A hidden marker says where the guard is, so that readers need no scan for it.
import {
  closeSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { core } from '../core/addon';
import { codeOf } from '../core/errors';
import { removeIfPresent, withFile, writeAll } from '../files/files';
import { namingFile } from '../files/system-errors';
import type { LockedFile } from '../files/lock';
import { givePermissions, permissionsOf, PRIVATE_MODE } from '../files/permissions';
import { sidePath } from './names';
import { hashOfWitness, WITNESS_BYTES, type Witness } from './plan';

/** Hides all that is written to a file from `end` on. The descriptor must not be one that only appends. */
export class Guard {
  private readonly marker: string;
  /** The first bytes of the append. `length` is how many of them the guard replaces. */
  private start = new Uint8Array();
  private length = 0;

  constructor(
    private readonly log: LockedFile,
    readonly end: number,
  ) {
    this.marker = sidePath(realpathSync.native(log.path), 'marker');
  }

  get isPlaced(): boolean {
    return this.length > 0;
  }

  /** Writes the guard in place of the first of `items`, and returns how many bytes that takes care of. */
  place(items: Uint8Array): number {
    const { marker, guard } = core.describeAppend(this.log.descriptor, this.end);
    const descriptor = openSync(this.marker, 'wx', PRIVATE_MODE);
    try {
      givePermissions(descriptor, permissionsOf(this.log.descriptor));
      writeFileSync(descriptor, new Uint8Array(marker));
    } finally {
      closeSync(descriptor);
    }
    this.start = Uint8Array.from(items.subarray(0, WITNESS_BYTES));
    this.length = Math.min(guard.byteLength, items.length);
    this.writeDurably(new Uint8Array(guard, 0, this.length), this.end);
    return this.length;
  }

  /**
   * Returns the bytes whose presence in the segment at `first` proves that the append was
   * committed.
   */
  witness(first: number): Witness {
    const { end: offset, start } = this;
    return { first, offset, length: start.length, hash: hashOfWitness(start) };
  }

  /** The records must be durable. The commit itself is the write of one byte, which nothing can tear. */
  commit(): void {
    this.writeDurably(this.start.subarray(1, this.length), this.end + 1);
    writeAll(this.log, this.start.subarray(0, 1), this.end);
  }

  /** Undoes the append instead of committing it. */
  takeBack(): void {
    if (this.isPlaced) {
      ftruncateSync(this.log.descriptor, this.end);
      fsyncSync(this.log.descriptor);
    }
    this.removeMarker();
  }

  removeMarker(): void {
    removeIfPresent(this.marker);
  }

  private writeDurably(bytes: Uint8Array, offset: number): void {
    writeAll(this.log, bytes, offset);
    try {
      fsyncSync(this.log.descriptor);
    } catch (error) {
      throw namingFile(error, this.log.path);
    }
  }
}

/** Where a file ends for readers, if a marker says that an append to it has not been committed. */
export function committedEnd(file: string | undefined): number | undefined {
  if (file === undefined) return undefined;
  try {
    return withFile(file, (descriptor) => core.endBeforeAppend(descriptor, file));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
