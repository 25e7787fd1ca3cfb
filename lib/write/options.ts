import { INDEX_OPTIONS, indexRequest, type IndexOptions } from '../codec/index-options';
import {
  ENCODE_OPTIONS,
  sequenceSettings,
  type EncodeOptions,
  type EncodeSettings,
} from '../codec/options';
import type { Arena, ArenaOptions } from '../core/arena';
import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import { ANY_MODE, PRIVATE_MODE, type Permissions } from '../files/permissions';
import type { AtomicOptions } from '../logs/atomic-file';
import type { KnownFolders } from '../logs/folder';
import { isCompressedName } from '../logs/names';
import { checkOptionNames, type OptionNames } from '../core/option-names';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  type CompressionOptions,
} from './compress/options';
import { CborseekError } from '../core/errors';

/** Describes an incomplete record that was moved from the end of a log to a side file. */
export interface TornTail {
  /** The path of the side file. */
  file: string;
  /** The byte offset at which the incomplete record started in the log. */
  offset: number;
  /** The number of bytes that were moved. */
  bytes: number;
}

/**
 * Describes a damaged file that a writer copied aside before continuing from the records before the
 * damage.
 */
export interface SetAside {
  /** The path of an exact copy of the damaged file. The copy is never deleted automatically. */
  file: string;
  /** The error that `onDamage: 'throw'` would have thrown. */
  cause: Error;
}

/** The option that controls what happens to an incomplete last record, called a torn tail. */
export interface TailOptions {
  /**
   * The size in bytes of the largest torn tail that is moved to a side file. A larger one throws
   * `ERR_DAMAGED`, because it may be damage that hides whole records.
   *
   * @defaultValue 1 MiB
   */
  maxTornBytes?: number | undefined;
}

/** The options of {@link createWriter}. */
export interface WriterOptions extends EncodeOptions, IndexOptions, TailOptions, ArenaOptions {
  /**
   * What to do if the log exists. `'create'` throws `EEXIST`, `'append'` continues the log, and
   * `'overwrite'` replaces it. Every mode creates a log that is missing.
   *
   * @defaultValue `'create'`
   */
  mode?: 'create' | 'append' | 'overwrite' | undefined;
  /**
   * Hides all the written records until `commit()`. If the writer is aborted, closed or killed
   * before then, the log stays as it was. This cannot be combined with `flushMs`.
   *
   * @defaultValue `false`
   */
  atomic?: boolean | undefined;
  /**
   * Creates the log's folder and its parents if they are missing.
   *
   * @defaultValue `false`
   */
  mkdir?: boolean | undefined;
  /**
   * The exact permissions of the log, its segments and its side files, such as `0o640`.
   *
   * @defaultValue The permissions of the previous file, or for the first file those that the umask
   * allows.
   */
  fileMode?: number | undefined;
  /**
   * What to do when appending to a damaged file. `'throw'` throws an error. `'set-aside'` copies
   * the file to `FILE.damaged-OFFSET`, and continues from the records before the damage.
   *
   * @defaultValue `'throw'`
   */
  onDamage?: 'throw' | 'set-aside' | undefined;
  /**
   * Is called when a damaged file has been set aside.
   *
   * @defaultValue A function that emits a process warning.
   */
  onSetAside?: ((damaged: SetAside) => void) | undefined;
  /**
   * How long a record may wait in the buffer, in milliseconds. `0` flushes each record as it is
   * written, and `Infinity` flushes only when the buffer is full.
   *
   * @defaultValue Records are flushed before the event loop next waits.
   */
  flushMs?: number | undefined;
  /**
   * Receives the errors of timed flushes, timed rotations and other background work. Without this
   * callback, the next call on the writer throws them.
   */
  onError?: ((error: Error) => void) | undefined;
  /** Is called when appending moves an incomplete last record to a side file. */
  onTornTail?: ((tail: TornTail) => void) | undefined;
  /** Writes the log as a series of sealed segments, which `openDataset` reads as one. */
  rotate?: RotateOptions | undefined;
  /**
   * Stores each set of keys only once in a file, using the record tags of cbor-x.
   *
   * @defaultValue `false` for a new log. An existing file continues as it began.
   */
  dictionary?: boolean | undefined;
}

/**
 * Limits on the closed segments of a rotated log. The oldest segments are deleted until every limit
 * is met. The live segment is never counted or deleted.
 */
export interface RetentionOptions {
  /**
   * How many closed segments to keep.
   *
   * @defaultValue No limit.
   */
  keep?: number | undefined;
  /**
   * How long to keep each segment after it was closed, in milliseconds.
   *
   * @defaultValue No limit.
   */
  keepMs?: number | undefined;
  /**
   * The most bytes that the closed segments may take on disk in total.
   *
   * @defaultValue No limit.
   */
  keepBytes?: number | undefined;
}

/**
 * The options for rotating a log. A segment is closed when it reaches any one of `bytes`, `items`
 * and `ms`, and at least one of the three must be set.
 */
export interface RotateOptions extends RetentionOptions {
  /**
   * Closes a segment once its records take this many bytes. The record that reaches the limit is
   * the segment's last.
   */
  bytes?: number | undefined;
  /** Closes a segment once it has this many records. */
  items?: number | undefined;
  /** Closes a segment once it is this many milliseconds old. An empty segment stays open. */
  ms?: number | undefined;
  /**
   * Compresses each closed segment in the background, as the `compress` function does.
   *
   * @defaultValue `false`
   */
  compress?: boolean | CompressionOptions | undefined;
  /**
   * Is called when a closed segment has been sealed, synced and, if requested, compressed. It runs
   * at least once for each segment: a call that fails or is interrupted is repeated, even after a
   * restart. The segment is not deleted until a call has succeeded.
   */
  onRotate?: ((segment: ClosedSegment) => unknown) | undefined;
}

