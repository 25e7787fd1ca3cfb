// What `erase` and `update` have done, and what they could not.
import { CborseekError } from '../../core/errors';

/** A file that may still hold what was to be changed. */
export interface LeftFile {
  file: string;
  /**
   * A writer holds it; a writer set it aside as damaged; it is a copy of the log, such as its `.zst`; or
   * its old content has another hard link.
   */
  reason: 'locked' | 'damaged' | 'copy' | 'link';
}

/** What `erase` or `update` did, or with `dryRun` would do. */
export interface Revised {
  /** With those in files that were left. */
  matched: number;
  /** Less the matches that were already as they should be. */
  changed: number;
  /** Empty but for a dry run, since a real one that leaves a file rejects. */
  left: LeftFile[];
}

const MOST_NAMED = 10;

/** `ERR_INCOMPLETE`: `erase` or `update` has changed all that it could, and the files in `left` may still hold a match. */
export class IncompleteError extends CborseekError implements Revised {
  readonly matched: number;
  readonly changed: number;
  readonly left: LeftFile[];

  /** @internal */
  constructor(log: string, { matched, changed, left }: Revised) {
    const named = left.slice(0, MOST_NAMED).map(({ file, reason }) => `${file} (${reason})`);
    if (left.length > MOST_NAMED) named.push(`${left.length - MOST_NAMED} more`);
    super('ERR_INCOMPLETE', `the old records may still be in ${named.join(', ')}`, { file: log });
    [this.matched, this.changed, this.left] = [matched, changed, left];
  }
}
