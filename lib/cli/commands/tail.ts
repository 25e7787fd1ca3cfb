import { Option, type Command } from 'commander';
import {
  Diagnosis,
  type Dataset,
  type FilterOptions,
  type LogRange,
  type Origin,
  type Range,
} from '../..';
import { parseCount } from '../flags';
import {
  groupSegments,
  logsIn,
  openLocal,
  openLog,
  queried,
  reportFlaws,
  type Log,
} from '../inputs';
import { UsageError } from '../messages';
import { endWithReader } from '../output';
import { isPipe } from '../pipes';
import { withOutput, type Output } from '../printing';
import { columnOptions, columnsOf, rowPrinting, type ColumnFlags } from '../query/columns';
import { sayDoubts } from '../query/doubts';
import { filterFor, filtersAny, filtersRecords } from '../query/filter';
import {
  labelsOf,
  mergeOf,
  mergeOptions,
  warnOfUnreadTimes,
  printInOrder,
  type MergeFlags,
  type Merging,
} from '../query/merged';
import { eachLogOf, type SelectionFlags } from '../query/selection';
import { printRecords, readsLogs } from '../reading';
import { isUrl } from '../remote';
import { examples } from '../verbs';

interface Flags extends SelectionFlags, MergeFlags, ColumnFlags {
  records: number;
  follow?: boolean;
}

/** Inputs that were opened as one log, with their filter. */
interface Opened<L extends Log = Log> {
  input: L;
  log: Merging['log'];
  spec: FilterOptions & Range;
}

export function define(command: Command): void {
  command
    .summary('print the last records, or follow a log')
    .description(
      'Print the last records of a log, or the newest records of several logs. With -f, keep printing records as they are appended.',
    )
    .option(
      '-n, --records <n>',
      'the number of records to print; -20 is short for -n 20',
      parseLast,
      10,
    )
    .option('-f, --follow', 'keep printing records as they are appended, across rotations')
    .addOption(new Option('-F', 'the same as -f').implies({ follow: true }));
  for (const option of [...columnOptions(), ...mergeOptions()]) command.addOption(option);
  readsLogs(filtersRecords(command))
    .addHelpText(
      'after',
      examples(
        'cborseek tail -n 3 events.cbor',
        'cborseek tail -f events.cbor',
        "cborseek tail -f logs --where 'level>=warn' --omit pid,hostname --format pretty",
        'cborseek tail -f api.cbor billing.cbor --merge --source',
      ),
    )
    .action(tail);
}

function parseLast(text: string): number {
  // To the system's `tail`, +N means "from line N on", so it must not be read as "the last N".
  if (text.startsWith('+'))
    throw new UsageError('to print from a given position onward, use `cborseek cat --start`');
  return parseCount(text);
}

function tail(files: string[], flags: Flags): Promise<void> {
  if (flags.follow && files.some(isPipe))
    throw new UsageError('--follow needs a file; `cborseek cat -` prints a pipe as it comes');
  if (flags.follow && files.some(isUrl))
    throw new UsageError(
      '--follow needs a local file; records that are appended to a URL after it is opened cannot be read',
    );
  if (flags.follow && flags.format === 'csv' && !flags.select)
    throw new UsageError(
      'CSV needs its columns before the records that follow are known; name them with --select',
    );

  const labels = labelsOf({ source: flags.source, isMerged: true });
  return withOutput(rowPrinting(flags, labels), async (output) => {
    if (flags.follow) return follow(files, flags, output, labels);
    const groups = flags.merge ? logsIn(files, flags).map(({ inputs }) => inputs) : [files];
    const opened: Opened[] = [];
    for (const inputs of groups) opened.push(await withFilter(await openLog(inputs, flags), flags));
    await printLast(opened, flags, output, labels);
    for (const { input } of opened) reportFlaws(input);
  });
}

async function withFilter<L extends Log>(input: L, flags: Flags): Promise<Opened<L>> {
  return {
    input,
    log: queried(input),
    spec: { ...(await filterFor(input, flags)), start: input.start, end: input.end },
  };
}

