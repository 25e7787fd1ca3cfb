// How far each file has been read, so that a later query gives each record once.
import { invalidArgument } from '../core/arguments';
import type { Identity } from '../sources/identity';

/** How far one file has been read. */
export interface Mark extends Identity {
  /** The file's absolute path, without any `.zst` ending. */
  readonly name: string;
  /** Whether the mark also covers the earlier segments of the file's rotated log. */
  readonly withEarlier?: boolean;
}

/**
 * A place from which a query can resume. It is plain JSON, so you can store it and later pass it as
 * the query's `after` option.
 */
export interface Bookmark {
  /**
   * One mark for each log, with the number of records passed and hashes that recognise those
   * records.
   */
  readonly files: readonly Mark[];
  /** The folders and globs that were read. A log in one of them that has no mark is new. */
  readonly searches?: readonly string[];
  /**
   * Set if the pages were read with `reverse`. The records before the marks are then the ones left
   * to read.
   */
  readonly reverse?: true;
}

/** A page from {@link Query.pages}. */
export interface Page<Row> {
  /** The page's rows. The last page may have none. */
  rows: Row[];
  /** The bookmark that resumes after these rows. */
  bookmark: Bookmark;
}

/** Options for {@link Query.pages}. */
export interface PageOptions {
  /**
   * Returns each row as a `Raw` of its stored bytes, which a writer copies exactly.
   *
   * @defaultValue `false`
   */
  raw?: boolean | undefined;
  /**
   * Continues with records as they are appended, until `limit` is reached or `signal` aborts.
   *
   * @defaultValue `false`
   */
  follow?: boolean | undefined;
  /**
   * Aborts the iteration.
   *
   * @defaultValue The query's `signal`.
   */
  signal?: AbortSignal | undefined;
  /**
   * How often `follow` checks for new records, in milliseconds.
   *
   * @defaultValue 50
   */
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
