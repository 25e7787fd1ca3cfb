// Files that appear whole or not at all: a temporary name, a sync, a rename and a sync of the folder.
import {
  constants,
  existsSync,
  fstatSync,
  fsync,
  fsyncSync,
  linkSync,
  lstatSync,
  realpathSync,
  renameSync,
} from 'node:fs';
import { promisify } from 'node:util';
import { CborseekError, codeOf } from '../core/errors';
import { atExit } from '../core/exit';
import { removeIfPresent, withFile } from '../files/files';
import { blamingOutput, namingFile, alreadyExists, explainBusy } from '../files/system-errors';
import { syncFolderOf } from '../files/folder';
import { isNamed, lockFile, lockIfPresent, lockToRemove, type LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import {
  ANY_MODE,
  DEFAULT_MODE,
  givePermissions,
  modeWithin,
  narrowed,
  permissionsOf,
  PRIVATE_MODE,
  type Model,
  type Permissions,
} from '../files/permissions';
import { setAsidePath, sidePath, type SetAside } from './names';

const WINDOWS = process.platform === 'win32';
const SYNC_MS = 30;
export const CREATE_NEW = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL;

export interface AtomicOptions {
  /**
   * What to do about a file of that name: by default, throw `EEXIST`. `true` replaces it unless a
   * writer has it open. A caller who rewrites it passes its lock, and gets `ERR_FILE_CHANGED` if
   * another program moves, deletes or writes it before the commit.
   */
  replace?: boolean | LockedFile | undefined;
  /** The file whose owner, group, mode and ACL the new one gets; by default, the one it replaces. */
  like?: Model | undefined;
  /** The file that the data comes from. The new file admits nobody whom that file excludes. */
  within?: Model | undefined;
  /** The new file's exact mode, whatever the umask and the other files say. */
  fileMode?: number | undefined;
  /** Gets a failure that comes after the file has its name. By default that is a process warning. */
  onSetback?: ((error: Error) => void) | undefined;
  /**
   * Is called at the commit. If it returns a name, the file takes that name and replaces nothing.
   */
  divert?: (() => string | undefined) | undefined;
}

/** An `onSetback` that throws, for callers whose next step is safe only if the file is durable. */
export function rethrow(error: Error): never {
  throw error;
}

/** A file under a temporary name. The caller must `close` it, whether or not it was committed. */
export class PendingFile {
  /** The new file, open for reading and writing. Its `path` is the temporary name. */
  readonly file: LockedFile;
  private readonly target: string;
  private readonly replaced: LockedFile | undefined;
  /** The state of the file that is being rewritten, if one is. */
  private readonly version: string | undefined;
  private readonly cancelExit: () => void;
  private committed = false;

  constructor(
    private readonly path: string,
    private readonly options: AtomicOptions = {},
  ) {
    const { replace } = options;
    if (!replace) refuseExisting(path);
    this.replaced = replace === true ? lockIfPresent(path) : replace || undefined;
    try {
      if (typeof replace === 'object') {
        this.version = versionOf(replace);
        this.requireUnchanged(replace, path);
      }
      // A symbolic link keeps pointing at the new file.
      this.target = this.replaced ? realpathSync.native(path) : absolutePath(path);
      this.file = this.create(sidePath(this.target, 'temporary'));
    } catch (error) {
      this.releaseReplaced();
      throw error;
    }
    this.cancelExit = atExit(() => removeIfPresent(this.file.path));
    this.file.removeIfAbandoned(true);
  }

  /** Syncs the file and gives it its name. It stays open and locked. If this throws, nothing has changed. */
  commit(): void {
    fsyncSync(this.file.descriptor);
    const { replaced, target } = this;
    const elsewhere = this.options.divert?.();
    if (elsewhere !== undefined) {
      linkUnlessTaken(this.file.path, elsewhere);
      return this.finish(elsewhere);
    }
    // The old file must still exist only if it is being rewritten.
    if (replaced && (this.version !== undefined || existsSync(target))) {
      this.requireUnchanged(replaced, target);
      renameOver(this.file.path, target, replaced);
    } else {
      linkUnlessTaken(this.file.path, target);
    }
    this.finish(target);
  }

  /** Removes the file unless it was committed. */
  close(): void {
    this.cancelExit();
    try {
      if (!this.committed) removeIfPresent(this.file.path);
    } finally {
      this.releaseReplaced();
      this.file.close();
    }
  }

  private finish(name: string): void {
    const { onSetback = (error) => process.emitWarning(error) } = this.options;
    this.committed = true;
    this.cancelExit();
    this.file.removeIfAbandoned(false);
    try {
      tidyAfterMove(this.file.path, name, this.file.descriptor);
      syncFolderOf(name);
    } catch (error) {
      onSetback(namingFile(error, name));
    } finally {
      this.releaseReplaced();
    }
  }

  private create(path: string): LockedFile {
    const { like = this.replaced?.descriptor, within, fileMode } = this.options;
    const widest = within === undefined ? ANY_MODE : modeWithin(permissionsOf(within));
    const model = like === undefined ? undefined : permissionsOf(like);
    removeAbandoned(path, this.replaced);
    if (!model && fileMode === undefined)
      return createTemporary(path, DEFAULT_MODE & widest, this.path);

    const file = createTemporary(path, PRIVATE_MODE, this.path);
    givePermissions(file.descriptor, model && narrowed(model, widest), fileMode);
    return file;
  }

  /** Our lock does not stop logrotate, `mv`, `rm` or `>>`. */
  private requireUnchanged(replaced: LockedFile, name: string): void {
    let change: string;
    if (!isNamed(replaced.descriptor, name)) change = 'renamed, replaced or deleted';
    else if (this.version !== undefined && this.version !== versionOf(replaced)) change = 'written';
    else return;
    const reason = `the file was ${change} by another program meanwhile, so nothing was replaced`;
    throw new CborseekError('ERR_FILE_CHANGED', reason, { file: this.path });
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
    const result = await whileSyncing(pending.file.descriptor, async () => fill(pending.file));
    pending.commit();
    return result;
  } catch (error) {
    throw blamingOutput(error, path);
  } finally {
    pending.close();
  }
}

/** Syncs in the background while `fill` runs, so that `commit` has little left to wait for. */
async function whileSyncing<T>(descriptor: number, fill: () => Promise<T>): Promise<T> {
  let synced = Promise.resolve();
  let isIdle = true;
  const sync = (): Promise<void> => (synced = synced.then(() => promisify(fsync)(descriptor)));
  const timer = setInterval(() => {
    if (!isIdle) return;
    isIdle = false;
    // A failure surfaces at the end, when `synced` is awaited.
    sync().then(
      () => (isIdle = true),
      () => undefined,
    );
  }, SYNC_MS);
  try {
    const result = await fill().finally(() => clearInterval(timer));
    await sync();
    return result;
  } finally {
    await synced.catch(() => undefined);
  }
}

/** A name for bytes that are set aside, which no file has yet. */
export function freeSetAsidePath(file: string, role: SetAside, number: number): string {
  for (let copy = 1; ; copy++) {
    const path = setAsidePath(file, role, number, copy);
    if (!lstatSync(path, { throwIfNoEntry: false })) return path;
  }
}

/** Commits a file that was written and synced elsewhere. The caller syncs the folder. */
export function moveFinishedFile(
  from: string,
  path: string,
  replaces: boolean,
  within: Permissions | undefined,
): void {
  const replaced = replaces ? lockIfPresent(path) : undefined;
  try {
    withFile(from, (descriptor) => {
      const target = replaced ? realpathSync.native(path) : path;
      if (replaced) {
        const widest = within ? modeWithin(within) : ANY_MODE;
        givePermissions(descriptor, narrowed(permissionsOf(replaced.descriptor), widest));
        renameOver(from, target, replaced);
      } else {
        linkUnlessTaken(from, target);
      }
      tidyAfterMove(from, target, descriptor);
    });
  } finally {
    replaced?.close();
  }
}

export function refuseExisting(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) throw alreadyExists(path);
}

