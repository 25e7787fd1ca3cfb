import { existsSync, fstatSync, utimesSync } from 'node:fs';
import { codeOf } from '../core/errors';
import { removeIfPresent } from '../files/files';
import { isOutOfDescriptors, isBusy } from '../files/system-errors';
import { lockToRemove } from '../files/lock';
import { rethrow } from '../logs/atomic-file';
import { pendingCallPath, markOwed } from '../logs/pending-calls';
import { lockLog } from '../logs/lock';
import { compressedName } from '../logs/names';
import { hasSide, pathOfStored, type StoredLog } from '../logs/stored';
import { Deadline, pauseAfter } from './clock';
import { compressFile } from './compress/compress';
import type { CompressionOptions } from './compress/options';
import { Handover } from './handover';
import { isUnlimited, type ClosedSegment, type FileSettings, type RotateSettings } from './options';
import { ClosedSegments } from './retention';
import { sealLocked } from './seal';

const FIRST_PAUSE_MS = 1000;

/**
 * The closed segments of a log: it compresses them, hands them to `onRotate` and deletes the oldest.
 * No failure here stops the writer.
 */
export class Archive {
  private readonly handover: Handover | undefined;
  /** Compression goes one segment at a time, in order. */
  private queue = Promise.resolve();
  /** The first positions of the segments that wait to be compressed. */
  private readonly shrinking = new Set<number>();
  /** The first positions of the segments that a killed atomic commit closed but did not seal. */
  private readonly unsealed = new Set<number>();
  /** The segments that retention applies to. Absent if every segment is kept. */
  private readonly closed: ClosedSegments | undefined;
  /** What an earlier writer left undone. */
  private inherited: ClosedSegment[] = [];
  private retries: (() => void)[] = [];
  private retryTimer: Deadline | undefined;
  private failures = 0;
  private expiryTimer: Deadline | undefined;
  private stopped = false;
  private hasWarned = false;

  constructor(
    private readonly log: string,
    private readonly settings: RotateSettings,
    private readonly files: FileSettings,
    private readonly report: (error: unknown) => void,
  ) {
    this.closed = isUnlimited(settings) ? undefined : new ClosedSegments(log, settings);
    this.handover =
      settings.onRotate &&
      new Handover(log, settings.onRotate, {
        done: () => this.expire(),
        failed: (segment, error) => this.retry(error, () => this.handover?.add(segment)),
      });
  }

  /** Finds what is left to do for the segments before position `end`, and makes room on the disk. */
  prepare({ segments }: StoredLog, end: number): void {
    segments.forEach((segment, i) => {
      const { first: start, plain } = segment;
      if (start === end) return;
      const closed = { file: pathOfStored(segment)!, start, end: segments[i + 1]?.first ?? end };
      const isOwedAlready = hasSide(segment, 'pendingCall');
      const toSeal = plain !== undefined && hasSide(segment, 'checkpoint');
      if (toSeal) this.unsealed.add(start);
      const toCompress = plain !== undefined && this.settings.compress !== undefined;
      if (toCompress) this.shrinking.add(start);
      // The compressed file is new to `onRotate`.
      if (toCompress && !isOwedAlready) this.expect(closed);
      if (toSeal || toCompress || isOwedAlready) this.inherited.push(closed);
    });
    if (segments.length > 0) this.expire();
  }

  /**
   * Resumes the work that `prepare` found, but not before the writer has been returned to its
   * caller.
   */
  resume(): void {
    for (const segment of this.inherited.splice(0)) this.finishInTurn(segment);
  }

  /** Marks a segment as awaiting `onRotate`. Call this before the next segment is created. */
  expect({ start }: ClosedSegment): void {
    if (this.handover) markOwed(this.log, [start], this.files.fileMode);
  }

  add(segment: ClosedSegment): void {
    this.closed?.update(segment);
    if (this.settings.compress) {
      this.shrinking.add(segment.start);
      this.finishInTurn(segment);
    } else {
      this.handover?.add(segment);
    }
    this.expire();
  }

