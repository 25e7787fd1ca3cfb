import { existsSync, statSync } from 'node:fs';
import { isOutOfDescriptors } from '../files/system-errors';
import { makeFolderOf } from '../files/folder';
import type { LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import { lockSeries, readLockedLog } from '../logs/lock';
import { segmentPath } from '../logs/names';
import { removeSegment } from '../logs/removal';
import { replaceWithEmptyLog } from '../logs/staging';
import { emptyLog } from '../logs/stored';
import { Archive } from './archive';
import { Deadline, pauseAfter } from './clock';
import { LogFile, openLocked, type FileOwner } from './log-file';
import type { FileSettings, Mode, RotateSettings } from './options';
import { inherit, liveStart, modelFor, segmentsToContinue } from './series';
import type { Sink, SinkOwner } from './sink';

const FIRST_PAUSE_MS = 50;

/** A log as a series of files. A segment is sealed before the next one exists. */
export class RotatingLog implements Sink {
  private readonly log: string;
  private readonly lock: LockedFile;
  private readonly archive: Archive;
  private readonly files: FileSettings;
  private live: LogFile;
  /** The position of the live segment's first record. */
  private start: number;
  /** The time at which the live segment becomes too old. */
  private deadline: Deadline | undefined;
  /** Set while the live segment may be sealed, so that no record goes to it. */
  private closing = false;
  /** While no next segment can be made, the live one grows past its limits. */
  private pause: Deadline | undefined;
  private failures = 0;
  /** Set while the live segment has lost records, whose positions must not be used again. */
  private lostUpTo: number | undefined;
  private readonly owner: FileOwner;

  constructor(
    path: string,
    mode: Mode,
    files: FileSettings,
    private readonly settings: RotateSettings,
    owner: SinkOwner,
  ) {
    this.owner = { ...owner, goOnFrom: (length) => (this.lostUpTo ??= this.start + length) };
    const log = (this.log = absolutePath(path));
    if (files.mkdir) makeFolderOf(log);
    this.lock = lockSeries(log, files.fileMode);
    this.archive = new Archive(log, settings, files, (error) => owner.report(error));
    try {
      const stored = readLockedLog(log, files.folders?.readLog);
      const model = modelFor(stored, mode, files);
      const segments = segmentsToContinue(stored, mode);
      if (mode === 'overwrite' && (stored.file.plain ?? stored.segments[0]))
        replaceWithEmptyLog(stored, (path) => openLocked(path, 'create', files, model));
      this.files = inherit(files, segments);
      this.start = liveStart(segments);
      // Before anything is written, since the log may have filled the disk.
      this.archive.prepare(segments.length > 0 ? stored : emptyLog(log), this.start);

      const file = segmentPath(log, this.start);
      const born = statSync(file, { throwIfNoEntry: false })?.birthtimeMs;
      this.live = LogFile.open(file, 'append', this.files, this.owner, model);
      this.startClock(born ? Math.max(Date.now() - born, 0) : 0);
      this.archive.resume();
    } catch (error) {
      this.archive.stop();
      this.lock.close();
      throw error;
    }
  }

  get length(): number {
    return this.lostUpTo ?? this.start + this.live.length;
  }

  get bytesLeft(): number {
    if (this.isPaused()) return Infinity;
    return this.closing || this.deadline?.isPast() ? 0 : this.settings.bytes - this.live.dataEnd;
  }

  get itemsLeft(): number {
    return this.isPaused() ? Infinity : this.settings.items - this.live.length;
  }

  catchUp(): void {
    this.live.catchUp();
    if (this.lostUpTo !== undefined) this.leaveGap(this.lostUpTo);
  }

  write(items: Uint8Array): void {
    this.live.write(items);
  }

  retract(): void {
    this.live.retract();
  }

  rotate(): void {
    const { live: old, start, length: end } = this;
    // An empty segment has the name that its successor would need.
    if (end === start) {
      this.closing = false;
      return this.startClock();
    }
    this.closing = true;
    old.seal(true);
    const closed = { file: segmentPath(this.log, start), start, end };
    const next = segmentPath(this.log, end);
    try {
      this.archive.expect(closed);
      const mode = existsSync(next) ? 'append' : 'create';
      this.live = LogFile.open(next, mode, this.files, this.owner, old.permissions());
    } catch (error) {
      // A file of that name claims the positions from `end` on.
      if (existsSync(next)) throw error;
      return this.postpone(error);
    }
    this.start = end;
    this.closing = false;
    this.failures = 0;
    this.startClock();
    old.close();
    this.archive.add(closed);
  }

  noteFlush(): void {
    this.live.noteFlush();
  }

  sync(): void {
    this.live.sync();
  }

  syncAsync(): Promise<void> {
    return this.live.syncAsync();
  }

  seal(): void {
    this.live.seal();
  }

  close(): void {
    this.deadline?.cancel();
    this.pause?.cancel();
    this.archive.stop();
    try {
      this.live.close();
    } finally {
      this.lock.close();
    }
  }

  idle(): Promise<void> {
    return this.archive.idle();
  }

  /** Goes on in a new segment, so that readers find the lost positions expired. */
  private leaveGap(end: number): void {
    const { live: old, start, log } = this;
    old.seal(true);
    const closed = { file: segmentPath(log, start), start, end: start + old.length };
    if (old.length > 0) this.archive.expect(closed);
    this.live = LogFile.open(
      segmentPath(log, end),
      'append',
      this.files,
      this.owner,
      old.permissions(),
    );
    [this.start, this.lostUpTo, this.closing] = [end, undefined, false];
    this.startClock();
    old.close();
    if (old.length > 0) this.archive.add(closed);
    else removeSegment(log, { first: start, sides: [] });
  }

  /** A segment that is too large is better than records that wait in memory. */
  private postpone(cause: unknown): void {
    this.closing = false;
    this.pause = new Deadline(pauseAfter(++this.failures, FIRST_PAUSE_MS), () => this.owner.wake());
    this.live.unseal();
    if (!isOutOfDescriptors(cause)) this.owner.report(cause);
  }

  private isPaused(): boolean {
    if (this.pause?.isPast()) {
      this.pause.cancel();
      this.pause = undefined;
    }
    return this.pause !== undefined;
  }

  private startClock(age = 0): void {
    if (this.settings.ms === Infinity) return;
    this.deadline?.cancel();
    this.deadline = new Deadline(this.settings.ms - age, () => this.owner.wake());
  }
}
