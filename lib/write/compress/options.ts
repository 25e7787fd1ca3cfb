import { integerIn } from '../../core/arguments';
import { coreCount, MAX_THREADS } from '../../core/cores';
import type { OptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';

/** The options that determine the bytes of a compressed file. */
export interface CompressionOptions {
  /**
   * The zstd level, from -7 to 22. Higher levels are slower and produce smaller files.
   *
   * @defaultValue `3`
   */
  level?: number | undefined;
  /**
   * The most uncompressed bytes in one zstd frame, up to 4 MiB. A look-up decompresses a whole
   * frame, so smaller frames make seeks faster, and larger frames compress better.
   *
   * @defaultValue A size from 32 KiB to 1 MiB that compresses to about 32 KiB.
   */
  frameSize?: number | undefined;
}

/** The options of {@link decompress}, which {@link compress} also accepts. */
export interface DecompressOptions extends TaskOptions {
  /**
   * The number of threads to use.
   *
   * @defaultValue The number of cores.
   */
  threads?: number | undefined;
  /**
   * Replaces an existing output file instead of throwing `EEXIST`.
   *
   * @defaultValue `false`
   */
  overwrite?: boolean | undefined;
}

/** The options of {@link compress}. */
export interface CompressOptions extends CompressionOptions, DecompressOptions {}

/** @internal */
export const COMPRESSION_OPTIONS: OptionNames<CompressionOptions> = {
  level: true,
  frameSize: true,
};

/** @internal */
export const DECOMPRESS_OPTIONS: OptionNames<DecompressOptions> = {
  threads: true,
  overwrite: true,
  ...TASK_OPTIONS,
};

/** @internal */
export function compressionSettings(
  options: CompressionOptions,
): CompressionOptions & { level: number } {
  const { frameSize } = options;
  return {
    level: integerIn('level', options.level ?? 3, -7, 22),
    frameSize:
      frameSize === undefined ? undefined : integerIn('frameSize', frameSize, 1, 4 * 1024 * 1024),
  };
}

/** @internal */
export function threadsOf({ threads }: DecompressOptions): number {
  return integerIn('threads', threads ?? coreCount(), 1, MAX_THREADS);
}
