import type { Command } from 'commander';
import { prune, type PrunedSegment } from '../..';
import { retentionOf, retentionOptions, type RetentionFlags } from '../flags';
import { counted, harmless, say, sized, UsageError } from '../messages';
import { write } from '../output';
import { examples } from '../verbs';

interface Flags extends RetentionFlags {
  dryRun?: boolean;
}

const HOLDS = {
  onRotate: "its writer's onRotate has yet to succeed for it",
  lock: 'another program is at work on it',
};

export function define(command: Command): void {
  command
    .description('delete the oldest segments of a rotated log, and print their names')
    .argument('<log>', 'the name that the log was written under');
  for (const option of retentionOptions()) command.addOption(option);
  command
    .option('--dry-run', 'only print what would be deleted')
    .addHelpText('after', '\nThe last segment always stays, and a writer may go on meanwhile.')
    .addHelpText(
      'after',
      examples(
        'cborseek prune events.cbor --keep-for 30d --dry-run',
        'cborseek prune events.cbor --keep 100 --keep-size 20G',
      ),
    )
    .action(run);
}

async function run(log: string, flags: Flags): Promise<void> {
  const retention = retentionOf(flags);
  if (!retention) throw new UsageError('say what stays, with --keep, --keep-for or --keep-size');
  const { removed, held, heldBy } = await prune(log, { ...retention, dryRun: flags.dryRun });

  say(`${log}: ${flags.dryRun ? 'would delete' : 'deleted'} ${describe(removed)}`);
  if (heldBy)
    say(`kept ${describe(held)} past the limits, from ${held[0]!.file} on: ${HOLDS[heldBy]}`);
  await write(removed.map(({ file }) => `${harmless(file)}\n`).join(''));
}

function describe(segments: readonly PrunedSegment[]): string {
  const records = segments.reduce((sum, { start, end }) => sum + end - start, 0);
  const bytes = segments.reduce((sum, segment) => sum + segment.bytes, 0);
  return `${counted(segments.length, 'segment')} (${counted(records, 'record')}, ${sized(bytes)})`;
}
