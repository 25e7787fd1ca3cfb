// Files that appear whole or not at all: a temporary name, a sync, a rename and a sync of the folder.
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CborseekError, codeOf } from '../errors';
import { isNamed, lockFile, lockIfPresent, type LockedFile } from './lock';

const WINDOWS = process.platform === 'win32';
export const CREATE_NEW = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL;

export interface AtomicOptions {
  /**
   * What to do about a file of that name: by default, throw `EEXIST`. `true` replaces it unless a
   * writer has it open. A caller who has locked it already passes that lock.
   */
  replace?: boolean | LockedFile;
  /** The file whose permissions and owner the new one gets; by default, the one it replaces. */
  like?: string;
}

/** A file under a temporary name. The caller must `close` it, whether or not it was committed. */
export class PendingFile {
  /** The new file, open for reading and writing. Its `path` is the temporary name. */
  readonly file: LockedFile;
  private readonly target: string;
  private readonly replaced: LockedFile | undefined;
  private committed = false;

  constructor(
    path: string,
    private readonly options: AtomicOptions = {},
  ) {
    const { replace } = options;
    if (!replace) refuseExisting(path);
    this.replaced = replace === true ? lockIfPresent(path) : replace || undefined;
    try {
      // A symbolic link keeps pointing at the new file.
      this.target = this.replaced ? realpathSync(path) : path;
      const model = options.like
        ? statSync(options.like)
        : this.replaced && fstatSync(this.replaced.descriptor);
      removeAbandoned(temporaryPath(this.target), this.replaced);
      this.file = createTemporary(this.target, model);
    } catch (error) {
      this.releaseReplaced();
      throw error;
    }
  }

  /** Syncs the file and gives it its name. It stays open and locked. */
  commit(): void {
    fsyncSync(this.file.descriptor);
    if (this.replaced) this.renameOver(this.replaced);
    else renameUnlessTaken(this.file.path, this.target);
    this.committed = true;
    this.releaseReplaced();
    syncFolderOf(this.target);
  }

  /** Removes the file unless it was committed. */
  close(): void {
    try {
      if (!this.committed) rmSync(this.file.path, { force: true });
    } finally {
      this.releaseReplaced();
      this.file.close();
    }
  }

  private renameOver(replaced: LockedFile): void {
    // Windows replaces no file that is open, even by us.
    if (WINDOWS) replaced.close();
    try {
      renameSync(this.file.path, this.target);
    } catch (error) {
      throw explainBusy(error, this.target);
    }
  }

  private releaseReplaced(): void {
    if (this.options.replace === true) this.replaced?.close();
  }
}

/** Makes `path` from what `fill` writes to the descriptor. If that throws, nothing has changed. */
export async function writeAtomically<T>(
  path: string,
  options: AtomicOptions,
  fill: (file: LockedFile) => T | Promise<T>,
): Promise<T> {
  const pending = new PendingFile(path, options);
  try {
    const result = await fill(pending.file);
    // Off the event loop, which leaves `commit` little to wait for.
    await promisify(fsync)(pending.file.descriptor);
    pending.commit();
    return result;
  } finally {
    pending.close();
  }
}

/** Makes the creation, renaming or removal of a file durable. Windows has no such call. */
export function syncFolderOf(path: string): void {
  if (WINDOWS) return;
  let folder: number | undefined;
  try {
    folder = openSync(dirname(path), 'r');
    fsyncSync(folder);
  } catch (error) {
    // Nor have some network file systems, and a folder may be writable but not readable.
    if (!['EINVAL', 'ENOTSUP', 'EACCES'].includes(codeOf(error) as string)) throw error;
  } finally {
    if (folder !== undefined) closeSync(folder);
  }
}

/** Windows refuses to cut, replace or delete a file that a reader has mapped. */
export function isBusy(error: unknown): boolean {
  return WINDOWS && ['EPERM', 'EBUSY', 'UNKNOWN'].includes(codeOf(error) as string);
}

/** `ERR_BUSY` in place of such a refusal, and any other error as it is. */
export function explainBusy(error: unknown, file: string): unknown {
  if (!isBusy(error)) return error;
  const reason = 'a reader has this file open; close it and try again';
  return new CborseekError('ERR_BUSY', reason, { file }, { cause: error });
}

/** The error that Node gives for a file that is in the way. */
export function alreadyExists(path: string): Error {
  const message = `EEXIST: file already exists, open '${path}'`;
  return Object.assign(new Error(message), { code: 'EEXIST', syscall: 'open', path });
}

/** Hidden from globs, and always the same, so that the next attempt clears what a crash left. */
export function temporaryPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.tmp`);
}

function refuseExisting(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) throw alreadyExists(path);
}

function removeAbandoned(path: string, replaced: LockedFile | undefined): void {
  // A crash within `renameUnlessTaken` leaves one file with both names, whose lock we hold.
  if (replaced && isNamed(replaced.descriptor, path)) return rmSync(path);
  const abandoned = lockIfPresent(path);
  try {
    if (abandoned) rmSync(path);
  } finally {
    abandoned?.close();
  }
}

function createTemporary(target: string, model: Stats | undefined): LockedFile {
  const path = temporaryPath(target);
  // A missing or read-only folder is reported by the name that the caller knows.
  let file: LockedFile;
  try {
    file = lockFile(path, CREATE_NEW);
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.path !== path) throw error;
    throw Object.assign(failure, { path: target, message: failure.message.replace(path, target) });
  }
  if (model) copyPermissions(model, file.descriptor);
  return file;
}

function copyPermissions({ mode, uid, gid }: Stats, descriptor: number): void {
  try {
    fchmodSync(descriptor, mode & 0o777);
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have no permissions.
  }
}

/** Unlike `rename`, `link` refuses a name that was taken meanwhile. */
function renameUnlessTaken(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Either it was taken, or this file system has no hard links.
    refuseExisting(to);
    return renameSync(from, to);
  }
  rmSync(from);
}
