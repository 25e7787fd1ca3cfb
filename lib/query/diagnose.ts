// Judges a query by the sorts of the values that it tests and reads.
import type { Parts } from '../sources/part';
import { doubtsAbout, rowsInOneRecord, type Census, type Doubt, type Need } from './doubts';
import { decodedIfSound, type ProfileNode } from './profile';
import type { Report } from './request';
import { reportOn } from './rounds';
import { isWhole, windowsOf } from './sample';
import { NO_LIMIT, plainly, type Settings } from './spec';
import { lowerWhere } from './where';

type Censuses = Map<string, Census>;

/** What one or more runs have seen. */
class Seen {
  readonly tested: Censuses = new Map();
  readonly read: Censuses = new Map();
  isComplete = true;

  add({ tested, read }: Report, isComplete: boolean): this {
    addTo(this.tested, tested!);
    addTo(this.read, read!);
    this.isComplete &&= isComplete;
    return this;
  }

  doubts(settings: Settings): Doubt[] {
    const doubts = needsOf(settings).flatMap((need) => {
      const isTested = need.role === 'condition';
      const census = (isTested ? this.tested : this.read).get(need.path);
      // What is read of the matches is judged by the matches alone.
      const filtered = !isTested && !settings.filter.matchesAll;
      return census ? doubtsAbout(need, census, { complete: this.isComplete, filtered }) : [];
    });
    return [...new Map(doubts.map((doubt) => [doubt.message, doubt])).values()];
  }
}

/**
 * Given to a query as `diagnosis`, it has the scan count the values that a condition or a metric
 * skips for their type, so that no second scan is needed to doubt the answer. Several runs of one
 * query, such as on the pieces of a stream, add up.
 */
export class Diagnosis {
  private readonly seen = new Seen();
  private first: [Parts, Settings] | undefined;
  private runs = 0;
  private hasMatch = false;
  private isSearched = false;
  private isSummarized = false;

  /**
   * The reasons to doubt the runs that have ended, as {@link Query.diagnose} gives them. It reads a
   * sample only if summaries gave the answer, or if nothing matched where the scan skipped records.
   */
  async doubts(): Promise<Doubt[]> {
    if (!this.first) return [];
    const [records, settings] = this.first;
    // A sample could be far more than the query has fetched.
    const mayRead = this.runs === 1 && !(this.hasMatch && records.isRemote);
    if (!mayRead) return this.seen.doubts(settings);
    const rows = await doubtsAboutRows(records, settings);
    if (!this.isSummarized && (this.hasMatch || !this.isSearched))
      return [...rows, ...this.seen.doubts(settings)];

    const [report, isComplete] = await look(records, settings, true);
    const seen = (isComplete ? new Seen() : this.seen).add(report, isComplete);
    this.isSummarized = this.isSearched = false;
    if (isComplete) Object.assign(this.seen, seen);
    const doubts = [...rows];
    for (const doubt of seen.doubts(settings)) {
      // A rare field may be missing from a sample.
      const isUnsure = doubt.reason === 'absent' && !isComplete && this.hasMatch;
      if (!(isUnsure && (await isInFirstMatch(records, settings, doubt.path)))) doubts.push(doubt);
    }
    return doubts;
  }

  /** @internal */
  spelledPaths(settings: Settings): string[] {
    return spelledPathsOf(settings);
  }

  /** @internal */
  note(records: Parts, settings: Settings, report: Report, hasReadAll: boolean): void {
    this.first ??= [records, settings];
    this.runs++;
    this.seen.add(report, hasReadAll && report.bySearch + report.bySummaries === 0);
    this.hasMatch ||= report.hasMatch;
    this.isSearched ||= report.bySearch > 0;
    this.isSummarized ||= report.bySummaries > 0;
  }
}

