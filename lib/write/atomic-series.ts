import { existsSync, statSync } from 'node:fs';
import { makeFolderOf } from '../files/folder';
import type { LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import { permissionsOf, type Permissions } from '../files/permissions';
import { readLog } from '../logs/folder';
import { lockLog, lockSeries, readLockedLog } from '../logs/lock';
import { segmentPath } from '../logs/names';
import { Staging, type Intent } from '../logs/staging';
import { Archive } from './archive';
import { AtomicAppend } from './atomic-append';
import { LogFile, openLocked } from './log-file';
import type { FileSettings, Mode, RotateSettings } from './options';
import { inherit, liveStart, modelFor, segmentsToContinue } from './series';
import type { Sink, SinkOwner } from './sink';

/**
 * The sink of an atomic writer that rotates. Records for the live segment wait in a spool, and new
 * segments in a hidden folder. Nothing old is deleted, compressed or handed over before the commit.
 */
export class AtomicSeries implements Sink {
  private readonly log: string;
  private readonly lock: LockedFile;
  private readonly files: FileSettings;
  private model: Permissions | undefined;
  /** The log's live segment, if it has one: its first position, and the append to it. */
  private readonly live: { start: number; sink: AtomicAppend; isTooOld: boolean } | undefined;
  /** Absent until the first new segment, and again once the commit has happened. */
  private staging: Staging | undefined;
  private staged: LogFile | undefined;
  /** The position at which the last segment starts. */
  private start: number;
  private archive: Archive | undefined;

  constructor(
    path: string,
    private readonly mode: Mode,
    files: FileSettings,
    private readonly settings: RotateSettings,
    private readonly owner: SinkOwner,
  ) {
    this.log = absolutePath(path);
    if (files.mkdir) makeFolderOf(this.log);
    this.lock = lockSeries(this.log, files.fileMode);
    try {
      const stored = readLockedLog(this.log);
      const segments = segmentsToContinue(stored, mode);
      this.model = modelFor(stored, mode, files);
      this.files = inherit(files, segments);
      this.start = liveStart(segments);
      const file = segmentPath(this.log, this.start);
      if (segments.length > 0 && existsSync(file)) {
        const isTooOld = Date.now() - (statSync(file).birthtimeMs || Infinity) >= settings.ms;
        const sink = new AtomicAppend(lockLog(file), this.files, owner);
        this.live = { start: this.start, sink, isTooOld: isTooOld && sink.length > 0 };
      } else {
        this.stageSegment();
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get length(): number {
    return this.start + this.last.length;
  }

  get bytesLeft(): number {
    return !this.staged && this.live!.isTooOld ? 0 : this.settings.bytes - this.last.dataEnd;
  }

  get itemsLeft(): number {
    return this.settings.items - this.last.length;
  }

  write(items: Uint8Array, count: number): void {
    this.last.write(items, count);
  }

  retract(): void {
    this.last.retract();
  }

  rotate(): void {
    if (this.last.length === 0) return;
    this.staged?.seal();
    this.stageSegment(this.length);
  }

  async commit(): Promise<void> {
    const { live, staged, staging } = this;
    await staged?.syncAsync();
    staged?.seal();
    let [isDurable, hasCommitted] = [true, false];
    if (live) {
      isDurable = await live.sink.commit((guard) => {
        hasCommitted = guard !== undefined;
        if (guard) staging?.prepare(this.intent(), guard.witness(live.start));
      });
      live.sink.close();
    }
    if (!hasCommitted)
      staging?.commitByMoving(
        this.intent(),
        this.mode === 'overwrite' ? readLog(this.log) : undefined,
      );

    this.staging = undefined;
    try {
      if (!isDurable) return;
      staging?.finish();
      this.archive = new Archive(this.log, this.settings, this.files, (error) =>
        this.owner.report(error),
      );
      this.archive.prepare(readLog(this.log), this.start);
      this.archive.resume();
      await this.archive.idle();
    } catch (error) {
      // The records are already committed, and the next writer finishes the remaining work.
      this.owner.report(error);
    }
  }

  close(): void {
    try {
      this.archive?.stop();
      this.staged?.close();
      this.live?.sink.close();
      this.staging?.discard();
    } finally {
      this.lock.close();
    }
  }

  // Nothing is in the log yet, so there is nothing to keep up with or make durable.
  catchUp(): void {}
  sync(): void {}
  async syncAsync(): Promise<void> {}
  seal(): void {}

  private get last(): Sink & { dataEnd: number } {
    return this.staged ?? this.live!.sink;
  }

  private stageSegment(start = this.start): void {
    this.staging ??= new Staging(this.log);
    const next = this.staging.add(start, (path) => {
      const file = openLocked(path, 'create', this.files, this.model);
      this.model ??= permissionsOf(file.descriptor);
      return new LogFile({ ...file, path: segmentPath(this.log, start) }, this.files);
    });
    this.staged?.close();
    [this.staged, this.start] = [next, start];
  }

  private intent(): Intent {
    const closed = [...(this.live ? [this.live.start] : []), ...this.staging!.firsts.slice(0, -1)];
    return { replaces: this.mode === 'overwrite', debts: this.settings.onRotate ? closed : [] };
  }
}
