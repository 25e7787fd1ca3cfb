import { constants, fstatSync, fsync, fsyncSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { CREATE_NEW, PendingFile, syncFolderOf } from '../common/atomic-file';
import { lockFile, type LockedFile } from '../common/lock';
import { core } from '../native/core';
import type { FileSettings, Mode } from './options';
import type { Sink } from './sink';
import { cut, cutTail, writeFrame, writeSome } from './tail';

// If another program truncates the file just before a write, `O_APPEND` leaves no hole. Windows does
// not let such a descriptor cut the file.
const APPEND = process.platform === 'win32' ? 0 : constants.O_APPEND;

/** One locked file, and the index of what it holds. */
export class LogFile implements Sink {
  readonly bytesLeft = Infinity;
  readonly itemsLeft = Infinity;
  length = 0;
  /** The end of the records that the builder has taken. */
  dataEnd = 0;
  private builder!: Native.Builder;
  /** Whether maps are written as records of the builder's dictionary. */
  private packs = false;
  /** How much of a batch whose writing failed is in the file. Followers may have read it, so it stays. */
  private partial = 0;
  /** Set until the file's entry in its folder has been synced. */
  private unsyncedName: string | undefined;
  private sealed = false;
  /** A failure after which the file's content is in doubt. Every later call throws it. */
  private fatal: Error | undefined;

  /** Takes over `file`, whatever it holds, and closes it if that fails. */
  constructor(
    private readonly file: LockedFile,
    private readonly settings: FileSettings,
  ) {
    this.unsyncedName = resolve(file.path);
    try {
      this.takeStock();
    } catch (error) {
      file.close();
      throw error;
    }
  }

  static open(path: string, mode: Mode, settings: FileSettings): LogFile {
    if (mode === 'overwrite') replaceWithEmpty(path);
    const flags = mode === 'create' ? CREATE_NEW : constants.O_RDWR | constants.O_CREAT;
    return new LogFile(lockFile(path, flags | APPEND), settings);
  }

  write(plain: Uint8Array): void {
    this.catchUp();
    const items = this.packs ? new Uint8Array(core.packRecords(this.builder, plain)) : plain;
    while (this.partial < items.length)
      this.partial += writeSome(this.file, items, this.partial, this.dataEnd + this.partial);
    this.orNeverAgain(() => (this.length = core.addItems(this.builder, items)));
    this.dataEnd += items.length;
    this.partial = 0;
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

  sync(): void {
    this.orNeverAgain(() => {
      fsyncSync(this.file.descriptor);
      if (this.unsyncedName !== undefined) syncFolderOf(this.unsyncedName);
      this.unsyncedName = undefined;
    });
  }

  async syncAsync(): Promise<void> {
    try {
      await promisify(fsync)(this.file.descriptor);
    } catch (error) {
      throw (this.fatal ??= error as Error);
    }
  }

  seal(): void {
    if (this.sealed) return;
    this.catchUp();
    this.sync();
    const frame = new Uint8Array(core.writeFrame(this.builder));
    if (frame.length > 0) {
      writeFrame(this.file, this.dataEnd, frame);
      this.sync();
    }
    this.sealed = true;
  }

  close(): void {
    this.file.close();
  }

  private takeStock(): void {
    const { file, settings } = this;
    const survey = core.surveyLog(file.descriptor, file.path, settings.index);
    const torn = cutTail(file, survey, settings.maxTornBytes);
    this.builder = survey.builder;
    this.packs ||= settings.dictionary ?? survey.hasDictionary;
    this.length = survey.items;
    this.dataEnd = survey.dataEnd;
    this.partial = 0;
    if (torn) settings.onTornTail?.(torn);
  }

  /** logrotate's `copytruncate` and a shell's `>` take no lock. The log goes on from what they leave. */
  private catchUp(): void {
    if (this.fatal) throw this.fatal;
    if (fstatSync(this.file.descriptor).size !== this.dataEnd + this.partial) this.takeStock();
  }

  /** The OS may drop the pages that it failed to sync, so a second try would succeed and mean nothing. */
  private orNeverAgain(action: () => unknown): void {
    if (this.fatal) throw this.fatal;
    try {
      action();
    } catch (error) {
      throw (this.fatal = error as Error);
    }
  }
}

/** Truncating would pull the records from under the old file's readers. */
function replaceWithEmpty(path: string): void {
  const empty = new PendingFile(path, { replace: true });
  try {
    empty.commit();
  } finally {
    empty.close();
  }
}
