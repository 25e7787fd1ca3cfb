// What a query or a printer needs of the records that it reads.
import { registers } from '../core/addon';
import type { TaskOptions } from '../core/task-options';
import type { Bounds, Range } from './collection';
import type { Handle } from './handle';

/** Where following starts, and what ends it. */
export interface FollowOptions {
  /** The first position; by default that of the first record. A negative one counts from the end. */
  start?: number;
  /** Ends the iteration, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** How long to wait between looks for new records. 50 by default. */
  pollMs?: number;
}

/** @internal A value in an open file. */
export interface Located {
  readonly handle: Handle;
  readonly offset: number;
  /** Puts its place in the registers, and returns the handle to call the core with. */
  load(): Native.Handle;
}

/** @internal A stretch of records that one file holds. */
export interface Part {
  readonly handle: Handle;
  /** The array whose elements they are; absent for the items of a log. */
  readonly array: Located | undefined;
  /** The position, among all the records, of the handle's own record 0. */
  readonly first: number;
  /** The wanted records, counted within the handle. `end` may be past its last, or `Infinity`. */
  readonly start: number;
  readonly end: number;
  /** What is left of the range after this part. A file with no index is scanned for it. */
  rest(): Bounds | undefined;
}

/** @internal One file among the records, which holds the positions `[start, end)`. */
export interface FileSpan {
  /** Its absolute path, less any `.zst`. Empty for bytes and arrays. */
  readonly name: string;
  readonly start: number;
  readonly end: number;
  /** Whether it is a segment of the one rotated log that the records are. */
  readonly inSeries: boolean;
}

/** @internal The parts of one run over remote files, each once its bytes are at hand. */
export interface Supply {
  /** Lets go of the parts that it last gave. Nothing once there are no more. */
  next(): Promise<Part[] | undefined>;
  /** Stops its requests. */
  close(): void;
}

/** @internal */
export interface SupplyOptions extends TaskOptions {
  /** Whether nothing but an abort can end the run early. */
  readonly readsAll: boolean;
}

/** @internal What records in remote files have besides. */
export interface Remote {
  supply(query: Native.Query, bounds: Bounds, options: SupplyOptions): Supply;
  /** Runs `read` once the records at these positions are at hand. */
  withRecords<T>(positions: ArrayLike<number>, read: () => T, signal?: AbortSignal): Promise<T>;
}

/** @internal Records in parts. A sequence is a dataset of one. */
export interface Parts {
  readonly start: number;
  readonly end: number;
  readonly remote?: Remote;
  /** How many a reader may hold open at a time. */
  readonly partsAtOnce: number;
  /** The positions at which its files start. */
  readonly fileStarts: readonly number[];
  /** Whether a reader who opens them a moment later may find more. */
  readonly isGrowing: boolean;
  /** It costs as `end` does. */
  fileSpans(): FileSpan[];
  /** The first part of a range, in its direction. */
  firstPart(bounds: Bounds): Part | undefined;
  bounds(range?: Range): Bounds;
  ready(options?: TaskOptions): Promise<void>;
  followRanges(options?: FollowOptions): AsyncGenerator<{ start: number; end: number }, never>;
  /** A file with no index is scanned only that far. */
  holds(position: number): boolean;
  read(position: number): unknown;
  locateCursor(position: number): Located | undefined;
}

/** @internal Opens each only when the last has been read. */
export function* partsOf(
  records: Pick<Parts, 'firstPart'>,
  bounds: Bounds | undefined,
): Generator<Part, void> {
  for (let part; bounds && (part = records.firstPart(bounds)); bounds = part.rest()) yield part;
}

/** @internal Puts the parent of the part's records in the registers. */
export function loadPart({ handle, array }: Part): Native.Handle {
  registers[Native.Register.Context] = Native.Context.Log;
  return array ? array.load() : handle.native;
}
