// Several logs, whose rows come in order of time.
import { Option } from 'commander';
import { merge, type ContextOptions, type Merged, type MergeOptions, type Origin } from '../..';
import { parseDuration, readingOf } from '../flags';
import { logsIn, reportFlaws } from '../inputs';
import { counted, say, UsageError, withFlagName, withKnownNames } from '../messages';
import type { Label, Output } from '../printing';
import { shownName } from '../remote';
import { columnsOf, type ColumnFlags } from './columns';
import { sayDoubtAbout, sayDoubts } from './doubts';
import {
  eachLogOf,
  selectWhole,
  type Selection,
  type SelectionFlags,
  type Whole,
  stoppedEarly,
} from './selection';

export interface MergeFlags {
  /** If it is not given, several logs are merged where the newest records are wanted. */
  merge?: boolean;
  source?: boolean;
  late?: number;
  reverse?: boolean;
  positions?: boolean;
}

/** One of the logs that are merged. */
export type Merging = Pick<Selection, 'log' | 'spec'> &
  Partial<Pick<Selection, 'diagnosis'>> & { name: string };

type Flags = SelectionFlags & MergeFlags & ColumnFlags;
type Source = Whole & Merging;

/** How the rows are read and printed. */
interface Manner {
  labels: string[];
  context?: ContextOptions;
  follow?: boolean;
  /** Whether this is the first pass of CSV output, which prints no messages. */
  quiet?: boolean;
  /** By default, the name of the row's source. */
  nameOf?: (origin: Origin) => string;
}

export function mergeOptions(): Option[] {
  return [
    new Option('--merge', 'read each log separately, and merge their records in time order'),
    new Option(
      '--no-merge',
      'keep several logs in the order given, instead of ordering their newest records by time',
    ),
    new Option(
      '--source',
      'merge the logs, and print each row with the name of its log, as {"source":…,"record":…}',
    ).implies({
      merge: true,
    }),
    new Option(
      '--late <duration>',
      'merge the logs, allowing the records of each to be this far out of time order (default: 1s)',
    )
      .argParser(parseDuration)
      .implies({ merge: true }),
  ].map((option) => option.helpGroup('Ordering:'));
}

/** The keys that come before each `record`. A position in a merge says nothing without its log. */
export function labelsOf({
  source,
  positions,
  context,
  isMerged,
}: MergeFlags & Pick<Manner, 'context'> & { isMerged?: boolean }): string[] {
  const labels = [
    isMerged && (source ?? positions) && 'source',
    positions && 'position',
    positions && context && 'match',
  ];
  return labels.filter((label) => typeof label === 'string');
}

/** Returns the logs to merge, or all the inputs as one log if no merge is needed. */
export async function sourcesOf(
  files: string[],
  flags: Flags & { sort?: unknown },
): Promise<Source[] | Whole> {
  if (flags.merge && flags.latestBy !== undefined)
    throw new UsageError(
      '--latest-by depends on the order of the files, so it cannot be used with a merge',
    );
  if (flags.merge && !flags.explain) return eachByItself(files, flags);
  const whole = await selectWhole(files, flags);
  const { start, end, shard, sort, explain, reverse, merge: wanted = true } = flags;
  if (
    !wanted ||
    !reverse ||
    (start ?? end ?? shard ?? sort ?? explain ?? flags.latestBy) !== undefined
  )
    return whole;
  const logs = eachLogOf(whole);
  if (logs.length < 2) return whole;
  // Reversing the logs keeps records with equal or missing times in the order that they have
  // without a merge.
  return (flags.positions ? await eachByItself(files, flags) : logs).reverse();
}

/** Opens each log separately, so that each keeps its own positions. */
async function eachByItself(files: string[], flags: Flags): Promise<Source[]> {
  const sources: Source[] = [];
  for (const { name, inputs } of logsIn(files, flags)) {
    const whole = await selectWhole(inputs, flags);
    // A folder in S3 is opened as a whole.
    const logs = eachLogOf(whole).map((log, _, all) =>
      all.length > 1 ? { ...log, first: -log.spec.start! } : { ...whole, name },
    );
    sources.push(...logs);
  }
  return sources;
}

