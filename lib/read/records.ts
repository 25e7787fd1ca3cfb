import { heap, register } from '../core/addon';
import { invalidArgument } from '../core/arguments';
import { HeapBudget } from '../core/heap';
import { bisect, type BisectOptions } from '../query/bisect';
import type { Comparable } from '../query/operands';
import { Query } from '../query/query';
import type { FieldAt, Row, TypedPath } from '../query/row-types';
import { roleOf } from '../query/rules';
import { settingsOf, type QuerySpec, type Select } from '../query/spec';
import { ABSENT } from '../sources/absent';
import { Collection, type Bounds } from '../sources/collection';
import { Batches, readingAhead } from './batches';
import type { Cursor } from './cursor';
import { followRanges, followValues } from './follow';
import type { FileRecords, FollowOptions, Part } from '../sources/part';
import { LocalSupply, type Supply, type SupplyOptions } from '../sources/supply';
import { surveyRecords, type FieldsOptions, type FieldSurvey } from './fields';

/** The reading methods that a {@link Sequence} and a {@link Dataset} have in common. */
export abstract class Records<T = unknown> extends Collection<T, Cursor> {
  /**
   * Returns one field of one record, and decodes nothing else. `path` is a dotted path or a JSON
   * Pointer. The result is `undefined` if the record or the field is absent.
   */
  get<R, P extends string>(
    this: Records<R>,
    position: number,
    path: TypedPath<R, P>,
  ): FieldAt<R, P> | undefined;
  /** Returns one field of one record, as a type `V` that the caller states. */
  get<V = unknown>(position: number, path: string): V | undefined;
  get<V>(position: number, path: string): V | undefined {
    requirePath(path);
    const absolute = this.absolute('position', position);
    if (roleOf(path)) return this.readRole(absolute, path) as V | undefined;
    const value = absolute < 0 ? ABSENT : this.readField(absolute, path);
    return value === ABSENT ? undefined : (value as V);
  }

  /**
   * Returns the records at several positions, with `undefined` where there is none. It is faster
   * than calling {@link at} for each.
   *
   * @throws `ERR_LIMIT` if the values would not fit in the JavaScript heap.
   */
  getMany(positions: Iterable<number>): (T | undefined)[];
  /**
   * Returns one field from each of the records at several positions, as {@link get} does for one.
   */
  getMany<R, P extends string>(
    this: Records<R>,
    positions: Iterable<number>,
    path: TypedPath<R, P>,
  ): (FieldAt<R, P> | undefined)[];
  /** Returns one field from each of several records, as a type `V` that the caller states. */
  getMany<V = unknown>(positions: Iterable<number>, path: string): (V | undefined)[];
  getMany(positions: Iterable<number>, path?: string): unknown[] {
    if (path !== undefined) requirePath(path);
    if (typeof positions?.[Symbol.iterator] !== 'function')
      throw invalidArgument('positions', 'a list of positions', positions);
    this.requireOpen();
    const listed = (
      ArrayBuffer.isView(positions) ? positions : [...positions]
    ) as ArrayLike<number>;
    const absolute = new Float64Array(listed.length);
    for (let i = 0; i < listed.length; i++) absolute[i] = this.absolute('a position', listed[i]!);

    if (path !== undefined && roleOf(path))
      return Array.from(absolute, (position) => this.readRole(position, path));

    const batches = new Batches(this, (index) => absolute[index]!, path);
    const budget = new HeapBudget(heap, 'the values', 'ask for fewer at a time');
    const values: unknown[] = [];
    while (values.length < absolute.length) {
      const batch =
        absolute[values.length]! < 0 ? [] : batches.read(values.length, absolute.length);
      budget.add(register(Native.Register.TapeCost), batch.length);
      if (batch.length === 0) values.push(undefined);
      for (const value of batch) values.push(value);
    }
    return values;
  }

