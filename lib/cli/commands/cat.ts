import type { Command } from 'commander';
import type { Range } from '../..';
import { parseInteger } from '../flags';
import { printLogs, readsLogs, type ReadingFlags } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  command
    .description('print records')
    .option('--start <position>', 'the first position; negative counts from the end', parseInteger)
    .option('--end <position>', 'the position to stop before', parseInteger)
    .option('--reverse', 'from the last record to the first');
  readsLogs(command)
    .addHelpText(
      'after',
      examples(
        'cborseek cat events.cbor | jq .level',
        'cborseek cat events.cbor --start 1000 --end 1010 --format diag',
        "cborseek cat 'logs/*.cbor' --format csv > events.csv",
      ),
    )
    .action((files: string[], { start, end, reverse, ...flags }: ReadingFlags & Range) =>
      printLogs(files, flags, { start, end, reverse }),
    );
}