/** Returns the number of matches. */
export async function printMerged(
  sources: Source[],
  flags: Flags,
  output: Pick<Output, 'rows' | 'flush' | 'twice'>,
  manner: Manner,
): Promise<number> {
  await warnOfUnreadTimes(sources, flags);
  const total = await output.twice((quiet) =>
    printInOrder(sources, flags, output, { ...manner, quiet }),
  );
  for (const [diagnosis, input] of new Map(
    sources.map((source) => [source.diagnosis, source.input]),
  )) {
    // A field that only some of the logs have is not a mistake, unless it is the time.
    const doubts = diagnosis.doubts();
    if (sources.every((source) => source.diagnosis === diagnosis)) await sayDoubts(doubts);
    else {
      const { name } = sources.find((source) => source.input === input)!;
      for (const doubt of await doubts.catch(() => [])) {
        const isOfSome =
          (doubt.reason === 'absent' && doubt.path !== '$time') || doubt.reason === 'syntax';
        if (total === 0 || !isOfSome) sayDoubtAbout(`${shownName(name)}: `, doubt);
      }
    }
    if (!stoppedEarly(total, flags)) reportFlaws(input);
  }
  return total;
}

/** Warns of unreadable times, since an implicit merge treats such a log as the oldest. */
export async function warnOfUnreadTimes(sources: Merging[], flags: Flags): Promise<void> {
  for (const { name, log, spec } of flags.merge ? [] : sources) {
    const { start = 0, end = 0 } = spec;
    const last = { ...readingOf(flags), start: Math.max(start, end - 100), end };
    for (const doubt of await log.query({ ...last, orderBy: '$time' }).diagnose())
      if (doubt.reason !== 'absent') say(`${shownName(name)}: ${withFlagName(doubt)}`);
  }
}

/**
 * Builds the merge. Without `--merge`, logs that have no times are accepted and count as the
 * oldest.
 */
export function mergeOf(
  sources: Merging[],
  flags: Flags,
  { context, quiet }: Partial<Manner>,
  options?: MergeOptions,
): Merged<unknown> {
  const queries = sources.map(({ log, spec, diagnosis }) => {
    const query = log.query({
      ...spec,
      ...columnsOf(flags),
      limit: undefined,
      diagnosis: quiet ? undefined : diagnosis,
    });
    return context ? query.withContext(context) : query;
  });
  const { reverse, limit, late: lateMs } = flags;
  return merge(queries, {
    reverse,
    limit,
    lateMs,
    untimed: flags.merge ? 'refuse' : 'oldest',
    onLate: () => {},
    ...options,
  });
}

/** Returns the number of matches. */
export async function printInOrder(
  sources: (Merging & { first?: number })[],
  flags: Flags,
  output: Pick<Output, 'rows' | 'flush'>,
  manner: Manner,
): Promise<number> {
  const { labels, follow, quiet, nameOf = ({ source }) => sources[source]!.name } = manner;
  const shown = (origin: Origin): string => withKnownNames(shownName(nameOf(origin)));
  let [count, lateRows, latestMs] = [0, 0, 0];
  const onLate = ({ ms, ...origin }: Origin & { ms: number }): void => {
    if (lateRows++ === 0 && !quiet)
      say(
        `${shown(origin)}: ${flags.merge ? `record ${origin.position}` : 'a record'} is printed ${Math.ceil(ms)} ms out of order`,
      );
    latestMs = Math.max(latestMs, ms);
  };
  const labelOf = (source: number, position: number, match: boolean): Label => {
    const name = shown({ source, position });
    if (!labels.includes('position')) return { source: name, record: null };
    position += sources[source]!.first ?? 0;
    return labels.includes('match')
      ? { source: name, position, match, record: null }
      : { source: name, position, record: null };
  };

  for await (const rows of mergeOf(sources, flags, manner, { onLate }).encoded({
    follow: follow ? {} : undefined,
  })) {
    const { sources: numbers, positions, matches } = rows;
    for (const match of matches) count += match;
    await output.rows(
      rows,
      labels.length > 0 ? (k) => labelOf(numbers[k]!, positions[k]!, matches[k] === 1) : undefined,
    );
    if (follow) await output.flush();
  }
  const enough = Math.ceil((latestMs + (flags.late ?? 1000)) / 1000);
  if (lateRows > 0 && !quiet)
    say(`${counted(lateRows, 'record')} came out of order; --late ${enough}s would wait for them`);
  return count;
}
