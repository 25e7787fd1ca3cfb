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
  locked: 'a writer holds it; run this again once it is closed',
  damaged: 'it is the copy of a damaged file; recover or delete it yourself',
  copy: 'it is a copy of this log; run this on it too, or delete it',
  link: 'it was changed, but another hard link still has its old records; run this on that too, or delete it',
};

export function revisesLog(command: Command): Command {
  filtersRecords(
    command.argument('<log>', 'a file, or the name that a rotated log was written under'),
  )
    .option('--all', 'take every record, with no condition')
    .option('--ignore-doubts', 'go on although a field is absent or holds another type')
    .option('--dry-run', 'only count');
  for (const option of limitOptions()) command.addOption(option);
  return command.addHelpText(
    'after',
    '\nIt prints the counts, as {"matched":2,"changed":2}. If it is killed, run it again.',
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
      'say which records, with --where, --since or --until; or all of them, with --all',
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

/** A segment that is gone holds nothing to change. */
function openPastGaps(name: string, flags: RevisingFlags): Dataset {
  const log = openDataset(name, limitsOf(flags));
  const { files } = log;
  log.close();
  return openDataset(files, limitsOf(flags));
}
