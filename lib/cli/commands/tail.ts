import type { Command } from 'commander';
import { openDataset, type Dataset } from '../..';
import { parseCount } from '../flags';
import { isPipe, openLog, openOptions, reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { endWithReader } from '../output';
import { withOutput } from '../printing';
import { readsLogs, type ReadingFlags } from '../reading';
import { examples } from '../verbs';

interface Flags extends ReadingFlags {
  records: number;
  follow?: boolean;
}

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

  return withOutput({ format: flags.format }, async (output) => {
    const all = await openLog(files, flags);
    const log = flags.follow ? all : lastFilesOf(all, flags);
    const start = Math.max(log.end - flags.records, log.start);
    if (!flags.follow) {
      await output.send(output.printer.records(log, { start }));
      return reportFlaws(log);
    }
    endWithReader();
    for await (const range of log.followRanges({ start })) {
      await output.send(output.printer.records(log, range));
      await output.flush();
      output.reportLosses();
    }
  });
}
