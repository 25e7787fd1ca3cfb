import { integerIn } from '../../core/arguments';
import { coreCount, MAX_THREADS } from '../../core/cores';
import type { OptionNames } from '../../core/option-names';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';

/** What decides the bytes of a compressed file. */
export interface CompressionOptions {
  /** zstd's level, up to 22; the default is 3. Those below 1 trade size for speed, down to -7. */
  level?: number | undefined;
  /**
   * The most content in one frame, up to 4 MiB. A look-up decompresses a frame, so smaller ones are
   * quicker to seek in, and larger ones compress better. By default a frame has what compresses to about
   * 32 KiB, from 32 KiB to 1 MiB.
   */
  frameSize?: number | undefined;
}

/** What compressing and decompressing a file have in common. */
export interface DecompressOptions extends TaskOptions {
  /** The default is every core. */
  threads?: number | undefined;
  /** Replaces an existing output, which is otherwise `EEXIST`. */
  overwrite?: boolean | undefined;
}

/** For {@link compress}. */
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
