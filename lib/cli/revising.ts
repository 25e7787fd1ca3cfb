// What `erase` and `update` have in common.
import type { Command } from 'commander';
import { openDataset, type Dataset, type Query, type Where } from '..';
import { IncompleteError, type LeftFile, type Revised, type UpdateOptions } from '../tools/edit';
import { limitOptions, limitsOf, type LimitFlags } from './flags';
import { localOnly } from './inputs';
import { counted, grouped, say, sayLost, UsageError } from './messages';
import { write } from './output';
import { withProgress } from './progress';
import { sayDoubt } from './query/doubts';
import { filterFor, filtersAny, filtersRecords, type FilterFlags } from './query/filter';

export interface RevisingFlags extends FilterFlags, LimitFlags {
  all?: boolean;
  dryRun?: boolean;
  ignoreDoubts?: boolean;
}

const REASONS: Record<LeftFile['reason'], string> = {
  locked: 'a writer holds it; run this command again once the file is closed',
  damaged: 'it is the copy of a damaged file; recover or delete it yourself',
  copy: 'it is a copy of this log; run this command on it too, or delete it',
  link: 'it was changed, but another hard link still has its old records; run this command on that link too, or delete the link',
  missing:
    'this segment is missing, or the one before it was cut short; if those records still exist elsewhere, put them back and run this command again',
};

export function revisesLog(command: Command): Command {
  filtersRecords(
    command.argument('<log>', 'a log file, or the name that a rotated log was written under'),
  )
    .option('--all', 'match every record, instead of giving a condition')
    .optionsGroup('Changes:')
    .option(
      '--ignore-doubts',
      'proceed even if the condition looks like a mistake, such as a field that no record has',
    )
    .option('--dry-run', 'print the counts without changing anything');
  for (const option of limitOptions()) command.addOption(option);
  return command.addHelpText(
    'after',
    '\nWith --time-field, --since and --until read only that field and try no other.\n' +
      '\nThe command prints how many records it matched and changed, as in\n{"matched":2,"changed":2}. If it is killed, run it again to finish the job.',
  );
}

export async function reviseLog(
  name: string,
  flags: RevisingFlags,
  done: string,
  revise: (where: Where, options: UpdateOptions) => Promise<Revised>,
  checkMatches?: (matching: (also: Where) => Query) => Promise<void>,
): Promise<void> {
  const { all, dryRun, ignoreDoubts } = flags;
  const log = openPastGaps(localOnly(name), flags);
  const filter = await filterFor(log, flags);
  const { where = {}, ...rest } = filter;
  if (!filtersAny(filter) && !all)
    throw new UsageError(
      'choose the records with --where, --since or --until, or use --all for every record',
    );
  await checkMatches?.((also) => log.query({ ...rest, where: { $and: [where, also] }, limit: 1 }));
  log.close();

  const { matched, changed, left } = await withProgress(name, (task) =>
    revise(where, {
      ...rest,
      ...limitsOf(flags),
      all,
      dryRun,
      ignoreDoubts,
      onDoubt: sayDoubt,
      ...task,
    }).catch((error: unknown) => {
      if (error instanceof IncompleteError) return error;
      throw error;
    }),
  );
  say(
    `${name}: ${grouped(matched)} matched; ${dryRun ? 'would have ' : ''}${done} ${counted(changed, 'record')}`,
  );
  for (const { file, reason } of left) sayLost(`left ${file}: ${REASONS[reason]}`);
  await write(`${JSON.stringify({ matched, changed })}\n`);
}

/**
 * Opens the segments that exist. The change itself reports a missing segment, after it has done
 * what it can.
 */
function openPastGaps(name: string, flags: RevisingFlags): Dataset {
  const log = openDataset(name, limitsOf(flags));
  const { files } = log;
  log.close();
  return openDataset(files, limitsOf(flags));
}
