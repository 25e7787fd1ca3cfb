import { CborseekError } from '../../core/errors';
import { CAUGHT_UP } from '../following';
import { bytesOfRows, RowDecoder, type EncodedRows } from '../rows';
import type { Run } from '../run';

/** Each row comes after its time, as two doubles. */
const TIME_BYTES = 16;

/** @internal The rows of one round, with their times. */
export class Round {
  /**
   * Seconds and nanoseconds for each row. Seconds are NaN for a row with no time, and both are NaN
   * for `{}`. The feed replaces these with the times to merge by.
   */
  readonly times: Float64Array;
  private readonly decoder: RowDecoder;
  /** The rows from `first` on, decoded ahead. */
  private values: unknown[] = [];
  private first = 0;

  constructor(
    readonly rows: EncodedRows & { matches?: Uint8Array },
    readonly run: Run,
  ) {
    const { bytes, ends } = rows;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.times = new Float64Array(2 * ends.length);
    for (let index = 0, at = 0; index < ends.length; at = ends[index++]!) {
      this.times[2 * index] = view.getFloat64(at, true);
      this.times[2 * index + 1] = view.getFloat64(at + 8, true);
    }
    this.decoder = new RowDecoder(rows, run.handle, TIME_BYTES);
  }

  /** Gives each row with no time that of the next row that has one. Returns the first time, as an index of `times`. */
  fillBackwards(): number | undefined {
    const { times } = this;
    let next: number | undefined;
    for (let at = times.length - 2; at >= 0; at -= 2) {
      if (!Number.isNaN(times[at])) next = at;
      else if (next !== undefined) times.copyWithin(at, next, next + 2);
    }
    return next;
  }

  bytesAt(index: number): Uint8Array {
    return bytesOfRows(this.rows, index).subarray(TIME_BYTES);
  }

  valueAt(index: number): unknown {
    const next = this.first + this.values.length;
    // A row that is out of order is decoded alone, and the others ahead.
    if (index < this.first) return this.decoder.from(index, index + 1)[0];
    if (index >= next) [this.values, this.first] = [this.decoder.from(index), index];
    return this.values[index - this.first];
  }
}

/** @internal A time and a query. Times are negated where the order is reversed. */
export interface Moment {
  seconds: number;
  nanos: number;
  readonly source: number;
}

/** @internal Consecutive rows that wait for their turn, and are in order. Its moment is that of the first. */
export class Held implements Moment {
  seconds = 0;
  nanos = 0;
  end: number;

  constructor(
    readonly source: number,
    readonly round: Round,
    public index: number,
    /** The sequence number of the rows within their query. */
    readonly number: number,
    /** When its query began, or last found new records. */
    readonly seenAt: number,
  ) {
    this.end = index + 1;
    this.moveTo(index);
  }

  get position(): number {
    return this.round.rows.positions[this.index]!;
  }

  /** Moves to a row, and returns whether that row is held here. */
  moveTo(index: number): boolean {
    this.index = index;
    if (index === this.end) return false;
    this.seconds = this.round.times[2 * index]!;
    this.nanos = this.round.times[2 * index + 1]!;
    return true;
  }
}

/** @internal */
export function compare(a: Moment, b: Moment): number {
  return a.seconds === b.seconds ? a.nanos - b.nanos || a.source - b.source : a.seconds - b.seconds;
}

/** A banner or a stack trace has no time, but a log whose first rows all lack one was given the wrong field. */
const MOST_UNTIMED = 10_000;
/** In seconds since 1970, and before any `Date`. */
const OLDEST = -1e14;

/** @internal */
export interface FeedOptions {
  reverse: boolean;
  lateMs: number;
  untimed: 'refuse' | 'oldest';
}

/** @internal One query's rows, with their times. A row that has none takes that of the row before it in its log. */
export class Feed {
  /** No row that is still to come should be before this. */
  readonly horizon: Moment;
  /** `'idle'` while it waits for records to be appended. */
  state: 'reading' | 'idle' | 'ended' = 'reading';
  /** Called when an idle feed stops being idle. */
  onWake: (() => void) | undefined;
  private round: Round | undefined;
  private index = 0;
  private count = 0;
  private readonly sign: 1 | -1;
  /** Rounds that were read in search of the first time. */
  private readonly ahead: Round[] = [];
  private hasTime = false;
  /** The rows with no time, other than those of erased records. */
  private untimed = 0;
  /** The time of the last row, and the rows that it was added to. */
  private readonly last: Moment;
  private held: Held | undefined;
  private seenAt = performance.now();
  private failure: { cause: unknown } | undefined;

