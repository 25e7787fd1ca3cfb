// What `erase` and `update` have in common.
import type { Command } from 'commander';
import { openDataset, type Where } from '..';
import type { Revised, UpdateOptions } from '../tools/edit';
import { limitOptions, limitsOf, type LimitFlags } from './flags';
import { localOnly } from './inputs';
import { counted, grouped, say, sayLost, UsageError } from './messages';
import { write } from './output';
import { withProgress } from './progress';
import { sayDoubts } from './query/doubts';
import { filterFor, filtersRecords, type FilterFlags } from './query/filter';

export interface RevisingFlags extends FilterFlags, LimitFlags {
  all?: boolean;
  dryRun?: boolean;
}

const REASONS = {
  locked: 'a writer holds it; run this again once it is closed',
  damaged: 'it is the copy of a damaged file; recover or delete it yourself',
  copy: 'it is a copy of this log; run this on it too, or delete it',
};

export function revisesLog(command: Command): Command {
  filtersRecords(
    command.argument('<log>', 'a file, or the name that a rotated log was written under'),
  )
    .option('--all', 'take every record, with no condition')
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
): Promise<void> {
  const { all, dryRun } = flags;
  const log = openDataset(localOnly(name), limitsOf(flags));
  const { where = {}, ...times } = await filterFor(log, flags);
  if (Object.keys(where).length === 0 && !all)
    throw new UsageError(
      'say which records, with --where, --since or --until; or all of them, with --all',
    );
  // Before the records change, and so that a slip in a condition does not pass for a job done.
  const matches = (await log.query({ where, ...times, limit: 1 }).count()) > 0;
  await sayDoubts(log, { where, ...times }, { conditions: flags.where, matched: matches });
  log.close();

  const { matched, changed, left } = await withProgress(name, (task) =>
    revise(where, { ...times, ...limitsOf(flags), all, dryRun, ...task }),
  );
  say(
    `${name}: ${grouped(matched)} matched; ${dryRun ? 'would have ' : ''}${done} ${counted(changed, 'record')}`,
  );
  for (const { file, reason } of left) sayLost(`left ${file}: ${REASONS[reason]}`);
  await write(`${JSON.stringify({ matched, changed })}\n`);
}