  /** Work that is under way goes on. What has failed is left to the next writer. */
  stop(): void {
    this.stopped = true;
    this.retryTimer?.cancel();
    this.expiryTimer?.cancel();
  }

  async idle(): Promise<void> {
    await this.queue;
    await this.handover?.idle();
  }

  private finishInTurn(segment: ClosedSegment): void {
    this.queue = this.queue.then(() => this.finish(segment));
  }

  private async finish(segment: ClosedSegment): Promise<void> {
    let { file } = segment;
    try {
      if (this.unsealed.has(segment.start) && existsSync(file))
        await sealLocked(lockLog(file), this.files.index, {
          maxTornBytes: this.files.maxTornBytes,
        });
      this.unsealed.delete(segment.start);
      if (this.shrinking.has(segment.start))
        file = await replaceWithCompressed(file, this.settings.compress!);
    } catch (error) {
      if (passes(error)) return this.retry(error, () => this.finishInTurn(segment));
      this.report(error);
    }
    this.shrinking.delete(segment.start);
    if (existsSync(file)) {
      this.closed?.update(segment);
      this.handover?.add({ ...segment, file });
    }
    this.expire();
  }

  private expire(): void {
    if (!this.closed) return;
    try {
      const { shrinking } = this;
      const { held, heldBy, msToNext } = this.closed.expire({ shrinking });
      if (heldBy === 'onRotate' && !this.handover) this.warnOfPendingCall(held[0]!);
      this.expireIn(heldBy === 'lock' ? FIRST_PAUSE_MS : msToNext);
    } catch (error) {
      if (passes(error)) this.expireIn(FIRST_PAUSE_MS);
      else this.report(error);
    }
  }

  private expireIn(ms: number): void {
    this.expiryTimer?.cancel();
    if (ms !== Infinity && !this.stopped) this.expiryTimer = new Deadline(ms, () => this.expire());
  }

  /**
   * Queues a failed action. All queued actions are retried after one pause, which grows until a
   * round succeeds.
   */
  private retry(error: unknown, action: () => void): void {
    if (this.retries.push(action) === 1 && !this.stopped) {
      this.retryTimer = new Deadline(pauseAfter(++this.failures, FIRST_PAUSE_MS), () => {
        for (const again of this.retries.splice(0)) again();
        void this.idle().then(() => this.retries.length === 0 && (this.failures = 0));
      });
    }
    if (!passes(error)) this.report(error);
  }

  private warnOfPendingCall({ file, start }: ClosedSegment): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    process.emitWarning(
      `${file}: an earlier writer owes this segment to \`onRotate\`, so neither it nor later ones ` +
        `are deleted; give \`onRotate\` again, or delete ${pendingCallPath(this.log, start)}`,
    );
  }
}

/**
 * Whether a failure is temporary. A lock here belongs to `prune`, or to a closed writer that is
 * finishing.
 */
function passes(error: unknown): boolean {
  return codeOf(error) === 'ERR_LOCKED' || isOutOfDescriptors(error);
}

/** Returns the new name. If the plain file is gone, another writer has compressed or deleted it. */
async function replaceWithCompressed(plain: string, options: CompressionOptions): Promise<string> {
  const compressed = compressedName(plain);
  const lock = lockToRemove(plain);
  if (!lock) return compressed;
  try {
    await compressFile(plain, compressed, { ...options, overwrite: true }, rethrow);
    // `keepMs` counts from when the segment was closed.
    const { atime, mtime } = fstatSync(lock.descriptor);
    utimesSync(compressed, atime, mtime);
    removeUnlessBusy(plain);
    return compressed;
  } finally {
    lock.close();
  }
}

/** A segment that a reader holds keeps both its forms until it expires, or until the next writer. */
function removeUnlessBusy(plain: string): void {
  try {
    removeIfPresent(plain);
  } catch (error) {
    if (!isBusy(error)) throw error;
  }
}
