// Finds the file of each mark in a bookmark: by its name, by its records if it has moved, or by its log
// if it is a segment that has been deleted.
import { basename } from 'node:path';
import { CborseekError } from '../core/errors';
import { existsInAnyForm } from '../logs/folder';
import { parseSegmentPath } from '../logs/names';
import { compare, hashOfRecord, keyOf, revisionsOf, type Likeness } from '../sources/identity';
import type { FileRecords } from '../sources/part';
import type { Bookmark, Mark } from './bookmark';

/** @internal A file, and how far it has been read. */
export interface Progress {
  readonly file: FileRecords;
  /** How many of its records have been passed. */
  passed: number;
  /** The mark that records exactly this count, if there is one. */
  mark?: Mark | undefined;
}

type Series = Progress[];

/** @internal Sets how far each file has been read, and returns the marks of files that are elsewhere. */
export function applyMarks(
  files: readonly Progress[],
  { files: marks, searches = [], reverse }: Bookmark,
): Mark[] {
  const matching = new Matching(files, marks);
  matching.byName();
  matching.byRecords();
  matching.refuseReplaced();
  matching.passEarlierSegments();
  if (reverse) {
    matching.refuseGapsAtMarks();
  } else {
    matching.byLog();
    matching.refuseExpiredNewLogs(searches);
  }
  return matching.elsewhere();
}

class Matching {
  private readonly left: Set<Mark>;
  private readonly matched = new Set<Progress>();
  /** The segments whose marks stand for those before them too. */
  private readonly ofWholeLogs = new Set<Progress>();
  /** The marks whose names now lead to other records. */
  private readonly unfit: Mark[] = [];
  /** The segments of each rotated log, by its name. */
  private readonly logs = new Map<string, Series>();

  constructor(
    private readonly files: readonly Progress[],
    marks: readonly Mark[],
  ) {
    this.left = new Set(marks);
    for (const one of files) if (one.file.segment) pushTo(this.logs, one.file.segment.log, one);
  }

  byName(): void {
    const marks = new Map<string, Mark[]>();
    for (const mark of this.left) pushTo(marks, mark.name, mark);
    for (const one of this.files) {
      const mark = marks.get(one.file.name)?.shift();
      if (mark && !this.accept(one, mark, compare(one.file.open(), mark))) this.unfit.push(mark);
    }
  }

  /** Matches marks to files by their records, which finds a file that was renamed or moved. */
  byRecords(): void {
    const marks = [...this.left].filter(({ records }) => records > 0);
    const unmatched = this.files.filter((one) => !this.matched.has(one) && !this.isPassedOver(one));
    if (marks.length === 0 || unmatched.length === 0) return;
    const byKey = new Map<string, Mark[]>();
    for (const mark of marks) pushTo(byKey, keyOf(mark).join(), mark);
    const items = [...new Set(marks.map((mark) => keyOf(mark)[0]))];

    for (const one of unmatched) {
      const { name, segment, length } = one.file;
      const mayFit = (mark: Mark): boolean =>
        this.left.has(mark) &&
        mark.records <= length &&
        // Segments of one log may well hold equal records.
        (!segment || segment.first === (parseSegmentPath(mark.name)?.first ?? 0));
      if (!marks.some(mayFit)) continue;
      const file = one.file.open();
      const keys = items
        .filter((item) => item < length)
        .map((item) => [item, hashOfRecord(file, item)] as const);
      const revisions = revisionsOf(file);
      const isKeyErased = keys.some(([, hash]) => hash === '');
      const candidates = new Set([
        ...keys.flatMap((key) => byKey.get(key.join()) ?? []),
        // A revision may have changed the record that a mark is looked up by.
        ...(revisions > 0 || isKeyErased
          ? marks.filter((mark) => isKeyErased || (mark.revisions ?? 0) < revisions)
          : []),
      ]);
      const hasSameName = (mark: Mark): number => Number(basename(mark.name) === basename(name));
      const inTurn = [...candidates]
        .filter(mayFit)
        .sort((a, b) => hasSameName(b) - hasSameName(a) || b.records - a.records);
      const verdicts = inTurn.map((mark) => [mark, compare(file, mark)] as const);
      const [mark, likeness] =
        (['same', 'revised', 'erased'] as const).flatMap((wanted) =>
          verdicts.filter((verdict) => verdict[1] === wanted),
        )[0] ?? [];
      if (!mark) continue;
      // If every identifying record has been erased, the file could as well be a new one.
      if (likeness === 'erased' && !hasSameName(mark)) throw replaced(mark.name);
      this.accept(one, mark, likeness!);
    }
  }

  refuseReplaced(): void {
    const mark = this.unfit.find((one) => this.left.has(one));
    if (mark) throw replaced(mark.name);
  }

  passEarlierSegments(): void {
    for (const series of this.logs.values()) {
      const last = series.findLastIndex((one) =>
        one.file.isWholeSeries ? one.passed > 0 : this.ofWholeLogs.has(one),
      );
      for (const one of series.slice(0, Math.max(last, 0))) one.passed = one.file.length;
    }
  }

