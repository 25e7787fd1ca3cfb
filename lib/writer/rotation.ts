import { constants, existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { alreadyExists } from '../common/atomic-file';
import { lockFile, type LockedFile } from '../common/lock';
import { isRotated, listSegments, segmentPath, type Segment } from '../common/segments';
import { CborseekError, codeOf } from '../errors';
import { openSequence } from '../reader/open';
import type { Sequence } from '../reader/sequence';
import { Archive, removeSegment } from './archive';
import { LogFile } from './log-file';
import { LONGEST_TIMEOUT, type FileSettings, type Mode, type RotateSettings } from './options';
import type { Sink } from './sink';

/** What a sink that acts on its own needs of its writer. */
export interface SinkOwner {
  /** Flushes, and rotates if the file has no room left. Reports what it cannot do. */
  wake(): void;
  report(error: unknown): void;
}

/** A log as a series of files. A segment is sealed before the next one exists. */
export class RotatingLog implements Sink {
  private readonly log: string;
  /** Covers the whole series, since the live file changes. */
  private readonly lock: LockedFile;
  private readonly archive: Archive;
  private readonly files: FileSettings;
  private live: LogFile;
  /** The position of the live segment's first record. */
  private start: number;
  /** When the live segment is due, by the clock of `Date`, which goes on through a restart. */
  private deadline = Infinity;
  private timer: NodeJS.Timeout | undefined;
  /** Set from the start of a rotation to its end, so that one that failed is tried again. */
  private closing = false;

  constructor(
    path: string,
    mode: Mode,
    files: FileSettings,
    private readonly settings: RotateSettings,
    private readonly owner: SinkOwner,
  ) {
    this.log = resolve(path);
    this.lock = lockSeries(this.log);
    try {
      const closed = existingSegments(this.log, mode);
      this.files = inherit(files, closed);
      const last = closed.at(-1);
      if (last && last.compressed === undefined) closed.pop();
      this.start = last ? last.first + (last.compressed ? lengthOf(last.compressed) : 0) : 0;

      const file = segmentPath(this.log, this.start);
      const born = statSync(file, { throwIfNoEntry: false })?.birthtimeMs;
      this.live = LogFile.open(file, 'append', this.files);
      this.startClock(born || Date.now());
      this.archive = new Archive(this.log, settings, (error) => owner.report(error));
      this.archive.resume(closed, this.start);
    } catch (error) {
      this.unlock();
      throw error;
    }
  }

  get length(): number {
    return this.start + this.live.length;
  }

  get bytesLeft(): number {
    return this.closing || this.isDue() ? 0 : this.settings.bytes - this.live.dataEnd;
  }

  get itemsLeft(): number {
    return this.settings.items - this.live.length;
  }

  write(items: Uint8Array): void {
    this.live.write(items);
  }

  retract(): void {
    this.live.retract();
  }

  rotate(): void {
    // An empty segment has the name that its successor would need.
    if (this.live.length === 0 && !this.closing) return this.startClock(Date.now());
    this.closing = true;
    this.live.seal();
    const { live: old, start, length: end } = this;
    this.live = LogFile.open(segmentPath(this.log, end), 'append', this.files);
    this.start = end;
    this.closing = false;
    this.startClock(Date.now());
    old.close();
    this.archive.add({ file: segmentPath(this.log, start), start, end });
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
    clearTimeout(this.timer);
    try {
      this.live.close();
    } finally {
      this.unlock();
    }
  }

  idle(): Promise<void> {
    return this.archive.idle();
  }

  private isDue(): boolean {
    return this.deadline !== Infinity && Date.now() >= this.deadline;
  }

  private startClock(from: number): void {
    this.deadline = from + this.settings.ms;
    if (this.deadline !== Infinity) this.wakeAtDeadline();
  }

  private wakeAtDeadline(): void {
    clearTimeout(this.timer);
    const wait = Math.min(Math.max(this.deadline - Date.now(), 1), LONGEST_TIMEOUT);
    const wake = (): void => (this.isDue() ? this.owner.wake() : this.wakeAtDeadline());
    this.timer = setTimeout(wake, wait).unref();
  }

  private unlock(): void {
    try {
      rmSync(this.lock.path, { force: true });
    } finally {
      this.lock.close();
    }
  }
}

/** Readers take a file of the log's own name for the whole log. */
export function refuseToHideSegments(log: string): void {
  if (!isRotated(log)) return;
  const reason =
    'this is a rotated log, and a file of its name would hide its segments; write it with rotation, or choose another name';
  throw new CborseekError('ERR_UNSUPPORTED', reason, { file: log });
}

function lockSeries(log: string): LockedFile {
  const path = join(dirname(log), `.${basename(log)}.lock`);
  try {
    return lockFile(path, constants.O_RDWR | constants.O_CREAT);
  } catch (error) {
    // A missing folder is reported by its own name.
    if (codeOf(error) === 'ENOENT') statSync(dirname(log));
    if (codeOf(error) !== 'ERR_LOCKED') throw error;
    throw new CborseekError('ERR_LOCKED', 'another writer has this log open', { file: log });
  }
}

/** The segments to go on from, once `mode` has had its say. */
function existingSegments(log: string, mode: Mode): Segment[] {
  const segments = listSegments(log);
  const unrotated = existsSync(log);
  if (mode === 'overwrite') {
    if (unrotated) removeFile(log);
    for (const { first } of segments) removeSegment(segmentPath(log, first));
    return [];
  }
  const [oldest] = segments;
  if (mode === 'create' && (unrotated || oldest))
    throw alreadyExists(oldest?.plain ?? oldest?.compressed ?? log);
  if (!unrotated) return segments;
  throw new CborseekError(
    'ERR_UNSUPPORTED',
    oldest
      ? 'this file has the name of a rotated log, and would hide its segments; move it away'
      : `this log was written without rotation; to go on from it, rename it to ${basename(segmentPath(log, 0))}`,
    { file: log },
  );
}

/** What the options leave unsaid, new segments take from the last that was sealed. */
function inherit(files: FileSettings, segments: Segment[]): FileSettings {
  const { index, dictionary } = files;
  // Only the live segment can be unsealed.
  const extensions = extensionsOf(segments.at(-1)) ?? extensionsOf(segments.at(-2));
  if (extensions === undefined || index.stride === 0) return files;
  const summarized = extensions.flatMap((name) => /^summary:(.*)/s.exec(name)?.[1] ?? []);
  return {
    ...files,
    dictionary: dictionary ?? (extensions.includes('dictionary') || undefined),
    index: {
      ...index,
      summarize: index.summarize ?? (index.checksums === false ? undefined : summarized),
      checksums: index.checksums ?? (extensions.includes('checksums') || undefined),
    },
  };
}

function extensionsOf(segment: Segment | undefined): readonly string[] | undefined {
  const file = segment?.plain ?? segment?.compressed;
  if (file === undefined) return undefined;
  let log: Sequence | undefined;
  try {
    log = openSequence(file);
    const { sealed, extensions } = log.info();
    return sealed ? extensions : undefined;
  } catch (error) {
    // Damage in an old segment must not stop the writing of new ones.
    if (error instanceof CborseekError) return undefined;
    throw error;
  } finally {
    log?.close();
  }
}

function removeFile(path: string): void {
  const lock = lockFile(path);
  try {
    rmSync(path);
  } finally {
    lock.close();
  }
}

function lengthOf(file: string): number {
  const segment = openSequence(file);
  try {
    return segment.length;
  } finally {
    segment.close();
  }
}
