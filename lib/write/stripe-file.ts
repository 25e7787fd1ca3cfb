// The hidden file beside a log, in which its stripes wait until they move into its frame.
import { closeSync, constants, openSync } from 'node:fs';
import { core } from '../core/addon';
import { codeOf } from '../core/errors';
import { removeIfPresent } from '../files/files';
import { givePermissions, permissionsOf, PRIVATE_MODE } from '../files/permissions';
import { sidePath } from '../logs/names';

/**
 * Moves a builder's finished stripes there. `path` is the log's real one. A reader checks each piece,
 * so nothing is synced.
 */
export function moveStripesOut(builder: Native.Builder, log: number, path: string): void {
  const name = sidePath(path, 'stripes');
  const descriptor = reopen(builder, name) ?? create(name);
  try {
    givePermissions(descriptor, permissionsOf(log), undefined);
    core.moveStripesOut(builder, descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Nothing unless it is the file that has the builder's first stripes, and we may write it. */
function reopen(builder: Native.Builder, name: string): number | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(name, constants.O_RDWR | constants.O_NOFOLLOW);
  } catch (error) {
    if (codeOf(error) === 'EMFILE') throw error;
    return undefined;
  }
  if (core.isStripeFile(builder, descriptor)) return descriptor;
  closeSync(descriptor);
  return undefined;
}

function create(name: string): number {
  removeIfPresent(name);
  return openSync(name, 'wx+', PRIVATE_MODE);
}
