// One consistent listing of the logs in a local folder, with only what has been committed.
import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { codeOf } from '../core/errors';
import { beside } from '../files/paths';
import { committedEnd } from './guard';
import { formsOf, parseSegmentPath, segmentPath, stemOf } from './names';
import { committedPlan, hasStaging, stagedPath, type Plan } from './plan';
import { emptyLog, hasSide, pathOfStored, sortIntoLogs, type StoredLog } from './stored';

const MOST_READINGS = 8;

export class LogFolder {
  /** The logs, keyed by their names within the folder. */
  readonly logs: Map<string, StoredLog>;
  /** Whether a commit may happen that changes no name in the folder. */
  hasStaging = false;
  private readonly entries: string[];

  /** `prefix` is the folder with its slash, or empty. With `stem`, entries that lack it are skipped. */
  constructor(
    private readonly prefix: string,
    private readonly stem = '',
  ) {
    for (let readings = 1; ; readings++) {
      this.entries = this.read();
      this.logs = sortIntoLogs(prefix, this.entries);
      const plans = this.readPlans();
      // A plan that has gone by now has left its segments in place.
      const again = this.read();
      const isSame = isEqual(this.entries, again);
      if (!isSame && this.hasStaging && readings < MOST_READINGS) continue;
      if (!isSame) this.addMissedSegments(again);
      for (const log of this.logs.values()) applyCommits(log, plans.get(log));
      return;
    }
  }

  /** Whether a new listing could differ. It reads the folder, but parses nothing. */
  hasChanged(): boolean {
    return this.hasStaging || !isEqual(this.entries, this.read());
  }

  private read(): string[] {
    try {
      const entries = readdirSync(this.prefix || '.');
      return this.stem ? entries.filter((entry) => entry.includes(this.stem)) : entries;
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
      throw error;
    }
  }

  private readPlans(): Map<StoredLog, Plan | undefined> {
    const staged = [...this.logs.values()].filter(({ file }) => hasSide(file, 'staging'));
    this.hasStaging = staged.length > 0;
    return new Map(staged.map((log) => [log, committedPlan(log.name)]));
  }

  /** Reading a folder is not atomic, and can miss both forms of a segment that is being compressed. */
  private addMissedSegments(entries: string[]): void {
    for (const [name, later] of sortIntoLogs(this.prefix, entries)) {
      const segments = this.logs.get(name)?.segments ?? [];
      const seen = new Set(segments.map(({ first }) => first));
      const last = segments.at(-1)?.first ?? -1;
      for (const segment of later.segments)
        if (segment.first < last && !seen.has(segment.first)) segments.push(segment);
      segments.sort((a, b) => a.first - b.first);
    }
  }
}

function isEqual(entries: readonly string[], others: readonly string[]): boolean {
  return entries.length === others.length && entries.every((entry, k) => entry === others[k]);
}

function applyCommits(log: StoredLog, plan: Plan | undefined): void {
  // In format version 2, the later segments of an append have their names before its commit.
  const marked = log.segments.findIndex(
    (segment) => hasSide(segment, 'marker') && committedEnd(segment.plain) !== undefined,
  );
  if (marked >= 0) log.segments.length = marked + 1;
  if (!plan) return;

  const kept = plan.replaces ? [] : log.segments.filter(({ first }) => first < plan.firsts[0]!);
  const added = plan.firsts.map((first) => ({
    first,
    staged: stagedPath(log.name, plan.id, first),
    plain: segmentPath(log.name, first),
    sides: [],
  }));
  log.segments = [...kept, ...added];
  log.commit = plan.id;
  if (plan.replaces) log.file.plain = undefined;
}

/** The listing of a log's folder, in which only the names of that log are certain to be. */
export function folderOf(log: string): LogFolder {
  return new LogFolder(beside(log, ''), stemOf(log));
}

/** What there is of one log. It costs a listing. */
export function readLog(name: string, folder = folderOf(name)): StoredLog {
  return folder.logs.get(basename(name)) ?? emptyLog(name);
}

/** Like {@link readLog}, but includes uncommitted files and excludes staged ones. */
export function readAllOf(name: string): StoredLog {
  const prefix = beside(name, '');
  return sortIntoLogs(prefix, readdirSync(prefix || '.')).get(basename(name)) ?? emptyLog(name);
}

/** Whether this is surely the name of a file, and not of a rotated log. It needs no listing. */
export function namesFile(name: string): boolean {
  return existsSync(name) && !hasStaging(name);
}

/** Whether this names segments and no file. */
export function isRotated(name: string, read: (name: string) => StoredLog = readLog): boolean {
  if (namesFile(name)) return false;
  const { file, segments } = read(name);
  return segments.length > 0 && file.plain === undefined;
}

/** Whether a file of this name exists, plain or compressed. */
export function existsInAnyForm(file: string): boolean {
  return formsOf(file).some((form) => existsSync(form));
}

/** Whether a rotated log may have a segment that starts at this position. It needs no listing. */
export function mayHaveSegment(log: string, first: number): boolean {
  // Check staging first, because a commit moves segments from there into the folder.
  return hasStaging(log) || existsInAnyForm(segmentPath(log, first));
}

/** Whether a commit other than `known` is putting new segments in place of a log's own. */
export function isBeingReplaced(log: string, known: string | undefined): boolean {
  const plan = committedPlan(log);
  return plan?.replaces === true && plan.id !== known;
}

/** Where the segment after this one starts, if the file is a segment and is not the last. */
export function nextSegmentOf(file: string): number | undefined {
  const { log, first } = parseSegmentPath(file) ?? {};
  if (log === undefined) return undefined;
  return readLog(log).segments.find((segment) => segment.first > first!)?.first;
}

/** Caches folder listings, so that creating many logs does not list a folder for each. */
export class KnownFolders {
  private readonly folders = new Map<string, LogFolder>();

  /**
   * Like {@link readLog}, but assumes no segments if none was cached and none is at position 0 now.
   */
  readonly readLog = (name: string): StoredLog => {
    const prefix = beside(name, '');
    if (!this.folders.has(prefix)) this.folders.set(prefix, new LogFolder(prefix));
    const { file, segments } = readLog(name, this.folders.get(prefix));
    const isNew = segments.length === 0 && !pathOfStored(file) && !mayHaveSegment(name, 0);
    return isNew && !existsSync(name) ? emptyLog(name) : readLog(name);
  };
}
