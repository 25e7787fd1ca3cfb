import type { Command } from 'commander';
import { parseCount } from '../flags';
import { columnOptions } from '../query/columns';
import { printRows, type RowFlags } from '../query/rows';
import { printLogs, readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  command
    .summary('print the first records')
    .description('Print the first records of one or more logs.')
    .optionsGroup('Filtering:')
    .option(
      '-n, --records <n>',
      'the number of records to print; -5 is short for -n 5',
      parseCount,
      10,
    );
  for (const option of columnOptions()) command.addOption(option);
  readsLogs(command)
    .addHelpText(
      'after',
      examples('cborseek head events.cbor', 'cborseek head -n 3 events.cbor --format table'),
    )
    .action(async (files: string[], flags: RowFlags & { records: number }) => {
      await ((flags.select ?? flags.omit)
        ? printRows(files, { ...flags, limit: flags.records })
        : printLogs(files, flags, {}, flags.records));
    });
}
