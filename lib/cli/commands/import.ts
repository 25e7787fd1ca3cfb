import { existsSync, statSync } from 'node:fs';
import { Argument, Option, type Command } from 'commander';
import {
  importJson,
  type FeedOptions,
  type ImportInput,
  type ImportJsonOptions,
  type ImportResult,
  type RotateOptions,
} from '../..';
import { FieldDictionary, importDocuments } from '../../formats/cbson';
import {
  indexingOf,
  indexOptions,
  parseDuration,
  parseFileMode,
  parsePositive,
  parseSize,
  retentionOf,
  retentionOptions,
  type IndexFlags,
  type RetentionFlags,
} from '../flags';
import { counted, reportFailure, sayFailure, say, sized, UsageError } from '../messages';
import { withBar, withProgress } from '../progress';
import { untilProducerEnds } from '../signals';
import { sayFlaws } from '../conversion';
import { textOptions } from '../text';
import { examples } from '../verbs';

interface Flags extends IndexFlags, RetentionFlags {
  from?: ImportJsonOptions['from'] | 'cbson';
  parse?: string;
  timeZone?: string;
  names?: string;
  items?: string;
  document?: boolean;
  skipInvalid?: boolean;
  keepText?: boolean;
  maxDepth?: number;
  maxItemBytes?: number;
  force?: boolean;
  append?: boolean;
  mkdir?: boolean;
  fileMode?: number;
  onDamage?: ImportJsonOptions['onDamage'];
  dictionary?: boolean;
  rotateBytes?: number;
  rotateItems?: number;
  rotateEvery?: number;
  compress?: boolean;
}

type Importer = (
  input: ImportInput,
  output: string,
  options: ImportJsonOptions,
) => Promise<ImportResult>;

const NAMED_AS_INPUT = /\.(?:json|ndjson|jsonl|log)(?:\.\d+)?(?:\.gz|\.zst)?$/i;

const NAMED_AS_EXPORT = /\.(?:csv|tsv|json|ndjson|jsonl|arrow|parquet)(?:\.gz|\.zst)?$/i;

export function define(command: Command): void {
  command
    .summary('convert JSON, text logs, CBOR or C-BSON to a log')
    .description('Convert JSON, text logs, CBOR or C-BSON to a sealed (indexed) CBOR log.')
    .usage('[options] <inputs...> <output>')
    .argument('<inputs...>')
    // Commander allows no argument after a variadic one, so `run` takes the last name as the output.
    .configureHelp({
      ...command.configureHelp(),
      visibleArguments: () => [
        new Argument(
          '<inputs...>',
          'the files or globs to read (plain, gzip or zstd), or - for standard input',
        ),
        new Argument('<output>', 'the log to write, which is compressed if its name ends in .zst'),
      ],
    });
  for (const option of textOptions('cbson')) command.addOption(option);
  command
    .optionsGroup('Input:')
    .option(
      '--time-zone <zone>',
      'the zone of timestamps that have no year, as in syslog (default: the local zone)',
    )
    .option(
      '--names <file>',
      'with --from cbson, the JSON file that maps field ids to names, as in {"101": "_id"}',
    )
    .option('--document', 'store the input as one value instead of a log of records')
    .optionsGroup('Limits:')
    .option(
      '--max-depth <n>',
      'the deepest nesting to accept in a record (default: 1024)',
      parsePositive,
    )
    .option(
      '--max-item-bytes <size>',
      'the largest record or document to accept (default: 512M, and 16M for a line)',
      parseSize,
    )
    .optionsGroup('Output:')
    .addOption(
      new Option(
        '-f, --force',
        'replace the output if it exists, which cannot be undone',
      ).conflicts('append'),
    )
    .option(
      '--append',
      'append to the log, creating it if necessary; records from a pipe are flushed as they arrive',
    )
    .option('--mkdir', "create the output's folder if it is missing")
    .option('--file-mode <octal>', 'the permissions of new files, such as 640', parseFileMode)
    .addOption(
      new Option(
        '--on-damage <action>',
        'what to do if the log to append to is damaged: throw (the default) fails, and set-aside keeps a copy of the damaged file and continues',
      ).choices(['throw', 'set-aside']),
    )
    .optionsGroup('Rotation:')
    .option(
      '--rotate-bytes <size>',
      'start a new segment when the current one reaches this size',
      parseSize,
    )
    .option('--rotate-items <n>', 'start a new segment after n records', parsePositive)
    .option(
      '--rotate-every <duration>',
      'start a new segment when the current one reaches this age',
      parseDuration,
    )
    .option('--compress', 'compress each segment after it is closed')
    .optionsGroup('Output:')
    .option('--dictionary', 'store each distinct set of keys once, which makes the log smaller');
  for (const option of [...retentionOptions(), ...indexOptions()]) command.addOption(option);
  command
    .addHelpText(
      'after',
      examples(
        'cborseek import events.ndjson events.cbor',
        'cborseek import events.ndjson.gz events.cbor.zst --skip-invalid',
        "cborseek import 'logs/*.log.gz' pod.cbor --from cri",
        'cborseek import /var/log/nginx/access.log access.cbor --from combined',
        'cborseek import countries.geojson countries.cbor --items /features',
        'cborseek import orders.cbson orders.cbor --from cbson --names dictionary.json',
        'service 2>&1 | cborseek import - events.cbor --append --from ndjson --keep-text \\',
        '  --on-damage set-aside --rotate-bytes 1G --keep 30 --compress',
      ),
    )
    .action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  const [files, output] = [names.slice(0, -1), names.at(-1)!];
  const [input] = files;
  if (input === undefined)
    throw new UsageError('name at least one input, followed by the log to write');
  if (output === '-') throw new UsageError('the output must be a file');
  if (files.length > 1 && files.includes('-'))
    throw new UsageError('standard input must be the only input');
  // `import *.ndjson --force` must not replace the last of them.
  if (NAMED_AS_INPUT.test(output) && existsSync(output) && (files.length > 1 || flags.force))
    throw new UsageError(`the last name is the output, and ${output} looks like an input`);
  if (NAMED_AS_EXPORT.test(output))
    throw new UsageError(
      `import writes CBOR, and the name ${output} asks for another format; \`cborseek query ${files.length > 1 ? 'INPUTS' : input} -o ${output}\` writes that`,
    );
  const options = libraryOptions(output, flags);
  const convert = importerFor(flags);
  const piped = input === '-' || statSync(input, { throwIfNoEntry: false })?.isFile() === false;
  // A pipe cannot be read again, so a signal seals the records so far, unless they would replace an
  // existing file.
  const sealsOnSignal = piped && !flags.document && !(flags.force && !options.rotate);

  // An import that is not streamed commits first, so a later failure, such as in compression, loses
  // nothing.
  const isStreamed = piped && (flags.append || options.rotate);
  options.onError = isStreamed ? reportFailure : sayFailure;

  const source = input === '-' ? process.stdin : { files };
  const start = (task: FeedOptions): Promise<ImportResult> =>
    convert(source, output, { ...options, ...task }).catch(explainExisting);
  const result = await (sealsOnSignal
    ? untilProducerEnds((stops) => withBar(input, (task) => start({ ...task, ...stops })))
    : withProgress(input, start));
  report(result, output, flags);
}

