import type { Command } from 'commander';
import { parseInteger } from '../flags';
import { columnOptions } from '../query/columns';
import { printRows, type RowFlags } from '../query/rows';
import { printLogs, readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  command
    .description('print records')
    .option('--start <position>', 'the first position; negative counts from the end', parseInteger)
    .option('--end <position>', 'the position to stop before', parseInteger)
    .option('--reverse', 'from the last record to the first; of several logs, the newest first')
    .option('--no-merge', 'with --reverse, keep the order of the inputs');
  for (const option of columnOptions()) command.addOption(option);
  readsLogs(command)
    .addHelpText(
      'after',
      examples(
        'cborseek cat events.cbor | jq .level',
        'cborseek cat events.cbor --start 1000 --end 1010 --format diag',
        "cborseek cat 'logs/*.cbor' --format csv > events.csv",
      ),
    )
    .action(async (files: string[], flags: RowFlags) => {
      const { start, end, reverse, select, omit, merge } = flags;
      await ((reverse ?? select ?? omit)
        ? printRows(files, { ...flags, merge: merge === false ? merge : undefined })
        : printLogs(files, flags, { start, end }));
    });
}
