import { Encoder } from '../codec/encoder';
import type { Resource } from '../core/arena';
import { PendingFile } from '../files/atomic-file';
import { pathOf, type FileName } from '../files/files';
import { makeFolderOf } from '../files/folder';
import { checkOptionNames } from '../core/option-names';
import type { Model, Permissions } from '../files/permissions';
import { CborseekError } from '../core/errors';
import { core, register } from '../core/addon';
import { atExit, isExiting } from '../core/exit';
import { FlushTimer } from './flush-timer';
import { LogFile } from './log-file';
import { WRITER_OPTIONS, writerSettings, type WriterOptions, type WriterSettings } from './options';
import { RotatingLog } from './rotation';
import { refuseToHideSegments } from './series';
import type { Sink, SinkOwner } from './sink';

/** Small enough to be in the CPU's cache still when it is written and indexed. */
const BATCH_BYTES = 256 * 1024;

/** Writes records to a log, indexing them as it goes. Only the index grows in memory. */
export class Writer<T = unknown> implements Resource, AsyncDisposable {
  /** @internal Holds the records that the sink has not taken yet. */
  private readonly encoder: Encoder;
  /** @internal */
  private readonly sink: Sink;
  private readonly cancelExit: () => void;
  private buffered = 0;
  private state: 'open' | 'encoding' | 'closed' = 'open';
  /** @internal */
  private readonly timer: FlushTimer;
  private flushListeners: ((error?: Error) => void)[] = [];
  /** A failure in the background, which the next call throws. */
  private unreported: Error | undefined;
  /** Whether a call that could throw it is still to come, or to return. */
  private canThrow = true;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    private readonly file: string,
    /** @internal */
    private readonly settings: WriterSettings,
    openSink: (owner: SinkOwner) => Sink,
  ) {
    settings.arena?.requireOpen();
    this.encoder = new Encoder(settings.encode, 2 * BATCH_BYTES);
    this.timer = new FlushTimer(settings.flushMs, () => this.inBackground(() => this.drain()));
    this.sink = openSink({
      wake: () => this.inBackground(() => this.makeRoom()),
      report: (setback) => this.report(setback as Error, settings.onSetback),
    });
    this.cancelExit = atExit(() => this.drain());
    settings.arena?.adopt(this);
  }

  /** The position of the next record. It counts those still buffered, and those of earlier writers. */
  get length(): number {
    return this.sink.length + this.buffered;
  }

  /**
   * Buffers one record, in time linear in its size. If it throws, because the value has no encoding
   * or because earlier records cannot be written, this record was not taken and none was dropped.
   */
  write(value: T): void {
    this.beforeRecords();
    this.state = 'encoding';
    try {
      this.encoder.item(value);
    } finally {
      this.state = 'open';
    }
    try {
      this.afterRecords(1);
    } catch (error) {
      // Each record is flushed as it comes, so the buffer holds this one alone.
      if (this.buffered === 1) this.retract();
      throw error;
    }
  }

  /** @internal Writes `count` whole, well-formed items that stand alone. */
  writeEncoded(items: Uint8Array, count: number): void {
    this.requireOpen();
    while (items.length > 0) {
      this.beforeRecords();
      const bytesLeft = Math.max(this.sink.bytesLeft - this.encoder.at, 1);
      const itemsLeft = Math.max(this.sink.itemsLeft - this.buffered, 1);
      let [size, taken] = [items.length, count];
      if (size > bytesLeft || taken > itemsLeft) {
        core.measureItems(items, Math.min(size, bytesLeft), Math.min(taken, itemsLeft));
        [size, taken] = [register(Native.Register.A), register(Native.Register.B)];
      }
      this.encoder.append(items.subarray(0, size));
      this.afterRecords(taken);
      items = items.subarray(size);
      count -= taken;
    }
  }

  /**
   * Hands the buffered records to the OS: readers see them, and they survive this process. If it
   * throws they stay buffered, and it can be tried again.
   */
  flush(): void {
    this.requireOpen();
    this.drain();
  }

  /**
   * @internal Calls back once the OS has all that was written so far, or with the reason why it has
   * not. That is before the event loop next waits, and never within this call.
   */
  afterFlush(listener: (error?: Error) => void): void {
    this.flushListeners.push(listener);
    if (this.buffered === 0) return this.tellFlushListeners();
    if (this.state !== 'closed') return this.timer.hurry();
    const reason = 'the writer was closed before its records could be written';
    this.tellFlushListeners(new CborseekError('ERR_CLOSED', reason, { file: this.file }));
  }

  /** Flushes, and waits for the disk: the records survive the machine. */
  sync(): void {
    this.flush();
    this.sink.catchUp();
    // A callback may have closed the writer.
    if (this.state === 'open') this.sink.sync();
    this.throwUnreported();
  }

  /**
   * Flushes, seals the file with its index and syncs it. The writer is closed even if that fails.
   * Compression that is under way goes on.
   */
  close(): void {
    if (!this.beginClosing()) return;
    try {
      this.drain();
      this.sink.catchUp();
      this.sink.seal();
    } finally {
      this.canThrow = false;
      this.sink.close();
    }
    this.throwUnreported();
  }

  /** As `close`, but it waits for the disk off the event loop, and for all background work. */
  closeAsync(): Promise<void> {
    return (this.closing ??= this.closeAndWait());
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.closeAsync();
  }

  /** @internal Closes without writing anything more. */
  abandon(): void {
    this.canThrow = false;
    if (this.beginClosing()) this.sink.close();
  }

  private beforeRecords(): void {
    this.requireOpen();
    if (this.encoder.at < BATCH_BYTES && !this.fileIsFull()) return;
    this.makeRoom();
    // `onRotate` may have closed the writer.
    if (this.state === 'closed') this.requireOpen();
  }

  private afterRecords(count: number): void {
    this.buffered += count;
    if (this.settings.flushMs === 0 || isExiting()) this.drain();
    else this.timer.request();
  }

  private fileIsFull(): boolean {
    return this.encoder.at >= this.sink.bytesLeft || this.buffered >= this.sink.itemsLeft;
  }

  private makeRoom(): void {
    this.drain();
    if (!this.fileIsFull()) return;
    this.sink.catchUp();
    // Its callbacks may have written, or closed the writer.
    this.drain();
    if (this.state === 'open' && this.fileIsFull()) this.sink.rotate?.();
  }

  private drain(): void {
    if (this.buffered === 0) return;
    try {
      this.sink.catchUp();
      // Its callbacks may have flushed.
      if (this.buffered > 0) this.sink.write(this.encoder.written());
    } catch (error) {
      this.tellFlushListeners(error as Error);
      if (this.state !== 'closed') this.timer.retry();
      throw error;
    }
    this.emptyBuffer();
    this.tellFlushListeners();
  }

  private retract(): void {
    this.emptyBuffer();
    this.sink.retract();
  }

  private emptyBuffer(): void {
    this.encoder.clear();
    this.buffered = 0;
  }

  private tellFlushListeners(error?: Error): void {
    const listeners = this.flushListeners;
    if (listeners.length === 0) return;
    this.flushListeners = [];
    process.nextTick(() => listeners.forEach((listener) => listener(error)));
  }

  private inBackground(action: () => void): void {
    try {
      if (this.state === 'open') action();
    } catch (error) {
      this.report(error as Error);
    }
  }

  private report(error: Error, listener = this.settings.onError): void {
    if (listener) listener(error);
    else if (this.canThrow) this.unreported ??= error;
    else process.emitWarning(error);
  }

  private throwUnreported(): void {
    const error = this.unreported;
    if (error === undefined) return;
    this.unreported = undefined;
    throw error;
  }

  private requireOpen(): void {
    if (this.state === 'open') return this.throwUnreported();
    const place = { file: this.file };
    throw this.state === 'closed'
      ? new CborseekError('ERR_CLOSED', 'the writer has been closed', place)
      : new CborseekError('ERR_BUSY', 'a getter or tag handler called its own writer', place);
  }

  /** False if it was closed already. */
  private beginClosing(): boolean {
    if (this.state === 'closed') return false;
    if (this.state === 'encoding') this.requireOpen();
    this.state = 'closed';
    this.timer.cancel();
    this.cancelExit();
    this.settings.arena?.release(this);
    return true;
  }

  private async closeAndWait(): Promise<void> {
    this.canThrow = true;
    if (this.beginClosing()) {
      try {
        this.drain();
        await this.sink.syncAsync();
        this.sink.catchUp();
        this.sink.seal();
      } finally {
        this.sink.close();
      }
    }
    await this.sink.idle?.();
    this.throwUnreported();
  }
}

