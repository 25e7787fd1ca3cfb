// `--merge`: each input is a log of its own, and their rows come in order of time.
import { Option } from 'commander';
import { merge, type Origin } from '../..';
import { parseDuration } from '../flags';
import { logsIn, reportFlaws } from '../inputs';
import { counted, say } from '../messages';
import type { Label, Output } from '../printing';
import { shownName } from '../remote';
import { sayDoubts } from './doubts';
import { selectWhole, type Selection, type SelectionFlags, type Whole } from './selection';

export interface MergeFlags {
  merge?: boolean;
  source?: boolean;
  late?: number;
  reverse?: boolean;
  positions?: boolean;
}

/** One of the logs that are merged. */
export type Merging = Pick<Selection, 'log' | 'spec'> & Partial<Pick<Selection, 'diagnosis'>>;

type Select = Record<string, string> | undefined;

export function mergeOptions(): Option[] {
  return [
    new Option('--merge', 'read each log by itself, and print their rows in order of time'),
    new Option('--source', 'print each merged row as {"source":…,"record":…}').implies({
      merge: true,
    }),
    new Option('--late <duration>', 'how far out of order a merged log may be (default: 1s)')
      .argParser(parseDuration)
      .implies({ merge: true }),
  ];
}

/** Returns the number of rows. */
export async function printMerged(
  files: string[],
  flags: SelectionFlags & MergeFlags,
  select: Select,
  output: Output,
): Promise<number> {
  const logs = logsIn(files, flags);
  const names = logs.map(({ name }) => name);
  const selections: Whole[] = [];
  for (const { inputs } of logs) selections.push(await selectWhole(inputs, flags));
  const counts = await output.twice((quiet) =>
    printInOrder(({ source }) => names[source]!, selections, flags, output, { select, quiet }),
  );
  const total = counts.reduce((sum, count) => sum + count, 0);
  for (const selection of selections) {
    // A field that only some of the logs have is no slip.
    if (total === 0) await sayDoubts(selection.diagnosis.doubts(), flags.where, () => false);
    if (total !== flags.limit) reportFlaws(selection.input);
  }
  return total;
}

/** Returns the number of rows from each. */
export async function printInOrder(
  nameOf: (origin: Origin) => string,
  selections: Merging[],
  flags: SelectionFlags & MergeFlags,
  output: Output,
  { select, follow, quiet }: { select?: Select; follow?: boolean; quiet?: boolean },
): Promise<number[]> {
  const counts = selections.map(() => 0);
  let [lateRows, latestMs] = [0, 0];
  const onLate = ({ source, position, ms }: Origin & { ms: number }): void => {
    if (lateRows++ === 0 && !quiet)
      say(
        `${shownName(nameOf({ source, position }))}: record ${position} is printed ${Math.ceil(ms)} ms out of order`,
      );
    latestMs = Math.max(latestMs, ms);
  };
  const { timeField: by, reverse, limit, late: lateMs } = flags;
  const queries = selections.map(({ log, spec, diagnosis }) =>
    log.query({ ...spec, select, limit: undefined, diagnosis: quiet ? undefined : diagnosis }),
  );
  const merged = merge(queries, { by, reverse, limit, lateMs, onLate });
  const labelOf = (source: number, position: number): Label => {
    if (!flags.source) return { position, record: null };
    const name = shownName(nameOf({ source, position }));
    return flags.positions
      ? { source: name, position, record: null }
      : { source: name, record: null };
  };

  try {
    for await (const rows of merged.encoded({ follow: follow ? {} : undefined })) {
      const { sources, positions } = rows;
      for (const source of sources) counts[source]!++;
      const isLabelled = flags.source || flags.positions;
      await output.rows(rows, isLabelled ? (k) => labelOf(sources[k]!, positions[k]!) : undefined);
      if (follow) await output.flush();
    }
  } catch (error) {
    const failure = error as Error;
    failure.message = failure.message.replace(/ of query \d+/, '').replace('`by`', '--time-field');
    throw failure;
  }
  const enough = Math.ceil((latestMs + (lateMs ?? 1000)) / 1000);
  if (lateRows > 0 && !quiet)
    say(`${counted(lateRows, 'record')} came out of order; --late ${enough}s would wait for them`);
  return counts;
}
