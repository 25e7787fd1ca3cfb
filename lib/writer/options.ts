import type { IndexOptions } from '../codec/index-options';
import type { EncodeOptions } from '../codec/options';
import type { ArenaOptions } from '../common/arena';

export interface TailOptions {
  /**
   * The largest torn tail that is moved to a side file: 1 MiB by default. A larger one may be damage
   * that hides whole records, and is refused with `ERR_DAMAGED`.
   */
  maxTornBytes?: number;
}

export interface WriterOptions extends EncodeOptions, IndexOptions, TailOptions, ArenaOptions {
  /**
   * `'create'`, the default, refuses a log that exists. `'append'` continues or creates it, and
   * `'overwrite'` replaces it.
   */
  mode?: 'create' | 'append' | 'overwrite';
  /**
   * How long a record may wait in the buffer: 1,000 ms by default. 0 flushes every record as it is
   * written, and `Infinity` only a full buffer.
   */
  flushMs?: number;
  /**
   * Gets the failures that no call can throw: those of a timed flush or rotation, and of background
   * work. Without it, the next call on the writer throws them.
   */
  onError?: (error: Error) => void;
  /** Writes the log as a series of sealed segments, which `openDataset` reads as one. */
  rotate?: RotateOptions;
  /** Stores each set of keys once in a file, as cbor-x's record tags do. */
  dictionary?: boolean;
}

/** A segment is closed when it reaches any one of `bytes`, `items` and `ms`. */
export interface RotateOptions {
  /** The size of its records. The one that reaches this size is its last. */
  bytes?: number;
  items?: number;
  /** Its age. An empty segment stays open. */
  ms?: number;
  /** How many closed segments stay, beside the live one. Older ones are deleted. All by default. */
  keep?: number;
  /** Compresses each closed segment in the background, as `compress` does. */
  compress?: boolean | { level?: number; frameSize?: number };
  /** Called once a closed segment is sealed, durable and, if asked for, compressed. */
  onRotate?: (segment: ClosedSegment) => unknown;
}

/** A finished file of a rotated log, which holds the records at positions `[start, end)`. */
export interface ClosedSegment {
  file: string;
  start: number;
  end: number;
}
