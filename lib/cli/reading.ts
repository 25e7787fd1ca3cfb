// What `cat`, `head`, `tail`, `query` and `count` have in common.
import type { Command } from 'commander';
import { Dataset, type QuerySpec, type Range } from '..';
import { limitOptions, readsValues } from './flags';
import {
  FILES_HELP,
  indexModeOption,
  offsetOption,
  openLog,
  openFlow,
  queried,
  reportFlaws,
  type InputFlags,
  type Log,
} from './inputs';
import {
  formatOptions,
  printOptions,
  readsTwice,
  withOutput,
  type FormatFlags,
  type Output,
} from './printing';
import { textOptions } from './text';

export type ReadingFlags = InputFlags & FormatFlags;

/** Adds the files, and the options of every reading verb, after the verb's own. */
export function readsLogs(command: Command): Command {
  return withReadingOptions(command.argument('<files...>', FILES_HELP));
}

export function withReadingOptions(command: Command): Command {
  for (const option of [
    ...formatOptions(),
    ...textOptions(),
    indexModeOption().helpGroup('Input:'),
    offsetOption().helpGroup('Input:'),
    ...limitOptions(),
  ])
    command.addOption(option);
  return readsValues(command);
}

export function printRecords(log: Log, spec: QuerySpec, output: Output): Promise<void> {
  const { printer } = output;
  const { where, since, until, select, omit, start, end, reverse } = spec;
  const isRange = log instanceof Dataset && !(where ?? since ?? until ?? select ?? omit);
  return output.send(
    isRange
      ? printer.records(log, { start, end, reverse })
      : printer.rows(queried(log).query(spec)),
  );
}

/** Prints a range of the inputs, up to a limit. With no range, a pipe is printed as it comes. */
export function printLogs(
  files: string[],
  flags: ReadingFlags,
  range: Range,
  limit?: number,
): Promise<void> {
  return withOutput({ ...printOptions(flags), limit }, async (output) => {
    const { printer } = output;
    const seeks =
      readsTwice(flags, limit) || Object.values(range).some((bound) => bound !== undefined);
    const input = seeks ? { log: await openLog(files, flags) } : await openFlow(files, flags);
    if ('log' in input) {
      await printRecords(input.log, { ...range, limit }, output);
      if (printer.count !== limit && range.end === undefined) reportFlaws(input.log);
      return;
    }
    for await (const chunk of 'pipe' in input ? input.pipe : input.records) {
      await output.send('pipe' in input ? printer.logBytes(chunk) : printer.bytes(chunk));
      if (printer.count === limit) return;
    }
  });
}
