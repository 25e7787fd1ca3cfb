// Creates many logs in one folder. None gets its final name until all are complete.
import { constants, existsSync, mkdirSync } from 'node:fs';
import { CborseekError, codeOf } from '../core/errors';
import { atExit } from '../core/exit';
import { removeFolder } from '../files/files';
import { makeFolderOf, syncFolderOf } from '../files/folder';
import { lockFile, lockIfPresent, type LockedFile } from '../files/lock';
import { absolutePath, inFolder } from '../files/paths';
import { PRIVATE_MODE, type Permissions } from '../files/permissions';
import { refuseExisting, moveFinishedFile } from './atomic-file';
import { KnownFolders } from './folder';
import { refuseToHideSegments } from './lock';
import { batchPath } from './names';

/** The caller must `close` it, whether or not it was committed. */
export class Batch {
  private readonly folder: string;
  private readonly staging: string;
  private readonly lock: LockedFile;
  private readonly entries: string[] = [];
  private readonly known = new KnownFolders();
  private readonly cancelExit: () => void;

  /**
   * `within` is the permissions of the records' source. They cap those of a log that replaces
   * another.
   */
  constructor(
    folder: string,
    private readonly replaces: boolean,
    private readonly within: Permissions | undefined,
  ) {
    this.folder = absolutePath(folder);
    this.staging = batchPath(this.folder);
    makeFolderOf(this.staging);
    removeAbandonedBatch(this.folder);
    try {
      mkdirSync(this.staging, 0o700);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      const reason = 'another split is writing to this folder';
      throw new CborseekError('ERR_LOCKED', reason, { file: folder });
    }
    this.lock = lockBatch(this.staging);
    this.cancelExit = atExit(() => removeFolder(this.staging));
  }

  /** The path at which to write the log that is to have this name in the folder. */
  add(entry: string): string {
    this.requireFree(entry);
    this.entries.push(entry);
    return inFolder(this.staging, entry);
  }

  /** Gives each log its name, and returns their paths. The logs must be sealed and synced. */
  commit(): string[] {
    for (const entry of this.entries) this.requireFree(entry);
    const paths = this.entries.map((entry) => {
      const target = inFolder(this.folder, entry);
      moveFinishedFile(inFolder(this.staging, entry), target, this.replaces, this.within);
      return target;
    });
    syncFolderOf(this.staging);
    return paths;
  }

  close(): void {
    this.cancelExit();
    this.lock.close();
    removeFolder(this.staging);
  }

  private requireFree(entry: string): void {
    const target = inFolder(this.folder, entry);
    refuseToHideSegments(target, this.known.readLog);
    if (this.replaces) lockIfPresent(target)?.close();
    else refuseExisting(target);
  }
}

/** Removes the staging folder of a killed split, and returns whether it did. */
export function removeAbandonedBatch(folder: string): boolean {
  const staging = batchPath(folder);
  if (!existsSync(staging)) return false;
  try {
    lockBatch(staging).close();
  } catch (error) {
    // The staging folder is in use, or belongs to another user.
    if (['ERR_LOCKED', 'EACCES'].includes(codeOf(error) as string)) return false;
    throw error;
  }
  removeFolder(staging);
  return true;
}

function lockBatch(staging: string): LockedFile {
  return lockFile(inFolder(staging, 'lock'), constants.O_RDWR | constants.O_CREAT, PRIVATE_MODE);
}
