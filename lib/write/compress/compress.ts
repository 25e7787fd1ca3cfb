import { closeSync, fstatSync } from 'node:fs';
import { flag, invalidArgument } from '../../core/arguments';
import { openRegularFile, refuseSameFile } from '../../files/files';
import { pathOf, type FileName } from '../../files/file-name';
import { writeAtomically, type AtomicOptions } from '../../logs/atomic-file';
import { compressedName } from '../../logs/names';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { core } from '../../core/addon';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  DECOMPRESS_OPTIONS,
  threadsOf,
  type CompressOptions,
  type DecompressOptions,
} from './options';

const EXTENSION = /(?<=[^/\\])\.zst$/i;

/** What {@link compress} or {@link decompress} wrote. */
export interface CompressResult {
  /** The path of the new file. */
  output: string;
  /** The size of the input file in bytes. */
  inputBytes: number;
  /** The size of the new file in bytes. */
  outputBytes: number;
}

/**
 * Writes a compressed copy of a log or a document, in zstd's seekable format. The default `output`
 * is the input's name plus `.zst`. The input is kept, and may itself be compressed.
 *
 * The output appears complete and synced, or not at all. Compression makes one pass on all cores,
 * and uses a few MiB of memory for each.
 *
 * @throws `EEXIST` if the output exists and `overwrite` is not set.
 * @throws `ERR_INVALID_ARGUMENT` if the output is the same file as the input.
 * @example
 * ```js
 * import { compress, openSequence } from 'cborseek';
 *
 * const { output } = await compress('events.cbor');
 * console.log(output); // events.cbor.zst
 * const log = openSequence(output);
 * console.log(log.length); // 1000
 * log.close();
 * ```
 */
export async function compress(
  file: FileName,
  output?: FileName,
  options: CompressOptions = {},
): Promise<CompressResult> {
  const name = pathOf(file);
  checkOptionNames('compress', options, { ...COMPRESSION_OPTIONS, ...DECOMPRESS_OPTIONS });
  if (output === undefined && EXTENSION.test(name))
    throw invalidArgument('output', 'given when the input is named .zst already', output);
  return compressFile(name, output ?? compressedName(name), options);
}

/** @internal */
export function compressFile(
  name: string,
  output: FileName,
  options: CompressOptions,
  onSetback?: AtomicOptions['onSetback'],
): Promise<CompressResult> {
  const request = { name, threads: threadsOf(options), ...compressionSettings(options) };
  return convert(name, output, { ...options, onSetback }, (from, to, job) =>
    core.compress(from, to, request, job),
  );
}

/**
 * Writes a decompressed copy of any zstd file. The default `output` is the input's name without
 * `.zst`. The input is kept.
 *
 * The output appears complete and synced, or not at all. One pass decompresses the file, on all
 * cores if it is seekable. A second pass rebuilds any stripes that compression left out.
 *
 * @throws `EEXIST` if the output exists and `overwrite` is not set.
 * @throws `ERR_BAD_COMPRESSION` if a zstd frame or the seek table is damaged.
 */
export async function decompress(
  file: FileName,
  output?: FileName,
  options: DecompressOptions = {},
): Promise<CompressResult> {
  const name = pathOf(file);
  checkOptionNames('decompress', options, DECOMPRESS_OPTIONS);
  if (output === undefined && !EXTENSION.test(name))
    throw invalidArgument('output', 'given unless the input is named .zst', output);
  const plain = pathOf(output ?? name.replace(EXTENSION, ''), 'output');
  const request = { name, output: plain, threads: threadsOf(options) };
  return convert(name, plain, options, (from, to, job) => core.decompress(from, to, request, job));
}

async function convert(
  name: string,
  destination: FileName,
  { onSetback, ...options }: DecompressOptions & Pick<AtomicOptions, 'onSetback'>,
  start: (from: number, to: number, job: Native.Job) => Promise<void>,
): Promise<CompressResult> {
  const output = pathOf(destination, 'output');
  const replace = flag('overwrite', options.overwrite);
  const input = openRegularFile(name);
  try {
    refuseSameFile(input, output);
    const inputBytes = fstatSync(input).size;
    return await writeAtomically(
      output,
      { replace, like: input, onSetback },
      async ({ descriptor }) => {
        await runTask((job) => start(input, descriptor, job), options);
        return { output, inputBytes, outputBytes: fstatSync(descriptor).size };
      },
    );
  } finally {
    closeSync(input);
  }
}
