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

/** The reading calls that a log, an array and a dataset share. */
export abstract class Records<T = unknown> extends Collection<T, Cursor> {
  /**
   * One field of one record, by a dotted path or a JSON Pointer, with nothing else decoded. It is
   * `undefined` if either is absent.
   */
  get<R, P extends string>(
    this: Records<R>,
    position: number,
    path: TypedPath<R, P>,
  ): FieldAt<R, P> | undefined;
  get<V = unknown>(position: number, path: string): V | undefined;
  get<V>(position: number, path: string): V | undefined {
    requirePath(path);
    const absolute = this.absolute('position', position);
    if (roleOf(path)) return this.readRole(absolute, path) as V | undefined;
    const value = absolute < 0 ? ABSENT : this.readField(absolute, path);
    return value === ABSENT ? undefined : (value as V);
  }

  /** As {@link at} for each position, or with a path as {@link get}, in few calls into the core. */
  getMany(positions: Iterable<number>): (T | undefined)[];
  getMany<R, P extends string>(
    this: Records<R>,
    positions: Iterable<number>,
    path: TypedPath<R, P>,
  ): (FieldAt<R, P> | undefined)[];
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
   * that field, give or take 1,024 positions. In a log whose stripes cover the field, any disorder is allowed for. It probes a logarithm of them, passes over those without the field, and throws
   * `ERR_NOT_SORTED` if the probes show disorder.
   */
  bisect(path: string, value: Comparable, options?: BisectOptions): number {
    return bisect(this, path, value, options);
  }

  /** The paths that records have, with their types: exactly from a log's stripes, or else from up to 1,000 records across the range. */
  fields(options?: FieldsOptions): FieldSurvey {
    return surveyRecords(this, options);
  }

  /**
   * Gives the records from `start` on, and then each new one as another process appends it, until
   * `signal` aborts. In a dataset it follows every log, and takes in new ones.
   */
  follow(options?: FollowOptions): AsyncGenerator<T, never> {
    return followValues(this, options);
  }

  /** As {@link follow}, but gives the positions of each batch of new records, and decodes nothing. */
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
