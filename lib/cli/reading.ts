// What `cat`, `head`, `tail`, `query` and `count` have in common.
import type { Command } from 'commander';
import { Dataset, type Range } from '..';
import { limitOptions } from './flags';
import {
  FILES_HELP,
  indexModeOption,
  offsetOption,
  openLog,
  openLogOrPipe,
  reportFlaws,
  type InputFlags,
} from './inputs';
import { formatOptions, printOptions, withOutput, type FormatFlags } from './printing';

export type ReadingFlags = InputFlags & FormatFlags;

/** Adds the files, and the options of every reading verb, after the verb's own. */
export function readsLogs(command: Command): Command {
  return withReadingOptions(command.argument('<files...>', FILES_HELP));
}

export function withReadingOptions(command: Command): Command {
  for (const option of [...formatOptions(), indexModeOption(), offsetOption(), ...limitOptions()])
    command.addOption(option);
  return command;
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
    const seeks = Object.values(range).some((bound) => bound !== undefined);
    const input = await (seeks ? openLog : openLogOrPipe)(files, flags);
    if (input instanceof Dataset) {
      await output.send(printer.records(input, range));
      if (printer.count !== limit && range.end === undefined) reportFlaws(input);
      return;
    }
    for await (const chunk of input) {
      await output.send(printer.bytes(chunk));
      if (printer.count === limit) return;
    }
  });
}
