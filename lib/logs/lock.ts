// The locks under which a log is changed. Taking one first settles any commit that a crash cut short.
import { constants, existsSync, fsyncSync, ftruncateSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { core } from '../core/addon';
import { CborseekError, codeOf } from '../core/errors';
import { removeIfPresent } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { isNamed, lockFile, type LockedFile } from '../files/lock';
import { isRotated, readAllOf, readLog } from './folder';
import { parseSegmentPath, sidePath } from './names';
import { committedPlan, hasStaging } from './plan';
import { removeSegment } from './removal';
import { settleStaging } from './staging';
import { hasSide, type StoredLog } from './stored';

/** Opens and locks one file of a log, and takes back any append to it that was killed before its commit. */
export function lockLog(path: string, flags?: number, mode?: number): LockedFile {
  const series = parseSegmentPath(path)?.log ?? path;
  // Until its segments are in place, a commit rests on this file staying as it is.
  if (committedPlan(series)) lockSeries(series).close();
  const file = lockOrExplain(path, () => lockFile(path, flags, mode));
  try {
    takeBackAppend(file);
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Covers all the segments of a rotated log. Closing the lock removes its file. */
export function lockSeries(log: string, fileMode?: number): LockedFile {
  const lock = lockOrExplain(log, () => {
    // A missing folder is reported by its own name.
    statSync(dirname(log));
    return lockFile(sidePath(log, 'lock'), constants.O_RDWR | constants.O_CREAT, fileMode);
  });
  let isOpen = true;
  const close = (): void => {
    if (!isOpen) return;
    isOpen = false;
    try {
      if (isNamed(lock.descriptor, lock.path)) removeIfPresent(lock.path);
    } finally {
      lock.close();
    }
  };
  try {
    settleStaging(log);
  } catch (error) {
    close();
    throw error;
  }
  return { ...lock, close };
}

/** Finishes any interrupted commit. Returns false if a running writer has segments staged. */
export function settleUnlessLocked(log: string): boolean {
  try {
    if (hasStaging(log)) lockSeries(log).close();
    return true;
  } catch (error) {
    if (codeOf(error) === 'ERR_LOCKED') return false;
    throw error;
  }
}

/** Reads a rotated log, after undoing any killed append. The caller must hold the log's lock. */
export function readLockedLog(
  name: string,
  read: (name: string) => StoredLog = readLog,
): StoredLog {
  const log = read(name);
  const marked = log.segments.filter((segment) => segment.plain && hasSide(segment, 'marker'));
  for (const { plain } of marked) lockLog(plain!).close();
  return marked.length > 0 ? readLog(name) : log;
}

/**
 * Refuses to create a file with a rotated log's name, since readers would then ignore the segments.
 */
export function refuseToHideSegments(log: string, read?: (name: string) => StoredLog): void {
  if (!isRotated(log, read)) return;
  const reason =
    'this is a rotated log, and a file of its name would hide its segments; write it with rotation, or choose another name';
  throw new CborseekError('ERR_UNSUPPORTED', reason, { file: log });
}

function lockOrExplain(log: string, lock: () => LockedFile): LockedFile {
  try {
    return lock();
  } catch (error) {
    if (codeOf(error) !== 'ERR_LOCKED') throw error;
    throw new CborseekError('ERR_LOCKED', 'another writer has this log open', { file: log });
  }
}

function takeBackAppend({ descriptor, path }: LockedFile): void {
  const real = realpathSync.native(path);
  const marker = sidePath(real, 'marker');
  if (!existsSync(marker)) return;
  const end = core.endBeforeAppend(descriptor, real);
  if (end !== undefined) {
    removeLaterSegments(real);
    ftruncateSync(descriptor, end);
    fsyncSync(descriptor);
  }
  removeIfPresent(marker);
  syncFolderOf(marker);
}

/** In format version 2, the later segments of an append have their names before its commit. */
function removeLaterSegments(path: string): void {
  const { log, first } = parseSegmentPath(path) ?? {};
  if (log === undefined) return;
  for (const segment of readAllOf(log).segments)
    if (segment.first > first!) removeSegment(log, segment);
  syncFolderOf(path);
}
