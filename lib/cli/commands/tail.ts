import type { Command } from 'commander';
import { openDataset, type Dataset, type Range } from '../..';
import { parseCount } from '../flags';
import { isPipe, openLog, openOptions, reportFlaws } from '../inputs';
import { say, UsageError } from '../messages';
import { endWithReader } from '../output';
import { printOptions, withOutput, type Output } from '../printing';
import { readsLogs, type ReadingFlags } from '../reading';
import { examples } from '../verbs';

interface Flags extends ReadingFlags {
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
  readsLogs(command)
    .addHelpText(
      'after',
      examples(
        'cborseek tail -n 3 events.cbor',
        'cborseek tail -f events.cbor',
        'cborseek tail -f events.cbor --format cbor | cborseek query - --where level=error',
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

  return withOutput(printOptions(flags), async (output) => {
    if (flags.follow) return follow(files, flags, output);
    const log = lastFilesOf(await openLog(files, flags), flags);
    await output.send(output.printer.records(log, { start: startOfLast(log, flags.records) }));
    reportFlaws(log);
  });
}

function startOfLast(log: Dataset, count: number): number {
  return Math.max(log.end - count, log.start);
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
  const followed: [Dataset, number][] = [];
  for (const name of names) {
    const log = await openLog([name], flags);
    const start = startOfLast(log, flags.records);
    followed.push(
      [log, start],
      ...earlierFilesOf(log, flags).map((file): [Dataset, number] => [file, file.end]),
    );
  }
  endWithReader();
  let printed = Promise.resolve();
  const print = async (log: Dataset, range: Range): Promise<void> => {
    await output.send(output.printer.records(log, range));
    await output.flush();
    output.reportLosses();
  };
  await Promise.all(
    followed.map(async ([log, start]) => {
      for await (const range of log.followRanges({ start }))
        await (printed = printed.then(() => print(log, range)));
    }),
  );
}
