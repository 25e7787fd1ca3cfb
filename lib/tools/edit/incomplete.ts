// What `erase` and `update` have done, and what they could not.
import { CborseekError } from '../../core/errors';

/** A file that may still hold records that were to be erased or updated. */
export interface LeftFile {
  /** The path of the file. */
  file: string;
  /**
   * Why the file was left. `'locked'` means that a writer holds it, and `'damaged'` that a writer
   * set it aside as damaged. `'copy'` means that it is a copy of the log, such as its `.zst`.
   * `'link'` means that the old content has another hard link. `'missing'` means that the file is
   * a segment that is missing between two others.
   */
  reason: 'locked' | 'damaged' | 'copy' | 'link' | 'missing';
}

/** What `erase` or `update` did, or with `dryRun` would do. */
export interface Revised {
  /** The number of matching records, including those in files that were left. */
  matched: number;
  /** The number of records changed. Matches that needed no change are not counted. */
  changed: number;
  /**
   * The files that a dry run would leave. It is empty after a real run, which throws
   * {@link IncompleteError} if it leaves a file.
   */
  left: LeftFile[];
}

const MOST_NAMED = 10;

/**
 * The error, with code `ERR_INCOMPLETE`, that {@link erase} and {@link update} throw when they have
 * changed all they could but some files may still hold a match.
 */
export class IncompleteError extends CborseekError implements Revised {
  /** The number of matching records, including those in files that were left. */
  readonly matched: number;
  /** The number of records that were changed. */
  readonly changed: number;
  /** The files that may still hold a match. */
  readonly left: LeftFile[];

  /** @internal */
  constructor(log: string, { matched, changed, left }: Revised) {
    const named = left.slice(0, MOST_NAMED).map(({ file, reason }) => `${file} (${reason})`);
    if (left.length > MOST_NAMED) named.push(`${left.length - MOST_NAMED} more`);
    super('ERR_INCOMPLETE', `the old records may still be in ${named.join(', ')}`, { file: log });
    [this.matched, this.changed, this.left] = [matched, changed, left];
  }
}
