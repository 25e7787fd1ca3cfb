import { Option, type Command } from 'commander';
import { parseCount, parseList } from '../flags';
import { groupsRecords, printGroups, wantsGroups, type GroupFlags } from '../query/groups';
import { printRows, type RowFlags } from '../query/rows';
import { selectsRecords } from '../query/selection';
import { readsLogs } from '../reading';
import { examples } from '../verbs';

export function define(command: Command): void {
  const rowOptions = [
    new Option('--select <paths>', 'only these fields, each as PATH or NAME=PATH').argParser(
      parseList,
    ),
    new Option('--reverse', 'from the last record to the first'),
    new Option('--positions', 'print each row as {"position":…,"record":…}'),
    new Option('-C, --context <n>', 'also this many records on each side of a match')
      .argParser(parseCount)
      .conflicts('reverse'),
  ];
  selectsRecords(command.description('print the records that match, or figures about them'));
  for (const option of rowOptions) command.addOption(option.conflicts(['groupBy', 'agg']));
  readsLogs(groupsRecords(command))
    .addHelpText(
      'after',
      examples(
        'cborseek query events.cbor --where level=error --select ts,http.path --format table',
        "cborseek query events.cbor --where 'http.status>=500' --since 15m --reverse --limit 20",
        `cborseek query events.cbor --where '{"service":{"$in":["api","auth"]}}' --positions -C 2`,
        'cborseek query events.cbor --group-by service --agg slowest=p99:http.ms,count --top 5',
      ),
    )
    .action((files: string[], flags: RowFlags & GroupFlags) =>
      wantsGroups(flags) ? printGroups(files, flags) : printRows(files, flags),
    );
}
