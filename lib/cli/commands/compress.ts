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
    .description('compress a file with zstd, so that it still seeks')
    .argument('<file>', 'a log or a document, which stays')
    .argument('[output]', 'the new file (default: FILE.zst)')
    .option('--level <n>', "zstd's level, up to 22 (default: 3)", parseInteger)
    .option(
      '--frame-size <size>',
      'what one look-up decompresses (default: what compresses to 16K)',
      parseSize,
    )
    .option('--threads <n>', 'how many threads to use (default: every core)', parsePositive)
    .option('--force', 'replace an existing output')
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
