// Following polls: a look at an unchanged log costs a few system calls, and works on any file system.
import { setImmediate, setTimeout } from 'node:timers/promises';
import { integerIn } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { CborseekError, codeOf } from '../core/errors';
import { ABSENT } from '../sources/absent';
import type { FollowOptions } from '../sources/part';
import type { Records } from './records';

/** A backlog is read in turns, so that timers and I/O, and with them an abort, are not held up. */
const RECORDS_PER_TURN = 4096;
/** A follower of very many logs waits at least so many times as long as a look takes. */
const REST = 4;

class Follower {
  position: number;
  readonly signal: AbortSignal | undefined;
  private readonly pollMs: number;
  private checkedAt = 0;
  private lookMs = 0;
  private lost: string | undefined;

  constructor(
    private readonly records: Records,
    options: FollowOptions = {},
  ) {
    checkOptionNames('follow', options, { start: true, signal: true, pollMs: true });
    const { start, signal, pollMs = 50 } = options;
    this.position = records.bounds({ start }).start;
    this.signal = signal;
    this.pollMs = integerIn('pollMs', pollMs, 1, 2 ** 31 - 1);
    records.beginFollowing();
  }

  /** The cut of a torn tail can fail a read, and so can the rename of a parked file. `refresh` throws in its turn if records were lost. */
  look<T>(read: () => T): T {
    this.signal?.throwIfAborted();
    try {
      return read();
    } catch (error) {
      if (codeOf(error) !== 'ERR_FILE_CHANGED' && codeOf(error) !== 'ENOENT') throw error;
      this.records.takeInNew();
      return read();
    }
  }

  /** While a slow consumer works off a backlog, other records can take its place in the file. */
  recheck(): void {
    const now = Date.now();
    if (now === this.checkedAt) return;
    this.checkedAt = now;
    this.records.requireSameFile(this.position);
  }

  async wait(): Promise<void> {
    const { signal, records } = this;
    const ms = Math.max(this.pollMs, Math.min(REST * this.lookMs, 1000));
    await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
    const started = performance.now();
    const [before, file] = [this.lost, (this.lost = records.poll())];
    this.lookMs = performance.now() - started;
    // The first look has taken in the file's last records, and a successor has had time to appear.
    if (file !== undefined && file === before)
      throw new CborseekError(
        'ERR_FILE_CHANGED',
        'the file being followed has been deleted or replaced',
        { file },
      );
  }
}

/** @internal `start` is settled by this call, not by the first `next`. */
export function followValues<T>(
  records: Records<T>,
  options?: FollowOptions,
): AsyncGenerator<T, never> {
  const follower = new Follower(records, options);
  const read = (): T | typeof ABSENT => records.read(follower.position);
  return (async function* (): AsyncGenerator<T, never> {
    for (;;) {
      const record = follower.look(read);
      if (record === ABSENT) {
        await follower.wait();
        continue;
      }
      follower.recheck();
      yield record;
      if (++follower.position % RECORDS_PER_TURN === 0) await setImmediate();
    }
  })();
}

/** @internal */
export function followRanges(
  records: Records,
  options?: FollowOptions,
): AsyncGenerator<{ start: number; end: number }, never> {
  const follower = new Follower(records, options);
  return (async function* (): AsyncGenerator<{ start: number; end: number }, never> {
    for (;;) {
      const end = follower.look(() => records.end);
      if (end > follower.position) {
        yield { start: follower.position, end };
        follower.position = end;
      }
      await follower.wait();
    }
  })();
}