/** @internal Tests every record of a local log, and a sample of a remote one. */
export async function diagnose(records: Parts, settings: Settings): Promise<Doubt[]> {
  const rows = await doubtsAboutRows(records, settings);
  const [report, isComplete] = await look(records, settings, records.isRemote);
  return [...rows, ...new Seen().add(report, isComplete).doubts(settings)];
}

/** Resolves to what it has seen, and to whether that is every record. */
async function look(
  records: Parts,
  settings: Settings,
  samples: boolean,
): Promise<[Report, boolean]> {
  const read = needsOf(settings).filter(({ role }) => role !== 'condition');
  let isComplete = true;
  const report = await reportOn(records, {
    ...plainly(settings),
    columns: read.map(({ path }) => [path, path]),
    output: { name: 'nothing' },
    testsAll: true,
    watcher: { spelledPaths: () => spelledPathsOf(settings), note: () => {} },
    stretchesOf: (bounds) => {
      isComplete = !samples || isWhole(records, bounds);
      return isComplete ? [bounds] : windowsOf(records, bounds);
    },
  });
  return [report, isComplete];
}

async function doubtsAboutRows(records: Parts, settings: Settings): Promise<Doubt[]> {
  if (!records.holds(records.start) || records.holds(records.start + 1)) return [];
  const whole: Settings = {
    ...plainly(settings),
    filter: lowerWhere({}),
    columns: [['', '']],
    output: { name: 'nothing' },
  };
  return rowsInOneRecord(new Seen().add(...(await look(records, whole, false))).read.get(''));
}

async function isInFirstMatch(records: Parts, settings: Settings, path: string): Promise<boolean> {
  const { profile } = await reportOn(records, {
    ...plainly(settings),
    columns: [['', path]],
    limit: 1,
    output: { name: 'profile', scope: { depth: 2 }, enough: NO_LIMIT },
  });
  return (profile!.members[0]?.members[0] ?? profile!.members[0])?.records !== 0;
}

function addTo(censuses: Censuses, { members }: ProfileNode): void {
  for (const { key, records, tallies } of members) {
    const census: Census = censuses.get(key as string) ?? { records: 0, tallies: new Map() };
    censuses.set(key as string, census);
    census.records += records;
    for (const { sort, count, example } of tallies) {
      const known = census.tallies.get(sort) ?? { count: 0, example: decodedIfSound(example) };
      census.tallies.set(sort, { ...known, count: known.count + count });
    }
  }
}

/** Text is searched for times and numbers only where the query could be after one. */
function spelledPathsOf(settings: Settings): string[] {
  const isSpelled = ({ types, bounds }: Need): boolean =>
    bounds.length > 0 ||
    (types.length > 0 && !types.includes('text')) ||
    (types.includes('time') && types.length < ORDERED.length);
  return needsOf(settings)
    .filter(isSpelled)
    .map(({ path }) => path);
}

const ORDERED: Need['types'] = ['number', 'text', 'bytes', 'boolean', 'time'];

function needsOf({ filter, columns = [], order, output }: Settings): Need[] {
  const need = (path: string, role: Need['role'], types: Need['types'] = []): Need => ({
    path,
    role,
    types,
    operands: [],
    bounds: [],
  });
  const { keys = [], metrics = [] } = output.name === 'groups' ? output : {};
  return [
    ...Array.from(filter.uses, ([path, use]) => ({
      ...need(path, 'condition'),
      ...use,
      types: [...use.types],
    })),
    ...columns.map(([, path]) => need(path, 'column')),
    ...order.map(([path]) => need(path, 'column')),
    ...keys.map(({ path, bucket }) =>
      need(path, 'group', !bucket ? [] : bucket.width === 0 ? ['time'] : ['number', 'time']),
    ),
    ...metrics.flatMap(({ path, measure }) => {
      if (path === undefined) return [];
      if (measure === 'count' || measure === 'distinct') return need(path, 'metric');
      return need(path, 'metric', measure === 'min' || measure === 'max' ? ORDERED : ['number']);
    }),
  ];
}
