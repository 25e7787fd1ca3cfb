import { Encoder } from '../codec/encoder';
import type { Raw } from '../codec/values';
import type { Resource } from '../core/arena';
import { CborseekError } from '../core/errors';
import { core, register } from '../core/addon';
import { atExit, isExiting } from '../core/exit';
import type { Cursor } from '../read/cursor';
import { FlushTimer } from './flush-timer';
import type { WriterSettings } from './options';
import { SharedSync } from './shared-sync';
import type { Sink, SinkOwner } from './sink';

/** Small enough to be in the CPU's cache still when it is written and indexed. */
const BATCH_BYTES = 256 * 1024;

/**
 * Writes records to a log and indexes them as it goes. {@link createWriter} returns one. Only the
 * index grows in memory.
 */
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
  private committing: Promise<void> | undefined;
  /** @internal */
  private readonly syncs = new SharedSync(() => this.syncAll());
  private isSealed = false;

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

  /** The position of the next record. It counts buffered records and those of earlier writers. */
  get length(): number {
    return this.sink.length + this.buffered;
  }

  /**
   * Adds one record to the buffer, in time linear in its size. If the call throws, this record was
   * not accepted and no earlier record was dropped.
   *
   * @throws `ERR_UNENCODABLE` if the value has no CBOR form.
   * @throws `ERR_CLOSED` if the writer has been closed.
   * @throws A system error, such as `ENOSPC`, if earlier records cannot be written.
   */
  write(value: T | Raw | Cursor): void {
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
   * Passes the buffered records to the operating system, so that readers see them and they survive
   * a crash of this process. If the call throws, the records stay buffered and it can be retried.
   */
  flush(): void {
    this.requireOpen();
    this.drain();
    this.sink.noteFlush?.();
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

  /** Flushes the buffer and waits for the disk, so that the records survive a power failure. */
  sync(): void {
    this.requireOpen();
    this.drain();
    this.sink.catchUp();
    // A callback may have closed the writer.
    if (this.state === 'open') this.sink.sync();
    this.throwUnreported();
  }

  /**
   * Works like {@link sync}, but waits for the disk off the event loop. Overlapping calls share one
   * sync, so many producers can each await their own call cheaply.
   */
  async syncAsync(): Promise<void> {
    this.requireOpen();
    await this.syncs.request();
  }

  /**
   * Flushes the buffer, seals the file with its index and syncs it. The writer is closed even if
   * that fails. Background compression continues. An `atomic` writer that has not committed is
   * aborted.
   */
  close(): void {
    if (this.sink.commit) return this.abandon();
    if (!this.beginClosing()) return;
    try {
      this.drain();
      this.sink.catchUp();
      this.sink.seal();
      this.isSealed = true;
    } finally {
      this.canThrow = false;
      this.sink.close();
    }
    this.throwUnreported();
  }

  /**
   * Works like {@link close}, but waits for the disk off the event loop, and also waits for all
   * background work.
   */
  closeAsync(): Promise<void> {
    return (this.closing ??= this.closeAndWait());
  }

  /**
   * Makes all the records of an `atomic` writer visible and durable at once, and closes the writer.
   * If the promise rejects, no record was added. A failure after the commit goes to `onError`, or
   * becomes a process warning.
   *
   * Committing an append takes time linear in the new records and in the log's index.
   *
   * @throws `ERR_UNSUPPORTED` if the writer is not `atomic`.
   */
  async commit(): Promise<void> {
    this.requireAtomic();
    if (this.committing) return this.committing;
    this.requireOpen();
    return (this.closing = this.committing = this.commitAndClose());
  }

  /**
   * Closes an `atomic` writer and leaves the log as it was. After `commit`, it does nothing.
   *
   * @throws `ERR_UNSUPPORTED` if the writer is not `atomic`.
   */
  abort(): void {
    this.requireAtomic();
    this.abandon();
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
    // The sink's callbacks may have written records, or closed the writer.
    this.drain();
    if (this.state === 'open' && this.fileIsFull()) this.sink.rotate?.();
  }

  private drain(): void {
    if (this.buffered === 0) return;
    try {
      this.sink.catchUp();
      // The sink's callbacks may have flushed the buffer.
      if (this.buffered > 0) this.sink.write(this.encoder.written(), this.buffered);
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

  private async syncAll(): Promise<void> {
    if (this.state === 'open') this.drain();
    // A callback may have closed the writer.
    if (this.state === 'open') this.sink.catchUp();
    if (this.state === 'open') return this.sink.syncAsync();
    if (this.committing) return this.committing;
    await this.closing?.catch(() => {});
    if (this.isSealed) return;
    const reason = 'the writer was closed before its records were synced';
    throw new CborseekError('ERR_CLOSED', reason, { file: this.file });
  }

  private requireAtomic(): void {
    if (this.sink.commit) return;
    const reason = 'only a writer with `atomic: true` can commit or abort';
    throw new CborseekError('ERR_UNSUPPORTED', reason, { file: this.file });
  }

  private async commitAndClose(): Promise<void> {
    this.beginClosing();
    this.canThrow = false;
    try {
      this.drain();
      await this.sink.commit!();
    } catch (error) {
      this.sink.close();
      throw error;
    }
    // The records count by now, so this may not pass for a failure of the commit.
    try {
      this.sink.close();
    } catch (error) {
      this.report(error as Error, this.settings.onSetback);
    }
  }

  private async closeAndWait(): Promise<void> {
    if (this.sink.commit) return this.abandon();
    this.canThrow = true;
    try {
      if (this.beginClosing()) await this.sealAsync();
    } finally {
      await this.sink.idle?.();
    }
    this.throwUnreported();
  }

  private async sealAsync(): Promise<void> {
    try {
      this.drain();
      await this.sink.syncAsync();
      this.sink.catchUp();
      this.sink.seal();
      this.isSealed = true;
    } finally {
      this.sink.close();
    }
  }
}