  /**
   * Matches the marks of deleted or unread segments by their log. A log resumes from its last mark.
   */
  byLog(): void {
    const ends = new Map<string, { mark: Mark; end: number }>();
    const marks = new Map<string, Mark[]>();
    for (const mark of this.left) {
      const { log, first } = parseSegmentPath(mark.name) ?? {};
      if (log === undefined) continue;
      pushTo(marks, log, mark);
      const end = first! + mark.records;
      if (end >= (ends.get(log)?.end ?? 0)) ends.set(log, { mark, end });
    }
    const movedLogs = new Map<string | number, Series[]>();
    for (const [log, series] of this.logs) {
      if (ends.has(log) || !series[0]!.file.isWholeSeries) continue;
      pushTo(movedLogs, basename(log), series);
      pushTo(movedLogs, firstOf(series[0]!), series);
    }

    for (const [log, { mark, end }] of ends) {
      const isElsewhere = !this.logs.has(log) && existsInAnyForm(mark.name);
      // A log that has moved has lost the marked segment and all before it. Any other log is new.
      const hasMoved = (one: Series): boolean => firstOf(one[0]!) >= end && !this.isMarked(one);
      const candidates = [basename(log), end].flatMap((key) => movedLogs.get(key) ?? []);
      const series = this.logs.get(log) ?? (isElsewhere ? undefined : candidates.find(hasMoved));
      if (!series || (!series[0]!.file.isWholeSeries && existsInAnyForm(mark.name))) continue;
      for (const own of marks.get(log)!) this.left.delete(own);
      this.resumeAt(series, mark, end);
    }
  }

  /**
   * In reverse, a marked segment that has expired ends its log, since retention deletes the oldest
   * first. If an older segment remains, ending there would skip that segment's records.
   */
  refuseGapsAtMarks(): void {
    for (const { name, records } of this.left) {
      const { log = '', first = 0 } = parseSegmentPath(name) ?? {};
      const oldest = this.logs.get(log)?.[0];
      if (oldest && firstOf(oldest) < first && !existsInAnyForm(name))
        throw deletedUnread(log, first, first + records);
    }
  }

  /** A rotated log that has appeared in a folder since the bookmark was made must still have all its records. */
  refuseExpiredNewLogs(searches: readonly string[]): void {
    for (const series of this.logs.values()) {
      const { search, isWholeSeries } = series[0]!.file;
      if (isWholeSeries && searches.includes(search!) && !this.isMarked(series))
        requireFrom(series[0]!, 0);
    }
  }

  /**
   * Returns the unmatched marks whose files still exist, since a query may cover only some of a
   * bookmark's files.
   */
  elsewhere(): Mark[] {
    return [...this.left].filter(({ name }) => existsInAnyForm(name));
  }

  private accept(one: Progress, mark: Mark, likeness: Likeness): boolean {
    if (likeness === 'other') return false;
    this.left.delete(mark);
    this.matched.add(one);
    one.passed = mark.records;
    if (mark.withEarlier) this.ofWholeLogs.add(one);
    if (likeness === 'same') one.mark = { ...mark, name: one.file.name };
    return true;
  }

  private resumeAt(series: Series, mark: Mark, end: number): void {
    if (series.some((one) => one.passed > 0 && firstOf(one) >= end)) return;
    const next = series.find((one) => firstOf(one) >= end);
    const hasEarlier = series[0] !== next && series[0]!.file.isWholeSeries;
    if (next) requireFrom(next, end);
    // Older segments outlast a newer one only if that was deleted under its writer, which leaves a gap.
    if (hasEarlier && mark.records > 0) {
      const before = series.findLast((one) => firstOf(one) < end)!;
      if (!next || before.file.open().length + firstOf(before) > end - mark.records)
        throw replaced(mark.name);
      for (const one of series) if (firstOf(one) < end) one.passed = one.file.length;
    }
    this.matched.add(next ?? series[0]!);
  }

  private isMarked(series: Series): boolean {
    return series.some((one) => this.matched.has(one));
  }

  /** Whether the file is a segment of a log that already has a mark. */
  private isPassedOver({ file }: Progress): boolean {
    return file.isWholeSeries && this.isMarked(this.logs.get(file.segment!.log)!);
  }
}

function firstOf({ file }: Progress): number {
  return file.segment!.first;
}

function requireFrom(next: Progress, position: number): void {
  if (firstOf(next) > position)
    throw deletedUnread(next.file.segment!.log, position, firstOf(next));
}

/** @internal */
export function deletedUnread(log: string, start: number, end: number): CborseekError {
  const reason = `the records from position ${start} to ${end} were deleted before they were read`;
  return new CborseekError('ERR_EXPIRED', reason, { file: log });
}

function pushTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

function replaced(file: string): CborseekError {
  const reason =
    'its records are not those that the bookmark was made of: it was replaced, updated or compacted';
  return new CborseekError('ERR_FILE_CHANGED', reason, file === '' ? {} : { file });
}
