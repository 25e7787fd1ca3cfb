// What a query or a printer needs of the records that it reads.
import { core, registers } from '../core/addon';
import type { TaskOptions } from '../core/task-options';
import type { Bounds, Range } from './collection';
import type { Handle } from './handle';
import type { Identifiable } from './identity';
import type { Supply, SupplyOptions } from './supply';

const OPEN_END = 2 ** 53;

/** The options of `follow` and `followRanges`. */
export interface FollowOptions {
  /**
   * The position to start from. A negative position counts from the end.
   *
   * @defaultValue The position of the first record.
   */
  start?: number | undefined;
  /** Ends the iteration, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
  /**
   * How long to wait between checks for new records, in milliseconds.
   *
   * @defaultValue `50`
   */
  pollMs?: number | undefined;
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
  /** Set if the scan can open the file itself. Reading `handle` would open it on this thread. */
  readonly unopened?: Unopened | undefined;
  /** What is left of the range after this part. A file with no index is scanned for it. */
  rest: () => Bounds | undefined;
}

/** @internal */
export interface Unopened {
  stage(query: Native.Query): void;
  /** Throws if the file that the scan has opened by this name may be another log's. */
  readonly confirm: () => void;
}

/** @internal One file among the records, as a bookmark sees it. */
export interface FileRecords {
  /** The file's absolute path without any `.zst`. It is empty for bytes and arrays. */
  readonly name: string;
  /** An identity that all the files of one log share. */
  readonly log: unknown;
  /** For a segment: the absolute name of its log, and its position there. */
  readonly segment?: { readonly log: string; readonly first: number } | undefined;
  /** Whether all the segments of its rotated log are among the records. */
  readonly isWholeSeries: boolean;
  /** The folder or the glob by which it was found. */
  readonly search?: string | undefined;
  readonly length: number;
  /**
   * The ranges of positions in the file. Each `[start, end)` begins at the file's record `item`.
   */
  readonly stretches: { start: number; end: number; item: number }[];
  open(): Identifiable;
}

/** @internal Records in parts. A sequence is a dataset of one. */
export interface Parts {
  readonly start: number;
  readonly end: number;
  /** The paths of its files, if they are on this machine. */
  readonly localFiles: readonly string[];
  /** The positions at which its files start. */
  readonly fileStarts: readonly number[];
  /** Whether a reader who opens them a moment later may find more. */
  readonly isGrowing: boolean;
  /** Whether their bytes must be fetched. */
  readonly isRemote: boolean;
  /** Describes each file. Like `end`, this may have to count records. */
  fileRecords(): FileRecords[];
  supply(query: Native.Query, bounds: Bounds, options: SupplyOptions): Supply;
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
export function loadPart({ handle, array }: Pick<Part, 'handle' | 'array'>): Native.Handle {
  registers[Native.Register.Context] = Native.Context.Log;
  return array ? array.load() : handle.native;
}

/** @internal The arguments by which the core knows a part's range. */
export function positionsOf({
  first,
  start,
  end,
}: Pick<Part, 'first' | 'start' | 'end'>): [number, number, number] {
  return [first, start, Math.min(end, OPEN_END)];
}

/** @internal Returns whether the log's length is known without a scan. */
export function stagePart(query: Native.Query, part: Part): boolean {
  return core.stagePart(loadPart(part), query, ...positionsOf(part));
}
