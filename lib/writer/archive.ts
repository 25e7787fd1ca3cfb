import { existsSync, rmSync } from 'node:fs';
import { syncFolderOf } from '../common/atomic-file';
import { lockIfPresent } from '../common/lock';
import { COMPRESSED_SUFFIX, segmentPath, type Segment } from '../common/segments';
import * as zstd from '../compress';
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
    this.starts.sort((a, b) => a - b);
    this.expire();
  }

  add(segment: ClosedSegment): void {
    if (!this.settings.compress) return this.admit(segment);
    this.queue = this.queue.then(() => this.compress(segment));
  }

  async idle(): Promise<void> {
    await this.queue;
    await Promise.all(this.callbacks);
  }

  private async compress(segment: ClosedSegment): Promise<void> {
    let { file } = segment;
    try {
      file = await replaceWithCompressed(file, this.settings.compress);
    } catch (error) {
      // A writer that has closed may still be at work on this one, and will announce it.
      if (codeOf(error) === 'ERR_LOCKED') return this.remember(segment.start);
      this.report(error);
    }
    this.admit({ ...segment, file });
  }

  private admit(segment: ClosedSegment): void {
    this.remember(segment.start);
    const announce = async (): Promise<unknown> => await this.settings.onRotate?.(segment);
    const callback = announce()
      .catch(this.report)
      .finally(() => this.callbacks.delete(callback));
    this.callbacks.add(callback);
    this.expire();
  }

  private remember(start: number): void {
    this.starts.splice(this.starts.findLastIndex((other) => other < start) + 1, 0, start);
  }

  /** Oldest first, and no further than a failure, so that the log never has a gap. */
  private expire(): void {
    try {
      // The next segment's name must not be lost with the last that tells the position.
      if (this.starts.length > this.settings.keep) syncFolderOf(this.log);
      for (; this.starts.length > this.settings.keep; this.starts.shift())
        removeSegment(segmentPath(this.log, this.starts[0]!));
    } catch (error) {
      if (codeOf(error) !== 'ERR_LOCKED') this.report(error);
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

async function replaceWithCompressed(
  plain: string,
  options: RotateSettings['compress'],
): Promise<string> {
  const compressed = plain + COMPRESSED_SUFFIX;
  const lock = lockIfPresent(plain);
  if (!lock && existsSync(compressed)) return compressed;
  try {
    const { compress } = zstd as unknown as { compress: (...all: unknown[]) => Promise<void> };
    await compress(plain, compressed, { ...options, overwrite: true });
    rmSync(plain);
  } finally {
    lock?.close();
  }
  return compressed;
}
