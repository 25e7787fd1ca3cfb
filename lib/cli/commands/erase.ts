import type { Command } from 'commander';
import { erase } from '../../tools/edit';
import { reviseLog, revisesLog, type RevisingFlags } from '../revising';
import { examples } from '../verbs';

export function define(command: Command): void {
  revisesLog(
    command
      .summary('erase matching records (cannot be undone)')
      .description(
        'Erase the records that match. Each is replaced by {}, so the other records keep their positions. This cannot be undone, so try --dry-run first.',
      ),
  )
    .option(
      '--compact',
      'remove the records entirely, which renumbers the later ones; not allowed on a rotated log',
    )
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