/** Describes a finished file of a rotated log. */
export interface ClosedSegment {
  /** The path of the segment. */
  file: string;
  /** The position of the segment's first record in the log. */
  start: number;
  /** The position after the segment's last record. */
  end: number;
}

/** @internal How a log is written, whatever its records come from. */
export const LOG_OPTIONS: OptionNames<Omit<WriterOptions, keyof EncodeOptions | 'arena'>> = {
  mode: true,
  atomic: true,
  mkdir: true,
  fileMode: true,
  onDamage: true,
  onSetAside: true,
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

/** @internal */
export const RETENTION_OPTIONS: OptionNames<RetentionOptions> = {
  keep: true,
  keepMs: true,
  keepBytes: true,
};

/** @internal Node fires a timer at once if it is given more. */
export const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** @internal */
export type Mode = NonNullable<WriterOptions['mode']>;

/** @internal What each file of a log is written with. */
export interface FileSettings {
  readonly index: Native.IndexRequest;
  readonly dictionary: boolean | undefined;
  readonly mkdir: boolean;
  readonly fileMode: number | undefined;
  /** The file that the records come from. A log that is started for them is no more open. */
  readonly within?: Permissions | undefined;
  readonly folders?: KnownFolders | undefined;
  readonly divert?: AtomicOptions['divert'];
  readonly onDamage: NonNullable<WriterOptions['onDamage']>;
  readonly onSetAside: NonNullable<WriterOptions['onSetAside']>;
  readonly maxTornBytes: number;
  readonly onTornTail: WriterOptions['onTornTail'];
}

/** @internal A limit that was not set is `Infinity`. */
export type Retention = Readonly<Required<RetentionOptions>>;

/** @internal */
export interface RotateSettings extends Retention {
  readonly bytes: number;
  readonly items: number;
  readonly ms: number;
  readonly compress: CompressionOptions | undefined;
  readonly onRotate: RotateOptions['onRotate'];
}

/** @internal */
export interface WriterSettings {
  readonly mode: Mode;
  readonly atomic: boolean;
  readonly encode: EncodeSettings;
  readonly files: FileSettings;
  readonly rotate: RotateSettings | undefined;
  readonly flushMs: number | undefined;
  readonly onError: WriterOptions['onError'];
  /** Gets, in place of `onError`, the failures after which the writer goes on taking records. */
  readonly onSetback?: WriterOptions['onError'];
  readonly arena: Arena | undefined;
}

/** @internal Checks every option, before any file is touched. */
export function writerSettings(path: string, options: WriterOptions): WriterSettings {
  if (isCompressedName(path)) {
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
    atomic: isAtomic(options),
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
      mkdir: flag('mkdir', options.mkdir),
      fileMode: fileModeOf(options),
      onDamage: oneOf('onDamage', options.onDamage ?? 'throw', ['throw', 'set-aside']),
      onSetAside: callback('onSetAside', options.onSetAside) ?? warnOfSetAside,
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

/** @internal `prefix` leads the names in messages. */
export function retentionOf(prefix: string, options: RetentionOptions): Retention {
  return {
    keep: limit(`${prefix}keep`, options.keep, 0),
    keepMs: limit(`${prefix}keepMs`, options.keepMs, 0),
    keepBytes: limit(`${prefix}keepBytes`, options.keepBytes, 0),
  };
}

/** @internal */
export function isUnlimited({ keep, keepMs, keepBytes }: Retention): boolean {
  return Math.min(keep, keepMs, keepBytes) === Infinity;
}

/** @internal A mode that shuts its owner out is mostly one that was meant in octal: 600 is 0o1130. */
export function fileModeOf({ fileMode }: WriterOptions): number | undefined {
  if (fileMode === undefined) return undefined;
  if (Number.isInteger(fileMode) && fileMode >= PRIVATE_MODE && fileMode <= ANY_MODE)
    return fileMode;
  throw invalidArgument('fileMode', 'an octal number from 0o600 to 0o777', fileMode);
}

function isAtomic({ atomic, flushMs }: WriterOptions): boolean {
  if (!flag('atomic', atomic)) return false;
  if (flushMs !== undefined && flushMs !== Infinity)
    throw invalidArgument(
      'flushMs',
      'left out with `atomic`, since records stay hidden until the commit',
      flushMs,
    );
  return true;
}

/** @internal A logger has no moment at which to commit. */
export function refuseAtomic({ atomic }: WriterOptions = {}): void {
  if (atomic) throw invalidArgument('atomic', 'left out for a logger', atomic);
}

function warnOfSetAside({ file, cause }: SetAside): void {
  process.emitWarning(`${cause.message}. It was set aside as ${file}, and the log goes on`);
}

function rotateSettings(options: RotateOptions): RotateSettings {
  const { bytes, items, ms, compress, onRotate } = Object(options) as RotateOptions;
  if ((bytes ?? items ?? ms) === undefined)
    throw invalidArgument('rotate', 'an object with `bytes`, `items` or `ms`', options);
  checkOptionNames('rotate', options, {
    bytes: true,
    items: true,
    ms: true,
    ...RETENTION_OPTIONS,
    compress: true,
    onRotate: true,
  });
  return {
    bytes: limit('rotate.bytes', bytes, 1),
    items: limit('rotate.items', items, 1),
    ms: limit('rotate.ms', ms, 1),
    ...retentionOf('rotate.', options),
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
