// Deletes the files of a log.
import { removeIfPresent } from '../files/files';
import { lockToRemove } from '../files/lock';
import { formsOf, segmentPath, sidePath, type Role } from './names';
import type { Segment, SideFile } from './stored';

/**
 * The side files that stay: a person must judge damaged and partial copies, and the lock and
 * staging folder belong to the whole log.
 */
const KEPT: readonly Role[] = ['damaged', 'partial', 'lock', 'staging'];

export function removeSideFiles(sides: readonly SideFile[]): void {
  for (const { path, role } of sides) if (!KEPT.includes(role)) removeIfPresent(path);
}

/** Removes both forms and the side files. The lock keeps a compression or an erasure from bringing it back. */
export function removeSegment(log: string, { first, sides }: Segment): void {
  const [plain, compressed] = formsOf(segmentPath(log, first));
  const lock = lockToRemove(plain) ?? lockToRemove(compressed);
  try {
    // The segment last, so that a crash leaves no side file without it.
    removeSideFiles(sides);
    for (const file of [compressed, plain]) removeIfPresent(file);
  } finally {
    lock?.close();
  }
}

/** Removes a log that was written without rotation. */
export function removeWholeFile(log: string): void {
  const lock = lockToRemove(log);
  try {
    for (const role of ['checkpoint', 'stripes', 'marker'] as const)
      removeIfPresent(sidePath(log, role));
    removeIfPresent(log);
  } finally {
    lock?.close();
  }
}
