import type { Command } from 'commander';
import { parseCount } from '../flags';
import { printLogs, readsLogs, type ReadingFlags } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  command
    .description('print the first records')
    .option('-n, --records <n>', 'how many', parseCount, 10);
  readsLogs(command)
    .addHelpText(
      'after',
      examples('cborseek head events.cbor', 'cborseek head -n 3 events.cbor --format table'),
    )
    .action((files: string[], flags: ReadingFlags & { records: number }) =>
      printLogs(files, flags, {}, flags.records),
    );
}
