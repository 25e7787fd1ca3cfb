import type { Command } from 'commander';
import { compress, type CompressionOptions } from '../..';
import { parseInteger, parsePositive, parseSize } from '../flags';
import { localOnly, oneFile } from '../inputs';
import { say, sized } from '../messages';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags extends CompressionOptions {
  threads?: number;
  force?: boolean;
}

export function define(command: Command): void {
  command
    .summary('compress a file to seekable zstd')
    .description(
      'Compress a file with zstd. Any record of the result can still be read without decompressing the rest.',
    )
    .argument('<file>', 'the log or document to compress, which is kept')
    .argument('[output]', 'the file to write (default: FILE.zst)')
    .option('--level <n>', 'the zstd compression level, up to 22 (default: 3)', parseInteger)
    .option(
      '--frame-size <size>',
      'the uncompressed size of a frame, which is what one lookup decompresses (default: as much as compresses to 16K)',
      parseSize,
    )
    .option(
      '--threads <n>',
      'the number of threads to use (default: one for each core)',
      parsePositive,
    )
    .option('--force', 'replace the output if it exists, which cannot be undone')
    .addHelpText(
      'after',
      examples(
        'cborseek compress events.cbor',
        'cborseek compress events.cbor archive.cbor.zst --level 19 --frame-size 256K',
      ),
    )
    .action(async (file: string, output: string | undefined, { force, ...flags }: Flags) => {
      const done = await withProgress(file, (task) =>
        compress(oneFile(localOnly(file)), output, { ...flags, ...task, overwrite: force }),
      );
      say(`${done.output}: ${sized(done.outputBytes)}, from ${sized(done.inputBytes)}`);
    });
}
