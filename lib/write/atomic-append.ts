import { existsSync, realpathSync } from 'node:fs';
import { CborseekError } from '../core/errors';
import { removeIfPresent } from '../files/files';
import { makeFolderOf } from '../files/folder';
import type { LockedFile } from '../files/lock';
import { absolutePath, checkpointPath } from '../files/paths';
import { segmentPath } from '../files/segments';
import { lockLog, markUncommitted, removeMarker } from '../files/uncommitted';
import { openSequence } from '../read/open';
import type { LogFile } from './log-file';
import type { WriterSettings } from './options';
import { RotatingLog } from './rotation';
import { liveStart, lockSeries, segmentsToContinue } from './series';
import type { Sink, SinkOwner } from './sink';
import { Spool } from './spool';
import { Writer } from './writer';

type InPlace = LogFile | RotatingLog;

/**
 * Holds a log's lock, and keeps records aside, so that the log is not touched before the commit. That
 * writes them as any writer does, but behind a marker.
 */
export class AtomicAppend implements Sink {
  readonly bytesLeft = Infinity;
  readonly itemsLeft = Infinity;
  length: number;
  private readonly log: string;
  private readonly lock: LockedFile;
  private readonly spool: Spool;
  /** The position of the first new record. */
  private readonly start: number;

  constructor(
    path: string,
    private readonly settings: WriterSettings,
    private readonly openInPlace: (log: string, owner: SinkOwner) => InPlace,
  ) {
    const { rotate, files } = settings;
    this.log = absolutePath(path);
    if (files.mkdir) makeFolderOf(path);
    this.lock = rotate ? lockSeries(this.log, files.fileMode) : lockLog(path);
    try {
      this.length = this.start = rotate ? this.endOfSeries() : this.lengthOf(path);
      this.spool = new Spool(this.log);
    } catch (error) {
      this.lock.close();
      throw error;
    }
  }

  write(items: Uint8Array, count: number): void {
    this.spool.add(items, count);
    this.length += count;
  }

  async commit(): Promise<void> {
    this.lock.close();
    const [writer, sink] = this.openWriter();
    const release = sink instanceof RotatingLog ? sink.holdSegments() : undefined;
    const { file, offset } = sink.pinTip();
    let marker: LockedFile | undefined;
    try {
      if (writer.length !== this.start) {
        const reason = 'another program has changed the log meanwhile, so nothing was added';
        throw new CborseekError('ERR_FILE_CHANGED', reason, { file: this.log });
      }
      marker = markUncommitted(file, offset);
      for await (const [items, count] of this.spool.replay()) writer.writeEncoded(items, count);
      writer.flush();
      await sink.syncAsync();
      sink.seal();
      removeMarker(marker);
    } catch (error) {
      writer.abandon();
      marker?.close();
      this.restore();
      throw error;
    }
    marker.close();
    removeIfPresent(checkpointPath(realpathSync.native(file)));
    release?.();
    writer.abandon();
    await (sink as Sink).idle?.();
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

  private openWriter(): [Writer, InPlace] {
    let sink!: InPlace;
    const settings = { ...this.settings, flushMs: Infinity, arena: undefined };
    const writer = new Writer(
      this.log,
      settings,
      (owner) => (sink = this.openInPlace(this.log, owner)),
    );
    return [writer, sink];
  }

  private restore(): void {
    try {
      const { rotate, mode, files } = this.settings;
      if (rotate) lockSeries(this.log, files.fileMode).close();
      if (mode === 'append' && (this.start > 0 || !rotate)) this.openWriter()[0].close();
    } catch {
      // The marker hides the records until the next writer takes them back.
    }
  }

  private endOfSeries(): number {
    const { mode } = this.settings;
    if (mode === 'overwrite') return 0;
    const start = liveStart(segmentsToContinue(this.log, mode));
    const live = segmentPath(this.log, start);
    return start + (existsSync(live) ? this.lengthOf(live) : 0);
  }

  private lengthOf(file: string): number {
    const log = openSequence(file);
    try {
      return this.settings.files.onDamage === 'throw' ? log.length : log.info().items;
    } finally {
      log.close();
    }
  }
}
