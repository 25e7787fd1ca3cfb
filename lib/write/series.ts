// What a writer finds of a rotated log when it starts, and what it takes over from that.
import { constants, existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { alreadyExists } from '../files/atomic-file';
import { removeIfPresent } from '../files/files';
import { isNamed, lockFile, lockToRemove, type LockedFile } from '../files/lock';
import { checkpointPath, hiddenBeside } from '../files/paths';
import { permissionsOf, PRIVATE_MODE, type Permissions } from '../files/permissions';
import { lockLog } from '../files/uncommitted';
import {
  isBeingAppendedTo,
  isRotated,
  listSegments,
  segmentPath,
  type Segment,
} from '../files/segments';
import { core } from '../core/addon';
import { CborseekError, codeOf } from '../core/errors';
import { openSequence } from '../read/open';
import type { Sequence } from '../read/sequence';
import type { FileSettings, Mode } from './options';
import { removeSegment } from './retention';

/** Readers take a file of the log's own name for the whole log. */
export function refuseToHideSegments(log: string): void {
  if (!isRotated(log)) return;
  const reason =
    'this is a rotated log, and a file of its name would hide its segments; write it with rotation, or choose another name';
  throw new CborseekError('ERR_UNSUPPORTED', reason, { file: log });
}

/** Covers the whole series, since the live file changes. Closing it removes its file. */
export function lockSeries(log: string, fileMode: number | undefined): LockedFile {
  let lock: LockedFile;
  try {
    lock = lockFile(hiddenBeside(log, '.lock'), constants.O_RDWR | constants.O_CREAT, fileMode);
  } catch (error) {
    // A missing folder is reported by its own name.
    if (codeOf(error) === 'ENOENT') statSync(dirname(log));
    if (codeOf(error) !== 'ERR_LOCKED') throw error;
    throw new CborseekError('ERR_LOCKED', 'another writer has this log open', { file: log });
  }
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
    takeBackKilledAppend(log);
  } catch (error) {
    close();
    throw error;
  }
  return { ...lock, close };
}

function takeBackKilledAppend(log: string): void {
  const last = listSegments(log).at(-1);
  if (!last || !isBeingAppendedTo(last)) return;
  lockLog(last.plain!).close();
  // There was no log before it.
  if (last.first === 0 && statSync(last.plain!).size === 0) removeSegment(log, last);
}

/** The segments to go on from, once `mode` has had its say. */
export function segmentsToContinue(log: string, mode: Mode): Segment[] {
  const segments = listSegments(log);
  const unrotated = existsSync(log);
  if (mode === 'overwrite') {
    if (unrotated) removeUnrotated(log);
    for (const segment of segments) removeSegment(log, segment);
    return [];
  }
  const [oldest] = segments;
  if (mode === 'create' && (unrotated || oldest))
    throw alreadyExists(oldest?.plain ?? oldest?.compressed ?? log);
  if (!unrotated) return segments;
  throw new CborseekError(
    'ERR_UNSUPPORTED',
    oldest
      ? 'this file has the name of a rotated log, and would hide its segments; move it away'
      : `this log was written without rotation; to go on from it, rename it to ${basename(segmentPath(log, 0))}`,
    { file: log },
  );
}

/** Those of the log's newest file, for a live segment that has to be made. */
export function newestPermissions(log: string): Permissions | undefined {
  const last = listSegments(log).at(-1);
  const file = last?.plain ?? last?.compressed ?? log;
  if (!existsSync(file)) return undefined;
  const permissions = permissionsOf(file);
  // A closed segment may have been made read-only.
  return { ...permissions, mode: permissions.mode | PRIVATE_MODE };
}

/** The position at which the live segment starts. A compressed one cannot go on, so a new one follows. */
export function liveStart(segments: readonly Segment[]): number {
  const last = segments.at(-1);
  if (last?.compressed === undefined) return last?.first ?? 0;
  const segment = openSequence(last.compressed);
  try {
    return last.first + segment.length;
  } finally {
    segment.close();
  }
}

/** What the options leave unsaid, new segments take from the last that was sealed. */
export function inherit(files: FileSettings, segments: Segment[]): FileSettings {
  if (files.index.stride === 0) return files;
  // Only the live segment can be unsealed.
  const [last, earlier] = [segments.at(-1), segments.at(-2)];
  return inheritFrom(last, files, !earlier) ?? inheritFrom(earlier, files) ?? files;
}

function inheritFrom(
  segment: Segment | undefined,
  files: FileSettings,
  orCheckpoint = false,
): FileSettings | undefined {
  const file = segment?.plain ?? segment?.compressed;
  if (file === undefined) return undefined;
  let log: Sequence | undefined;
  try {
    log = openSequence(file);
    const { sealed, summedBytes, extensions } = log.info();
    if (!sealed && !(orCheckpoint && summedBytes > 0)) return undefined;
    return {
      ...files,
      dictionary: files.dictionary ?? (extensions.includes('dictionary') || undefined),
      index: { ...files.index, ...core.inheritIndex(log.handle.native, files.index) },
    };
  } catch (error) {
    // Damage in an old segment must not stop the writing of new ones.
    if (error instanceof CborseekError) return undefined;
    throw error;
  } finally {
    log?.close();
  }
}

function removeUnrotated(log: string): void {
  const lock = lockToRemove(log);
  try {
    for (const file of [checkpointPath(log), log]) removeIfPresent(file);
  } finally {
    lock?.close();
  }
}
