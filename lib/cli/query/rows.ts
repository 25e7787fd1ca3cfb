// Prints the records that match, with their positions and their neighbours if those are wanted.
import { Option, type Command } from 'commander';
import {
  type Diagnosis,
  type EncodedRows,
  type PrintOptions,
  type Query,
  type Search,
  type SortOrder,
} from '../..';
import { parseCount, parseList } from '../flags';
import { reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { printOptions, withOutput, type Label, type Output } from '../printing';
import { withProgress } from '../progress';
import { sayDoubts } from './doubts';
import { exportQuery, type ExportFlags } from './export';
import { mergeOptions, printMerged, type MergeFlags } from './merged';
import {
  explained,
  selectInPieces,
  selectWhole,
  type Selection,
  type SelectionFlags,
} from './selection';

export interface RowFlags extends SelectionFlags, MergeFlags {
  select?: string[];
  sort?: string[];
  context?: number;
  afterContext?: number;
  beforeContext?: number;
  /** What the verb looks for. */
  highlight?: Search;
}

type Select = Record<string, string> | undefined;
type Context = [before: number, after: number];

/** Matches that are this many and close together are printed without waiting for a gap. */
const LONGEST_RUN = 4096;
/** Passing over so many records is quicker than another query. */
const WIDEST_GAP = 128;

/** `conflicts` are the verb's options that print no rows. */
export function printsRows(command: Command, conflicts: string[]): Command {
  const neighbours = (flags: string, description: string): Option =>
    new Option(flags, description).argParser(parseCount).conflicts(['reverse', 'sort', 'merge']);
  const options = [
    new Option('--select <paths>', 'only these fields, each as PATH or NAME=PATH').argParser(
      parseList,
    ),
    new Option('--sort <paths>', 'by these fields; -PATH descends')
      .argParser(parseList)
      .conflicts('merge'),
    new Option('--reverse', 'from the last record to the first'),
    new Option('-n, --positions', 'print each row as {"position":…,"record":…}'),
    neighbours('-C, --context <n>', 'also this many records on each side of a match'),
    neighbours('-A, --after-context <n>', 'also this many records after it'),
    neighbours('-B, --before-context <n>', 'also this many records before it'),
    ...mergeOptions(),
  ];
  for (const option of options) command.addOption(option.conflicts(conflicts));
  return command;
}

/** Returns the number of matches. */
export async function printRows(files: string[], flags: RowFlags): Promise<number> {
  const { reverse, sort, explain, context = 0 } = flags;
  const around: Context = [flags.beforeContext ?? context, flags.afterContext ?? context];
  const hasContext = Math.max(...around) > 0;
  const select = flags.select && namedPaths(flags.select);
  let matches = 0;

  await withOutput(rowPrinting(flags, select, hasContext), async (output) => {
    const rows = new RowPrinter(output, select, flags);
    if (flags.merge && !explain) {
      matches = await printMerged(files, flags, select, output);
    } else if (!reverse && !sort && !hasContext && !explain) {
      matches = await selectInPieces(files, flags, (selection) => rows.matches(selection));
    } else {
      const selection = await selectWhole(files, flags);
      const { log, spec } = selection;
      if (explain) return output.values([await explained(log.query({ ...spec, select }))]);
      matches = await (hasContext ? rows.inContext(selection, around) : rows.matches(selection));
      await sayDoubts(selection.diagnosis.doubts(), flags.where, () => matches > 0);
      if (matches !== flags.limit) reportFlaws(selection.input);
    }
  });
  return matches;
}

export async function exportMatches(files: string[], flags: RowFlags & ExportFlags): Promise<void> {
  const selection = await selectWhole(files, flags);
  const { log, spec, diagnosis } = selection;
  const select = flags.select && namedPaths(flags.select);
  const rows = {
    ...spec,
    select,
    reverse: flags.reverse,
    orderBy: ordersOf(flags.sort ?? []),
    diagnosis,
  };
  await withProgress('exporting', (task) => exportQuery(log.query({ ...rows, ...task }), flags));
  const first = log.query({ ...spec, limit: Math.min(spec.limit ?? 1, 1) });
  await sayDoubts(diagnosis.doubts(), flags.where, async () => (await first.count()) > 0);
  if (flags.limit === undefined) reportFlaws(selection.input);
}

function rowPrinting(flags: RowFlags, select: Select, hasContext: boolean): PrintOptions {
  const options = printOptions(flags);
  const names = select && !flags.explain ? Object.keys(select) : undefined;
  const wrapping = [
    flags.source && 'source',
    flags.positions && 'position',
    flags.positions && hasContext && 'match',
  ];
  const wrappers = wrapping.filter((name) => typeof name === 'string');
  if (flags.raw && (wrappers.length > 0 || (names && names.length > 1)))
    throw new UsageError(
      '--raw prints one value for each row, so it takes one --select and nothing beside it',
    );
  const columns =
    names && wrappers.length > 0 ? [...wrappers, ...names.map((name) => `record.${name}`)] : names;
  return {
    ...options,
    columns,
    highlight: options.colors && !flags.raw ? flags.highlight : undefined,
  };
}

function ordersOf(paths: string[]): Record<string, SortOrder> {
  return Object.fromEntries(
    paths.map((path) => [path.replace(/^[-+]/, ''), path.startsWith('-') ? 'desc' : 'asc']),
  );
}

function namedPaths(entries: string[]): Record<string, string> {
  const paths = new Map<string, string>();
  for (const [name, path] of entries.map(nameAndPath)) {
    if ((paths.get(name) ?? path) !== path)
      throw new UsageError(
        `two columns would be named ${name}; rename one, as in --select NAME=${path}`,
      );
    paths.set(name, path);
  }
  return Object.fromEntries(paths);
}

/** `path`, or `name=path`. */
function nameAndPath(entry: string): [string, string] {
  const [, name = entry, path = entry] = /^([^/=][^=]*)=(.+)$/.exec(entry) ?? [];
  return [name, path];
}

class RowPrinter {
  constructor(
    private readonly output: Output,
    private readonly select: Select,
    private readonly flags: RowFlags,
  ) {}

  /** Returns how many there were. */
  async matches(selection: Selection): Promise<number> {
    const { output, flags } = this;
    const { log, first, spec } = selection;
    const rows = {
      ...spec,
      select: this.select,
      reverse: flags.reverse,
      orderBy: ordersOf(flags.sort ?? []),
    };
    if (flags.positions)
      return this.twice(selection, (diagnosis) =>
        this.printWithPositions(log.query({ ...rows, diagnosis }), first),
      );
    const before = output.printer.count;
    await output.send(output.printer.rows(log.query({ ...rows, diagnosis: selection.diagnosis })));
    return output.printer.count - before;
  }

  /** As {@link matches}, with records on each side. None is printed twice. */
  inContext(selection: Selection, around: Context): Promise<number> {
    const { log, spec } = selection;
    return this.twice(selection, (diagnosis) =>
      this.printInContext(log, { ...spec, diagnosis }, around),
    );
  }

  /** A piece of a pipe is printed once, since its columns come from its first rows. */
  private twice(
    selection: Selection,
    print: (diagnosis?: Diagnosis) => Promise<number>,
  ): Promise<number> {
    if (!('input' in selection)) return print(selection.diagnosis);
    return this.output.twice((isRehearsal) => print(isRehearsal ? undefined : selection.diagnosis));
  }

  private async printInContext(
    log: Selection['log'],
    spec: Selection['spec'],
    [before, after]: Context,
  ): Promise<number> {
    let run: number[] = [];
    let [start, count] = [log.start, 0];
    const printRun = async (stop: number): Promise<void> => {
      const matches = new Set(run);
      let next = 0;
      const isNear = (position: number): boolean => {
        while (run[next]! + after < position) next++;
        return run[next]! - before <= position;
      };
      for await (const all of log.query({ start, end: stop, select: this.select }).encoded()) {
        const rows = rowsAt(all, isNear);
        await this.print(rows, (position) => ({
          position,
          match: matches.has(position),
          record: null,
        }));
      }
      run = [];
    };

    for await (const { positions } of log.query({ ...spec, select: this.select }).encoded()) {
      for (const position of positions) {
        const end = run.length > 0 ? run.at(-1)! + after + 1 : start;
        if (position - before > end + WIDEST_GAP || run.length === LONGEST_RUN) {
          const stop = Math.min(end, position);
          await printRun(stop);
          start = Math.max(stop, position - before);
        }
        run.push(position);
        count++;
      }
    }
    if (run.length > 0) await printRun(run.at(-1)! + after + 1);
    return count;
  }

  private async printWithPositions(query: Query<unknown>, first: number): Promise<number> {
    let count = 0;
    for await (const rows of query.encoded()) {
      count += rows.positions.length;
      await this.print(rows, (position) => ({ position: first + position, record: null }));
    }
    return count;
  }

  private print(rows: EncodedRows, labelOf: (position: number) => Label): Promise<void> {
    const { output, flags } = this;
    return output.rows(rows, flags.positions ? (k) => labelOf(rows.positions[k]!) : undefined);
  }
}

/** The rows at the positions that `isWanted`, which is asked in their order. */
function rowsAt(
  { bytes, positions, ends }: EncodedRows,
  isWanted: (position: number) => boolean,
): EncodedRows {
  const kept = [...positions.keys()].filter((row) => isWanted(positions[row]!));
  const items = kept.map((row) => bytes.subarray(ends[row - 1] ?? 0, ends[row]));
  let end = 0;
  return {
    bytes: Buffer.concat(items),
    positions: new Float64Array(kept.map((row) => positions[row]!)),
    ends: new Float64Array(items.map(({ length }) => (end += length))),
  };
}
