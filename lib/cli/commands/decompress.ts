import type { Command } from 'commander';
import { decompress } from '../..';
import { parsePositive } from '../flags';
import { localOnly, oneFile } from '../inputs';
import { say, sized } from '../messages';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags {
  threads?: number;
  force?: boolean;
}

export function define(command: Command): void {
  command
    .summary('decompress a zstd file')
    .description('Write an uncompressed copy of a zstd file.')
    .argument('<file>', 'the zstd file to decompress, which is kept')
    .argument('[output]', 'the file to write (default: FILE without .zst)')
    .option(
      '--threads <n>',
      'the number of threads to use (default: one for each core)',
      parsePositive,
    )
    .option('--force', 'replace the output if it exists, which cannot be undone')
    .addHelpText('after', examples('cborseek decompress events.cbor.zst'))
    .action(async (file: string, output: string | undefined, { force, threads }: Flags) => {
      const done = await withProgress(file, (task) =>
        decompress(oneFile(localOnly(file)), output, { ...task, threads, overwrite: force }),
      );
      say(`${done.output}: ${sized(done.outputBytes)}, from ${sized(done.inputBytes)}`);
    });
}
