import { constants, existsSync, fstatSync, fsync, fsyncSync } from 'node:fs';
import { promisify } from 'node:util';
import { removeIfPresent, writeSome } from '../files/files';
import { namingFile } from '../files/system-errors';
import { makeFolderOf, UnsyncedFolder } from '../files/folder';
import { isNamed, type LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import {
  DEFAULT_MODE,
  givePermissions,
  modeWithin,
  permissionsOf,
  PRIVATE_MODE,
  type Permissions,
} from '../files/permissions';
import { Frame } from '../codec/frame';
import { CborseekError, codeOf } from '../core/errors';
import { core } from '../core/addon';
import { CREATE_NEW, PendingFile, rethrow } from '../logs/atomic-file';
import { Guard } from '../logs/guard';
import { lockLog } from '../logs/lock';
import { Checkpoint } from './checkpoint';
import type { FileSettings, Mode } from './options';
import type { Sink, SinkOwner } from './sink';
import { cut, cutTail, damageOf, setAside, writeFrame } from './tail';

// If another program truncates the file just before a write, `O_APPEND` leaves no hole. Windows does
// not let such a descriptor cut the file.
const APPEND = process.platform === 'win32' ? 0 : constants.O_APPEND;

/**
 * Tells the user about a side file. It runs once the state is consistent, since the callback may
 * use the writer.
 */
type Notice = () => void;

export interface FileOwner extends SinkOwner {
  /** Reports that the file, which held `length` records, has lost some of them. */
  goOnFrom?(length: number): void;
}

/** One locked file, and the index of what it holds. */
export class LogFile implements Sink {
  readonly bytesLeft = Infinity;
  readonly itemsLeft = Infinity;
  length = 0;
  /** The end of the records that the builder has taken. */
  dataEnd = 0;
  private readonly name: string;
  private file!: LockedFile;
  private folder!: UnsyncedFolder;
  private builder!: Native.Builder;
  /** Absent for a file that nobody can read before it is sealed. */
  private checkpoint: Checkpoint | undefined;
  /** Whether maps are written as records of the builder's dictionary. */
  private packs = false;
  /** How much of a batch whose writing failed is in the file. Followers may have read it, so it stays. */
  private partial = 0;
  private sealed = false;
  private isClosed = false;
  /** The end of the records when it was last synced on this thread. */
  private syncedEnd = 0;
  /** The size of a frame that is still on the file, since no checkpoint could take over from it. */
  private oldFrameBytes = 0;
  private guard: Guard | undefined;
  /** A failure after which the file's content is in doubt. Every later call throws it. */
  private fatal: Error | undefined;

  /**
   * Takes over `file`, whatever it holds, and closes it if that fails. One that has no owner to tell
   * is not made again when it is deleted.
   */
  constructor(
    file: LockedFile,
    private readonly settings: FileSettings,
    private readonly owner?: FileOwner,
  ) {
    this.name = absolutePath(file.path);
    const tell = this.takeOver(file);
    try {
      tell?.();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  static open(
    path: string,
    mode: Mode,
    settings: FileSettings,
    owner: FileOwner,
    model?: Permissions,
  ): LogFile {
    const file = openLocked(path, mode, settings, model);
    try {
      return new LogFile(file, settings, owner);
    } catch (error) {
      if (mode === 'create') removeIfPresent(path);
      throw error;
    }
  }

  /**
   * Hides later writes behind a guard. The checkpoint is left unchanged, so that they can be
   * undone.
   */
  hideNewRecords(): Guard {
    return (this.guard = new Guard(this.file, this.dataEnd));
  }

  /** Call this after the guard has been committed. It makes the commit durable. */
  showNewRecords(): void {
    this.guard = undefined;
    this.checkpoint?.reach(this.dataEnd);
    this.sync();
  }

  permissions(): Permissions {
    return permissionsOf(this.file.descriptor);
  }

  /** logrotate's `copytruncate`, a shell's `>` and `rm` take no lock. The log goes on from what they leave. */
  catchUp(): void {
    this.requireSound();
    const { descriptor } = this.file;
    const { size, nlink } = fstatSync(descriptor);
    // Some file systems count no links at all.
    if (nlink === 0 && this.owner && !isNamed(descriptor, this.name))
      return this.startAgain(this.owner);
    if (this.sealed || size === this.dataEnd + this.partial + this.oldFrameBytes) return;
    const { length } = this;
    const tell = this.takeStock(this.file);
    if (this.length < length) this.owner?.goOnFrom?.(length);
    tell?.();
  }

  write(plain: Uint8Array): void {
    this.cutOldFrame();
    const items = this.packs ? new Uint8Array(core.packRecords(this.builder, plain)) : plain;
    if (this.guard && !this.guard.isPlaced) this.partial = this.guard.place(items);
    while (this.partial < items.length)
      this.partial += writeSome(this.file, items, this.partial, this.dataEnd + this.partial);
    this.orNeverAgain(() => (this.length = core.addItems(this.builder, items)));
    this.dataEnd += items.length;
    this.partial = 0;
    if (!this.guard) this.checkpoint?.reach(this.dataEnd);
  }

  retract(): void {
    if (this.partial === 0) return;
    this.partial = 0;
    try {
      cut(this.file, this.dataEnd);
    } catch {
      // The next write finds a torn tail.
    }
  }

  noteFlush(): void {
    this.checkpoint?.saveUnlessRecent();
  }

  sync(): void {
    this.syncData();
    this.checkpoint?.save();
  }

  /** A rotation or a close may take the descriptor away meanwhile, once it has synced the file itself. */
  async syncAsync(): Promise<void> {
    this.requireSound();
    const { file, folder, dataEnd } = this;
    const isOurs = (): boolean => !this.isClosed && this.file === file;
    try {
      await promisify(fsync)(file.descriptor);
      if (isOurs()) await folder.syncAsync();
    } catch (error) {
      if (isOurs() || codeOf(error) !== 'EBADF')
        throw (this.fatal ??= namingFile(error, file.path));
    }
    this.requireSound();
    if (isOurs() || (this.file === file && this.syncedEnd >= dataEnd)) return;
    const reason = 'the file was closed or deleted before its records were synced';
    throw new CborseekError(this.isClosed ? 'ERR_CLOSED' : 'ERR_FILE_CHANGED', reason, {
      file: this.name,
    });
  }

  /** Unless `isFinal`, stripes may stay in their side file, for the next writer to go on from. */
  seal(isFinal = false): void {
    // A frame that is still there describes every record.
    if (this.sealed || this.oldFrameBytes > 0) return;
    this.syncData();
    const frame = new Frame(this.builder, !isFinal && this.checkpoint?.keepsStripes);
    if (frame.size > 0) {
      writeFrame(this.file, this.dataEnd, frame);
      this.syncData();
    }
    this.checkpoint?.remove(frame.staysOutside);
    this.sealed = true;
  }

  /** Undoes `seal`, so that more records can follow. The next write removes the frame. */
  unseal(): void {
    this.sealed = false;
    this.oldFrameBytes = fstatSync(this.file.descriptor).size - this.dataEnd;
  }

  close(): void {
    this.isClosed = true;
    this.checkpoint?.close();
    core.freeBuilder(this.builder);
    this.folder.close();
    this.file.close();
  }

  private cutOldFrame(): void {
    if (this.oldFrameBytes === 0) return;
    this.startCheckpoint(this.file, this.builder, this.dataEnd);
    this.checkpoint?.sync();
    if (this.checkpoint?.obstacle) throw this.checkpoint.obstacle;
    this.oldFrameBytes = 0;
    cut(this.file, this.dataEnd);
  }

  private syncData(): void {
    this.orNeverAgain(() => {
      fsyncSync(this.file.descriptor);
      this.folder.sync();
    });
    this.syncedEnd = this.dataEnd;
  }

  private startCheckpoint(file: LockedFile, builder: Native.Builder, dataEnd: number): void {
    this.checkpoint?.close();
    if (this.owner)
      this.checkpoint = new Checkpoint({ ...file, path: this.name }, builder, dataEnd);
  }

  private takeOver(file: LockedFile): Notice | undefined {
    let folder: UnsyncedFolder | undefined;
    try {
      folder = new UnsyncedFolder(this.name);
      const notice = this.takeStock(file);
      this.file = file;
      this.folder = folder;
      return notice;
    } catch (error) {
      folder?.close();
      file.close();
      throw error;
    }
  }

  private takeStock(file: LockedFile): Notice | undefined {
    const { settings, builder: stale } = this;
    // The checkpoint describes what the file held before.
    this.checkpoint?.abandon();
    const survey = core.surveyLog(file.descriptor, file.path, settings.index);
    const damage = damageOf(file, survey, settings.maxTornBytes);
    let tell: Notice | undefined;
    this.oldFrameBytes = 0;
    try {
      if (damage && settings.onDamage === 'set-aside') {
        const copy = setAside(file, survey.dataEnd);
        this.startCheckpoint(file, survey.builder, survey.dataEnd);
        tell = () => settings.onSetAside({ file: copy, cause: damage });
      } else {
        if (!damage) this.startCheckpoint(file, survey.builder, survey.dataEnd);
        const hasFrame = survey.tail === Native.Tail.Frame;
        if (hasFrame) this.checkpoint?.sync();
        const keepsFrame = hasFrame && this.checkpoint?.obstacle;
        if (keepsFrame) this.oldFrameBytes = survey.fileSize - survey.dataEnd;
        const torn = keepsFrame ? undefined : cutTail(file, survey, settings.maxTornBytes);
        tell = torn && (() => settings.onTornTail?.(torn));
      }
    } catch (error) {
      this.checkpoint?.close();
      this.checkpoint = undefined;
      core.freeBuilder(survey.builder);
      throw error;
    }
    this.builder = survey.builder;
    this.packs ||= settings.dictionary ?? survey.hasDictionary;
    this.length = survey.items;
    this.dataEnd = survey.dataEnd;
    this.partial = 0;
    this.sealed = false;
    if (stale) core.freeBuilder(stale);
    return tell;
  }

  /** Whoever deleted the file wanted it gone, so what it held is not copied back. */
  private startAgain(owner: FileOwner): void {
    const { file, folder, name, length } = this;
    const what = `the file was deleted or replaced under its writer, with ${length} records in it`;
    let tell: Notice | undefined;
    try {
      tell = this.takeOver(openLocked(name, 'append', this.settings, this.permissions()));
    } catch (cause) {
      const reason = `${what}, and no new one can be made: ${(cause as Error).message}`;
      throw new CborseekError('ERR_FILE_CHANGED', reason, { file: name }, { cause });
    }
    folder.close();
    file.close();
    if (this.length < length) owner.goOnFrom?.(length);
    const reason = `${what}; later records go to a new file`;
    owner.report(new CborseekError('ERR_FILE_CHANGED', reason, { file: name }));
    tell?.();
  }

  private requireSound(): void {
    if (this.fatal) throw this.fatal;
  }

  /**
   * Makes a failure permanent. The OS may drop pages that failed to sync, so a retry would falsely
   * succeed.
   */
  private orNeverAgain(action: () => unknown): void {
    this.requireSound();
    try {
      action();
    } catch (error) {
      throw (this.fatal = namingFile(error, this.file.path));
    }
  }
}

/** A file that has to be made gets the permissions of `model`. */
export function openLocked(
  path: string,
  mode: Mode,
  { mkdir, fileMode, within }: FileSettings,
  model: Permissions | undefined,
): LockedFile {
  if (mkdir) makeFolderOf(path);
  if (mode === 'overwrite') replaceWithEmpty(path, fileMode);
  const like = model && !existsSync(path) ? model : undefined;
  const isDefault = like === undefined && fileMode === undefined;
  const flags = mode === 'create' ? CREATE_NEW : constants.O_RDWR | constants.O_CREAT;
  const byDefault = within && DEFAULT_MODE & modeWithin(within);
  const file = lockLog(path, flags | APPEND, isDefault ? byDefault : PRIVATE_MODE);
  if (!isDefault) givePermissions(file.descriptor, like, fileMode);
  return file;
}

/** Replaces the file with an empty one. Truncating it would break readers that have it mapped. */
function replaceWithEmpty(path: string, fileMode: number | undefined): void {
  const empty = new PendingFile(path, { replace: true, fileMode, onSetback: rethrow });
  try {
    empty.commit();
  } finally {
    empty.close();
  }
}
