import type { Command } from 'commander';
import { Dataset, Diagnosis, openDataset, type LogRange, type Origin, type Range } from '../..';
import { parseCount } from '../flags';
import {
  groupSegments,
  logsIn,
  openLocal,
  openLog,
  openOptions,
  queried,
  reportFlaws,
  type Log,
} from '../inputs';
import { UsageError } from '../messages';
import { endWithReader } from '../output';
import { isPipe } from '../pipes';
import { printOptions, withOutput, type Output } from '../printing';
import { sayDoubts } from '../query/doubts';
import { filterFor, filtersRecords, type Filter } from '../query/filter';
import { mergeOptions, printInOrder, type MergeFlags, type Merging } from '../query/merged';
import type { SelectionFlags } from '../query/selection';
import { printRecords, readsLogs } from '../reading';
import { isUrl } from '../remote';
import { examples } from '../verbs';

interface Flags extends SelectionFlags, MergeFlags {
  records: number;
  follow?: boolean;
}

export function define(command: Command): void {
  command
    .description('print the last records, and with -f those that follow')
    .option('-n, --records <n>', 'how many', parseLast, 10)
    .option('-f, --follow', 'keep printing records as they are appended, across rotations');
  for (const option of mergeOptions()) command.addOption(option);
  readsLogs(filtersRecords(command))
    .addHelpText(
      'after',
      examples(
        'cborseek tail -n 3 events.cbor',
        'cborseek tail -f events.cbor',
        'cborseek tail -f events.cbor --where level=error --format pretty',
        'cborseek tail -f api.cbor billing.cbor --merge --source',
      ),
    )
    .action(tail);
}

function parseLast(text: string): number {
  // To the system's `tail`, +N means "from line N on", so it must not pass for "the last N".
  if (text.startsWith('+'))
    throw new UsageError('to print from a position on, use `cborseek cat --start`');
  return parseCount(text);
}

/** Positions among files that are not one log's segments would take a count of them all. */
function lastFilesOf(log: Dataset, flags: Flags): Dataset {
  const { files } = log;
  for (let count = 1; count < files.length; count *= 2) {
    const last = openDataset(files.slice(-count), openOptions(flags));
    if (last.length >= flags.records) return last;
    last.close();
  }
  return log;
}

function tail(files: string[], flags: Flags): Promise<void> {
  if (flags.follow && files.some(isPipe))
    throw new UsageError('--follow needs a file; `cborseek cat -` prints a pipe as it comes');

  if (flags.follow && files.some(isUrl))
    throw new UsageError('--follow needs a local file; a URL is read as it was when it was opened');

  return withOutput(printOptions(flags), async (output) => {
    if (flags.merge) return (flags.follow ? followMerged : tailMerged)(files, flags, output);
    if (flags.follow) return follow(files, flags, output);
    const whole = await openLog(files, flags);
    const filter = await filterFor(whole, flags);
    const log = filter.where || !(whole instanceof Dataset) ? whole : lastFilesOf(whole, flags);
    await printRecords(log, { ...filter, start: await startOfLast(log, filter, flags) }, output);
    reportFlaws(log);
  });
}

async function startOfLast(
  log: Log,
  filter: Filter,
  { records, where }: Flags,
  { start: first, end }: Pick<LogRange, 'start' | 'end'> = log,
): Promise<number> {
  if (!filter.where) return Math.max(end - records, first);
  let start = end;
  const diagnosis = new Diagnosis();
  const last = queried(log).query({
    ...filter,
    start: first,
    end,
    select: [],
    reverse: true,
    limit: records,
    diagnosis,
  });
  for await (const { positions } of last.encoded()) start = positions.at(-1)!;
  await sayDoubts(diagnosis.doubts(), where, () => start < end || records === 0);
  return start;
}

/** The last records of each log. */
async function tailMerged(names: string[], flags: Flags, output: Output): Promise<void> {
  const logs = logsIn(names, flags);
  const selections: Merging[] = [];
  for (const { inputs } of logs) {
    const log = await openLog(inputs, flags);
    const filter = await filterFor(log, flags);
    const start = await startOfLast(log, filter, flags);
    selections.push({ log: queried(log), spec: { ...filter, start } });
  }
  await printInOrder(({ source }) => logs[source]!.name, selections, flags, output, {});
}

/** The same, and then all that follow. Each input is followed as a whole, since its logs may come and go. */
async function followMerged(names: string[], flags: Flags, output: Output): Promise<void> {
  const last: (Merging & { name: string })[] = [];
  const coming: (Merging & { logAt: (position: number) => string })[] = [];
  for (const { inputs } of groupSegments(names, flags)) {
    const log = await openLocal(inputs, flags);
    const filter = await filterFor(log, flags);
    for (const range of log.logs()) {
      const spec = {
        ...filter,
        start: await startOfLast(log, filter, flags, range),
        end: range.end,
      };
      last.push({ log, spec, name: range.name });
    }
    coming.push({ log, spec: { ...filter, start: log.end }, logAt: logFinder(log) });
  }
  endWithReader();
  await printInOrder(({ source }) => last[source]!.name, last, flags, output, {});
  await output.flush();
  const nameOf = ({ source, position }: Origin): string => coming[source]!.logAt(position);
  await printInOrder(nameOf, coming, flags, output, { follow: true });
}

/** Gives the name of the log that holds a position, which is most often among the last. */
function logFinder(dataset: Dataset): (position: number) => string {
  let ranges: LogRange[] = [];
  return (position) => {
    if (position >= (ranges.at(-1)?.end ?? 0)) ranges = dataset.logs();
    return (ranges.findLast(({ start }) => start <= position) ?? ranges[0]!).name;
  };
}

async function follow(names: string[], flags: Flags, output: Output): Promise<void> {
  const followed: [Dataset, Filter, number][] = [];
  for (const { inputs } of groupSegments(names, flags)) {
    const log = await openLocal(inputs, flags);
    const filter = await filterFor(log, flags);
    followed.push([log, filter, await startOfLast(log, filter, flags)]);
  }
  endWithReader();
  let printed = Promise.resolve();
  const print = async (log: Dataset, filter: Filter, range: Range): Promise<void> => {
    await printRecords(log, { ...filter, ...range }, output);
    await output.flush();
    output.reportLosses();
  };
  await Promise.all(
    followed.map(async ([log, filter, start]) => {
      for await (const range of log.followRanges({ start }))
        await (printed = printed.then(() => print(log, filter, range)));
    }),
  );
}
