// What a writer finds of a rotated log when it starts, and what it takes over from that.
import { basename } from 'node:path';
import { CborseekError } from '../core/errors';
import {
  modeWithin,
  narrowed,
  permissionsOf,
  PRIVATE_MODE,
  type Permissions,
} from '../files/permissions';
import { alreadyExists } from '../files/system-errors';
import { segmentPath } from '../logs/names';
import { pathOfStored, type Segment, type StoredLog } from '../logs/stored';
import { openSequence } from '../read/open';
import type { FileSettings, Mode } from './options';
import { storageOfLog } from './storage';

/** Returns the existing segments that the writer continues, according to `mode`. */
export function segmentsToContinue({ name, file, segments }: StoredLog, mode: Mode): Segment[] {
  if (mode === 'overwrite') return [];
  const [oldest] = segments;
  if (mode === 'create' && (file.plain ?? oldest))
    throw alreadyExists(pathOfStored(oldest ?? file)!);
  if (file.plain === undefined) return segments;
  throw new CborseekError(
    'ERR_UNSUPPORTED',
    oldest
      ? 'this file has the name of a rotated log, and would hide its segments; move it away'
      : `this log was written without rotation; to continue it with rotation, rename it to ${basename(segmentPath(name, 0))}`,
    { file: name },
  );
}

/** The permissions for a segment that has to be made: those of the log's newest file, if it has one. */
export function modelFor(
  { file, segments }: StoredLog,
  mode: Mode,
  { within }: FileSettings,
): Permissions | undefined {
  const last = segments.at(-1);
  const newest = last ? pathOfStored(last) : file.plain;
  if (newest === undefined) return undefined;
  const permissions = permissionsOf(newest);
  // A closed segment may have been made read-only.
  const model = { ...permissions, mode: permissions.mode | PRIVATE_MODE };
  return within && mode === 'overwrite' ? narrowed(model, modeWithin(within)) : model;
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

/** Fills in unset options from the last sealed segment. */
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
  const stored = storageOfLog(file, files.index);
  if (!stored || (!stored.isSealed && !(orCheckpoint && stored.isSummed))) return undefined;
  return {
    ...files,
    dictionary: files.dictionary ?? (stored.hasDictionary || undefined),
    index: { ...files.index, ...stored.index },
  };
}
