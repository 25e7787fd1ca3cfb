// Diagnoses a query from the types of the values that it tests and reads.
import { isDeepStrictEqual } from 'node:util';
import type { Parts } from '../sources/part';
import { doubtsAbout, rowsInOneRecord, type Census, type Doubt, type Need } from './doubts';
import { decodedIfSound, type ProfileNode } from './profile';
import { namedFieldsOf, type Report } from './request';
import { reportOn } from './rounds';
import { roleOf } from './rules';
import { isWhole, startOf, windowsOf } from './sample';
import { NO_LIMIT, plainly, type Settings } from './spec';
import type { Suspicion } from './suspicions';
import { lowerWhere } from './where';

/** Which records of a range to look at. */
type Extent = 'all' | 'start' | 'sample';

/** The values at each path, as one or more runs have seen them. */
class Seen {
  readonly censuses = new Map<string, Census>();
  isComplete = true;

  /** Adds a profile's counts. `join` combines an existing count with a new one. */
  add({ members }: ProfileNode, isComplete: boolean, join = (a: number, b: number) => a + b): this {
    this.isComplete &&= isComplete;
    for (const { key, records, tallies } of members) {
      const census: Census = this.censuses.get(key as string) ?? { records: 0, tallies: new Map() };
      this.censuses.set(key as string, census);
      census.records = join(census.records, records);
      for (const { sort, count, example } of tallies) {
        const known = census.tallies.get(sort) ?? { count: 0, example: decodedIfSound(example) };
        census.tallies.set(sort, { ...known, count: join(known.count, count) });
      }
    }
    return this;
  }

  /**
   * Combines these counts with a second scan of the same records. A complete scan is used alone.
   */
  beside(look: ProfileNode, isComplete: boolean): Seen {
    if (isComplete) return new Seen().add(look, true);
    // The two may overlap.
    return this.isComplete ? this : this.add(look, false, Math.max);
  }
}

/** `tested` covers all records, and `read` covers only the matches. */
function doubtsFrom(tested: Seen, read: Seen, settings: Settings): Doubt[] {
  return unique(
    needsOf(settings).flatMap((need) => {
      const { censuses, isComplete } = need.role === 'condition' ? tested : read;
      const census = censuses.get(need.path);
      const filtered = need.role !== 'condition' && !settings.filter.matchesAll;
      return census ? doubtsAbout(need, census, { complete: isComplete, filtered }) : [];
    }),
  );
}

function unique(doubts: Doubt[]): Doubt[] {
  return [...new Map(doubts.map((doubt) => [doubt.message, doubt])).values()];
}

/** Accumulates the runs that use the same fields in the same way. */
class Inquiry {
  private tested = new Seen();
  private read = new Seen();
  private runs = 0;
  private hasMatch = false;
  private secondLook: Extent | undefined;

  constructor(
    private readonly records: Parts,
    readonly settings: Settings,
  ) {}

  note({ order, limit, range }: Settings, report: Report, hasReadAll: boolean): void {
    const { bySearch, bySummaries, hasMatch, hasRepeats } = report;
    this.runs++;
    this.hasMatch ||= hasMatch;
    // How far threads read past the end of a run is chance, and a few rows say little about a field.
    const hasReadMatches = hasReadAll && (order.length === 0 || limit === NO_LIMIT);
    const isComplete = bySearch + bySummaries === 0;
    if (hasReadAll) this.tested.add(report.tested!, isComplete);
    else this.tested.isComplete = false;
    if (hasReadMatches) this.read.add(report.read!, isComplete);
    else this.read.isComplete = false;

    // To sample a file with no index, it would be scanned to its end.
    if (!hasReadAll && !range.reverse) this.secondLook = 'start';
    else if (!hasReadMatches || bySummaries > 0 || (bySearch > 0 && !hasMatch))
      this.secondLook = 'sample';
    else if (hasRepeats) this.secondLook = this.records.isRemote ? 'sample' : 'all';
  }

  async doubts(): Promise<Doubt[]> {
    const { records, settings, hasMatch, secondLook } = this;
    // A sample could be far more than the query has fetched.
    if (this.runs > 1 || (hasMatch && records.isRemote)) {
      const slips = hasMatch ? [] : settings.filter.suspicions.filter((one) => !one.isForChanges);
      return [...doubtsFrom(this.tested, this.read, settings), ...slips.map(doubtOf)];
    }
    if (secondLook && needsOf(settings).length > 0) {
      const [report, isComplete] = await look(records, settings, secondLook);
      this.tested = this.tested.beside(report.tested!, isComplete);
      this.read = this.read.beside(report.read!, isComplete);
      this.secondLook = undefined;
    }
    const doubts = await doubtsAboutRows(records, settings);
    for (const doubt of doubtsFrom(this.tested, this.read, settings)) {
      // A rare field may be missing from a sample.
      const isUnsure = doubt.reason === 'absent' && !doubt.complete && hasMatch;
      if (!(isUnsure && (await isInFirstMatch(records, settings, doubt.path)))) doubts.push(doubt);
    }
    return [...doubts, ...(await doubtsAboutText(records, settings))];
  }
}

