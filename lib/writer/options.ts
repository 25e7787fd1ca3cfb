import { INDEX_OPTIONS, indexRequest, type IndexOptions } from '../codec/index-options';
import {
  ENCODE_OPTIONS,
  sequenceSettings,
  type EncodeOptions,
  type EncodeSettings,
} from '../codec/options';
import type { Arena, ArenaOptions } from '../common/arena';
import { flag, integerIn, invalidArgument, oneOf } from '../common/arguments';
import { COMPRESSED_SUFFIX } from '../common/segments';
import { checkOptionNames, type OptionNames } from '../common/option-names';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  type CompressionOptions,
} from '../compress/options';
import { CborseekError } from '../errors';

/** Bytes at the end of a log that were not a whole record, and were moved to a side file. */
export interface TornTail {
  /** The side file. */
  file: string;
  /** Where they stood in the log. */
  offset: number;
  bytes: number;
}

/** What happens to a torn last record that is in the way of writing. */
export interface TailOptions {
  /**
   * The largest torn tail that is moved to a side file: 1 MiB by default. A larger one may be damage
   * that hides whole records, and is refused with `ERR_DAMAGED`.
   */
  maxTornBytes?: number;
}

/** For {@link createWriter}. */
export interface WriterOptions extends EncodeOptions, IndexOptions, TailOptions, ArenaOptions {
  /**
   * `'create'`, the default, refuses a log that exists. `'append'` continues or creates it, and
   * `'overwrite'` replaces it.
   */
  mode?: 'create' | 'append' | 'overwrite';
  /**
   * How long a record may wait in the buffer. By default, only until the event loop next waits. 0
   * flushes every record as it is written, and `Infinity` only a full buffer.
   */
  flushMs?: number;
  /**
   * Gets the failures that no call can throw: those of a timed flush or rotation, and of background
   * work. Without it, the next call on the writer throws them.
   */
  onError?: (error: Error) => void;
  /** Called when appending moves a torn tail to a side file. */
  onTornTail?: (tail: TornTail) => void;
  /** Writes the log as a series of sealed segments, which `openDataset` reads as one. */
  rotate?: RotateOptions;
  /** Stores each set of keys once in a file, as cbor-x's record tags do. Unset, a file goes on as it began. */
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
  compress?: boolean | CompressionOptions;
  /** Called once a closed segment is sealed, durable and, if asked for, compressed. */
  onRotate?: (segment: ClosedSegment) => unknown;
}

/** A finished file of a rotated log, which holds the records at positions `[start, end)`. */
export interface ClosedSegment {
  file: string;
  start: number;
  end: number;
}

/** @internal How a log is written, whatever its records come from. */
export const LOG_OPTIONS: OptionNames<Omit<WriterOptions, keyof EncodeOptions | 'arena'>> = {
  mode: true,
  flushMs: true,
  onError: true,
  onTornTail: true,
  rotate: true,
  dictionary: true,
  maxTornBytes: true,
  ...INDEX_OPTIONS,
};

/** @internal */
export const WRITER_OPTIONS: OptionNames<WriterOptions> = {
  ...LOG_OPTIONS,
  ...ENCODE_OPTIONS,
  arena: true,
};

/** @internal Node fires a timer at once if it is given more. */
export const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** @internal */
export type Mode = NonNullable<WriterOptions['mode']>;

/** @internal What each file of a log is written with. */
export interface FileSettings {
  readonly index: Native.IndexRequest;
  readonly dictionary: boolean | undefined;
  readonly maxTornBytes: number;
  readonly onTornTail: WriterOptions['onTornTail'];
}

/** @internal A limit that was not set is `Infinity`. */
export interface RotateSettings {
  readonly bytes: number;
  readonly items: number;
  readonly ms: number;
  readonly keep: number;
  readonly compress: CompressionOptions | undefined;
  readonly onRotate: RotateOptions['onRotate'];
}

/** @internal */
export interface WriterSettings {
  readonly mode: Mode;
  readonly encode: EncodeSettings;
  readonly files: FileSettings;
  readonly rotate: RotateSettings | undefined;
  readonly flushMs: number | undefined;
  readonly onError: WriterOptions['onError'];
  readonly arena: Arena | undefined;
}

/** @internal Checks every option, before any file is touched. */
export function writerSettings(path: string, options: WriterOptions): WriterSettings {
  if (path.endsWith(COMPRESSED_SUFFIX)) {
    throw new CborseekError(
      'ERR_UNSUPPORTED',
      'a compressed file cannot be written or appended to; write a plain log and `compress` it, ' +
        'use `rotate: { compress: true }`, or run `cborseek decompress` first',
      { file: path },
    );
  }
  if (/\.gz$/i.test(path))
    throw invalidArgument('file', 'named without .gz, since logs are compressed with zstd', path);
  return {
    mode: oneOf('mode', options.mode ?? 'create', ['create', 'append', 'overwrite']),
    encode: sequenceSettings(options),
    files: {
      // However few records a segment has, it is sealed.
      index: indexRequest(
        'sequence',
        options.rotate ? { ...options, indexMin: options.indexMin ?? 1 } : options,
      ),
      dictionary:
        options.dictionary === undefined ? undefined : flag('dictionary', options.dictionary),
      maxTornBytes: maxTornBytesOf(options),
      onTornTail: callback('onTornTail', options.onTornTail),
    },
    rotate: options.rotate === undefined ? undefined : rotateSettings(options.rotate),
    flushMs:
      options.flushMs === undefined
        ? undefined
        : limit('flushMs', options.flushMs, 0, LONGEST_TIMEOUT),
    onError: callback('onError', options.onError),
    arena: options.arena,
  };
}

/** @internal */
export function maxTornBytesOf(options: TailOptions): number {
  return limit('maxTornBytes', options.maxTornBytes ?? 2 ** 20, 0);
}

function rotateSettings(options: RotateOptions): RotateSettings {
  const { bytes, items, ms, keep, compress, onRotate } = Object(options) as RotateOptions;
  if ((bytes ?? items ?? ms) === undefined)
    throw invalidArgument('rotate', 'an object with `bytes`, `items` or `ms`', options);
  checkOptionNames('rotate', options, {
    bytes: true,
    items: true,
    ms: true,
    keep: true,
    compress: true,
    onRotate: true,
  });
  return {
    bytes: limit('rotate.bytes', bytes, 1),
    items: limit('rotate.items', items, 1),
    ms: limit('rotate.ms', ms, 1),
    keep: limit('rotate.keep', keep, 0),
    compress: compressionOf(compress),
    onRotate: callback('rotate.onRotate', onRotate),
  };
}

function compressionOf(wanted: RotateOptions['compress']): CompressionOptions | undefined {
  if (!wanted || typeof wanted !== 'object')
    return flag('rotate.compress', wanted) ? {} : undefined;
  checkOptionNames('rotate.compress', wanted, COMPRESSION_OPTIONS);
  return compressionSettings(wanted);
}

function limit(name: string, value: number | undefined, least: number, most?: number): number {
  return value === undefined || value === Infinity ? Infinity : integerIn(name, value, least, most);
}

function callback<F>(name: string, value: F): F {
  if (value === undefined || typeof value === 'function') return value;
  throw invalidArgument(name, 'a function', value);
}
