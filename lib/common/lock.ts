// Whatever changes a file holds its lock. Readers take none, and the OS drops that of a dead process.
import { closeSync, constants, fstatSync, statSync } from 'node:fs';
import { CborseekError, codeOf } from '../errors';
import { core } from '../native/core';
import { openRegularFile } from './files';

/** An open file that no other writer has. Closing twice is harmless. */
export interface LockedFile {
  readonly path: string;
  readonly descriptor: number;
  close(): void;
}

/** Opens and locks a file, or throws `ERR_LOCKED` at once. */
export function lockFile(
  path: string,
  flags: number = constants.O_RDWR,
  mode?: number,
): LockedFile {
  for (;;) {
    const file = unlockingOnClose(path, openRegularFile(path, flags, mode));
    try {
      if (!core.lockFile(file.descriptor))
        throw new CborseekError('ERR_LOCKED', 'another writer has this file open', { file: path });
      // The last holder may have replaced or removed the file between our opening and our locking.
      if (isNamed(file.descriptor, path)) return file;
    } catch (error) {
      file.close();
      throw error;
    }
    file.close();
  }
}

/** As {@link lockFile}, for a file that is about to be replaced or removed and may not exist. */
export function lockIfPresent(path: string): LockedFile | undefined {
  try {
    return lockFile(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function unlockingOnClose(path: string, descriptor: number): LockedFile {
  let isOpen = true;
  const close = (): void => {
    if (!isOpen) return;
    isOpen = false;
    try {
      // Closing is not enough: a mapping made from this descriptor would keep the lock.
      core.unlockFile(descriptor);
    } finally {
      closeSync(descriptor);
    }
  };
  return { path, descriptor, close };
}

/** Whether `path` now leads to that open file. */
export function isNamed(descriptor: number, path: string): boolean {
  const opened = fstatSync(descriptor, { bigint: true });
  const named = statSync(path, { bigint: true, throwIfNoEntry: false });
  return named?.ino === opened.ino && named.dev === opened.dev;
}
