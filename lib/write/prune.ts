import { existsSync } from 'node:fs';
import { flag, invalidArgument } from '../core/arguments';
import { notFound } from '../files/system-errors';
import { pathOf, type FileName } from '../files/file-name';
import { checkOptionNames } from '../core/option-names';
import { isRotated } from '../logs/folder';
import { settleUnlessLocked } from '../logs/lock';
import { CborseekError } from '../core/errors';
import { isUnlimited, RETENTION_OPTIONS, retentionOf, type RetentionOptions } from './options';
import { ClosedSegments, type PruneResult } from './retention';

/** The options of {@link prune}. At least one of `keep`, `keepMs` and `keepBytes` must be set. */
export interface PruneOptions extends RetentionOptions {
  /**
   * Reports what would be deleted, and deletes nothing.
   *
   * @defaultValue `false`
   */
  dryRun?: boolean | undefined;
}

/**
 * Deletes the oldest closed segments of a rotated log, as a writer with the same limits would. The
 * last segment is never deleted. It is safe to call while a writer has the log open.
 *
 * @throws `ERR_UNSUPPORTED` if `log` names a file that is not a rotated log.
 * @throws `ENOENT` if there is no log of that name.
 */
// eslint-disable-next-line @typescript-eslint/require-await -- it rejects, as the other tools do
export async function prune(log: FileName, options: PruneOptions): Promise<PruneResult> {
  const path = pathOf(log, 'log');
  checkOptionNames('prune', options, { ...RETENTION_OPTIONS, dryRun: true });
  const retention = retentionOf('', Object(options) as PruneOptions);
  if (isUnlimited(retention))
    throw invalidArgument('options', 'an object with `keep`, `keepMs` or `keepBytes`', options);
  const dryRun = flag('dryRun', options.dryRun);
  requireRotated(path);
  if (!dryRun) settleUnlessLocked(path);
  const { removed, held, heldBy } = new ClosedSegments(path, retention).expire({ dryRun });
  return { removed, held, ...(heldBy && { heldBy }) };
}

function requireRotated(path: string): void {
  if (isRotated(path)) return;
  if (existsSync(path)) {
    const reason = 'this is not a rotated log; give the name that its writer was given';
    throw new CborseekError('ERR_UNSUPPORTED', reason, { file: path });
  }
  throw notFound('no segments of a log of that name', path);
}
