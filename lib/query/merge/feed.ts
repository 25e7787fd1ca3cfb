import { CborseekError } from '../../core/errors';
import { CAUGHT_UP } from '../following';
import type { Run } from '../run';

/** @internal The rows of one round. */
export interface Round {
  readonly rows: Native.Rows;
  readonly run: Run;
}

/** @internal A time and a query. Times are negated where the order is reversed. */
export interface Moment {
  readonly seconds: number;
  readonly nanos: number;
  readonly source: number;
}

/** @internal A row that waits for its turn. */
export interface Held extends Moment {
  readonly round: Round;
  readonly index: number;
  /** Counts the rows of its query. */
  readonly number: number;
  /** When its query began, or last found new records. */
  readonly seenAt: number;
}

/** @internal */
export function compare(a: Moment, b: Moment): number {
  return a.seconds === b.seconds ? a.nanos - b.nanos || a.source - b.source : a.seconds - b.seconds;
}

/** A banner or a stack trace has no time, but a log whose first rows all lack one was given the wrong field. */
const MOST_UNTIMED = 10_000;

/** @internal One query's rows, with their times. A row that has none takes that of the row before it. */
export class Feed {
  /** No row that is still to come should be before this. */
  horizon: Moment;
  /** `'idle'` while it waits for records to be appended. */
  state: 'reading' | 'idle' | 'ended' = 'reading';
  /** Called when it may be idle no longer. */
  onWake: (() => void) | undefined;
  private round: Round | undefined;
  private index = 0;
  private count = 0;
  private last: Moment;
  private seenAt = performance.now();
  private failure: { cause: unknown } | undefined;

  constructor(
    private readonly source: number,
    private readonly rounds: AsyncIterator<Round | typeof CAUGHT_UP, void>,
    private readonly paths: readonly string[],
    private readonly sign: 1 | -1,
    private readonly lateMs: number,
  ) {
    this.last = this.horizon = { seconds: -Infinity, nanos: 0, source };
  }

  /** The next row, if it is at hand. */
  take(): Held | undefined {
    const { round, index, source, sign } = this;
    if (!round || index === round.rows.ends.length) return undefined;
    const times = round.rows.times!;
    if (!Number.isNaN(times[2 * index])) {
      this.last = {
        seconds: sign * times[2 * index]!,
        nanos: sign * times[2 * index + 1]!,
        source,
      };
      const nanos = sign * (times[2 * index + 1]! - sign * this.lateMs * 1e6);
      const carry = sign * Math.floor((sign * nanos) / 1e9);
      const horizon = { seconds: this.last.seconds + carry, nanos: nanos - carry * 1e9, source };
      if (compare(horizon, this.horizon) > 0) this.horizon = horizon;
    } else if (this.count === MOST_UNTIMED) {
      this.requireTime();
    }
    const { seconds, nanos } = this.last;
    return {
      seconds,
      nanos,
      source,
      round,
      index: this.index++,
      number: this.count++,
      seenAt: this.seenAt,
    };
  }

  /** Waits for more rows, unless it is to wait for records. */
  async refill(): Promise<void> {
    if (this.failure) throw this.failure.cause;
    const { done, value } = await this.rounds.next();
    if (done) {
      this.state = 'ended';
      if (this.count > 0) this.requireTime();
    } else if (value === CAUGHT_UP) {
      this.state = 'idle';
      void this.refill()
        .catch((cause: unknown) => {
          this.failure = { cause };
          this.state = 'reading';
        })
        .then(() => this.onWake?.());
    } else {
      if (this.state === 'idle') this.seenAt = performance.now();
      [this.round, this.index, this.state] = [value, 0, 'reading'];
    }
  }

  async close(): Promise<void> {
    await this.rounds.return?.().catch(() => undefined);
  }

  private requireTime(): void {
    if (this.last.seconds !== -Infinity) return;
    const reason = `the rows of query ${this.source} have no time at ${this.paths.join(' or ')}; name the field with \`by\`, or give \`timeZone\``;
    throw new CborseekError('ERR_PATH_ABSENT', reason, { file: this.round?.run.handle?.file });
  }
}
