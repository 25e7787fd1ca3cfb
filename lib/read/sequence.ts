import { readTape } from '../codec/tape-reader';
import { prepare } from '../core/task';
import { closedError } from '../core/lifetime';
import type { TaskOptions } from '../core/task-options';
import { CborseekError } from '../core/errors';
import { core, register, registers } from '../core/addon';
import { ABSENT } from '../sources/absent';
import type { Bounds } from '../sources/collection';
import type { Cursor } from './cursor';
import type { Handle } from '../sources/handle';
import type { SequenceInfo } from './info';
import { parseSegmentPath, plainName } from '../logs/names';
import type { FileRecords, Part } from '../sources/part';
import { Records } from './records';
import { share, type Shared } from '../sources/shared';
import { SummaryTotals, type FieldSummary } from './summaries';

/**
 * A log, or an array inside a value, that is read in place. {@link openSequence} returns one. It
 * holds the records that were complete when it was opened, until {@link refresh} is called.
 */
export class Sequence<T = unknown> extends Records<T> {
  /** @internal */
  readonly handle: Handle;
  /** The array whose elements are the records, if they are not a log's items. */
  private readonly array: Cursor | undefined;
  private detached = false;

  /** @internal */
  constructor(
    handle: Handle,
    private readonly found: (handle: Handle) => Cursor | undefined,
    array?: Cursor,
  ) {
    super();
    this.handle = handle;
    this.array = array;
  }

  /** The number of records. If the file has no index, the first use scans it. */
  get length(): number {
    core.length(this.load());
    return register(Native.Register.A);
  }

  /**
   * Scans the file off the event loop if it has no index, so that `length` and `at` need no scan
   * later.
   */
  async ready(options?: TaskOptions): Promise<void> {
    const native = this.load();
    if (!this.array) await prepare((job) => core.scan(native, job), options, this.handle);
  }

  /**
   * Makes newly appended records visible. Existing cursors stay valid. While a writer has the log
   * open, the cost depends only on the new records.
   *
   * @throws `ERR_FILE_CHANGED` if the file has been replaced.
   */
  refresh(): void {
    this.takeInNew();
    if (!this.array) this.handle.refuseIfReplaced();
  }

  /** @internal */
  takeInNew(): void {
    const native = this.load();
    if (!this.array) core.refresh(native);
  }

  /**
   * Describes the file and its index. Like `length`, it scans a file that has no index. Where
   * `length` would throw because of damage, this reports the damage in its result.
   */
  info(): SequenceInfo {
    this.load();
    const info = this.handle.info<SequenceInfo>();
    return this.array ? { ...info, items: this.length, tornBytes: 0, strayFrames: 0 } : info;
  }

  /**
   * Returns the range and the most common values of each summarized field, sorted by path. It reads
   * only the summaries, and no records.
   */
  summaries(): FieldSummary[] {
    const native = this.load();
    return this.array ? [] : new SummaryTotals().add(native, 0).result();
  }

  /**
   * Returns a handle that a worker thread can pass to {@link openShared}. It takes constant time.
   *
   * @throws `ERR_UNSUPPORTED` if the sequence is an array inside a value. Share its document
   * instead.
   */
  share(): Shared<'sequence'> {
    this.load();
    if (!this.array) return share(this.handle, 'sequence');
    throw new CborseekError(
      'ERR_UNSUPPORTED',
      'an array cannot be shared alone; share its document',
    );
  }

  /**
   * Closes the log, and unmaps the file unless another thread still has it open. Closing a sequence
   * over an array leaves the array's file open.
   */
  close(): void {
    if (this.array) this.detached = true;
    else this.handle.close();
  }

  /** @internal */
  requireSameFile(): void {
    core.requireSameLog(this.handle.native);
  }

  /** @internal */
  poll(): string | undefined {
    this.takeInNew();
    return core.isUnlinked(this.handle.native) ? this.handle.file : undefined;
  }

  /** @internal */
  get log(): Handle | undefined {
    return this.array ? undefined : this.handle;
  }

  /** @internal */
  read(position: number): T | typeof ABSENT {
    registers[Native.Register.A] = position;
    const parts = core.readAt(this.load());
    return register(Native.Register.Offset) < 0 ? ABSENT : (readTape(parts, this.handle) as T);
  }

  /** @internal */
  readField(position: number, path: string): unknown {
    registers[Native.Register.A] = position;
    const parts = core.readField(this.load(), path);
    if (register(Native.Register.A) === 0) return ABSENT;
    return register(Native.Register.Offset) < 0 ? undefined : readTape(parts, this.handle);
  }

  /** @internal */
  readBatch(count: number, path: string | undefined): unknown[] {
    const native = this.load();
    // A tag's handler runs once, and only when its record is asked for.
    registers[Native.Register.A] = this.handle.settings.decoders ? 1 : count;
    return readTape(core.readBatch(native, path), this.handle) as unknown[];
  }

  /** @internal */
  requireOpen(): void {
    if (this.detached) throw closedError(this.handle.file);
    this.handle.requireOpen();
  }

  /** @internal */
  locateCursor(position: number): Cursor | undefined {
    registers[Native.Register.A] = position;
    core.locate(this.load());
    return this.found(this.handle);
  }

  /** @internal */
  get isGrowing(): boolean {
    if (this.array || this.handle.file === undefined || this.handle.isShared) return false;
    const { sealed, compression } = this.info();
    return !sealed && !compression;
  }

  /** @internal */
  fileRecords(): FileRecords[] {
    const name = plainName(this.log?.path ?? '');
    const { length } = this;
    const stretches = [{ start: 0, end: length, item: 0 }];
    return [
      {
        name,
        log: this,
        segment: parseSegmentPath(name),
        isWholeSeries: false,
        length,
        stretches,
        open: () => this,
      },
    ];
  }

  /** @internal */
  get localFiles(): readonly string[] {
    return this.handle.path === undefined ? [] : [this.handle.path];
  }

  /** @internal */
  firstPart({ start, end }: Bounds): Part {
    this.load();
    return { handle: this.handle, array: this.array, first: 0, start, end, rest: () => undefined };
  }

  private load(): Native.Handle {
    if (this.array === undefined) {
      registers[Native.Register.Context] = Native.Context.Log;
      return this.handle.native;
    }
    if (this.detached) throw closedError(this.handle.file);
    return this.array.load();
  }
}
