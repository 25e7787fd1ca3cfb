// Prints the records that match, with their positions and their neighbours if those are wanted.
import { Raw, type Query } from '../..';
import { reportFlaws } from '../inputs';
import { UsageError } from '../messages';
import { printOptions, withOutput, type Output } from '../printing';
import {
  doubtSelection,
  selectInPieces,
  selectWhole,
  type Selection,
  type SelectionFlags,
} from './selection';

export interface RowFlags extends SelectionFlags {
  select?: string[];
  reverse?: boolean;
  positions?: boolean;
  context?: number;
}

/** Matches that are this many and close together are printed without waiting for a gap. */
const LONGEST_RUN = 4096;

export function printRows(files: string[], flags: RowFlags): Promise<void> {
  const { reverse, context, explain } = flags;
  const select = flags.select && namedPaths(flags.select);
  const columns = select && !explain ? columnsFor(Object.keys(select), flags) : undefined;

  return withOutput({ ...printOptions(flags), columns }, async (output) => {
    const rows = new RowPrinter(output, select, flags);
    if (!reverse && !context && !explain) {
      await selectInPieces(files, flags, (selection) => rows.matches(selection), select);
      return;
    }
    const selection = await selectWhole(files, flags);
    const { log, spec } = selection;
    if (explain) return output.values([log.query({ ...spec, select }).explain()]);
    const matches = await (context ? rows.inContext(selection, context) : rows.matches(selection));
    await doubtSelection(selection, flags, matches, select);
    if (matches !== flags.limit) reportFlaws(log);
  });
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

function columnsFor(names: string[], { positions, context }: RowFlags): string[] {
  if (!positions) return names;
  return ['position', ...(context ? ['match'] : []), ...names.map((name) => `record.${name}`)];
}

class RowPrinter {
  constructor(
    private readonly output: Output,
    private readonly select: Record<string, string> | undefined,
    private readonly flags: RowFlags,
  ) {}

  /** Returns how many there were. */
  matches({ log, first, spec }: Selection): Promise<number> {
    return this.print(
      log.query({ ...spec, select: this.select, reverse: this.flags.reverse }),
      first,
    );
  }

  /** As {@link matches}, with `context` records on each side. None is printed twice. */
  async inContext({ log, spec }: Selection, context: number): Promise<number> {
    const run = new Set<number>();
    let [start, end, count] = [log.start, log.start, 0];
    const printRun = async (stop: number): Promise<void> => {
      await this.print(log.query({ start, end: stop, select: this.select }), 0, run);
      run.clear();
    };

    for await (const { positions } of log.query({ ...spec, select: this.select }).encoded()) {
      for (const position of positions) {
        if (position - context > end || run.size === LONGEST_RUN) {
          const stop = Math.min(end, position);
          await printRun(stop);
          start = Math.max(stop, position - context);
        }
        run.add(position);
        end = position + context + 1;
        count++;
      }
    }
    await printRun(end);
    return count;
  }

  private async print(
    query: Query<unknown>,
    first: number,
    matches?: Set<number>,
  ): Promise<number> {
    const { output } = this;
    let count = 0;
    for await (const { bytes, positions, ends } of query.encoded()) {
      count += positions.length;
      if (!this.flags.positions) {
        await output.send(output.printer.bytes(bytes));
        continue;
      }
      await output.values(
        Array.from(positions, (position, i) => ({
          position: first + position,
          ...(matches && { match: matches.has(position) }),
          record: new Raw(bytes.subarray(ends[i - 1] ?? 0, ends[i])),
        })),
      );
    }
    return count;
  }
}
