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

class Follower {
  position: number;
  readonly signal: AbortSignal | undefined;
  private readonly pollMs: number;
  private checkedAt = 0;

  constructor(
    private readonly records: Records,
    options: FollowOptions = {},
  ) {
    checkOptionNames('follow', options, { start: true, signal: true, pollMs: true });
    const { start, signal, pollMs = 50 } = options;
    this.position = records.bounds({ start }).start;
    this.signal = signal;
    this.pollMs = integerIn('pollMs', pollMs, 1, 2 ** 31 - 1);
  }

  /** The cut of a torn tail can fail a read. `refresh` throws in its turn if records were lost. */
  look<T>(read: () => T): T {
    this.signal?.throwIfAborted();
    try {
      return read();
    } catch (error) {
      if (codeOf(error) !== 'ERR_FILE_CHANGED') throw error;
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
    await setTimeout(this.pollMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    // Asked first, so that the poll takes in the file's last records, and any file that succeeds it.
    const file = records.unlinkedFile();
    records.poll();
    if (file !== undefined && file === records.unlinkedFile() && records.end <= this.position)
      throw new CborseekError('ERR_FILE_CHANGED', 'it has been deleted or replaced', { file });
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
