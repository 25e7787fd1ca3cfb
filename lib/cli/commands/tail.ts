import type { Command } from 'commander';
import { Dataset, openDataset, type Range } from '../..';
import { parseCount } from '../flags';
import {
  isPipe,
  logsIn,
  openLocal,
  openLog,
  openOptions,
  queried,
  reportFlaws,
  type Log,
} from '../inputs';
import { say, UsageError } from '../messages';
import { endWithReader } from '../output';
import { printOptions, withOutput, type Output } from '../printing';
import { sayDoubts } from '../query/doubts';
import { filterFor, filtersRecords, type Filter } from '../query/filter';
import { mergeOptions, printInOrder, type MergeFlags } from '../query/merged';
import type { SelectionFlags } from '../query/selection';
import { printRecords, readsLogs } from '../reading';
import { isUrl } from '../remote';
import { examples } from '../verbs';

interface Flags extends SelectionFlags, MergeFlags {
  records: number;
  follow?: boolean;
}

/** A compressed file, or a segment of a rotated log, whose successor is a new file. */
const CLOSED_FILE = /\.zst$|\.\d{16}(?:\.\w+)?$/;
const MOST_FOLLOWED = 127;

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
    if (flags.merge) return tailMerged(files.flatMap(logsIn), flags, output);
    if (flags.follow) return follow(files, flags, output);
    const whole = await openLog(files, flags);
    const filter = await filterFor(whole, flags);
    const log = filter.where || !(whole instanceof Dataset) ? whole : lastFilesOf(whole, flags);
    await printRecords(log, { ...filter, start: await startOfLast(log, filter, flags) }, output);
    reportFlaws(log);
  });
}

async function startOfLast(log: Log, filter: Filter, { records, where }: Flags): Promise<number> {
  if (!filter.where) return Math.max(log.end - records, log.start);
  let start = log.end;
  const last = queried(log).query({ ...filter, select: [], reverse: true, limit: records });
  for await (const { positions } of last.encoded()) start = positions.at(-1)!;
  await sayDoubts(queried(log), filter, {
    conditions: where,
    matched: start < log.end || records === 0,
  });
  return start;
}

/** The last records of each log, and any that follow. */
async function tailMerged(names: string[], flags: Flags, output: Output): Promise<void> {
  const selections = [];
  for (const name of names) {
    const log = await openLog([name], flags);
    const filter = await filterFor(log, flags);
    selections.push({
      log: queried(log),
      first: 0,
      spec: { ...filter, start: await startOfLast(log, filter, flags) },
    });
  }
  if (flags.follow) endWithReader();
  await printInOrder(names, selections, flags, output, { follow: flags.follow });
}

/** A dataset follows only its last file and new ones, so each other file that can grow has its own. */
function earlierFilesOf(log: Dataset, flags: Flags): Dataset[] {
  const growing = log.files.slice(0, -1).filter((file) => !CLOSED_FILE.test(file));
  if (growing.length > MOST_FOLLOWED)
    say(
      `of ${growing.length + 1} files, only the last ${MOST_FOLLOWED + 1} and new ones are followed`,
    );
  return growing.slice(-MOST_FOLLOWED).map((file) => openDataset([file], openOptions(flags)));
}

async function follow(names: string[], flags: Flags, output: Output): Promise<void> {
  const followed: [Dataset, Filter, number][] = [];
  for (const name of names) {
    const log = await openLocal([name], flags);
    const filter = await filterFor(log, flags);
    const start = await startOfLast(log, filter, flags);
    followed.push(
      [log, filter, start],
      ...earlierFilesOf(log, flags).map((file): [Dataset, Filter, number] => [
        file,
        filter,
        file.end,
      ]),
    );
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
