import { Encoder } from '../codec/encoder';
import { sequenceSettings } from '../codec/options';
import type { Resource } from '../core/arena';
import { integerIn, invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { atExit, isExiting } from '../core/exit';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/files';
import { absolutePath } from '../files/paths';
import { openWriter } from './create';
import { WRITER_OPTIONS, writerSettings, type WriterOptions } from './options';
import type { Writer } from './writer';

/** For {@link createPartitions}. Each log is written with them. */
export interface PartitionOptions extends Omit<WriterOptions, 'atomic'> {
  /** How many logs are open at once, each with a few descriptors. 32 by default. */
  maxOpen?: number;
}

/** Opening a log costs as much as writing hundreds of records, so those for closed logs wait together. */
const MOST_HELD_BYTES = 32 * 2 ** 20;
/** They wait this many times as long as the last ones took to write. */
const PATIENCE = 4;

interface Partition<T> {
  readonly file: string;
  writer?: Writer<T> | undefined;
  /** Whether its log has been opened, so that `mode` has had its say. */
  started: boolean;
  /** The start and the end of each of its records that are held. */
  held: number[];
}

/** Writes each record to the log that a function names. Memory grows only with the number of logs. */
export class Partitions<T = unknown> implements Resource, AsyncDisposable {
  private readonly byName = new Map<string, Partition<T>>();
  private readonly byPath = new Map<string, Partition<T>>();
  /** From the first opened to the last. */
  private readonly open = new Set<Partition<T>>();
  private readonly waiting = new Set<Partition<T>>();
  /** @internal */
  private readonly held: Encoder;
  private readonly maxOpen: number;
  private readonly options: WriterOptions;
  private readonly cancelExit: () => void;
  private timer: NodeJS.Timeout | undefined;
  private lastFlushMs = 0;
  private unreported: Error | undefined;
  private closed = false;

  /** @internal */
  constructor(
    private readonly fileOf: (record: T) => FileName,
    { maxOpen = 32, ...options }: PartitionOptions,
  ) {
    writerSettings('', options);
    this.maxOpen = integerIn('maxOpen', maxOpen, 1);
    this.options = options;
    this.held = new Encoder(sequenceSettings(options), 2 ** 16);
    options.arena?.adopt(this);
    this.cancelExit = atExit(() => this.flush());
  }

  /** The absolute paths of the logs so far. */
  get files(): string[] {
    return [...this.byPath.keys()];
  }

  /** As {@link Writer.write}. */
  write(record: T): void {
    this.requireOpen();
    if (this.held.at >= MOST_HELD_BYTES) this.writeHeld();
    const partition = this.partitionOf(record);
    if (partition.held.length === 0 && (partition.writer || this.open.size < this.maxOpen))
      return this.writerOf(partition).write(record);
    const start = this.held.at;
    this.held.item(record);
    partition.held.push(start, this.held.at);
    this.waiting.add(partition);
    this.requestFlush();
  }

  /** As {@link Writer.flush}, for every log. */
  flush(): void {
    this.requireOpen();
    this.writeHeld();
    for (const { writer } of this.open) writer!.flush();
  }

  /** Seals every log, and throws the first failure after that. */
  close(): void {
    const failures: unknown[] = [];
    for (const writer of this.finish(failures)) {
      try {
        writer.close();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  /** As `close`, but it waits for the disk off the event loop, for several logs at a time. */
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
    await Promise.all(closing);
    if (failures.length > 0) throw failures[0];
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.closeAsync();
  }

  /** Gives the writer of each log in turn, with all its records. The open ones come first. */
  private *finish(failures: unknown[]): Generator<Writer<T>, void> {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.timer);
    this.cancelExit();
    this.options.arena?.release(this);
    if (this.unreported) failures.push(this.unreported);
    for (const partition of new Set([...this.open, ...this.byPath.values()])) {
      if (!partition.started && partition.held.length === 0) continue;
      try {
        this.writerOf(partition);
        this.writeHeldOf(partition);
      } catch (error) {
        failures.push(error);
      }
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
    const [oldest] = this.open;
    if (oldest && this.open.size >= this.maxOpen) {
      // Sealing would wait for the disk. Its checkpoint lets the next writer go on at once.
      oldest.writer!.flush();
      oldest.writer!.abandon();
      oldest.writer = undefined;
      this.open.delete(oldest);
    }
    const mode = partition.started ? 'append' : this.options.mode;
    partition.writer = openWriter(partition.file, { ...this.options, mode, arena: undefined });
    partition.started = true;
    this.open.add(partition);
    return partition.writer;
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

  private writeHeld(): void {
    const started = performance.now();
    for (const partition of this.waiting) this.writeHeldOf(partition);
    this.held.clear(2 * MOST_HELD_BYTES);
    this.lastFlushMs = performance.now() - started;
  }

  private requestFlush(): void {
    const { flushMs, onError = (error) => (this.unreported ??= error) } = this.options;
    if (flushMs === 0 || isExiting()) return this.flush();
    if (flushMs === Infinity) return;
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        try {
          this.writeHeld();
        } catch (error) {
          onError(error as Error);
        }
      },
      flushMs ?? PATIENCE * this.lastFlushMs,
    ).unref();
  }

  private requireOpen(): void {
    if (this.closed) throw new CborseekError('ERR_CLOSED', 'the partitions have been closed');
    const error = this.unreported;
    this.unreported = undefined;
    if (error) throw error;
  }
}

/** Starts any number of logs, each when its first record comes. {@link partitionName} makes a value a safe name. */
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
