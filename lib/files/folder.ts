// A file's name is durable only once its folder has been synced.
import { closeSync, existsSync, fsync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../core/errors';

/**
 * The folder of a file, held open until it is synced. By then it may have been renamed, or no
 * descriptor may be free.
 */
export class UnsyncedFolder {
  private descriptor: number | undefined;

  constructor(file: string) {
    // Windows has no such call.
    if (process.platform === 'win32') return;
    unlessUnsupported(() => (this.descriptor = openSync(dirname(file), 'r')));
  }

  /** Does nothing the second time. */
  sync(): void {
    const { descriptor } = this;
    if (descriptor !== undefined) unlessUnsupported(() => fsyncSync(descriptor));
    this.close();
  }

  /** Syncs the folder off the event loop. */
  async syncAsync(): Promise<void> {
    if (this.descriptor === undefined) return;
    await promisify(fsync)(this.descriptor).catch((error: unknown) => {
      // If the folder was closed meanwhile, the caller that closed it handles any failure.
      if (this.descriptor !== undefined && !isUnsupported(error)) throw error;
    });
    this.close();
  }

  close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Makes the creation, renaming or removal of a file durable. */
export function syncFolderOf(file: string): void {
  const folder = new UnsyncedFolder(file);
  try {
    folder.sync();
  } finally {
    folder.close();
  }
}

/** Makes the folders on the way to a file, durably. */
export function makeFolderOf(file: string): void {
  const folder = dirname(file);
  if (folder === file || existsSync(folder)) return;
  makeFolderOf(folder);
  // `recursive` avoids an error if another process has just created the folder.
  mkdirSync(folder, { recursive: true });
  syncFolderOf(folder);
}

/** Some network file systems sync no folder, and a folder may be writable but not readable. */
function isUnsupported(error: unknown): boolean {
  return ['EINVAL', 'ENOTSUP', 'EACCES'].includes(codeOf(error) as string);
}

function unlessUnsupported(action: () => unknown): void {
  try {
    action();
  } catch (error) {
    if (!isUnsupported(error)) throw error;
  }
}
