import { Encoder } from '../codec/encoder';
import { sequenceSettings } from '../codec/options';
import type { Resource } from '../core/arena';
import { integerIn, invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { atExit, isExiting } from '../core/exit';
import { checkOptionNames } from '../core/option-names';
import { isOutOfDescriptors } from '../files/system-errors';
import { pathOf, type FileName } from '../files/file-name';
import { absolutePath } from '../files/paths';
import { KnownFolders } from '../logs/folder';
import { openWriter, type Overrides } from './create';
import { FlushTimer } from './flush-timer';
import { WRITER_OPTIONS, writerSettings, type WriterOptions } from './options';
import type { Writer } from './writer';

/** The options of {@link createPartitions}. They apply to every log that is written. */
export interface PartitionOptions extends Omit<WriterOptions, 'atomic'> {
  /**
   * How many logs are open at once. Each open log uses a few file descriptors.
   *
   * @defaultValue `32`
   */
  maxOpen?: number | undefined;
}

/** Opening a log costs as much as writing hundreds of records, so those for closed logs wait together. */
const MOST_HELD_BYTES = 32 * 2 ** 20;
/** The share of its open logs that a process keeps when it runs out of descriptors. */
const SHARE_KEPT = 1 / 2;

interface Partition<T> {
  readonly file: string;
  writer?: Writer<T> | undefined;
  /** Whether its log has been opened, so that `mode` has had its say. */
  started: boolean;
  /** The start and the end of each of its records that are held. */
  held: number[];
}

/**
 * Writes each record to a log chosen by a function. {@link createPartitions} returns one. Memory
 * use grows only with the number of logs.
 */
export class Partitions<T = unknown> implements Resource, AsyncDisposable {
  private readonly byName = new Map<string, Partition<T>>();
  private readonly byPath = new Map<string, Partition<T>>();
  /** The open partitions, in the order in which they were opened. */
  private readonly open = new Set<Partition<T>>();
  private readonly waiting = new Set<Partition<T>>();
  /** @internal */
  private readonly held: Encoder;
  private maxOpen: number;
  private readonly options: WriterOptions;
  private readonly cancelExit: () => void;
  private readonly timer: FlushTimer;
  private readonly folders = new KnownFolders();
  /** The background work of the writers that have made way. */
  private readonly retiring = new Set<Promise<void>>();
  private unreported: Error | undefined;
  private closed = false;

  /** @internal */
  constructor(
    private readonly fileOf: (record: T) => FileName,
    { maxOpen = 32, ...options }: PartitionOptions,
    private readonly overrides: Overrides = {},
  ) {
    const { flushMs } = writerSettings('', options);
    this.timer = new FlushTimer(flushMs, () => this.flushInBackground());
    this.maxOpen = integerIn('maxOpen', maxOpen, 1);
    this.options = options;
    this.held = new Encoder(sequenceSettings(options), 2 ** 16);
    options.arena?.adopt(this);
    this.cancelExit = atExit(() => this.flushAll());
  }

  /** The absolute paths of the logs that records have been sent to so far. */
  get files(): string[] {
    return [...this.byPath.keys()];
  }

  /** Buffers one record for its log, as {@link Writer.write} does. */
  write(record: T): void {
    this.requireOpen();
    if (this.held.at >= MOST_HELD_BYTES) this.makeRoom();
    const partition = this.partitionOf(record);
    if (partition.held.length === 0 && (partition.writer || this.open.size < this.maxOpen))
      return this.writerOf(partition).write(record);
    const start = this.held.at;
    this.held.item(record);
    partition.held.push(start, this.held.at);
    this.waiting.add(partition);
    if (this.options.flushMs !== 0 && !isExiting()) return this.timer.request();
    try {
      this.writeHeldOf(partition);
    } catch (error) {
      // As with a single writer, a `write` that throws must not keep the record.
      partition.held.splice(-2);
      if (partition.held.length === 0) this.waiting.delete(partition);
      throw error;
    }
  }

  /**
   * Flushes every log, as {@link Writer.flush} does. If any fail, it tries the rest and then throws
   * the first error.
   */
  flush(): void {
    this.requireOpen();
    this.flushAll();
  }

  /** Seals and closes every log. If any fail, it tries the rest and then throws the first error. */
  close(): void {
    const failures: unknown[] = [];
    for (const writer of this.finish(failures)) {
      attempt(failures, () => writer.close());
      this.retire(writer);
    }
    throwFirst(failures);
  }

  /**
   * Works like {@link close}, but waits for the disk off the event loop, for several logs at a
   * time. It also waits for all background work.
   */
  async closeAsync(): Promise<void> {
    const failures: unknown[] = [];
    const closing = new Set<Promise<unknown>>();
    for (const writer of this.finish(failures)) {
      const done = writer
        .closeAsync()
        .catch((error) => failures.push(error))
        .finally(() => closing.delete(done));
      if (closing.add(done).size >= this.maxOpen - this.open.size) await Promise.race(closing);
    }
    await Promise.all([...closing, ...this.retiring]);
    if (this.unreported) failures.push(this.unreported);
    this.unreported = undefined;
    throwFirst(failures);
  }

  /** Calls {@link close} at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** Calls {@link closeAsync} at the end of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.closeAsync();
  }

  /** @internal Closes without writing anything more. */
  abandon(): void {
    if (!this.beginClosing()) return;
    for (const { writer } of this.open) writer!.abandon();
  }

  /** False if it was closed already. */
  private beginClosing(): boolean {
    if (this.closed) return false;
    this.closed = true;
    this.timer.cancel();
    this.cancelExit();
    this.options.arena?.release(this);
    return true;
  }

  /** Gives the writer of each log in turn, with all its records. The open ones come first. */
  private *finish(failures: unknown[]): Generator<Writer<T>, void> {
    if (!this.beginClosing()) return;
    if (this.unreported) failures.push(this.unreported);
    this.unreported = undefined;
    for (const partition of new Set([...this.open, ...this.byPath.values()])) {
      if (!partition.started && partition.held.length === 0) continue;
      attempt(failures, () => this.writeHeldOf(partition));
      if (this.open.delete(partition)) yield partition.writer!;
    }
  }

  private partitionOf(record: T): Partition<T> {
    const name = pathOf(this.fileOf(record), "a record's file");
    let partition = this.byName.get(name);
    if (partition) return partition;
    const file = absolutePath(name);
    partition = this.byPath.get(file) ?? { file, started: false, held: [] };
    this.byPath.set(file, partition);
    this.byName.set(name, partition);
    return partition;
  }

  private writerOf(partition: Partition<T>): Writer<T> {
    if (partition.writer) return partition.writer;
    if (this.open.size >= this.maxOpen) this.closeOldest();
    const mode = partition.started ? 'append' : this.options.mode;
    const options = { ...this.options, mode, arena: undefined };
    while (!partition.writer) {
      try {
        partition.writer = openWriter(partition.file, options, {
          ...this.overrides,
          folders: this.folders,
        });
      } catch (error) {
        if (!isOutOfDescriptors(error) || this.open.size === 0) throw error;
        this.maxOpen = Math.ceil(this.open.size * SHARE_KEPT);
        while (this.open.size >= this.maxOpen) this.closeOldest();
      }
    }
    partition.started = true;
    this.open.add(partition);
    return partition.writer;
  }

  /** Sealing would wait for the disk. The log's checkpoint lets the next writer go on at once. */
  private closeOldest(): void {
    const failures: unknown[] = [];
    for (const partition of this.open) {
      const writer = partition.writer!;
      // A writer whose records cannot be flushed stays open, to try again later.
      if (!attempt(failures, () => writer.flush())) continue;
      writer.abandon();
      partition.writer = undefined;
      this.open.delete(partition);
      this.retire(writer);
      return failures.forEach((error) => this.report(error));
    }
    throwFirst(failures);
  }

  private retire(writer: Writer<T>): void {
    const done = writer
      .closeAsync()
      .catch((error: unknown) => this.report(error))
      .finally(() => this.retiring.delete(done));
    this.retiring.add(done);
  }

  private writeHeldOf(partition: Partition<T>): void {
    const writer = this.writerOf(partition);
    const { held } = partition;
    const bytes = this.held.written();
    let done = 0;
    try {
      for (; done < held.length; done += 2)
        writer.writeEncoded(bytes.subarray(held[done], held[done + 1]), 1);
    } finally {
      held.splice(0, done);
    }
    this.waiting.delete(partition);
  }

  /** Returns the failures. The records of a log that fails stay held, and cost the other logs nothing. */
  private writeHeld(): unknown[] {
    const failures: unknown[] = [];
    for (const partition of this.waiting) attempt(failures, () => this.writeHeldOf(partition));
    const left = [...this.waiting].map(({ held }) => ({ held, records: this.copyOf(held) }));
    this.held.clear(2 * MOST_HELD_BYTES);
    for (const { held, records } of left) {
      held.length = 0;
      for (const record of records) {
        held.push(this.held.at, this.held.at + record.length);
        this.held.append(record);
      }
    }
    return failures;
  }

  private copyOf(held: readonly number[]): Uint8Array[] {
    const bytes = this.held.written();
    return Array.from({ length: held.length / 2 }, (_, k) =>
      Uint8Array.from(bytes.subarray(held[2 * k], held[2 * k + 1])),
    );
  }

  /** A log that fails is a reason to refuse records only once its own fill the room. */
  private makeRoom(): void {
    const failures = this.writeHeld();
    if (this.held.at >= MOST_HELD_BYTES / 2) throwFirst(failures);
  }

  private flushAll(): void {
    const failures = this.writeHeld();
    for (const { writer } of this.open) attempt(failures, () => writer!.flush());
    throwFirst(failures);
  }

  private flushInBackground(): void {
    try {
      this.flushAll();
    } catch (error) {
      this.timer.retry();
      this.report(error);
    }
  }

  private report(error: unknown): void {
    if (this.options.onError) this.options.onError(error as Error);
    else this.unreported ??= error as Error;
  }

  private requireOpen(): void {
    if (this.closed) throw new CborseekError('ERR_CLOSED', 'the partitions have been closed');
    const error = this.unreported;
    this.unreported = undefined;
    if (error) throw error;
  }
}

/** Returns whether it succeeded. */
function attempt(failures: unknown[], action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    failures.push(error);
    return false;
  }
}

function throwFirst(failures: readonly unknown[]): void {
  if (failures.length > 0) throw failures[0];
}

/**
 * Creates a writer that splits records among any number of logs. `fileOf` returns the file for each
 * record, and each log is opened when its first record arrives. Use {@link partitionName} to turn a
 * field's value into a safe file name.
 */
export function createPartitions<T = unknown>(
  fileOf: (record: T) => FileName,
  options: PartitionOptions = {},
): Partitions<T> {
  if (typeof fileOf !== 'function')
    throw invalidArgument('the first argument', 'a function from a record to its file', fileOf);
  const { atomic } = Object(options) as WriterOptions;
  if (atomic)
    throw invalidArgument('atomic', 'left out, since no commit spans several logs', atomic);
  checkOptionNames<PartitionOptions & WriterOptions>('createPartitions', options, {
    maxOpen: true,
    ...WRITER_OPTIONS,
  });
  options.arena?.requireOpen();
  return new Partitions(fileOf, options);
}
