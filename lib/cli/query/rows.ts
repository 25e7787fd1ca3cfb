// Prints the records that match, with their positions and their neighbours if those are wanted.
import { Option, type Command } from 'commander';
import {
  parseWhere,
  type ContextOptions,
  type Diagnosis,
  type EncodedContext,
  type EncodedRows,
  type Query,
  type TaskOptions,
} from '../..';
import { parseCount } from '../flags';
import { reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { readsTwice, withOutput, type Output } from '../printing';
import {
  columnOptions,
  columnsOf,
  ordersOf,
  rowPrinting,
  sortOption,
  type ColumnFlags,
} from './columns';
import { sayDoubts } from './doubts';
import { labelsOf, mergeOptions, printMerged, sourcesOf, type MergeFlags } from './merged';
import {
  explained,
  selectInPieces,
  stoppedEarly,
  type Selection,
  type SelectionFlags,
} from './selection';

export interface RowFlags extends SelectionFlags, MergeFlags, ColumnFlags {
  sort?: string[];
  context?: number;
  afterContext?: number;
  beforeContext?: number;
}

/**
 * `conflicts` are the verb's options that print no rows. With `sorted`, those options can be
 * combined with `--sort` and `--reverse`.
 */
export function printsRows(
  command: Command,
  conflicts: string[],
  { sorted = false } = {},
): Command {
  const neighbours = (flags: string, description: string): Option =>
    new Option(flags, description)
      .helpGroup('Output:')
      .argParser(parseCount)
      .conflicts(['reverse', 'sort', 'latestBy']);
  const orders = [
    sortOption(),
    new Option(
      '--reverse',
      'print from the last record to the first; with several logs, print the newest first',
    ).helpGroup('Ordering:'),
  ];
  const others = [
    ...columnOptions(),
    new Option(
      '-n, --positions',
      'print each record with its position, as {"position":…,"record":…}',
    ).helpGroup('Output:'),
    neighbours('-C, --context <n>', 'also print n records before and after each match'),
    neighbours('-A, --after-context <n>', 'also print n records after each match'),
    neighbours('-B, --before-context <n>', 'also print n records before each match'),
    ...mergeOptions(),
  ];
  for (const option of orders) command.addOption(sorted ? option : option.conflicts(conflicts));
  for (const option of others) command.addOption(option.conflicts(conflicts));
  return command;
}

function contextOf({
  context = 0,
  beforeContext: before = context,
  afterContext: after = context,
}: RowFlags): ContextOptions | undefined {
  return before + after > 0 ? { before, after } : undefined;
}

/** Returns the number of matches. */
export async function printRows(files: string[], flags: RowFlags): Promise<number> {
  const { reverse, sort, explain, merge } = flags;
  if (sort && merge)
    throw new UsageError(
      '--merge, --source and --late order rows by time, so they cannot be used with --sort',
    );
  const context = contextOf(flags);
  const isWhole = reverse || sort || context || explain || merge;
  const sources = isWhole ? await sourcesOf(files, flags) : undefined;
  const isMerged = Array.isArray(sources);
  const labels = labelsOf({ ...flags, context, isMerged });
  let matches = 0;

  await withOutput(rowPrinting(flags, labels), async (output) => {
    if (!sources) {
      const print = (selection: Selection): Promise<number> =>
        printMatches(selection, flags, output);
      matches = await selectInPieces(files, flags, print, {
        readsTwice: readsTwice(flags, flags.limit),
      });
    } else if (isMerged) {
      matches = await printMerged(sources, flags, output, { labels, context });
    } else if (explain) {
      await output.values([
        await explained(sources.log.query({ ...sources.spec, ...columnsOf(flags) })),
      ]);
    } else {
      const ranked = { ...flags, sort: await withLevelsRanked(sources, flags) };
      matches = await printMatches(sources, ranked, output, context);
      await sayDoubts(sources.diagnosis.doubts());
      if (!stoppedEarly(matches, flags)) reportFlaws(sources.input);
    }
  });
  return matches;
}

/** The names of levels sort by rank, and those of one rank by their text. */
async function withLevelsRanked(
  { log, spec }: Selection,
  flags: RowFlags,
): Promise<string[] | undefined> {
  const sort: string[] = [];
  for (const [path, order] of Object.entries(ordersOf({ sort: flags.sort }))) {
    const { levelField } = flags;
    const isWord = /^[\w.@]+$/.test(path);
    const [ranked] = isWord ? Object.keys(parseWhere(`${path}>warn`, { levelField })) : [path];
    const first = { ...spec, select: { value: path }, limit: 1 };
    const isNamed = async (): Promise<boolean> =>
      typeof ((await log.query(first).toArray())[0] as { value?: unknown })?.value === 'string';
    if (ranked!.startsWith('$level') && ranked !== path && (await isNamed()))
      sort.push(`${ranked}:${order}`);
    sort.push(`+${path}:${order}`);
  }
  return flags.sort && sort;
}

export function rowsOf(
  { log, spec }: Selection,
  flags: RowFlags,
  more?: TaskOptions & { diagnosis?: Diagnosis },
): Query<unknown> {
  return log.query({
    ...spec,
    ...columnsOf(flags),
    reverse: flags.reverse,
    orderBy: ordersOf(flags),
    ...more,
  });
}

/** Prints the matches, and returns their number. */
async function printMatches(
  selection: Selection,
  flags: RowFlags,
  output: Output,
  context?: ContextOptions,
): Promise<number> {
  const { diagnosis, first } = selection;
  if (!flags.positions && !context) {
    const before = output.printer.count;
    await output.send(output.printer.rows(rowsOf(selection, flags, { diagnosis })));
    return output.printer.count - before;
  }
  const print = async (isRehearsal: boolean): Promise<number> => {
    const query = rowsOf(selection, flags, isRehearsal ? {} : { diagnosis });
    const rounds: AsyncIterable<EncodedRows & Partial<EncodedContext>> = (
      context ? query.withContext(context) : query
    ).encoded();
    let count = 0;
    for await (const rows of rounds) {
      const { positions, matches } = rows;
      count += matches?.reduce((sum, match) => sum + match, 0) ?? positions.length;
      await output.rows(
        rows,
        !flags.positions
          ? undefined
          : (row) =>
              matches
                ? { position: positions[row]!, match: matches[row] === 1, record: null }
                : { position: first + positions[row]!, record: null },
      );
    }
    return count;
  };
  // A piece of a pipe is printed once, since its columns come from its first rows.
  return 'input' in selection ? output.twice(print) : print(false);
}
