import type { Command } from 'commander';
import { UsageError } from '../messages';
import { printOptions, withOutput } from '../printing';
import { withProgress } from '../progress';
import { sortOption } from '../query/columns';
import { groupsRecords, printGroups, wantsGroups, type GroupFlags } from '../query/groups';
import { explained, selectInPieces, selectsRecords, selectWhole } from '../query/selection';
import { readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  selectsRecords(
    command
      .summary('count matching records')
      .description('Count the records that match, in total or for each group.'),
  );
  command.addOption(sortOption());
  readsLogs(groupsRecords(command))
    .addHelpText(
      'after',
      examples(
        'cborseek count events.cbor --where level=error',
        'cborseek count events.cbor --group-by http.path --top 10',
        'cborseek count events.cbor --where level=error --group-by ts:1m --format table',
        'cborseek count logs --since 1h --group-by msg:pattern --agg count,first,last --format table',
      ),
    )
    .action((files: string[], flags: GroupFlags) =>
      wantsGroups(flags) ? printGroups(files, flags) : printCount(files, flags),
    );
}

function printCount(files: string[], flags: GroupFlags): Promise<void> {
  const { format } = flags;
  if (flags.sort) throw new UsageError('count can sort only groups, so --sort needs --group-by');
  return withOutput(printOptions(flags), async (output) => {
    if (flags.explain) {
      const { log, spec } = await selectWhole(files, flags);
      return output.values([await explained(log.query(spec), 'count')]);
    }
    const count = await selectInPieces(files, flags, ({ log, spec, diagnosis }) =>
      withProgress('counting', (task) => log.query({ ...spec, ...task, diagnosis }).count()),
    );
    await output.values([format === 'csv' || format === 'table' ? { count } : count]);
  });
}
