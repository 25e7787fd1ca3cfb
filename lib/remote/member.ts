// One file of a remote log. It is opened when it is needed, and again after being parked.
import { closeSync, mkdtempSync, openSync, rmdirSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { core } from '../core/addon';
import { codeOf } from '../core/errors';
import type { Lifetime } from '../core/lifetime';
import type { Sequence } from '../read/sequence';
import type { Placed } from '../sources/positions';
import { TAIL_BYTES, type Entry, type Reached } from './byte-source';
import { CachedFile, type Cache, type Range } from './cache';
import { downloadInto } from './download';
import type { Session } from './options';
import { Task } from './task';
import { openFetched } from './open-fetched';

/** @internal */
export interface Opened {
  readonly sequence: Sequence;
  /** Absent for a file that was fetched whole. */
  readonly file?: CachedFile;
}

/** The ranges that reading some records takes or, until they are located, that finding them does. */
interface Wanted {
  readonly isLocated: boolean;
  readonly ranges: Range[];
}

/** The parts of the index that have yet to come. */
const lackedBy = (wanted: Wanted[]): Range[] =>
  wanted.flatMap(({ isLocated, ranges }) => (isLocated ? [] : ranges));

/** @internal Whether the error is damage in a page of the index or in the seek table. */
export function isIndexDamage(error: unknown): boolean {
  return codeOf(error) === 'ERR_BAD_INDEX' || codeOf(error) === 'ERR_BAD_COMPRESSION';
}

/** @internal */
export class Member implements Placed {
  opened: Opened | undefined;
  length: number | undefined;
  /** How many tasks need it to stay open. */
  private users = 0;
  private opening: { done: Promise<void>; task: Task } | undefined;
  /** Remembers the file's version, which must be unchanged when the file is opened again. */
  private reached: Reached | undefined;

  constructor(
    readonly entry: Entry,
    private readonly session: Session,
    private readonly cache: Cache,
    private readonly lifetime: Lifetime,
  ) {
    this.length = entry.length;
  }

  get file(): string {
    return this.entry.name;
  }

  get log(): Placed['log'] {
    return this.entry.log ?? this.entry;
  }

  /** Every remote file is counted when its log is opened. */
  count(): number {
    return this.length!;
  }

  holds(item: number): boolean {
    return item < this.count();
  }

  /** Opens the file, and keeps it open until the task ends. */
  async use(user: Task): Promise<Opened> {
    user.signal.throwIfAborted();
    this.users++;
    user.atEnd(() => --this.users === 0 && this.stopOpening());
    if (!this.opened && !this.opening) {
      const task = new Task(this.cache, this.lifetime);
      const done = this.open(task).finally(() => this.opening?.task === task && this.stopOpening());
      this.opening = { done, task };
    }
    if (!this.opened) await user.until(this.opening!.done);
    return this.opened!;
  }

  /**
   * The ranges of the file that reading these records takes. If it must fetch parts of the index for that,
   * it fetches those for the records that come `later` with them. They stay while the file is open.
   */
  async rangesOf(records: readonly Range[], user: Task, later?: () => Range[]): Promise<Range[]> {
    if (!this.opened!.file) return [];
    let wanted = records.map((some) => this.want(some));
    if (lackedBy(wanted).length > 0) wanted = await this.locate(records, later?.() ?? [], user);
    return wanted.flatMap(({ ranges }) => ranges);
  }

  /**
   * Closes an unused file, and returns whether it did. A file that was downloaded whole stays open.
   */
  park(): boolean {
    if (this.users > 0 || !this.opened?.file) return false;
    this.close();
    return true;
  }

  close(): void {
    if (this.opened) core.close(this.opened.sequence.handle.native);
    this.opened?.file?.close();
    this.opened = undefined;
  }

  private async locate(records: readonly Range[], later: Range[], user: Task): Promise<Wanted[]> {
    const task = user.branch();
    try {
      for (;;) {
        const wanted = records.map((some) => this.want(some));
        // Also in the last turn, since the core keeps only the pages that it has read.
        const early = later.map((some) => this.wantEarly(some));
        if (lackedBy(wanted).length === 0) return wanted;
        await task.hold(this.opened!.file!, lackedBy([...wanted, ...early]));
      }
    } finally {
      task.end();
    }
  }

  private want({ start, end }: Range): Wanted {
    const { sequence, file } = this.opened!;
    core.takeWanted(file!.native);
    const isLocated = core.wantRecords(sequence.handle.native, start, end);
    return { isLocated, ranges: core.takeWanted(file!.native) };
  }

  private wantEarly(records: Range): Wanted {
    try {
      return this.want(records);
    } catch (error) {
      // The damage is reported later, if the reader gets that far.
      if (isIndexDamage(error)) return { isLocated: true, ranges: [] };
      throw error;
    }
  }

  private stopOpening(): void {
    this.opening?.task.end();
    this.opening = undefined;
  }

  private async open(task: Task): Promise<void> {
    const { parts, download } =
      this.reached ?? (await this.cache.inTurn(() => this.entry.reach(task.signal)));
    this.reached = { parts: parts && { ...parts, tail: undefined }, download };
    if (parts) {
      const file = new CachedFile(this.cache, parts);
      try {
        await task.hold(file, [{ start: Math.max(file.size - TAIL_BYTES, 0), end: file.size }]);
        const sequence = await task.settle(
          () => [file],
          () => this.sequenceOf(file.native),
        );
        if (sequence) return void (this.opened = { sequence, file });
      } finally {
        if (!this.opened) file.close();
      }
    }
    this.session.onDownload(
      this.entry.name,
      parts ? 'it has no index that can be read in parts' : 'its server gives no ranges',
    );
    const sequence = await this.download(download, task);
    this.opened = { sequence };
    await sequence.ready({ signal: task.signal });
  }

  /** Downloads into an unlinked file, so that nothing is left however the process ends. */
  private async download(download: Reached['download'], { signal }: Task): Promise<Sequence> {
    const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
    const path = join(folder, 'download');
    const descriptor = openSync(path, 'wx+');
    try {
      unlinkSync(path);
      rmdirSync(folder);
      await downloadInto({ descriptor, path }, this.entry, download, signal);
      signal.throwIfAborted();
      return this.sequenceOf(descriptor)!;
    } finally {
      closeSync(descriptor);
    }
  }

  private sequenceOf(source: number | Native.Ranges): Sequence | undefined {
    const options = { ...this.session.options, arena: undefined };
    return openFetched(source, this.entry.name, options, this.lifetime);
  }
}
