import type { Resource } from '../core/arena';
import { flag, integerIn } from '../core/arguments';
import { checkOptionNames, type OptionNames } from '../core/option-names';
import type { TaskOptions } from '../core/task-options';
import { ABSENT } from './absent';

/** Positions `[start, end)`, whatever the direction. Negative ones count from the end. */
export interface Range {
  start?: number | undefined;
  end?: number | undefined;
  /** From the last to the first. */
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

/** Records in any format that read like an array: as values `T`, or through cursors `C`. */
export abstract class Collection<T, C> implements Iterable<T>, Resource {
  /** The number of records. A file with no index is scanned for it, once. */
  abstract get length(): number;

  /** The position of the first record. */
  get start(): number {
    return 0;
  }

  /** The position after the last record. It costs as `length` does. */
  get end(): number {
    return this.start + this.length;
  }

  /** One record, decoded; a negative position counts from the end. It skips less than a stride. */
  at(position: number): T | undefined {
    const absolute = this.absolute('position', position);
    const record = absolute < 0 ? ABSENT : this.read(absolute);
    return record === ABSENT ? undefined : record;
  }

  /** As {@link at}, but nothing is decoded. */
  cursor(position: number): C | undefined {
    const absolute = this.absolute('position', position);
    return absolute < 0 ? undefined : this.locateCursor(absolute);
  }

  /** Decodes records in order, a few KiB at a time. Going forwards, a file with no index is scanned only as far as needed. */
  values(range?: Range): IterableIterator<T> {
    const bounds = this.walkBounds(range);
    return new Walk(bounds, this.readerOf(bounds));
  }

  /** As {@link values}, but nothing is decoded. */
  cursors(range?: Range): IterableIterator<C> {
    return new Walk(this.walkBounds(range), (position) => this.locateCursor(position) ?? ABSENT);
  }

  [Symbol.iterator](): IterableIterator<T> {
    return this.values();
  }

  /** Scans what has no index off the event loop, after which `length` and `at` need no scan. */
  abstract ready(options?: TaskOptions): Promise<void>;

  /** Takes in the records that have been appended since. Cursors stay valid. */
  abstract refresh(): void;

  abstract close(): void;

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

  /** @internal As `read`, for the positions of a range in turn. */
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
