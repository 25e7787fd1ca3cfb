import { existsSync, statSync } from 'node:fs';
import { isOutOfDescriptors } from '../files/files';
import { makeFolderOf } from '../files/folder';
import type { LockedFile } from '../files/lock';
import { absolutePath } from '../files/paths';
import { modeWithin, narrowed } from '../files/permissions';
import { segmentPath } from '../files/segments';
import { Archive } from './archive';
import { Deadline, pauseAfter } from './clock';
import { LogFile } from './log-file';
import type { ClosedSegment, FileSettings, Mode, RotateSettings } from './options';
import { inherit, liveStart, lockSeries, newestPermissions, segmentsToContinue } from './series';
import type { Sink, SinkOwner, Tip } from './sink';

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
  /** When the live segment is too old. */
  private deadline: Deadline | undefined;
  /** Set while the live segment may be sealed, so that no record goes to it. */
  private closing = false;
  /** While no next segment can be made, the live one grows past its limits. */
  private pause: Deadline | undefined;
  private failures = 0;
  /** Closed segments that the archive must not have yet. */
  private held: ClosedSegment[] | undefined;

  constructor(
    path: string,
    mode: Mode,
    files: FileSettings,
    private readonly settings: RotateSettings,
    private readonly owner: SinkOwner,
  ) {
    const log = (this.log = absolutePath(path));
    if (files.mkdir) makeFolderOf(log);
    this.lock = lockSeries(log, files.fileMode);
    this.archive = new Archive(log, settings, files.fileMode, (error) => owner.report(error));
    try {
      let model = newestPermissions(log);
      if (model && files.within && mode === 'overwrite')
        model = narrowed(model, modeWithin(files.within));
      const segments = segmentsToContinue(log, mode);
      this.files = inherit(files, segments);
      this.start = liveStart(segments);
      // Before anything is written, since the log may have filled the disk.
      this.archive.prepare(segments, this.start);

      const file = segmentPath(log, this.start);
      const born = statSync(file, { throwIfNoEntry: false })?.birthtimeMs;
      this.live = LogFile.open(file, 'append', this.files, owner, model);
      this.startClock(born ? Math.max(Date.now() - born, 0) : 0);
      this.archive.resume();
    } catch (error) {
      this.archive.stop();
      this.lock.close();
      throw error;
    }
  }

  get length(): number {
    return this.start + this.live.length;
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
    old.seal();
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
    if (this.held) this.held.push(closed);
    else this.archive.add(closed);
  }

  pinTip(): Tip {
    return this.live.pinTip();
  }

  /** Until the function that it returns is called, no new segment is compressed, handed over or counted. */
  holdSegments(): () => void {
    const held: ClosedSegment[] = (this.held = []);
    return () => held.forEach((segment) => this.archive.add(segment));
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
