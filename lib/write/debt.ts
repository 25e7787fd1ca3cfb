// A closed segment is owed to `onRotate` until a call for it has succeeded. An empty, hidden file
// beside the segment says so, which outlasts a crash and is seen by `prune`.
import { closeSync, constants } from 'node:fs';
import { openRegularFile, removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { isNamed, lockToRemove } from '../files/lock';
import { hiddenBeside } from '../files/paths';
import { segmentPath, type Segment } from '../files/segments';

/** The right to make the call for one segment, which a writer that has closed may still hold. */
export interface Claim {
  /** Ends the debt. If a crash undoes this, the call is only made again. */
  settle(): void;
  release(): void;
}

export function markerOf(log: string, start: number): string {
  return hiddenBeside(segmentPath(log, start), '.owed');
}

export function isOwed(log: string, { first, companions }: Segment): boolean {
  return companions.includes(markerOf(log, first));
}

/** Durable on return, so that no segment is closed without its marker. */
export function markOwed(log: string, start: number, fileMode: number | undefined): void {
  const marker = markerOf(log, start);
  closeSync(openRegularFile(marker, constants.O_RDONLY | constants.O_CREAT, fileMode));
  syncFolderOf(marker);
}

/** Nothing if the segment is owed no longer. `ERR_LOCKED` if another writer is making the call. */
export function claimDebt(log: string, start: number): Claim | undefined {
  const marker = lockToRemove(markerOf(log, start));
  if (!marker) return undefined;
  const settle = (): void => {
    // After an overwrite, a marker of this name stands for other records.
    if (isNamed(marker.descriptor, marker.path)) removeIfPresent(marker.path);
  };
  return { settle, release: () => marker.close() };
}
