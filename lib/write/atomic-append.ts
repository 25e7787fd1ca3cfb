import { fstatSync } from 'node:fs';
import { CborseekError } from '../core/errors';
import { isNamed, type LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import type { Guard } from '../logs/guard';
import { openSequence } from '../read/open';
import { LogFile } from './log-file';
import type { FileSettings } from './options';
import type { Sink, SinkOwner } from './sink';
import { Spool } from './spool';

/**
 * Holds a file's lock, and keeps records aside, so that the file is not touched before the commit. That
 * writes them as any writer does, but behind a guard.
 */
export class AtomicAppend implements Sink {
  readonly bytesLeft = Infinity;
  readonly itemsLeft = Infinity;
  length: number;
  /** The position of the first new record. */
  private readonly start: number;
  private readonly oldBytes: number;
  private readonly file: LockedFile;
  private readonly spool: Spool;

  /** Takes over `lock`, and closes it if that fails. */
  constructor(
    private readonly lock: LockedFile,
    private readonly settings: FileSettings,
    private readonly owner: SinkOwner,
  ) {
    // The lock outlasts each `LogFile` that is made of it.
    this.file = { ...lock, path: absolutePath(lock.path), close: () => undefined };
    try {
      [this.start, this.oldBytes] = measure(lock.path, settings);
      this.length = this.start;
      this.spool = new Spool(this.file.path);
    } catch (error) {
      lock.close();
      throw error;
    }
  }

  /** About where the records will end. */
  get dataEnd(): number {
    return this.oldBytes + this.spool.size;
  }

  write(items: Uint8Array, count: number): void {
    this.spool.add(items);
    this.length += count;
  }

  /**
   * `beforeCommit` comes when the records are durable, and gets the guard unless there are none. Returns
   * whether the commit is durable too. If it throws, the file has the records that it had.
   */
  async commit(beforeCommit?: (guard: Guard | undefined) => void): Promise<boolean> {
    const log = new LogFile(this.file, this.settings, this.owner);
    let guard: Guard;
    try {
      if (log.length !== this.start) throw this.changed();
      guard = log.hideNewRecords();
    } catch (error) {
      log.close();
      throw error;
    }
    try {
      for await (const items of this.spool.replay()) log.write(items);
      await log.syncAsync();
      const { descriptor, path } = this.file;
      const isAsWritten = !guard.isPlaced || fstatSync(descriptor).size === log.dataEnd;
      if (!isAsWritten || !isNamed(descriptor, path)) throw this.changed();
      if (!guard.isPlaced) log.seal();
      beforeCommit?.(guard.isPlaced ? guard : undefined);
      if (guard.isPlaced) guard.commit();
    } catch (error) {
      log.close();
      this.takeBack(guard);
      throw error;
    }
    return this.finish(log, guard);
  }

  close(): void {
    this.spool.close();
    this.lock.close();
  }

  // Nothing is in the log yet, so there is nothing to keep up with, take back or make durable.
  catchUp(): void {}
  retract(): void {}
  sync(): void {}
  async syncAsync(): Promise<void> {}
  seal(): void {}

  /**
   * Finishes after the commit. The records are committed, so no failure here may be reported as the
   * commit's.
   */
  private finish(log: LogFile, guard: Guard): boolean {
    let isDurable = false;
    try {
      log.showNewRecords();
      isDurable = true;
      log.seal();
      guard.removeMarker();
    } catch (error) {
      this.owner.report(error);
    } finally {
      log.close();
    }
    return isDurable;
  }

  private takeBack(guard: Guard): void {
    let log: LogFile | undefined;
    try {
      guard.takeBack();
      log = new LogFile(this.file, this.settings, this.owner);
      log.seal();
    } catch {
      // The guard hides the records until the next writer takes them back.
    } finally {
      log?.close();
    }
  }

  private changed(): CborseekError {
    const reason = 'another program has changed the log meanwhile, so nothing was added';
    return new CborseekError('ERR_FILE_CHANGED', reason, { file: this.file.path });
  }
}

/** The records that a writer would go on from, and their bytes. */
function measure(file: string, { onDamage }: FileSettings): [records: number, bytes: number] {
  const log = openSequence(file);
  try {
    const { items, dataEnd } = log.info();
    return [onDamage === 'throw' ? log.length : items, dataEnd];
  } finally {
    log.close();
  }
}