/**
 * Collects reasons to doubt a query's answer while the query runs. Pass one as the query's
 * `diagnosis` option, and call {@link doubts} afterwards.
 *
 * The scan counts the values that a condition or a metric skips because of their type, so a second
 * full scan is not usually needed. Counts add up over runs of the same query, such as on the pieces
 * of a stream.
 */
export class Diagnosis {
  private readonly inquiries: Inquiry[] = [];

  /**
   * Resolves to the doubts about the runs that have ended, in the form that {@link Query.diagnose}
   * uses. The log must still be open, because records that the scan skipped may be sampled.
   */
  async doubts(): Promise<Doubt[]> {
    const doubts: Doubt[] = [];
    for (const inquiry of this.inquiries) doubts.push(...(await inquiry.doubts()));
    return unique(doubts);
  }

  /** @internal */
  spelledPaths(settings: Settings): string[] {
    return spelledPathsOf(settings);
  }

  /** @internal */
  note(records: Parts, settings: Settings, report: Report, hasReadAll: boolean): void {
    const needs = needsOf(settings);
    let inquiry = this.inquiries.find((one) => isDeepStrictEqual(needsOf(one.settings), needs));
    if (!inquiry) this.inquiries.push((inquiry = new Inquiry(records, settings)));
    inquiry.note(settings, report, hasReadAll);
  }
}

/** @internal Tests every record of a local log, and a sample of a remote one. */
export async function diagnose(
  records: Parts,
  settings: Settings,
  isChange = false,
): Promise<Doubt[]> {
  const rows = await doubtsAboutRows(records, settings);
  const [{ tested, read }, isComplete] = await look(
    records,
    settings,
    records.isRemote ? 'sample' : 'all',
  );
  const seen = (profile: ProfileNode): Seen => new Seen().add(profile, isComplete);
  return [
    ...rows,
    ...doubtsFrom(seen(tested!), seen(read!), settings),
    ...(await doubtsAboutText(records, settings, isChange)),
  ];
}

function doubtOf({ path, message, remedy, option }: Suspicion): Doubt {
  return {
    path,
    role: 'condition',
    reason: 'syntax',
    count: 0,
    records: 0,
    complete: true,
    message,
    remedy,
    option,
  };
}

async function doubtsAboutText(
  records: Parts,
  settings: Settings,
  isChange = false,
): Promise<Doubt[]> {
  const doubts: Doubt[] = [];
  for (const suspicion of settings.filter.suspicions) {
    if (suspicion.isForChanges && !isChange) continue;
    const filter = lowerWhere(suspicion.evidence, settings.reading);
    const { hasMatch } = await reportOn(records, {
      ...plainly(settings),
      filter,
      columns: [],
      limit: 1,
      output: { name: 'nothing' },
    });
    if (hasMatch === (suspicion.holdsIf === 'found')) doubts.push(doubtOf(suspicion));
  }
  return doubts;
}

/** Scans the records, and resolves to the report and whether it covers every record. */
async function look(
  records: Parts,
  settings: Settings,
  extent: Extent,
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
      isComplete = extent === 'all' || isWhole(records, bounds);
      if (isComplete) return [bounds];
      return extent === 'start' ? [startOf(bounds)] : windowsOf(records, bounds);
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
  const [{ read }] = await look(records, whole, 'all');
  return rowsInOneRecord(new Seen().add(read!, true).censuses.get(''));
}

async function isInFirstMatch(records: Parts, settings: Settings, path: string): Promise<boolean> {
  const { profile } = await reportOn(records, {
    ...plainly(settings),
    columns: [['field', path]],
    missingAsNull: false,
    limit: 1,
    output: { name: 'profile', scope: { depth: 2 } },
  });
  return profile!.members.length > 0;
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

function needsOf(settings: Settings): Need[] {
  const { filter, columns = [], order, output, rules } = settings;
  const need = (path: string, role: Need['role'], types: Need['types'] = []): Need => ({
    path,
    role,
    types: roleOf(path) === '$time' ? ['time'] : types,
    operands: [],
    bounds: [],
    numericText: rules.numericText,
    field: path === '$time' ? rules.timeField : undefined,
  });
  const { keys = [], metrics = [] } = output.name === 'groups' ? output : {};
  return [
    ...Array.from(filter.uses, ([path, use]) => ({
      ...need(path, 'condition'),
      ...use,
      types: [...use.types],
    })),
    ...namedFieldsOf(settings).map((path) => need(path, 'condition')),
    ...columns.map(([, path]) => need(path, 'column')),
    ...order.map(([path]) => need(path, 'column')),
    ...(settings.latestBy === undefined ? [] : [need(settings.latestBy, 'column')]),
    ...keys.map(({ path, bucket, calendar }) =>
      need(
        path,
        'group',
        calendar || bucket?.width === 0 ? ['time'] : bucket ? ['number', 'time'] : [],
      ),
    ),
    ...metrics.flatMap(({ path, measure }) => {
      if (path === undefined) return [];
      if (['count', 'distinct', 'first', 'last'].includes(measure)) return need(path, 'metric');
      return need(path, 'metric', measure === 'min' || measure === 'max' ? ORDERED : ['number']);
    }),
  ];
}