/** Removes a temporary file that a crash left, or throws `ERR_LOCKED` if it is still in use. */
export function removeAbandoned(path: string, replaced?: LockedFile): void {
  // A crash after `linkUnlessTaken` leaves one file with both names, whose lock we hold.
  if (replaced && isNamed(replaced.descriptor, path)) return removeIfPresent(path);
  const abandoned = lockToRemove(path);
  try {
    if (abandoned) removeIfPresent(path);
  } finally {
    abandoned?.close();
  }
}

/** A missing or read-only folder is reported by `name`, which the caller knows. */
function createTemporary(path: string, mode: number, name: string): LockedFile {
  try {
    return lockFile(path, CREATE_NEW, mode);
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.path !== path) throw error;
    throw Object.assign(failure, { path: name, message: failure.message.replace(path, name) });
  }
}

/** Differs once anything has written to the file. */
function versionOf({ descriptor }: LockedFile): string {
  const { size, mtimeNs } = fstatSync(descriptor, { bigint: true });
  return `${size} ${mtimeNs}`;
}

function renameOver(from: string, target: string, replaced: LockedFile): void {
  // Remove the old side files first, so that they are never mistaken for the new file's.
  removeIfPresent(sidePath(target, 'checkpoint'));
  removeIfPresent(sidePath(target, 'stripes'));
  // Windows replaces no file that is open, even by us.
  if (WINDOWS) replaced.close();
  try {
    renameSync(from, target);
  } catch (error) {
    if (WINDOWS || codeOf(error) !== 'EBUSY') throw explainBusy(error, target);
    const reason =
      'this file is a mount point, so it cannot be replaced; mount its folder, or choose another name';
    throw new CborseekError('ERR_BUSY', reason, { file: replaced.path }, { cause: error });
  }
}

/** Unlike `rename`, `link` refuses a name that was taken meanwhile. */
function linkUnlessTaken(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Either it was taken, or this file system has no hard links.
    refuseExisting(to);
    renameSync(from, to);
  }
}

function tidyAfterMove(from: string, to: string, descriptor: number): void {
  if (isNamed(descriptor, from)) removeIfPresent(from);
  // Any marker at this name belonged to an earlier file.
  removeIfPresent(sidePath(to, 'marker'));
}
