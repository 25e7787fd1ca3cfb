// How far each file has been read, so that a later query gives each record once.
import { basename } from 'node:path';
import { core } from '../core/addon';
import { invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { parseSegmentPath } from '../files/segments';
import type { Bounds } from '../sources/collection';
import type { FileSpan, Part, Parts } from '../sources/part';

/** Plain JSON, to store and to give to `after`. */
export interface Bookmark {
  /** For each file: how many of its records have been passed, and hashes of a few of them. */
  readonly files: readonly { name: string; records: number; hashes: string[] }[];
}

/** Rows, and the bookmark that resumes after them. */
export interface Page<Row> {
  rows: Row[];
  bookmark: Bookmark;
}

/** For {@link Query.pages}. */
export interface PageOptions {
  /** Each row is a `Raw` of its stored bytes, which a writer copies exactly. */
  raw?: boolean;
}

type Mark = Bookmark['files'][number];

/** What `erase` leaves of a record. */
const EMPTY_MAP = 0xa0;

/** @internal */
export function bookmarkOf(after: unknown): Bookmark | undefined {
  if (after === undefined || after === null) return undefined;
  const isMark = (mark: Partial<Mark> | null): boolean =>
    typeof mark?.name === 'string' &&
    Number.isSafeInteger(mark.records) &&
    mark.records! >= 0 &&
    Array.isArray(mark.hashes);
  const { files } = after as { files?: unknown };
  if (Array.isArray(files) && files.every(isMark)) return { files: [...(files as Mark[])] };
  throw invalidArgument('after', 'a bookmark that `pages()` gave', after);
}

/** @internal A bookmark, matched with the files as they are now. It counts them, and reads a few records of each. */
export class Resumption {
  private readonly spans: FileSpan[];
  /** For each span. */
  private readonly marks: (Mark | undefined)[];
  /** Of files that have gone, and may come back. */
  private readonly absent: Mark[];
  /** What has not been read of each file that has any such records, in order. */
  private readonly unread: { start: number; end: number }[];

  constructor(
    private readonly records: Parts,
    bookmark: Bookmark = { files: [] },
  ) {
    this.spans = records.fileSpans();
    const left = new Set(bookmark.files);
    const byName = new Map<string, Mark[]>();
    for (const mark of left) byName.set(mark.name, [...(byName.get(mark.name) ?? []), mark]);
    this.marks = this.spans.map((span) => {
      const mark = byName.get(span.name)?.shift();
      if (mark && !this.fits(span, mark)) throw replaced(span.name);
      left.delete(mark!);
      return mark;
    });
    this.findMoved(left);
    this.passEarlierSegments(left);
    this.absent = [...left];
    this.unread = this.spans
      .map(({ start, end }, index) => ({ start: start + this.passedIn(index), end }))
      .filter(({ start, end }) => start < end);
  }

  /** As the records' own, but of what has not been read. */
  firstPart({ start, end, reverse }: Bounds): Part | undefined {
    const overlaps = (range: (typeof this.unread)[number]): boolean =>
      Math.max(range.start, start) < Math.min(range.end, end);
    const range = reverse ? this.unread.findLast(overlaps) : this.unread.find(overlaps);
    if (!range) return undefined;
    const within = { start: Math.max(range.start, start), end: Math.min(range.end, end), reverse };
    const rest = reverse
      ? { start, end: within.start, reverse }
      : { start: within.end, end, reverse };
    const part = this.records.firstPart(within);
    return part && { ...part, rest: () => rest };
  }

  /** The position after the last record. */
  get end(): number {
    return this.spans.at(-1)!.end;
  }

  /** Passes the records before a position. It gives nothing if all of them had been. */
  advanceTo(position: number): Bookmark | undefined {
    const moves = (span: FileSpan, index: number): boolean =>
      Math.min(position, span.end) - span.start > this.passedIn(index);
    const moved = this.spans.flatMap((span, index) => (moves(span, index) ? [index] : []));
    for (const index of moved) {
      const span = this.spans[index]!;
      const records = Math.min(position, span.end) - span.start;
      // In a rotated log, the last mark stands for all the segments before it.
      const hashes = span.inSeries && index !== moved.at(-1) ? [] : this.hashesOf(span, records);
      this.marks[index] = { name: span.name, records, hashes };
    }
    if (moved.length === 0) return undefined;
    const marks = this.marks.filter((mark) => mark !== undefined);
    return { files: [...this.absent, ...marks.slice(this.spans[0]!.inSeries ? -1 : 0)] };
  }

  private passedIn(index: number): number {
    return this.marks[index]?.records ?? 0;
  }

  /** Of the first, the middle and the last of a file's first records. An erased one has none. */
  private hashesOf({ start }: FileSpan, records: number): string[] {
    const { createHash } = process.getBuiltinModule('node:crypto');
    return [0, Math.floor(records / 2), records - 1].map((item) => {
      const bytes = new Uint8Array(core.raw(this.records.locateCursor(start + item)!.load()));
      if (bytes[0] === EMPTY_MAP) return '';
      return createHash('sha256').update(bytes).digest('base64url').slice(0, 11);
    });
  }

  private fits(span: FileSpan, { records, hashes }: Mark): boolean {
    if (span.end - span.start < records) return false;
    return (
      records === 0 ||
      this.hashesOf(span, records).every((hash, k) => hash === '' || hash === hashes[k])
    );
  }

  /** A file that was renamed, or whose folder was, is known by its records. */
  private findMoved(left: Set<Mark>): void {
    if (left.size === 0) return;
    const byFirstHash = new Map([...left].map((mark) => [mark.hashes[0], mark]));
    const byBaseName = new Map([...left].map((mark) => [basename(mark.name), mark]));
    this.spans.forEach((span, index) => {
      if (this.marks[index] || span.start === span.end) return;
      const [first] = this.hashesOf(span, 1);
      const named = byBaseName.get(basename(span.name));
      const mark = [named, ...(first === '' ? left : [byFirstHash.get(first)])].find(
        (one) => one && left.has(one) && sameSegment(one.name, span.name) && this.fits(span, one),
      );
      // With all that would tell it erased, it is as likely to be a new file.
      if (
        mark &&
        mark !== named &&
        mark.records > 0 &&
        !this.hashesOf(span, mark.records).some(Boolean)
      )
        throw replaced(mark.name);
      if (mark && left.delete(mark)) this.marks[index] = { ...mark, name: span.name };
    });
  }

  private passEarlierSegments(left: Set<Mark>): void {
    const segments = this.spans.map(({ name }) => parseSegmentPath(name));
    for (const mark of left) {
      const gone = parseSegmentPath(mark.name);
      if (!gone) continue;
      const next = segments.findIndex((one) => one?.log === gone.log && one.first > gone.first);
      if (next < 0 && this.spans[0]!.inSeries) throw replaced(mark.name);
      if (next < 0) continue;
      left.delete(mark);
      const end = gone.first + mark.records;
      const isLast = ![...left].some((other) => parseSegmentPath(other.name)?.log === gone.log);
      if (isLast && !this.marks[next] && segments[next]!.first > end) {
        const reason = `the records from position ${end} to ${segments[next]!.first} were deleted before they were read`;
        throw new CborseekError('ERR_EXPIRED', reason, { file: gone.log });
      }
    }
    if (!this.spans[0]!.inSeries) return;
    const last = this.marks.findLastIndex((mark) => mark !== undefined);
    this.spans.slice(0, Math.max(last, 0)).forEach(({ name, start, end }, index) => {
      this.marks[index] = { name, records: end - start, hashes: [] };
    });
  }
}

/** Segments of one log may well start with equal records. */
function sameSegment(name: string, other: string): boolean {
  return parseSegmentPath(name)?.first === parseSegmentPath(other)?.first;
}

function replaced(file: string): CborseekError {
  const reason =
    'its records are not those that the bookmark was made of: it was replaced, updated or compacted';
  return new CborseekError('ERR_FILE_CHANGED', reason, file === '' ? {} : { file });
}
