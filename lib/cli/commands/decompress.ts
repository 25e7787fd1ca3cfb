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
    .description('write the plain form of a compressed file')
    .argument('<file>', 'a zstd file, which stays')
    .argument('[output]', 'the new file (default: FILE without .zst)')
    .option('--threads <n>', 'how many threads to use (default: every core)', parsePositive)
    .option('--force', 'replace an existing output')
    .addHelpText('after', examples('cborseek decompress events.cbor.zst'))
    .action(async (file: string, output: string | undefined, { force, threads }: Flags) => {
      const done = await withProgress(file, (task) =>
        decompress(oneFile(localOnly(file)), output, { ...task, threads, overwrite: force }),
      );
      say(`${done.output}: ${sized(done.outputBytes)}, from ${sized(done.inputBytes)}`);
    });
}
