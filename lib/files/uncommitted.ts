// An atomic append goes behind a marker, a hidden file that says where the log ended. Readers stop
// there, and whoever next locks the log cuts it there. Removing the marker is the commit.
import {
  existsSync,
  fsyncSync,
  ftruncateSync,
  readSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { core } from '../core/addon';
import { CborseekError, codeOf } from '../core/errors';
import { CREATE_NEW } from './atomic-file';
import { removeIfPresent, withFile } from './files';
import { syncFolderOf } from './folder';
import { lockFile, lockToRemove, type LockedFile } from './lock';
import { uncommittedPath } from './paths';
import { givePermissions, permissionsOf, PRIVATE_MODE } from './permissions';
import { listEverySegment, parseSegmentPath } from './segments';

/** As in native/read/side_files.cpp, which reads the marker. */
const [END_BYTES, WITNESS_BYTES] = [8, 256];

/** Hides all that is added to a file past `end`, and any later segment. The marker is locked. */
export function markUncommitted(log: string, end: number): LockedFile {
  const content = Buffer.alloc(END_BYTES + Math.min(end, WITNESS_BYTES));
  const witness = content.subarray(END_BYTES);
  content.writeBigUInt64LE(BigInt(end));
  withFile(log, (descriptor) => readSync(descriptor, witness, { position: end - witness.length }));
  const marker = lockFile(uncommittedPath(realpathSync.native(log)), CREATE_NEW, PRIVATE_MODE);
  try {
    givePermissions(marker.descriptor, permissionsOf(log), undefined);
    writeFileSync(marker.descriptor, content);
    fsyncSync(marker.descriptor);
    syncFolderOf(marker.path);
    return marker;
  } catch (error) {
    removeIfPresent(marker.path);
    marker.close();
    throw error;
  }
}

export function removeMarker(marker: LockedFile): void {
  removeIfPresent(marker.path);
  syncFolderOf(marker.path);
}

/** As `lockFile`, and takes back any append that was killed before its commit. */
export function lockLog(path: string, flags?: number, mode?: number): LockedFile {
  const log = lockFile(path, flags, mode);
  try {
    const real = realpathSync.native(path);
    if (existsSync(uncommittedPath(real))) takeBack(log, real);
    return log;
  } catch (error) {
    log.close();
    if (codeOf(error) !== 'ERR_LOCKED') throw error;
    throw new CborseekError('ERR_LOCKED', 'another writer has this log open', { file: path });
  }
}

function takeBack({ descriptor }: LockedFile, path: string): void {
  const marker = lockToRemove(uncommittedPath(path));
  if (!marker) return;
  try {
    const end = core.endBeforeAppend(descriptor, path);
    if (end !== undefined) {
      removeLaterSegments(path);
      ftruncateSync(descriptor, end);
      fsyncSync(descriptor);
    }
    removeMarker(marker);
  } finally {
    marker.close();
  }
}

function removeLaterSegments(path: string): void {
  const segment = parseSegmentPath(path);
  if (!segment) return;
  for (const { first, plain, companions } of listEverySegment(segment.log))
    if (first > segment.first && plain) [...companions, plain].forEach(removeIfPresent);
  syncFolderOf(path);
}