/**
 * Starts or continues a log, and locks it against other writers. Continuing a sealed log costs the
 * size of its index; an unsealed one is scanned.
 */
export function createWriter<T = unknown>(file: FileName, options: WriterOptions = {}): Writer<T> {
  checkOptionNames('createWriter', options, WRITER_OPTIONS);
  return openWriter(file, options);
}

/**
 * @internal For callers whose own options are among the writer's. One that ends at an error gives
 * `onSetback`, for the failures that should not end it.
 */
export function openWriter<T>(
  file: FileName,
  options: WriterOptions,
  onSetback?: WriterSettings['onSetback'],
  within?: Permissions,
): Writer<T> {
  const path = pathOf(file);
  const settings = { ...writerSettings(path, options), onSetback };
  const { mode, rotate } = settings;
  const files = { ...settings.files, within };
  if (!rotate) refuseToHideSegments(path);
  return new Writer(path, settings, (owner) =>
    rotate
      ? new RotatingLog(path, mode, files, rotate, owner)
      : LogFile.open(path, mode, files, owner),
  );
}

/** @internal Makes a sealed log of what `fill` writes. It appears whole, or not at all. */
export async function writeWholeLog<R>(
  file: FileName,
  options: Omit<WriterOptions, 'mode' | 'rotate'> & { mode?: 'create' | 'overwrite' },
  fill: (writer: Writer) => R | Promise<R>,
  within?: Model,
): Promise<R> {
  const path = pathOf(file);
  const settings = writerSettings(path, { ...options, flushMs: Infinity });
  refuseToHideSegments(path);
  const { mkdir, fileMode } = settings.files;
  if (mkdir) makeFolderOf(path);
  const pending = new PendingFile(path, {
    replace: settings.mode === 'overwrite',
    fileMode,
    within,
  });
  let writer: Writer | undefined;
  try {
    // The file stays open and locked after the writer has closed, until it has its name.
    const lent = { ...pending.file, path, close: () => undefined };
    writer = new Writer(path, settings, () => new LogFile(lent, settings.files));
    const result = await fill(writer);
    await writer.closeAsync();
    pending.commit();
    return result;
  } finally {
    writer?.abandon();
    pending.close();
  }
}
