import type { Resource } from '../core/arena';
import { flag, integerIn } from '../core/arguments';
import { checkOptionNames, type OptionNames } from '../core/option-names';
import type { TaskOptions } from '../core/task-options';
import { ABSENT } from './absent';

/**
 * The positions from `start` up to, but not including, `end`. Negative positions count from the
 * end.
 */
export interface Range {
  /**
   * The lowest position to include, even with `reverse`.
   *
   * @defaultValue The position of the first record.
   */
  start?: number | undefined;
  /**
   * The position after the highest one to include, even with `reverse`.
   *
   * @defaultValue The position after the last record.
   */
  end?: number | undefined;
  /**
   * Reads the range from its last record to its first.
   *
   * @defaultValue `false`
   */
  reverse?: boolean | undefined;
}

/** @internal */
export const RANGE_OPTIONS: OptionNames<Range> = { start: true, end: true, reverse: true };

/** @internal A checked range, with no negative positions. */
export interface Bounds {
  readonly start: number;
  /** `Infinity` where the range is open, so that going forwards never needs a count. */
  readonly end: number;
  readonly reverse: boolean;
}

/**
 * Records that can be read like an array, either as decoded values of type `T` or through cursors
 * of type `C`.
 */
export abstract class Collection<T, C> implements Iterable<T>, Resource {
  /** The number of records. If the file has no index, the first use scans it. */
  abstract get length(): number;

  /** The position of the first record. */
  get start(): number {
    return 0;
  }

  /** The position after the last record. If the file has no index, the first use scans it. */
  get end(): number {
    return this.start + this.length;
  }

  /**
   * Decodes and returns the record at a position, or returns `undefined` if there is none. A
   * negative position counts from the end. With an index, the seek skips fewer than `stride`
   * records.
   *
   * @throws `ERR_DAMAGED` if the record's bytes do not match their checksum.
   * @throws `ERR_EXPIRED` if the position was in a segment that has been deleted.
   * @throws `ERR_CLOSED` if the source has been closed.
   */
  at(position: number): T | undefined {
    const absolute = this.absolute('position', position);
    const record = absolute < 0 ? ABSENT : this.read(absolute);
    return record === ABSENT ? undefined : record;
  }

  /**
   * Returns a cursor on the record at a position without decoding it, or `undefined` if there is no
   * such record. A negative position counts from the end.
   */
  cursor(position: number): C | undefined {
    const absolute = this.absolute('position', position);
    return absolute < 0 ? undefined : this.locateCursor(absolute);
  }

  /**
   * Iterates over the records in a range, decoding a few KiB at a time. When reading forwards, a
   * file with no index is scanned only as far as needed.
   */
  values(range?: Range): IterableIterator<T> {
    const bounds = this.walkBounds(range);
    return new Walk(bounds, this.readerOf(bounds));
  }

  /** Iterates over cursors on the records in a range, without decoding the records. */
  cursors(range?: Range): IterableIterator<C> {
    return new Walk(this.walkBounds(range), (position) => this.locateCursor(position) ?? ABSENT);
  }

  /** Iterates over all the records, decoded, from first to last. */
  [Symbol.iterator](): IterableIterator<T> {
    return this.values();
  }

  /**
   * Scans any file that has no index, off the event loop, so that `length` and `at` need no scan
   * later.
   */
  abstract ready(options?: TaskOptions): Promise<void>;

  /** Makes newly appended records visible. Existing cursors stay valid. */
  abstract refresh(): void;

  /** Closes the source. Later reads, including those through its cursors, throw `ERR_CLOSED`. */
  abstract close(): void;

  /** Calls `close` at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  abstract read(position: number): T | typeof ABSENT;

  /** @internal */
  abstract locateCursor(position: number): C | undefined;

  /** @internal */
  bounds({ start, end, reverse }: Range = {}): Bounds {
    const clamped = (name: string, position: number): number =>
      position < 0
        ? Math.max(this.absolute(name, position), this.start)
        : this.absolute(name, position);
    return {
      start: start === undefined ? this.start : clamped('start', start),
      end: end === undefined || end === Infinity ? Infinity : clamped('end', end),
      reverse: flag('reverse', reverse),
    };
  }

  /**
   * @internal Returns a function like `read`, to be called with the positions of a range in order.
   */
  readerOf(bounds: Bounds): (position: number) => T | typeof ABSENT;
  readerOf(): (position: number) => T | typeof ABSENT {
    return (position) => this.read(position);
  }

  /** @internal Checks a caller's range. In reverse, its end is a position that exists. */
  walkBounds(range?: Range): Bounds {
    checkOptionNames('a range', range, RANGE_OPTIONS);
    const bounds = this.bounds(range);
    return bounds.reverse ? { ...bounds, end: Math.min(bounds.end, this.end) } : bounds;
  }

  /** @internal Negative if a position from the end lies before the first record. */
  absolute(name: string, position: number): number {
    if (integerIn(name, position, Number.MIN_SAFE_INTEGER) >= 0) return position;
    const absolute = this.end + position;
    return absolute < this.start ? -1 : absolute;
  }
}

/** An iterator over positions. A generator would cost a tenth of the time that a record takes. */
class Walk<T> implements IterableIterator<T> {
  private position: number;
  private left: number;
  private readonly step: number;

  constructor(
    { start, end, reverse }: Bounds,
    private readonly read: (position: number) => T | typeof ABSENT,
  ) {
    this.position = reverse ? end - 1 : start;
    this.left = end - start;
    this.step = reverse ? -1 : 1;
  }

  next(): IteratorResult<T, undefined> {
    if (this.left > 0) {
      // Moved on first, so that a caller who catches a bad record's error can go on after it.
      const position = this.position;
      this.position += this.step;
      this.left--;
      const value = this.read(position);
      if (value !== ABSENT) return { value, done: false };
      this.left = 0;
    }
    return { value: undefined, done: true };
  }

  [Symbol.iterator](): this {
    return this;
  }
}
