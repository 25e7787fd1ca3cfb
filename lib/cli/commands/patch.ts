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
    .description('apply a JSON Patch (RFC 6902) to a file, wholly or not at all')
    .argument('<file>', 'a document or a log, which is replaced')
    .argument('<patch>', 'a JSON array of operations, or - for standard input')
    .addOption(documentOption().conflicts('sequence'))
    .addOption(new Option('--sequence', "the file is a log; paths start with a record's position"))
    .option('--offset <n>', 'where the CBOR starts, after a header of your own', parseCount);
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
        throw new UsageError('say what the file is, with --document or --sequence');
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
