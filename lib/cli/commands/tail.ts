import type { Command } from 'commander';
import { parseCount } from '../flags';
import { isPipe, openLog, reportFlaws } from '../inputs';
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

function tail(files: string[], flags: Flags): Promise<void> {
  if (flags.follow && files.some(isPipe))
    throw new UsageError('--follow needs a file; `cborseek cat -` prints a pipe as it comes');

  return withOutput({ format: flags.format }, async (output) => {
    const log = await openLog(files, flags);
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
