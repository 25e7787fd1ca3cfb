import type { Command } from 'commander';
import { erase } from '../../tools/edit';
import { reviseLog, revisesLog, type RevisingFlags } from '../revising';
import { examples } from '../verbs';

export function define(command: Command): void {
  revisesLog(command.description('erase the records that match, and leave {} in their positions'))
    .option('--compact', 'leave nothing, so that later records move up; not for a rotated log')
    .addHelpText(
      'after',
      examples(
        'cborseek erase events.cbor --where user=u42 --dry-run',
        'cborseek erase events.cbor --until 2024-01-01 --compact',
      ),
    )
    .action((log: string, flags: RevisingFlags & { compact?: boolean }) =>
      reviseLog(log, flags, 'erased', (where, options) =>
        erase(log, where, { ...options, compact: flags.compact }),
      ),
    );
}