/** With `--merge` this prints `--records` records of each log, and otherwise that many in total. */
async function printLast(
  opened: Opened[],
  flags: Flags,
  output: Output,
  labels: string[],
): Promise<void> {
  const logs = flags.merge === false ? [] : opened.flatMap(eachLogOf);
  const diagnosis = new Diagnosis();
  if (logs.length > 1 || flags.merge) {
    const counts = flags.merge
      ? logs.map(() => flags.records)
      : await countsAmongNewest(logs, flags, diagnosis);
    const last: Merging[] = [];
    for (const [number, log] of logs.entries()) {
      if (counts[number] === 0) continue;
      const start = await startOfLast(log, counts[number]!, flags.merge ? diagnosis : undefined);
      last.push({ ...log, spec: { ...log.spec, start } });
    }
    await sayDoubts(diagnosis.doubts());
    await output.twice((quiet) => printInOrder(last, flags, output, { labels, quiet }));
    return;
  }
  for (const one of opened) {
    const start = await startOfLast(one, flags.records, diagnosis);
    await sayDoubts(diagnosis.doubts());
    await printRecords(one.input, { ...one.spec, ...columnsOf(flags), start }, output);
  }
}

/** How many of the newest matches are in each log. */
async function countsAmongNewest(
  logs: Merging[],
  flags: Flags,
  diagnosis: Diagnosis,
): Promise<number[]> {
  await warnOfUnreadTimes(logs, flags);
  const counts = logs.map(() => 0);
  // Of records with the same time, or none, those of the last log are then the newest.
  const sources = logs.map((log) => ({ ...log, diagnosis })).reverse();
  const newest = mergeOf(
    sources,
    { ...flags, select: [], omit: undefined, reverse: true, limit: flags.records },
    {},
  );
  for await (const rows of newest.encoded())
    for (const source of rows.sources) counts[logs.length - 1 - source]!++;
  return counts;
}

async function startOfLast(
  { log, spec }: Pick<Merging, 'log' | 'spec'>,
  count: number,
  diagnosis?: Diagnosis,
): Promise<number> {
  let start = spec.end!;
  if (!filtersAny(spec)) return Math.max(start - count, spec.start!);
  for await (const { positions } of log
    .query({ ...spec, select: [], reverse: true, limit: count, diagnosis })
    .encoded())
    start = positions.at(-1)!;
  return start;
}

/** Each input is followed as a whole, since its logs may come and go. */
async function follow(
  names: string[],
  flags: Flags,
  output: Output,
  labels: string[],
): Promise<void> {
  const opened: Opened<Dataset>[] = [];
  for (const { inputs } of groupSegments(names, flags))
    opened.push(await withFilter(await openLocal(inputs, flags), flags));
  endWithReader();
  await printLast(opened, flags, output, labels);
  await output.flush();

  const coming = opened.map((one) => ({
    ...one,
    name: '',
    spec: { ...one.spec, start: one.spec.end, end: undefined },
  }));
  if (flags.merge) {
    const finders = opened.map(({ input }) => logFinder(input));
    const nameOf = ({ source, position }: Origin): string => finders[source]!(position);
    await printInOrder(coming, flags, output, { labels, follow: true, nameOf });
    return;
  }
  let printed = Promise.resolve();
  const print = async ({ input, spec }: Opened, range: Range): Promise<void> => {
    await printRecords(input, { ...spec, ...columnsOf(flags), ...range }, output);
    await output.flush();
    output.reportLosses();
  };
  output.reportLosses();
  await Promise.all(
    coming.map(async (one) => {
      for await (const range of one.input.followRanges({ start: one.spec.start }))
        await (printed = printed.then(() => print(one, range)));
    }),
  );
}

/**
 * Returns a function that names the log at a position. It searches from the end, where most
 * positions are.
 */
function logFinder(dataset: Dataset): (position: number) => string {
  let ranges: LogRange[] = [];
  return (position) => {
    if (position >= (ranges.at(-1)?.end ?? 0)) ranges = dataset.logs();
    return (ranges.findLast(({ start }) => start <= position) ?? ranges[0]!).name;
  };
}
