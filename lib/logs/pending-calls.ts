// A closed segment is owed to `onRotate` until a call for it has succeeded. An empty, hidden file
// beside the segment says so, which outlasts a crash and is seen by `prune`.
import { closeSync, constants, existsSync } from 'node:fs';
import { openRegularFile, removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { isNamed, lockToRemove } from '../files/lock';
import { segmentPath, sidePath } from './names';

/** The right to make the call for one segment, which a writer that has closed may still hold. */
export interface Claim {
  /** Marks the call as made. If a crash undoes this, the call is only made again. */
  settle(): void;
  release(): void;
}

export function pendingCallPath(log: string, start: number): string {
  return sidePath(segmentPath(log, start), 'pendingCall');
}

export function isOwed(log: string, start: number): boolean {
  return existsSync(pendingCallPath(log, start));
}

/** Durable on return, so that no segment is closed without its pending call. */
export function markOwed(log: string, starts: readonly number[], mode: number | undefined): void {
  for (const start of starts)
    closeSync(
      openRegularFile(pendingCallPath(log, start), constants.O_RDONLY | constants.O_CREAT, mode),
    );
  if (starts.length > 0) syncFolderOf(log);
}

/** Nothing if the segment is owed no longer. `ERR_LOCKED` if another writer is making the call. */
export function claimPendingCall(log: string, start: number): Claim | undefined {
  const mark = lockToRemove(pendingCallPath(log, start));
  if (!mark) return undefined;
  const settle = (): void => {
    // After an overwrite, a file of this name stands for other records.
    if (isNamed(mark.descriptor, mark.path)) removeIfPresent(mark.path);
  };
  return { settle, release: () => mark.close() };
}
