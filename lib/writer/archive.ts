import { rmSync } from 'node:fs';
import { isBusy, syncFolderOf } from '../common/atomic-file';
import { lockIfPresent } from '../common/lock';
import { COMPRESSED_SUFFIX, segmentPath, type Segment } from '../common/segments';
import { compress } from '../compress/compress';
import type { CompressionOptions } from '../compress/options';
import { codeOf } from '../errors';
import type { ClosedSegment, RotateSettings } from './options';

/**
 * The closed segments of a log: it compresses them, announces them and deletes the oldest. No failure
 * here stops the writer.
 */
export class Archive {
  /** The first position of each, oldest first. */
  private readonly starts: number[] = [];
  /** Compression goes one segment at a time, in order. */
  private queue = Promise.resolve();
  /** The segments in the queue, which are not deleted before they have been announced. */
  private readonly waiting = new Set<number>();
  private readonly callbacks = new Set<Promise<unknown>>();

  constructor(
    private readonly log: string,
    private readonly settings: RotateSettings,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Takes the segments that an earlier writer closed, up to `end`, and finishes what it left. */
  resume(segments: readonly Segment[], end: number): void {
    segments.forEach(({ first, plain }, i) => {
      if (plain !== undefined && this.settings.compress)
        this.add({ file: plain, start: first, end: segments[i + 1]?.first ?? end });
      else this.starts.push(first);
    });
    this.expire();
  }

  add(segment: ClosedSegment): void {
    this.starts.push(segment.start);
    const options = this.settings.compress;
    if (options) {
      this.waiting.add(segment.start);
      this.queue = this.queue.then(() => this.compress(segment, options));
    } else {
      this.announce(segment);
      this.expire();
    }
  }

  async idle(): Promise<void> {
    await this.queue;
    await Promise.all(this.callbacks);
  }

  private async compress(segment: ClosedSegment, options: CompressionOptions): Promise<void> {
    try {
      const file = await replaceWithCompressed(segment.file, options);
      if (file !== undefined) this.announce({ ...segment, file });
    } catch (error) {
      // A writer that has closed may still be at work on it, and then announces it too.
      if (codeOf(error) !== 'ERR_LOCKED') {
        this.report(error);
        this.announce(segment);
      }
    }
    this.waiting.delete(segment.start);
    this.expire();
  }

  private announce(segment: ClosedSegment): void {
    const call = async (): Promise<unknown> => await this.settings.onRotate?.(segment);
    const callback = call()
      .catch(this.report)
      .finally(() => this.callbacks.delete(callback));
    this.callbacks.add(callback);
  }

  /** Oldest first, and no further than a failure, so that the log never has a gap. */
  private expire(): void {
    const { starts, waiting, settings } = this;
    if (starts.length <= settings.keep) return;
    try {
      // With `keep: 0`, only the live segment's name still tells the position.
      syncFolderOf(this.log);
      for (; starts.length > settings.keep && !waiting.has(starts[0]!); starts.shift())
        removeSegment(segmentPath(this.log, starts[0]!));
    } catch (error) {
      // A segment that is in use goes at a later rotation.
      if (codeOf(error) !== 'ERR_LOCKED' && !isBusy(error)) this.report(error);
    }
  }
}

/** Removes both forms. The lock keeps a compression that is under way from bringing one back. */
export function removeSegment(plain: string): void {
  const lock = lockIfPresent(plain);
  try {
    rmSync(plain + COMPRESSED_SUFFIX, { force: true });
    rmSync(plain, { force: true });
  } finally {
    lock?.close();
  }
}

/** Returns the new name, or nothing if another writer has dealt with the segment. */
async function replaceWithCompressed(
  plain: string,
  options: CompressionOptions,
): Promise<string | undefined> {
  const lock = lockIfPresent(plain);
  if (!lock) return undefined;
  try {
    const compressed = plain + COMPRESSED_SUFFIX;
    await compress(plain, compressed, { ...options, overwrite: true });
    removeUnlessBusy(plain);
    return compressed;
  } finally {
    lock.close();
  }
}

/** A segment that a reader holds keeps both its forms until it expires, or until the next writer. */
function removeUnlessBusy(plain: string): void {
  try {
    rmSync(plain);
  } catch (error) {
    if (!isBusy(error)) throw error;
  }
}
