// Whatever changes a file holds its lock. Readers take none. A lock ends with its process or worker.
import { closeSync, constants, fstatSync, fsyncSync, statSync } from 'node:fs';
import { CborseekError, codeOf } from '../core/errors';
import { core } from '../core/addon';
import { openRegularFile, removeIfPresent } from './files';

/** An open file that no other writer has. Closing twice is harmless. */
export interface LockedFile {
  readonly path: string;
  readonly descriptor: number;
  /** Whether the file is to be deleted if this thread is terminated before it is closed. */
  removeIfAbandoned(remove: boolean): void;
  close(): void;
}

/** Opens and locks a file, or throws `ERR_LOCKED` at once. */
export function lockFile(
  path: string,
  flags: number = constants.O_RDWR,
  mode?: number,
): LockedFile {
  requireSyncing(path);
  for (;;) {
    const descriptor = openRegularFile(path, flags, mode);
    let lock: Native.Lock | undefined;
    try {
      lock = core.lockFile(descriptor, path);
      if (!lock)
        throw new CborseekError('ERR_LOCKED', 'another writer has this file open', { file: path });
      // The last holder may have replaced or removed the file between our opening and our locking.
      if (isNamed(descriptor, path)) return unlockingOnClose(path, descriptor, lock);
    } catch (error) {
      release(descriptor, lock);
      // A file that we made would be in the way of the next try.
      if (flags & constants.O_EXCL && codeOf(error) !== 'ERR_LOCKED') removeIfPresent(path);
      throw error;
    }
    release(descriptor, lock);
  }
}

/** Like {@link lockFile}, but returns `undefined` if the file does not exist. */
export function lockIfPresent(path: string, flags?: number): LockedFile | undefined {
  try {
    return lockFile(path, flags);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Locks a file that is to be removed. Removal needs no write access, but NFS needs it to lock. */
export function lockToRemove(path: string): LockedFile | undefined {
  try {
    return lockIfPresent(path);
  } catch (error) {
    if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
    return lockIfPresent(path, constants.O_RDONLY);
  }
}

/** Whether `path` now leads to that open file. */
export function isNamed(descriptor: number, path: string): boolean {
  const opened = fstatSync(descriptor, { bigint: true });
  const named = statSync(path, { bigint: true, throwIfNoEntry: false });
  return named?.ino === opened.ino && named.dev === opened.dev;
}

/** Node's permission model forbids `fsync`, which is better known before anything is written. */
function requireSyncing(file: string): void {
  if (process.permission === undefined) return;
  try {
    fsyncSync(2 ** 31 - 1);
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_ACCESS_DENIED') return;
    const reason = "Node's permission model forbids fsync, so no file can be written safely";
    throw new CborseekError('ERR_UNSUPPORTED', reason, { file }, { cause });
  }
}

function unlockingOnClose(path: string, descriptor: number, lock: Native.Lock): LockedFile {
  let isOpen = true;
  const close = (): void => {
    if (!isOpen) return;
    isOpen = false;
    release(descriptor, lock);
  };
  const removeIfAbandoned = (remove: boolean): void =>
    core.removeIfAbandoned(lock, remove ? path : '');
  return { path, descriptor, removeIfAbandoned, close };
}

function release(descriptor: number, lock: Native.Lock | undefined): void {
  if (lock) core.unlockFile(lock);
  closeSync(descriptor);
}
