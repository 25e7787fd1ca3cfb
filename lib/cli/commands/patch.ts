import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Option, type Command } from 'commander';
import { parsePatch, patchFile } from '../../tools/edit';
import {
  documentOption,
  kindOf,
  limitOptions,
  limitsOf,
  parseCount,
  type LimitFlags,
} from '../flags';
import { localOnly, oneFile } from '../inputs';
import { UsageError } from '../messages';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags extends LimitFlags {
  document?: boolean;
  sequence?: boolean;
  offset?: number;
}

export function define(command: Command): void {
  command
    .summary('apply a JSON Patch to a file (cannot be undone)')
    .description(
      'Apply a JSON Patch (RFC 6902) to a file, and replace the file with the result. If any operation fails, the file is unchanged. A patch that succeeds cannot be undone.',
    )
    .argument('<file>', 'the document or log to change')
    .argument('<patch>', 'a file that holds a JSON array of operations, or - for standard input')
    .optionsGroup('Input:')
    .addOption(documentOption().conflicts('sequence'))
    .addOption(
      new Option(
        '--sequence',
        "treat the file as a log, so that each path starts with a record's position",
      ),
    )
    .option('--offset <n>', 'skip a header of this many bytes before the CBOR data', parseCount);
  for (const option of limitOptions()) command.addOption(option);
  command
    .addHelpText(
      'after',
      examples(
        'cborseek patch config.cbor changes.json --document',
        `echo '[{"op": "remove", "path": "/41/user"}]' | cborseek patch events.cbor - --sequence`,
      ),
    )
    .action(async (file: string, patch: string, flags: Flags) => {
      if (!flags.document && !flags.sequence)
        throw new UsageError(
          'give --document or --sequence, to say whether the file is one value or a log of records',
        );
      const operations =
        patch === '-'
          ? parsePatch(await buffer(process.stdin), 'standard input')
          : parsePatch(await readFile(patch), patch);
      await withProgress(file, (task) =>
        patchFile(oneFile(localOnly(file)), operations, {
          kind: kindOf(flags),
          offset: flags.offset,
          ...limitsOf(flags),
          ...task,
        }),
      );
    });
}
