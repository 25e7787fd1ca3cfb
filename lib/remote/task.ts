// One piece of work on remote files: what it holds, and how it waits.
import { setMaxListeners } from 'node:events';
import { core } from '../core/addon';
import { codeOf } from '../core/errors';
import { closedError, type Lifetime } from '../core/lifetime';
import { Lease, type Cache, type CachedFile, type Range } from './cache';

/** A miss fetches at least this, since the core mostly reads on from there. */
const LEAST_BYTES = 16 * 1024;
const MOST_TRIES = 10_000;

/** @internal Thrown by a synchronous read that must wait for something, and then be made again. */
export class Pending extends Error {
  constructor(readonly wait: (task: Task) => Promise<unknown>) {
    super('a remote log is read only by calls that wait');
  }
}

/**
 * @internal Work on remote files that must be ended. An abort, or closing the log, also ends it.
 */
export class Task {
  readonly signal: AbortSignal;
  private readonly stop = new AbortController();
  private readonly lease: Lease;
  private readonly endings: (() => void)[] = [];

  constructor(
    private readonly cache: Cache,
    private readonly lifetime: Lifetime,
    signal?: AbortSignal,
  ) {
    lifetime.require();
    signal?.throwIfAborted();
    this.signal = this.stop.signal;
    this.lease = new Lease(cache);
    // Each of its branches and waits listens.
    setMaxListeners(0, this.signal);
    const abort = (): void => this.end(signal!.reason);
    signal?.addEventListener('abort', abort);
    this.atEnd(() => signal?.removeEventListener('abort', abort));
    this.atEnd(lifetime.watch(() => this.end(closedError())));
  }

  /** Returns a child task that ends no later than this one. */
  branch(): Task {
    return new Task(this.cache, this.lifetime, this.signal);
  }

  atEnd(action: () => void): void {
    this.endings.push(action);
  }

  end(reason: unknown = closedError()): void {
    this.stop.abort(reason);
    this.lease.release();
    for (const action of this.endings.splice(0)) action();
  }

  /** Waits for the work, but rejects when the task ends, even if the work ignores the signal. */
  until<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason as Error);
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
      void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
  }

  /**
   * Fetches these ranges and holds them until the task ends. Resolves to whether anything had to be
   * fetched.
   */
  async hold(file: CachedFile, ranges: readonly Range[]): Promise<boolean> {
    this.signal.throwIfAborted();
    return this.until(this.lease.hold(file, ranges));
  }

  /**
   * Retries a synchronous read until all the bytes that it needs from `files` have been fetched.
   */
  async settle<T>(files: () => Iterable<CachedFile>, read: () => T, redoes = false): Promise<T> {
    for (let tries = 1; ; tries++) {
      this.signal.throwIfAborted();
      for (const { native } of files()) core.takeWanted(native);
      let result: { value: T } | undefined;
      try {
        result = { value: read() };
        if (!redoes) return result.value;
      } catch (error) {
        if (
          !(error instanceof Pending || codeOf(error) === 'ERR_NOT_FETCHED') ||
          tries === MOST_TRIES
        )
          throw error;
        if (error instanceof Pending) {
          await error.wait(this);
          continue;
        }
      }
      const least = result ? 0 : LEAST_BYTES;
      const wanted = Array.from(files(), (file) => {
        const widened = ({ start, end }: Range): Range => ({
          start,
          end: Math.min(Math.max(end, start + least), file.size),
        });
        return this.hold(file, core.takeWanted(file.native).map(widened));
      });
      if (!(await Promise.all(wanted)).includes(true) && result) return result.value;
    }
  }
}
