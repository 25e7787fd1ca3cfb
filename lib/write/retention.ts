// Which closed segments of a log go, and their deletion. Writers and `prune` share it.
import { statSync, type Stats } from 'node:fs';
import { isBusy, temporaryPath } from '../files/atomic-file';
import { removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { lockToRemove } from '../files/lock';
import { checkpointPath } from '../files/paths';
import { COMPRESSED_SUFFIX, listSegments, segmentPath, type Segment } from '../files/segments';
import { codeOf } from '../core/errors';
import { isOwed, markerOf } from './debt';
import type { ClosedSegment, Retention } from './options';
import { isTornTailOf } from './tail';

/** A segment that is past the limits. */
export interface PrunedSegment extends ClosedSegment {
  /** Its size on the disk. */
  bytes: number;
}

/** What `prune` deleted, or with `dryRun` would have. */
export interface PruneResult {
  /** Oldest first. */
  removed: PrunedSegment[];
  /** The segments past the limits that stay, since a log never has a gap and the first of them must. */
  held: PrunedSegment[];
  /** Why it must: a call of `onRotate` is owed for it, or another program is at work on it. */
  heldBy?: 'onRotate' | 'lock';
}

/** @internal */
export interface Pruning extends PruneResult {
  /** How long until `keepMs` ends the next segment. */
  msToNext: number;
}

interface Measured {
  segment: Segment;
  described: PrunedSegment;
  age: number;
}

/**
 * @internal Deletes from the oldest on, and no further than a failure. Segments in `shrinking` wait
 * to be compressed, and count for nothing until their size is known.
 */
export function applyRetention(
  log: string,
  retention: Retention,
  { dryRun = false, shrinking }: { dryRun?: boolean; shrinking?: ReadonlySet<number> },
): Pruning {
  const closed = measureClosed(log);
  const count = countExpired(log, closed, retention, shrinking);
  // With `keep: 0`, only the live segment's name still tells the position.
  if (count > 0 && !dryRun) syncFolderOf(log);

  let [done, heldBy] = [0, undefined as PruneResult['heldBy']];
  for (const { segment } of closed.slice(0, count)) {
    if (isOwed(log, segment)) heldBy = 'onRotate';
    else if (!dryRun && !removeUnlessInUse(log, segment)) heldBy = 'lock';
    if (heldBy) break;
    done++;
  }
  const described = closed.map((entry) => entry.described);
  return {
    removed: described.slice(0, done),
    held: described.slice(done, count),
    ...(heldBy && { heldBy }),
    msToNext: retention.keepMs - (closed[count]?.age ?? -Infinity),
  };
}

/**
 * @internal Removes both forms and our side files, but not a damaged file that was set aside. The lock
 * keeps a compression that is under way from bringing the segment back.
 */
export function removeSegment(log: string, { first, companions }: Segment): void {
  const plain = segmentPath(log, first);
  const compressed = plain + COMPRESSED_SUFFIX;
  const hidden = [markerOf(log, first), temporaryPath(compressed), checkpointPath(plain)];
  const sideFiles = companions.filter((file) => hidden.includes(file) || isTornTailOf(plain, file));
  const lock = lockToRemove(plain);
  try {
    // The segment last, so that a crash leaves no side file that nothing would look for.
    for (const file of [...sideFiles, compressed, plain]) removeIfPresent(file);
  } finally {
    lock?.close();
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

/** All but the last segment, which is live or at least tells the position. */
function measureClosed(log: string): Measured[] {
  const segments = listSegments(log);
  const now = Date.now();
  return segments.slice(0, -1).map((segment, i) => {
    const plain = segmentPath(log, segment.first);
    const look = (file: string): Stats | undefined => statSync(file, { throwIfNoEntry: false });
    // A plain file that has gone since the listing was compressed.
    const whilePlain = segment.compressed === undefined ? look(plain) : undefined;
    const file = whilePlain ? plain : plain + COMPRESSED_SUFFIX;
    const { size = 0, mtimeMs = now } = whilePlain ?? look(file) ?? {};
    const described = { file, start: segment.first, end: segments[i + 1]!.first, bytes: size };
    return { segment, described, age: now - mtimeMs };
  });
}

function countExpired(
  log: string,
  closed: readonly Measured[],
  { keep, keepMs, keepBytes }: Retention,
  shrinking: ReadonlySet<number> | undefined,
): number {
  const weights = closed.map(({ segment, described }) =>
    shrinking?.has(segment.first) || isBeingCompressed(log, segment) ? 0 : described.bytes,
  );
  let bytes = weights.reduce((sum, weight) => sum + weight, 0);
  let count = 0;
  for (const { age } of closed) {
    if (closed.length - count <= keep && bytes <= keepBytes && age < keepMs) break;
    bytes -= weights[count++]!;
  }
  return count;
}

function isBeingCompressed(log: string, { first, companions }: Segment): boolean {
  return companions.includes(temporaryPath(segmentPath(log, first) + COMPRESSED_SUFFIX));
}
