// Chooses and deletes a log's expired segments, for both writers and `prune`.
import { statSync, type Stats } from 'node:fs';
import { codeOf } from '../core/errors';
import { syncFolderOf } from '../files/folder';
import { isBusy } from '../files/system-errors';
import { isOwed } from '../logs/pending-calls';
import { readLog } from '../logs/folder';
import { formsOf, segmentPath } from '../logs/names';
import { removeSegment, removeSideFiles } from '../logs/removal';
import { hasSide, type Segment, type StoredLog } from '../logs/stored';
import type { ClosedSegment, Retention } from './options';

/**
 * A listing is reused for this many times as long as it took, which bounds the time spent listing.
 */
const REUSE = 20;
/** A log with no more segments than this is always listed. */
const FEW_SEGMENTS = 16;

/** Describes a segment that exceeds the retention limits. */
export interface PrunedSegment extends ClosedSegment {
  /** The size of the segment on disk, in bytes. */
  bytes: number;
}

/** What {@link prune} deleted, or would have deleted without `dryRun`. */
export interface PruneResult {
  /** The deleted segments, oldest first. */
  removed: PrunedSegment[];
  /**
   * The segments that exceed the limits but were kept. The first of them cannot be deleted yet, and
   * deleting the others would leave a gap in the log.
   */
  held: PrunedSegment[];
  /**
   * Why the first held segment cannot be deleted. `'onRotate'` means that the callback has not yet
   * succeeded for it, and `'lock'` means that another program is working on it.
   */
  heldBy?: 'onRotate' | 'lock';
}

/** @internal */
export interface Pruning extends PruneResult {
  /** How long until `keepMs` ends the next segment. */
  msToNext: number;
}

interface Measured {
  readonly segment: Segment;
  readonly described: PrunedSegment;
  readonly closedAt: number;
}

/**
 * @internal The segments that may be deleted. The last never is, since it is live or its name
 * records the position.
 */
export class ClosedSegments {
  private closed: Measured[] = [];
  private stored: StoredLog | undefined;
  private staleAt = 0;

  constructor(
    private readonly log: string,
    private readonly retention: Retention,
  ) {}

  /** Takes note of a segment that has just been closed or compressed. */
  update({ start, end }: ClosedSegment): void {
    const index = this.closed.findLastIndex(({ segment }) => segment.first <= start);
    // Any side files that it has are found, as orphans, by a later listing.
    const measured = this.measure({ first: start, sides: [] }, end);
    if (this.closed[index]?.segment.first === start) this.closed[index] = measured;
    else if (index === this.closed.length - 1) this.closed.push(measured);
  }

  /**
   * Deletes from the oldest on, and no further than a failure. Segments in `shrinking` wait to be
   * compressed, and count for nothing until their size is known.
   */
  expire({
    dryRun = false,
    shrinking,
  }: {
    dryRun?: boolean;
    shrinking?: ReadonlySet<number>;
  }): Pruning {
    if (this.closed.length <= FEW_SEGMENTS || performance.now() >= this.staleAt) this.list();
    const { log, closed } = this;
    const count = this.countExpired(shrinking);
    const msToNext = (closed[count]?.closedAt ?? Infinity) + this.retention.keepMs - Date.now();
    const expired = closed.slice(0, count);
    // With `keep: 0`, only the live segment's name still tells the position.
    if (count > 0 && !dryRun) syncFolderOf(log);

    let [done, heldBy] = [0, undefined as PruneResult['heldBy']];
    for (const { segment } of expired) {
      if (isOwed(log, segment.first)) heldBy = 'onRotate';
      // A commit that is not finished rests on the segments staying as they are.
      else if (this.stored!.commit !== undefined) heldBy = 'lock';
      else if (!dryRun && !removeUnlessInUse(log, segment)) heldBy = 'lock';
      if (heldBy) break;
      closed.shift();
      done++;
    }
    if (done > 0 && !dryRun) removeSideFiles(this.stored!.orphans.splice(0));
    const described = expired.map((entry) => entry.described);
    return {
      removed: described.slice(0, done),
      held: described.slice(done),
      ...(heldBy && { heldBy }),
      msToNext,
    };
  }

  private list(): void {
    const started = performance.now();
    const { segments } = (this.stored = readLog(this.log));
    this.closed = segments
      .slice(0, -1)
      .map((segment, k) => this.measure(segment, segments[k + 1]!.first));
    this.staleAt = started + REUSE * (performance.now() - started);
  }

  private measure(segment: Segment, end: number): Measured {
    const [plain, compressed] = formsOf(segmentPath(this.log, segment.first));
    const look = (file: string): Stats | undefined => statSync(file, { throwIfNoEntry: false });
    // A plain file that has gone since the listing was compressed.
    const whilePlain = segment.compressed === undefined ? look(plain) : undefined;
    const file = whilePlain ? plain : compressed;
    const { size = 0, mtimeMs = Date.now() } = whilePlain ?? look(file) ?? {};
    return {
      segment,
      described: { file, start: segment.first, end, bytes: size },
      closedAt: mtimeMs,
    };
  }

  private countExpired(shrinking: ReadonlySet<number> | undefined): number {
    const { closed } = this;
    const { keep, keepMs, keepBytes } = this.retention;
    const weightOf = ({ segment, described }: Measured): number => {
      const isBeingCompressed = segment.plain !== undefined && hasSide(segment, 'temporary');
      return isBeingCompressed || shrinking?.has(segment.first) ? 0 : described.bytes;
    };
    let bytes = keepBytes === Infinity ? 0 : closed.reduce((sum, one) => sum + weightOf(one), 0);
    const now = Date.now();
    let count = 0;
    for (const one of closed) {
      if (closed.length - count <= keep && bytes <= keepBytes && now - one.closedAt < keepMs) break;
      bytes -= weightOf(one);
      count++;
    }
    return count;
  }
}

function removeUnlessInUse(log: string, segment: Segment): boolean {
  try {
    removeSegment(log, segment);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_LOCKED' || isBusy(error)) return false;
    throw error;
  }
}
