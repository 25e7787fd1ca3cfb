// A closed segment is owed to `onRotate` until a call for it has succeeded. An empty, hidden file
// beside the segment says so, which outlasts a crash and is seen by `prune`.
import { closeSync, constants, existsSync } from 'node:fs';
import { openRegularFile, removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { isNamed, lockToRemove } from '../files/lock';
import { segmentPath, sidePath } from './names';

/** The right to make the call for one segment, which a writer that has closed may still hold. */
export interface Claim {
  /** Ends the debt. If a crash undoes this, the call is only made again. */
  settle(): void;
  release(): void;
}

export function debtPath(log: string, start: number): string {
  return sidePath(segmentPath(log, start), 'debt');
}

export function isOwed(log: string, start: number): boolean {
  return existsSync(debtPath(log, start));
}

/** Durable on return, so that no segment is closed without its debt. */
export function markOwed(log: string, starts: readonly number[], mode: number | undefined): void {
  for (const start of starts)
    closeSync(openRegularFile(debtPath(log, start), constants.O_RDONLY | constants.O_CREAT, mode));
  if (starts.length > 0) syncFolderOf(log);
}

/** Nothing if the segment is owed no longer. `ERR_LOCKED` if another writer is making the call. */
export function claimDebt(log: string, start: number): Claim | undefined {
  const debt = lockToRemove(debtPath(log, start));
  if (!debt) return undefined;
  const settle = (): void => {
    // After an overwrite, a file of this name stands for other records.
    if (isNamed(debt.descriptor, debt.path)) removeIfPresent(debt.path);
  };
  return { settle, release: () => debt.close() };
}
