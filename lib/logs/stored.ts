// Sorts the names in a folder into logs. It touches no file, so it serves a bucket's keys too.
import { isCompressedName, parseEntry, parseSegmentPath, type Role } from './names';

export interface SideFile {
  readonly path: string;
  readonly role: Role;
}

/** A log's one file, or a segment. Both forms exist for a moment while it is being compressed. */
export interface StoredFile {
  plain?: string;
  compressed?: string;
  readonly sides: SideFile[];
}

export interface Segment extends StoredFile {
  /** The position of its first record. */
  readonly first: number;
  /** Where it waits, after its commit, to be moved to `plain`. */
  staged?: string;
}

/** All that a folder holds of one name. */
export interface StoredLog {
  /** Its path, without `.zst`. */
  readonly name: string;
  /** The file of that very name. The side files are also those of the series as a whole. */
  readonly file: StoredFile;
  /** Oldest first. */
  segments: Segment[];
  /** The side files of segments that have gone. */
  readonly orphans: SideFile[];
  /** Tells apart the commit whose segments are not all in place yet, if there is one. */
  commit?: string;
}

export function emptyLog(name: string): StoredLog {
  return { name, file: { sides: [] }, segments: [], orphans: [] };
}

/** The path of a file in the form that a reader opens. */
export function pathOfStored({ staged, plain, compressed }: Partial<Segment>): string | undefined {
  return staged ?? plain ?? compressed;
}

export function hasSide({ sides }: StoredFile, role: Role): boolean {
  return sides.some((side) => side.role === role);
}

/** By their names within the folder. Each path starts with `prefix`, which is empty or ends in a slash. */
export function sortIntoLogs(prefix: string, entries: Iterable<string>): Map<string, StoredLog> {
  const logs = new Map<string, StoredLog>();
  const segments = new Map<string, Segment>();
  for (const entry of entries) {
    const { owner, role } = parseEntry(entry);
    const position = parseSegmentPath(owner);
    const name = position?.log ?? owner;
    const log = logs.get(name) ?? emptyLog(prefix + name);
    logs.set(name, log);
    if (position && !segments.has(owner)) {
      segments.set(owner, { first: position.first, sides: [] });
      log.segments.push(segments.get(owner)!);
    }
    const file = position ? segments.get(owner)! : log.file;
    if (role) file.sides.push({ path: prefix + entry, role });
    else file[isCompressedName(entry) ? 'compressed' : 'plain'] = prefix + entry;
  }
  for (const log of logs.values()) {
    for (const segment of log.segments)
      if (!pathOfStored(segment)) log.orphans.push(...segment.sides);
    log.segments = log.segments.filter(pathOfStored).sort((a, b) => a.first - b.first);
  }
  return logs;
}
