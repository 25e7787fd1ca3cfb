// Prints the records that match, with their positions and their neighbours if those are wanted.
import { Dataset, Raw, type Query } from '../..';
import { reportFlaws } from '../inputs';
import { say } from '../messages';
import { withOutput, type Output } from '../printing';
import { doubtAbout } from './doubts';
import {
  explainNoMatch,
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
  const { format, reverse, context, explain } = flags;
  const select = flags.select && Object.fromEntries(flags.select.map(nameAndPath));
  const columns = select && !explain ? columnsFor(Object.keys(select), flags) : undefined;

  return withOutput({ format, columns }, async (output) => {
    const rows = new RowPrinter(output, select, flags);
    if (!reverse && !context && !explain) {
      await selectInPieces(files, flags, (selection) => rows.matches(selection));
      return;
    }
    const selection = await selectWhole(files, flags);
    const { log, spec } = selection;
    if (explain) return output.values([log.query({ ...spec, select }).explain()]);
    const matches = await (context ? rows.inContext(selection, context) : rows.matches(selection));
    if (matches === 0) explainNoMatch(selection);
    if (matches !== flags.limit) reportFlaws(log);
  });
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

/** A rare field raises no doubt if the first match has it. */
function doubtColumns({ log, spec }: Selection, paths: string[]): void {
  const doubts = new Map<string, string>();
  for (const path of paths) {
    const doubt = doubtAbout(log, path);
    if (doubt !== undefined) doubts.set(path, doubt);
  }
  if (doubts.size === 0) return;
  const [row] = log.query({ ...spec, select: [...doubts.keys()], limit: 1 });
  if (row === undefined) return;
  for (const [path, doubt] of doubts) if (!Object.hasOwn(row, path)) say(doubt);
}

class RowPrinter {
  constructor(
    private readonly output: Output,
    private readonly select: Record<string, string> | undefined,
    private readonly flags: RowFlags,
  ) {}

  /** Returns how many there were. */
  matches(selection: Selection): Promise<number> {
    const { log, first, spec } = selection;
    // A piece of a pipe is too short to judge by.
    if (log instanceof Dataset) doubtColumns(selection, Object.values(this.select ?? {}));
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
