import type { Command } from 'commander';
import { exportsRows, wantsExport } from '../query/export-flags';
import { groupsRecords, printGroups, wantsGroups, type GroupFlags } from '../query/groups';
import { printRows, printsRows, type RowFlags } from '../query/rows';
import { selectsRecords } from '../query/selection';
import { readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  selectsRecords(
    command
      .summary('filter, sort, group and export records')
      .description(
        'Print the records that match, or group them and print metrics for each group. The result can also be written to a file.',
      ),
  );
  printsRows(command, ['groupBy', 'agg'], { sorted: true });
  exportsRows(readsLogs(groupsRecords(command)))
    .addHelpText(
      'after',
      examples(
        'cborseek query events.cbor --where level=error --select ts,http.path --format table',
        "cborseek query events.cbor --where 'http.status>=500' --since 15m --reverse --limit 20",
        "cborseek query events.cbor --where 'level>=warn and service=api,auth' --positions -C 2",
        'cborseek query events.cbor --sort -http.ms --limit 10 --format pretty',
        'cborseek query api.cbor billing.cbor --merge --source --since 1h --format pretty',
        'cborseek query events.cbor --select ts,service,http.ms --schema ts=timestamp -o rows.parquet',
        'cborseek query events.cbor --group-by service --agg slowest=p99:http.ms,count --top 5',
      ),
    )
    .action(async (files: string[], flags: RowFlags & GroupFlags) => {
      if (wantsGroups(flags)) await printGroups(files, flags);
      else if (!wantsExport(flags)) await printRows(files, flags);
      else await (await import('../query/export.js')).exportMatches(files, flags);
    });
}
