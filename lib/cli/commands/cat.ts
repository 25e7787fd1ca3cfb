import type { Command } from 'commander';
import { parseInteger } from '../flags';
import { columnOptions } from '../query/columns';
import { printRows, type RowFlags } from '../query/rows';
import { printLogs, readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  command
    .summary('print records')
    .description('Print the records of one or more logs, by default as one line of JSON each.')
    .optionsGroup('Filtering:')
    .option(
      '--start <position>',
      'start at this position, counted from 0; a negative one counts from the end',
      parseInteger,
    )
    .option('--end <position>', 'stop before this position', parseInteger)
    .optionsGroup('Ordering:')
    .option(
      '--reverse',
      'print from the last record to the first; with several logs, print the newest first',
    )
    .option(
      '--no-merge',
      'with --reverse, order several logs as they were given instead of by time',
    );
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
