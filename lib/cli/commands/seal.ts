import type { Command } from 'commander';
import { seal, type SealResult } from '../..';
import { documentOption, indexingOf, indexOptions, kindOf, type IndexFlags } from '../flags';
import { forEachFile, localOnly, offsetOption } from '../inputs';
import { isPipe } from '../pipes';
import { counted, say, sayLost, sized, UsageError } from '../messages';
import { withProgress } from '../progress';
import { examples } from '../verbs';

interface Flags extends IndexFlags {
  document?: boolean;
  offset?: number;
}

export function define(command: Command): void {
  command
    .summary('index files in place')
    .description(
      'Add an index to each file in place, or rebuild the one it has. The file may come from any CBOR writer. An unfinished last record is moved to a side file, and the exit status is then 3.',
    )
    .argument('<files...>', 'the files, globs or rotated logs to seal');
  for (const option of [...indexOptions(), documentOption(), offsetOption()])
    command.addOption(option);
  command
    .addHelpText(
      'after',
      examples(
        'cborseek seal events.cbor',
        'cborseek seal events.cbor --summarize request.id',
        'cborseek seal --document map.cbor',
      ),
    )
    .action(sealFiles);
}

function sealFiles(names: string[], flags: Flags): Promise<void> {
  if (names.some(isPipe)) throw new UsageError('a pipe cannot be sealed; save it to a file first');
  const options = { ...indexingOf(flags), offset: flags.offset, kind: kindOf(flags) };
  return forEachFile(names.map(localOnly), async (file) => {
    const result = await withProgress(file, (task) => seal(file, { ...options, ...task }));
    report(file, result, flags);
  });
}

function report(file: string, { items, indexBytes, torn }: SealResult, flags: Flags): void {
  if (torn)
    sayLost(
      `${file}: moved an unfinished last record of ${counted(torn.bytes, 'byte')} to ${torn.file}`,
    );
  const content = flags.document ? 'the document' : counted(items, 'record');
  say(
    indexBytes === 0
      ? `${file}: no index is needed for ${content}`
      : `${file}: sealed ${content} with an index of ${sized(indexBytes)}`,
  );
}
