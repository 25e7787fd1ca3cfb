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

/** Bytes at the end of a log that were not a whole record, and were moved to a side file. */
export interface TornTail {
  /** The side file. */
  file: string;
  /** Where they stood in the log. */
  offset: number;
  bytes: number;
}

/** A damaged file that a writer has copied, before it went on from the records ahead of the damage. */
export interface SetAside {
  /** The copy, byte for byte. Nothing deletes it. */
  file: string;
  /** What `onDamage: 'throw'` would have thrown. */
  cause: Error;
}

/** What happens to a torn last record that is in the way of writing. */
export interface TailOptions {
  /**
   * The largest torn tail that is moved to a side file: 1 MiB by default. A larger one may be damage
   * that hides whole records, and is refused with `ERR_DAMAGED`.
   */
  maxTornBytes?: number | undefined;
}

/** For {@link createWriter}. */
export interface WriterOptions extends EncodeOptions, IndexOptions, TailOptions, ArenaOptions {
  /**
   * `'create'`, the default, refuses a log that exists. `'append'` continues or creates it, and
   * `'overwrite'` replaces it.
   */
  mode?: 'create' | 'append' | 'overwrite' | undefined;
  /**
   * Nothing that is written counts until `commit()`. `abort()`, a `close()` before it and a kill leave
   * the log as it was. It cannot go with `flushMs`.
   */
  atomic?: boolean | undefined;
  /** Makes the log's folder, and those above it, if they are missing. */
  mkdir?: boolean | undefined;
  /**
   * The exact mode of the log, its segments and its side files, such as `0o640`. Without it a file
   * follows the one before it, and the first follows the umask.
   */
  fileMode?: number | undefined;
  /**
   * What appending does about a damaged file: `'throw'`, the default, or `'set-aside'`, which copies
   * it to `FILE.damaged-OFFSET` and goes on from the records ahead of the damage.
   */
  onDamage?: 'throw' | 'set-aside' | undefined;
  /** Called when it does. By default, a process warning is emitted. */
  onSetAside?: ((damaged: SetAside) => void) | undefined;
  /**
   * How long a record may wait in the buffer. By default, only until the event loop next waits. 0
   * flushes every record as it is written, and `Infinity` only a full buffer.
   */
  flushMs?: number | undefined;
  /**
   * Gets the failures that no call can throw: those of a timed flush or rotation, and of background
   * work. Without it, the next call on the writer throws them.
   */
  onError?: ((error: Error) => void) | undefined;
  /** Called when appending moves a torn tail to a side file. */
  onTornTail?: ((tail: TornTail) => void) | undefined;
  /** Writes the log as a series of sealed segments, which `openDataset` reads as one. */
  rotate?: RotateOptions | undefined;
  /** Stores each set of keys once in a file, as cbor-x's record tags do. Unset, a file goes on as it began. */
  dictionary?: boolean | undefined;
}

/** Which closed segments stay, beside the live one. The oldest are deleted until every limit holds. */
export interface RetentionOptions {
  /** How many. All by default. */
  keep?: number | undefined;
  /** For how long after each was closed. */
  keepMs?: number | undefined;
  /** Their size on the disk, in all. */
  keepBytes?: number | undefined;
}

/** A segment is closed when it reaches any one of `bytes`, `items` and `ms`. */
export interface RotateOptions extends RetentionOptions {
  /** The size of its records. The one that reaches this size is its last. */
  bytes?: number | undefined;
  items?: number | undefined;
  /** Its age. An empty segment stays open. */
  ms?: number | undefined;
  /** Compresses each closed segment in the background, as `compress` does. */
  compress?: boolean | CompressionOptions | undefined;
  /**
   * Called once a closed segment is sealed, durable and, if asked for, compressed. The segment is not
   * deleted until a call has succeeded. One that fails or is cut off is made again, also after a restart.
   */
  onRotate?: ((segment: ClosedSegment) => unknown) | undefined;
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
    throw invalidArgument('flushMs', 'left out with `atomic`, which shows nothing early', flushMs);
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
