// The two changes that are made at the end of a file's data: cutting what follows, and adding a frame.
import { fsyncSync, ftruncateSync, readSync, writeFileSync } from 'node:fs';
import { CborseekError } from '../core/errors';
import { writeAll } from '../files/files';
import { namingFile, explainBusy } from '../files/system-errors';
import type { LockedFile } from '../files/lock';
import { freeSetAsidePath, PendingFile, rethrow } from '../logs/atomic-file';
import type { TornTail } from './options';

const COPY_BYTES = 2 ** 20;

type Tail = Pick<Native.Survey, 'tail' | 'items' | 'dataEnd' | 'fileSize' | 'damage'>;

/** Returns an error if the bytes after the last whole item are neither a frame nor a torn write. */
export function damageOf(
  file: LockedFile,
  { tail, items, dataEnd, fileSize, damage }: Tail,
  maxTornBytes: number,
): Error | undefined {
  const bytes = fileSize - dataEnd;
  if (tail !== Native.Tail.TornItem || bytes <= maxTornBytes) return damage;
  return new CborseekError(
    'ERR_DAMAGED',
    `the last ${bytes} bytes are not a whole record, and are too many to be treated as a torn write ` +
      '(maxTornBytes)',
    {
      file: file.path,
      offset: dataEnd,
      item: items,
      option: 'maxTornBytes',
      remedy: '`cborseek recover` copies out what can be saved',
    },
  );
}

/** Leaves the file with its whole items and nothing else. What was torn goes to a side file first. */
export function cutTail(
  file: LockedFile,
  survey: Tail,
  maxTornBytes: number,
): TornTail | undefined {
  const { tail, dataEnd, fileSize } = survey;
  if (tail === Native.Tail.None) return undefined;
  const damage = damageOf(file, survey, maxTornBytes);
  if (damage) throw damage;
  const isTorn = tail !== Native.Tail.Frame && tail !== Native.Tail.Uncommitted;
  const saved = isTorn
    ? saveCopy(file, dataEnd, freeSetAsidePath(file.path, 'torn', dataEnd))
    : undefined;
  cut(file, dataEnd);
  return saved === undefined
    ? undefined
    : { file: saved, offset: dataEnd, bytes: fileSize - dataEnd };
}

/**
 * Leaves a damaged file with the items before the damage, and returns the name of a copy. That is of
 * the whole file, since `recover` needs its start to make sense of its end.
 */
export function setAside(file: LockedFile, dataEnd: number): string {
  const copy = saveCopy(file, 0, freeSetAsidePath(file.path, 'damaged', dataEnd));
  cut(file, dataEnd);
  return copy;
}

/** The data must be durable already, or a power loss could leave a frame that vouches for a hole. */
export function writeFrame(file: LockedFile, dataEnd: number, frame: Iterable<Uint8Array>): void {
  try {
    let offset = dataEnd;
    for (const chunk of frame) {
      writeAll(file, chunk, offset);
      offset += chunk.length;
    }
  } catch (error) {
    try {
      cut(file, dataEnd);
    } catch {
      // Readers treat any remaining bytes as a torn tail.
    }
    throw error;
  }
}

/** Truncates and syncs. Without the sync, a power loss could mix new records with the old bytes. */
export function cut(file: LockedFile, size: number): void {
  try {
    ftruncateSync(file.descriptor, size);
    fsyncSync(file.descriptor);
  } catch (error) {
    throw explainBusy(namingFile(error, file.path), file.path);
  }
}

function saveCopy(file: LockedFile, offset: number, path: string): string {
  const side = new PendingFile(path, { like: file.descriptor, onSetback: rethrow });
  try {
    const buffer = Buffer.allocUnsafe(COPY_BYTES);
    for (let at = offset, count; (count = readSync(file.descriptor, buffer, { position: at }));) {
      writeFileSync(side.file.descriptor, buffer.subarray(0, count));
      at += count;
    }
    side.commit();
  } catch (error) {
    throw namingFile(error, path);
  } finally {
    side.close();
  }
  return path;
}
