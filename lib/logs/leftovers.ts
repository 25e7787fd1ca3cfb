// What crashes leave beside a log. Any of it may hold a value that is to be erased.
import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { codeOf } from '../core/errors';
import { removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { beside } from '../files/paths';
import { removeAbandoned } from './atomic-file';
import { removeAbandonedBatch } from './batch';
import { LogFolder } from './folder';
import { lockLog, settleUnlessLocked } from './lock';
import { parseEntry, parseSegmentPath, plainName, type Role } from './names';
import { type SideFile, type StoredFile } from './stored';

/** A side file that stays: a person must judge it, or another program is at work on it. */
export interface Kept {
  readonly file: string;
  readonly reason: 'damaged' | 'copy' | 'locked';
}

/** Tells whether an uncompressed file still refers to its side file with this role. */
export type IsInUse = (file: string, role: Role) => boolean;

const FOR_A_PERSON: Partial<Record<Role, Kept['reason']>> = { damaged: 'damaged', partial: 'copy' };
/** Side files with these roles hold no record data. */
const HARMLESS: readonly Role[] = ['lock', 'pendingCall'];

/**
 * Removes the side files of a log or of one segment, since no filter can be put to a piece of a record.
 * It keeps those that are in use, which describe only their file's own records.
 */
export function clearLeftovers(name: string, isInUse: IsInUse, dryRun: boolean): Kept[] {
  const kept: Kept[] = [];
  const names = new Set([name, existsSync(name) ? realpathSync.native(name) : name]);
  for (const path of names) {
    const leftovers = leftoversOf(plainName(path), isInUse);
    for (const side of leftovers) {
      const reason = FOR_A_PERSON[side.role] ?? (dryRun || remove(side) ? undefined : 'locked');
      if (reason) kept.push({ file: side.path, reason });
    }
    if (dryRun) continue;
    const hadBatch = removeAbandonedBatch(beside(path, '') || '.');
    if (hadBatch || leftovers.length > 0) syncFolderOf(path);
  }
  return kept;
}

function leftoversOf(name: string, isInUse: IsInUse): SideFile[] {
  const { logs } = new LogFolder(beside(name, ''));
  const segment = parseSegmentPath(basename(name));
  const log = logs.get(segment?.log ?? basename(name));
  const sidesOf = ({ plain, sides }: StoredFile): SideFile[] =>
    sides.filter(({ role }) => plain === undefined || !isInUse(plain, role));
  const own = segment
    ? log?.segments.filter(({ first }) => first === segment.first).flatMap(sidesOf)
    : log && [...[log.file, ...log.segments].flatMap(sidesOf), ...log.orphans];
  return (own ?? []).filter(({ role }) => !HARMLESS.includes(role));
}

/** Removes a side file, or returns false if another program is using it. */
function remove({ path, role }: SideFile): boolean {
  const owner = beside(path, parseEntry(basename(path)).owner);
  try {
    if (role === 'staging') return settleUnlessLocked(owner);
    if (role === 'temporary') removeAbandoned(path);
    else if (role === 'marker' && existsSync(owner)) lockLog(owner).close();
    else removeIfPresent(path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_LOCKED') return false;
    throw error;
  }
}
