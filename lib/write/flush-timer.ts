import { clearImmediate, setImmediate } from 'node:timers';

/** How long a failing disk is left alone, where no `flushMs` says so. */
const RETRY_MS = 1000;

/**
 * Calls `flush` once for any number of requests: after `flushMs`, or without it before the event
 * loop next waits. A request outlives a flush of a full buffer, which spares a busy writer making it again.
 */
export class FlushTimer {
  private immediate: NodeJS.Immediate | undefined;
  private timeout: NodeJS.Timeout | undefined;

  constructor(
    private readonly flushMs: number | undefined,
    private readonly flush: () => void,
  ) {}

  request(): void {
    if (this.immediate !== undefined || this.timeout !== undefined) return;
    if (this.flushMs === undefined) this.hurry();
    else this.wait(this.flushMs);
  }

  /** Before the event loop next waits, whatever `flushMs` says. */
  hurry(): void {
    // Not `unref`ed, or the loop would wait for something else first.
    this.immediate ??= setImmediate(() => this.fire());
  }

  /** After a failure, which trying again at once would turn into a busy loop. */
  retry(): void {
    this.cancel();
    this.wait(this.flushMs || RETRY_MS);
  }

  cancel(): void {
    clearImmediate(this.immediate);
    clearTimeout(this.timeout);
    this.immediate = this.timeout = undefined;
  }

  private wait(ms: number): void {
    if (ms !== Infinity) this.timeout = setTimeout(() => this.fire(), ms).unref();
  }

  private fire(): void {
    this.cancel();
    this.flush();
  }
}
