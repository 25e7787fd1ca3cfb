import type { Command } from 'commander';
import { splitRows, type Advice, type SplitOptions } from '../..';
import { indexingOf, indexOptions, limitOptions, parsePositive, type IndexFlags } from '../flags';
import { FILES_HELP, openLog, queried, reportFlaws, type InputFlags } from '../inputs';
import { counted, say, UsageError, withFlagName } from '../messages';
import { withProgress } from '../progress';
import { sayDoubts } from '../query/doubts';
import { filterFor, filtersRecords, type FilterFlags } from '../query/filter';
import { shownName } from '../remote';
import { textOptions } from '../text';
import { examples } from '../verbs';

interface Flags extends FilterFlags, IndexFlags, InputFlags {
  by: string;
  force?: boolean;
  dictionary?: boolean;
  maxOpen?: number;
  maxFiles: number;
}

export function define(command: Command): void {
  command
    .summary('copy records into one log for each value of a field')
    .description(
      'Copy records into a separate log for each value of a field. The source is not changed.',
    )
    .argument('<log>', FILES_HELP)
    .argument('<folder>', 'the folder for the new logs, which is created if it is missing')
    .requiredOption(
      '--by <path>',
      'the field whose value chooses and names the log for each record',
    );
  filtersRecords(command)
    .optionsGroup('Output:')
    .option('-f, --force', 'replace logs that already exist, which cannot be undone')
    .option('--dictionary', 'store each distinct set of keys once, which makes the logs smaller')
    .optionsGroup('Limits:')
    .option('--max-open <n>', 'the most logs to keep open at once (default: 32)', parsePositive)
    .option(
      '--max-files <n>',
      'fail if the field has more values than this',
      parsePositive,
      100_000,
    );
  for (const option of [...indexOptions(), ...textOptions(), ...limitOptions()])
    command.addOption(option);
  command
    .addHelpText('after', examples('cborseek split events.cbor by-service --by service'))
    .action(run);
}

async function run(input: string, folder: string, flags: Flags): Promise<void> {
  const log = await openLog([input], flags);
  const filter = await filterFor(log, flags);
  const { by, force: overwrite, maxFiles, maxOpen, dictionary } = flags;
  const options: SplitOptions = {
    by,
    overwrite,
    maxFiles,
    maxOpen,
    dictionary,
    ...indexingOf(flags),
  };
  const { files, rows } = await withProgress(shownName(input), (task) =>
    splitRows(queried(log).query({ ...filter, ...task }), folder, options).catch(explain),
  );
  await sayDoubts(
    queried(log)
      .query({ ...filter, select: [by] })
      .diagnose(),
  );
  reportFlaws(log);
  log.close();
  say(`wrote ${counted(rows, 'record')} to ${counted(files.length, 'log')} in ${folder}`);
}

function explain(error: NodeJS.ErrnoException & Advice): never {
  if (error.code === 'EEXIST') throw new Error(`${error.path} already exists; --force replaces it`);
  throw error.option === 'maxFiles' ? new UsageError(withFlagName(error)) : error;
}
