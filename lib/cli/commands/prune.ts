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
  lock: 'another program is using it',
};

export function define(command: Command): void {
  command
    .summary('delete old segments of a log (cannot be undone)')
    .description(
      'Delete the oldest segments of a rotated log, and print their names. This cannot be undone, so try --dry-run first.',
    )
    .argument('<log>', 'the name that the log was written under');
  for (const option of retentionOptions()) command.addOption(option);
  command
    .option('--dry-run', 'print the segments that would be deleted, without deleting them')
    .addHelpText(
      'after',
      '\nThe last segment is never deleted, and a writer may keep appending meanwhile.',
    )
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
  if (!retention)
    throw new UsageError('choose the segments to keep with --keep, --keep-for or --keep-size');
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
