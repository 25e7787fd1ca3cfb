// How far each file has been read, so that a later query gives each record once.
import { invalidArgument } from '../core/arguments';
import type { Identity } from '../sources/identity';

/** How far one file has been read. */
export interface Mark extends Identity {
  /** The file's absolute path, less any `.zst`. */
  readonly name: string;
  /** Whether it stands for the earlier segments of its rotated log too. */
  readonly withEarlier?: boolean;
}

/** Plain JSON, to store and to give to `after`. */
export interface Bookmark {
  /** For each log: how many of its records have been passed, and hashes by which to know them again. */
  readonly files: readonly Mark[];
  /** The folders and globs that were read, in which a log with no mark is new. */
  readonly searches?: readonly string[];
  /** From pages in `reverse`. The records before the marks are then the ones that are left. */
  readonly reverse?: true;
}

/** Rows, and the bookmark that resumes after them. */
export interface Page<Row> {
  rows: Row[];
  bookmark: Bookmark;
}

/** For {@link Query.pages}. */
export interface PageOptions {
  /** Each row is a `Raw` of its stored bytes, which a writer copies exactly. */
  raw?: boolean | undefined;
  /** Goes on with the records that are appended, until `limit` or `signal` ends it. */
  follow?: boolean | undefined;
  /** By default that of the query. */
  signal?: AbortSignal | undefined;
  /** With `follow`: how often it looks for new records. 50 by default. */
  pollMs?: number | undefined;
}

/** @internal */
export function bookmarkOf(after: unknown): Bookmark | undefined {
  if (after === undefined || after === null) return undefined;
  const isCount = (number: unknown): boolean =>
    Number.isSafeInteger(number) && (number as number) >= 0;
  const isMark = (mark: Partial<Mark> | null): boolean =>
    typeof mark?.name === 'string' &&
    [mark.records, mark.end ?? 0, mark.revisions ?? 0].every(isCount) &&
    Array.isArray(mark.hashes);
  const { files, searches = [], reverse } = after as Record<string, unknown>;
  if (Array.isArray(files) && files.every(isMark) && Array.isArray(searches))
    return {
      files: [...(files as Mark[])],
      searches: [...(searches as string[])],
      ...(reverse === true && { reverse }),
    };
  throw invalidArgument('after', 'a bookmark that `pages()` gave', after);
}