  /**
   * Creates a query, which filters, projects and aggregates records in native code on all cores.
   * Only the resulting rows become JavaScript values. Running it takes time linear in the bytes of
   * the range, apart from the blocks that summaries let it skip.
   *
   * @throws `ERR_INVALID_ARGUMENT` if `spec` is not valid.
   * @example
   * ```js
   * import { openSequence } from 'cborseek';
   *
   * const log = openSequence('events.cbor');
   * const [row] = log.query({ where: { service: 'web' }, select: ['msg'], limit: 1 });
   * console.log(row.msg); // pool has 16 idle connections, 4 waiting
   * log.close();
   * ```
   */
  query<R, const S extends Select | undefined = undefined, M extends null | undefined = undefined>(
    // Through `this`, so that a `Sequence<Event>` is still a `Sequence<unknown>`.
    this: Records<R>,
    spec?: QuerySpec<S, M>,
  ): Query<Row<R, S, M>, R, M> {
    return new Query(this, settingsOf(spec));
  }

  /**
   * Returns the first position whose field at `path` is at or past `value`, or `end` if there is
   * none. It is a binary search, and skips records that lack the field.
   *
   * The records must be sorted by the field, to within 1,024 positions. If the log's stripes cover
   * the field, the records may be in any order.
   *
   * @throws `ERR_NOT_SORTED` if the search finds records out of order.
   */
  bisect(path: string, value: Comparable, options?: BisectOptions): number {
    return bisect(this, path, value, options);
  }

  /**
   * Lists the paths that the records have, with their types. The result is exact if the log has
   * stripes. Otherwise it comes from a sample of up to 1,000 records spread across the range.
   */
  fields(options?: FieldsOptions): FieldSurvey {
    return surveyRecords(this, options);
  }

  /**
   * Yields the records from `start` onwards, and then each new record as it is appended, until
   * `signal` aborts. On a dataset it follows every log, including logs that appear later.
   */
  follow(options?: FollowOptions): AsyncGenerator<T, never> {
    return followValues(this, options);
  }

  /**
   * Works like {@link follow}, but yields the range of positions of each batch of new records, and
   * decodes nothing.
   */
  followRanges(options?: FollowOptions): AsyncGenerator<{ start: number; end: number }, never> {
    return followRanges(this, options);
  }

  /** @internal */
  override readerOf(bounds: Bounds): (position: number) => T | typeof ABSENT {
    return readingAhead(this, bounds) as (position: number) => T | typeof ABSENT;
  }

  private readRole(position: number, path: string): unknown {
    if (position < 0 || !this.holds(position)) return undefined;
    const [row] = this.query({ start: position, end: position + 1, select: { value: path } });
    return (row as { value?: unknown } | undefined)?.value;
  }

  /** @internal `undefined` if the record lacks the field. */
  abstract readField(position: number, path: string): unknown;

  /** @internal See `BatchSource`. */
  abstract readBatch(count: number, path: string | undefined): unknown[];

  /** @internal */
  abstract requireOpen(): void;

  /** @internal Throws if the live file that holds a position has been emptied. One system call. */
  abstract requireSameFile(position: number): void;

  /** @internal */
  beginFollowing(): void {}

  /** @internal Takes in all that is new, for a follower who has read the rest. Returns any file that has been deleted or replaced. */
  abstract poll(): string | undefined;

  /** @internal */
  holds(position: number): boolean {
    return this.locateCursor(position) !== undefined;
  }

  /** @internal As `refresh`, whatever has become of the file's name. */
  abstract takeInNew(): void;

  /** @internal */
  abstract get isGrowing(): boolean;

  /** @internal */
  abstract fileRecords(): FileRecords[];

  /** @internal */
  abstract get localFiles(): readonly string[];

  /** @internal */
  get isRemote(): boolean {
    return false;
  }

  /** @internal */
  get fileStarts(): readonly number[] {
    return [this.start];
  }

  /** @internal */
  supply(query: Native.Query, bounds: Bounds, options: SupplyOptions): Supply {
    return new LocalSupply(query, bounds, options, this.partsAtOnce);
  }

  /** @internal How many a query may hold open at a time. */
  protected get partsAtOnce(): number {
    return 1;
  }

  /** @internal */
  abstract firstPart(bounds: Bounds): Part | undefined;
}

function requirePath(path: unknown): void {
  if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
}