function importerFor({ from, names, parse, timeZone, items, document, keepText }: Flags): Importer {
  if (from !== 'cbson') {
    if (names !== undefined) throw new UsageError('--names needs --from cbson');
    return (input, output, options) =>
      importJson(input, output, { ...options, from, parse, timeZone, items, document, keepText });
  }
  if (names === undefined)
    throw new UsageError(
      '--from cbson needs --names, since C-BSON documents hold field ids instead of names',
    );
  if (items !== undefined || document || keepText)
    throw new UsageError(
      '--items, --document and --keep-text are for JSON; each C-BSON document is a record',
    );
  const dictionary = FieldDictionary.load(names);
  return (input, output, options) =>
    importDocuments(input, output, dictionary, options).catch(explainMalformed);
}

function libraryOptions(output: string, flags: Flags): ImportJsonOptions {
  const { skipInvalid, maxDepth, maxItemBytes } = flags;
  const { dictionary, mkdir, fileMode, onDamage } = flags;
  return {
    ...{ skipInvalid, maxDepth, maxItemBytes },
    ...{ dictionary, mkdir, fileMode, onDamage },
    ...indexingOf(flags),
    mode: flags.append ? 'append' : flags.force ? 'overwrite' : 'create',
    rotate: rotation(output, flags),
    onSetAside: ({ file, cause }) => say(`${cause.message}; the damaged file is kept as ${file}`),
    onTornTail: ({ file, bytes }) =>
      say(`${output} ended in part of a record; its ${sized(bytes)} are now in ${file}`),
  };
}

function rotation(output: string, flags: Flags): RotateOptions | undefined {
  const { rotateBytes: bytes, rotateItems: items, rotateEvery: ms, compress } = flags;
  const retention = retentionOf(flags);
  if ((bytes ?? items ?? ms) !== undefined) return { bytes, items, ms, compress, ...retention };
  if (retention)
    throw new UsageError(
      '--keep, --keep-for and --keep-size need --rotate-bytes, --rotate-items or --rotate-every',
    );
  if (compress && !output.endsWith('.zst'))
    throw new UsageError(
      `--compress applies only to the segments of a rotated log; to compress one file, name it ${output}.zst`,
    );
  return undefined;
}

function explainExisting(error: NodeJS.ErrnoException): never {
  if (error.code !== 'EEXIST') throw error;
  throw new Error(`${error.path} already exists; --force replaces it, and --append adds to it`);
}

/** Drops the error code, so that the message does not suggest `recover`, which cannot read C-BSON. */
function explainMalformed(error: NodeJS.ErrnoException): never {
  throw error.code === 'ERR_MALFORMED' ? new Error(error.message) : error;
}

function report(result: ImportResult, output: string, flags: Flags): void {
  const { records, keptAsText, joinedLines } = result;
  sayFlaws(result, flags);
  if (joinedLines)
    say(
      `added ${counted(joinedLines, 'line')} that did not match to the message of the record before`,
    );
  if (keptAsText) say(`kept ${counted(keptAsText, 'line')} as text`);
  const what = flags.document ? 'a document' : counted(records, 'record');
  say(`${flags.append ? 'appended' : 'wrote'} ${what} to ${output}`);
}
