import { invalidArgument } from '../core/arguments';
import type { Bounds } from '../sources/collection';
import { identify } from '../sources/identity';
import type { Part, Parts } from '../sources/part';
import type { Bookmark, Mark } from './bookmark';
import { applyMarks, deletedUnread, type Progress } from './marks';
import type { Settings } from './spec';

/** Positions that have not been read, of which `start` is the file's record `item`. */
interface Unread {
  readonly of: Progress;
  readonly start: number;
  readonly end: number;
  readonly item: number;
}

/** @internal A bookmark, matched with the files as they are now. It counts them, and reads a few records of each log. */
export class Resumption {
  /** The position after the last record. */
  readonly end: number;
  private readonly files: Progress[];
  /** The marks of files that exist but are not part of this query. */
  private readonly elsewhere: Mark[];
  private readonly searches: string[];
  /** The unread ranges, in order. */
  private readonly unread: Unread[];
  /** The index of the first range in `unread` that has not been passed. */
  private next = 0;
  /**
   * Whether a file has been renamed, revised or deleted since its mark. The bookmark is then
   * renewed, so that such changes cannot add up until the file is unrecognisable.
   */
  private isOutdated: boolean;
  /** Whether it goes from the newest record to the oldest. What is left is then what a mark has `passed`. */
  private readonly goesBack: boolean;

  constructor(
    private readonly records: Parts,
    { after, range }: Pick<Settings, 'after' | 'range'>,
    { givesPages = false } = {},
  ) {
    this.goesBack = after ? after.reverse === true : range.reverse === true;
    if (this.goesBack ? !range.reverse : givesPages && range.reverse)
      throw invalidArgument(
        'reverse',
        `${this.goesBack}, as for the pages that gave the bookmark`,
        !this.goesBack,
      );
    const bookmark = after ?? { files: [] };
    const files = records.fileRecords();
    this.end = records.end;
    this.files = files.map((file) => ({ file, passed: 0 }));
    this.elsewhere = applyMarks(this.files, bookmark);
    if (this.goesBack && !after) for (const one of this.files) one.passed = one.file.length;
    this.searches = [...new Set(files.flatMap(({ search }) => search ?? []))];
    const marked = this.files.filter(this.needsMark);
    const names = new Set(
      [...this.elsewhere, ...marked.map(({ file }) => file)].map(({ name }) => name),
    );
    this.isOutdated =
      bookmark.files.some(({ name }) => !names.has(name)) ||
      marked.some(({ passed, mark }) => passed > 0 && !mark);
    this.unread = this.files
      .flatMap((of) =>
        of.file.stretches.map(({ start, end, item }) => {
          const passed = Math.max(of.passed - item, 0);
          return this.goesBack
            ? { of, start, end: Math.min(start + passed, end), item }
            : { of, start: start + passed, end, item: item + passed };
        }),
      )
      .filter(({ start, end }) => start < end)
      .sort((a, b) => a.start - b.start);
  }

  /** Works like the records' own `firstPart`, but covers only unread records. */
  firstPart({ start, end, reverse }: Bounds): Part | undefined {
    const range = reverse
      ? this.unread[this.countWhile((one) => one.start < end) - 1]
      : this.unread[this.countWhile((one) => one.end <= start)];
    if (!range) return undefined;
    const within = { start: Math.max(range.start, start), end: Math.min(range.end, end), reverse };
    const rest = reverse
      ? { start, end: within.start, reverse }
      : { start: within.end, end, reverse };
    const part = within.start < within.end ? this.records.firstPart(within) : undefined;
    if (part) part.rest = () => rest;
    return part;
  }

  /**
   * Marks the records up to a position as passed. Returns the new bookmark, or `undefined` if it is
   * unchanged.
   */
  moveTo(position: number): Bookmark | undefined {
    let hasMoved = this.isOutdated;
    this.isOutdated = false;
    const { unread, goesBack } = this;
    for (
      let range;
      (range = unread[goesBack ? unread.length - 1 - this.next : this.next]);
      this.next++
    ) {
      const { of, start, end, item } = range;
      if (goesBack ? end <= position : start >= position) break;
      const passed = item + Math.min(Math.max(position, start), end) - start;
      if (goesBack ? passed < of.passed : passed > of.passed)
        [of.passed, of.mark, hasMoved] = [passed, undefined, true];
      if (position > start && position < end) break;
    }
    if (!hasMoved) return undefined;
    const files = [...this.elsewhere, ...this.files.filter(this.needsMark).map(markOf)];
    if (goesBack) return { files, reverse: true };
    return this.searches.length > 0 ? { files, searches: this.searches } : { files };
  }

  /**
   * A rotated log has one mark, even before it is read, so that a later query notices records that
   * expired meanwhile.
   */
  private readonly needsMark = ({ file, passed }: Progress, index: number): boolean => {
    if (!file.isWholeSeries) return passed > 0;
    const neighbour = (step: number): Progress | undefined => {
      const other = this.files[index + step];
      return other?.file.log === file.log ? other : undefined;
    };
    return passed > 0 ? !neighbour(1)?.passed : !this.goesBack && !neighbour(-1);
  };

  private countWhile(holds: (range: Unread) => boolean): number {
    let [low, high] = [0, this.unread.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(this.unread[middle]!)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function markOf(progress: Progress): Mark {
  const { file, passed } = progress;
  // A segment's length comes from the name of the next, so it includes any gap between the two.
  if (!progress.mark && file.segment && passed > 0 && file.open().length < passed) {
    const { log, first } = file.segment;
    throw deletedUnread(log, first + file.open().length, first + passed);
  }
  return (progress.mark ??= {
    name: file.name,
    ...(file.isWholeSeries && { withEarlier: true }),
    ...(passed > 0 ? identify(file.open(), passed) : { records: 0, hashes: [] }),
  });
}
