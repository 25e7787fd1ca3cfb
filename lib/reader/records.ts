import type { Resource } from '../common/arena';
import { flag, integerIn } from '../common/arguments';
import type { TaskOptions } from '../common/task-options';
import { bisect, type BisectOptions } from '../query/bisect';
import type { Comparable } from '../query/operands';
import { Query } from '../query/query';
import type { Row } from '../query/row-types';
import { settingsOf, type QuerySpec, type Select } from '../query/spec';
import { ABSENT } from './absent';
import type { Cursor } from './cursor';
import { followRanges, followValues, type FollowOptions } from './follow';
import type { Handle } from './handle';

export { ABSENT };

/** Positions `[start, end)`, whatever the direction. Negative ones count from the end. */
export interface Range {
  start?: number;
  end?: number;
  /** From the last to the first. */
  reverse?: boolean;
}

/** @internal A stretch of records that one native handle holds. */
export interface Part {
  readonly handle: Handle;
  /** The array whose elements they are; absent for the items of a log. */
  readonly array: Cursor | undefined;
  /** The position, among all the records, of the handle's own record 0. */
  readonly first: number;
  /** The wanted records, counted within the handle. `end` may be past its last, or `Infinity`. */
  readonly start: number;
  readonly end: number;
}

/** @internal A checked range, with no negative positions. */
export interface Bounds {
  readonly start: number;
  /** `Infinity` where the range is open, so that going forwards never needs a count. */
  readonly end: number;
  readonly reverse: boolean;
}

/** The reading calls that a log, an array and a dataset share. */
export abstract class Records<T = unknown> implements Iterable<T>, Resource {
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
  cursor(position: number): Cursor | undefined {
    const absolute = this.absolute('position', position);
    return absolute < 0 ? undefined : this.locateCursor(absolute);
  }

  /** Decodes records one by one. Going forwards, a file with no index is scanned only as far as needed. */
  values(range?: Range): IterableIterator<T> {
    return new Walk(this.walkBounds(range), (position) => this.read(position));
  }

  /** As {@link values}, but nothing is decoded. */
  cursors(range?: Range): IterableIterator<Cursor> {
    return new Walk(this.walkBounds(range), (position) => this.locateCursor(position) ?? ABSENT);
  }

  [Symbol.iterator](): IterableIterator<T> {
    return this.values();
  }

  /**
   * Filters, projects and aggregates in the core, on all cores. Only the rows are built. It is linear
   * in the bytes of the range, less the blocks that summaries answer for.
   */
  query<R, const S extends Select | undefined = undefined, M extends null | undefined = undefined>(
    // Through `this`, so that a `Sequence<Event>` is still a `Sequence<unknown>`.
    this: Records<R>,
    spec?: QuerySpec<S, M>,
  ): Query<Row<R, S, M>, R, M> {
    return new Query(this, settingsOf(spec));
  }

  /**
   * The first position whose field is at or past a value, or `end`, where the records are in order of
   * that field. It probes a logarithm of them, passes over those without the field, and throws
   * `ERR_NOT_SORTED` if the probes show disorder.
   */
  bisect(path: string, value: Comparable, options?: BisectOptions): number {
    return bisect(this, path, value, options);
  }

  /** Scans what has no index off the event loop, after which `length` and `at` need no scan. */
  abstract ready(options?: TaskOptions): Promise<void>;

  /**
   * Gives the records from `start` on, and then each new one as another process appends it, until
   * `signal` aborts. It calls {@link refresh} while it waits.
   */
  follow(options?: FollowOptions): AsyncGenerator<T, never> {
    return followValues(this, options);
  }

  /** As {@link follow}, but gives the positions of each batch of new records, and decodes nothing. */
  followRanges(options?: FollowOptions): AsyncGenerator<{ start: number; end: number }, never> {
    return followRanges(this, options);
  }

  /** Takes in the records that have been appended since. Cursors stay valid. */
  abstract refresh(): void;

  abstract close(): void;

  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal As `refresh`, for a follower who has read all that there was. */
  poll(): void {
    this.refresh();
  }

  /** @internal */
  abstract read(position: number): T | typeof ABSENT;

  /** @internal */
  abstract locateCursor(position: number): Cursor | undefined;

  /**
   * @internal The handles that hold a range, in its direction. A part stays open until the iterator
   * moves on.
   */
  abstract parts(bounds: Bounds): Iterable<Part>;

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

  private walkBounds(range?: Range): Bounds {
    const bounds = this.bounds(range);
    return bounds.reverse ? { ...bounds, end: Math.min(bounds.end, this.end) } : bounds;
  }

  /** Negative if a position from the end lies before the first record. */
  private absolute(name: string, position: number): number {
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