  constructor(
    private readonly source: number,
    private readonly rounds: AsyncIterator<Round | typeof CAUGHT_UP, void>,
    private readonly path: string,
    private readonly options: FeedOptions,
  ) {
    this.sign = options.reverse ? -1 : 1;
    this.last = { seconds: -Infinity, nanos: 0, source };
    this.horizon = { ...this.last };
  }

  get hasRow(): boolean {
    return this.round !== undefined && this.index < this.round.rows.ends.length;
  }

  /** Takes the next row, which is at hand. It returns nothing if the row joins some that are held already. */
  take(): Held | undefined {
    const { last, held } = this;
    const round = this.round!;
    const index = this.index++;
    const isInOrder = this.noteTime(round.times, 2 * index);
    round.times[2 * index] = last.seconds;
    round.times[2 * index + 1] = last.nanos;
    const number = this.count++;
    if (!isInOrder || held?.round !== round || held.index === held.end)
      return (this.held = new Held(this.source, round, index, number, this.seenAt));
    held.end++;
    return undefined;
  }

  /** Waits for more rows, unless the feed is idle until records are appended. */
  async refill(): Promise<void> {
    if (this.failure) throw this.failure.cause;
    if (this.sign === -1 && this.last.seconds === -Infinity) await this.findLatestTime();
    const { done, value } =
      this.ahead.length > 0
        ? { done: false as const, value: this.ahead.shift()! }
        : await this.rounds.next();
    if (done) {
      this.state = 'ended';
      if (this.untimed > 0) this.requireTime();
    } else if (value === CAUGHT_UP) {
      this.state = 'idle';
      void this.refill()
        .catch((cause: unknown) => {
          this.failure = { cause };
          this.state = 'reading';
        })
        .then(() => this.state !== 'idle' && this.onWake?.());
    } else {
      if (this.state === 'idle') this.seenAt = performance.now();
      if (this.sign === -1) value.fillBackwards();
      [this.round, this.index, this.state] = [value, 0, 'reading'];
    }
  }

  async close(): Promise<void> {
    await this.rounds.return?.().catch(() => undefined);
  }

  /** In reverse, untimed rows at the end of a log must wait for the time of an earlier row. */
  private async findLatestTime(): Promise<void> {
    const { last, horizon } = this;
    for (let rows = 0; rows <= MOST_UNTIMED;) {
      const { value: round } = await this.rounds.next();
      if (!(round instanceof Round)) break;
      this.ahead.push(round);
      rows += round.rows.ends.length;
      const at = round.fillBackwards();
      if (at === undefined) continue;
      [last.seconds, last.nanos] = [-round.times[at]!, -round.times[at + 1]!];
      return;
    }
    last.seconds = horizon.seconds = -OLDEST;
  }

  /** Returns whether the row is not before the last one. */
  private noteTime(times: Float64Array, at: number): boolean {
    const { last, horizon, sign } = this;
    if (Number.isNaN(times[at])) {
      if (!Number.isNaN(times[at + 1]) && ++this.untimed > MOST_UNTIMED) this.requireTime();
      return true;
    }
    this.hasTime = true;
    const [seconds, nanos] = [sign * times[at]!, sign * times[at + 1]!];
    const isInOrder = seconds === last.seconds ? nanos >= last.nanos : seconds > last.seconds;
    last.seconds = seconds;
    last.nanos = nanos;

    const earlier = nanos - this.options.lateMs * 1e6;
    const carry = sign * Math.floor((sign * earlier) / 1e9);
    const gain = seconds + carry - horizon.seconds || earlier - carry * 1e9 - horizon.nanos;
    if (gain > 0) {
      horizon.seconds = seconds + carry;
      horizon.nanos = earlier - carry * 1e9;
    }
    return isInOrder;
  }

  private requireTime(): void {
    if (this.hasTime || this.options.untimed === 'oldest') return;
    const option = this.path === '$time' ? 'timeField' : 'by';
    throw new CborseekError(
      'ERR_PATH_ABSENT',
      `the rows have no time${option === 'by' ? ` at ${this.path}` : ''}`,
      {
        file: this.round?.run.handle?.file,
        option,
        remedy: `name the field with \`${option}\`, or the zone of times that have none`,
      },
    );
  }
}
