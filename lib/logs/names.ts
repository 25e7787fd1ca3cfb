// Every name that belongs to a log. Nothing else builds or parses one, but for the core's look-up of
// a checkpoint, stripes and a marker in native/read/side_files.cpp.
//
//   app.cbor, app.cbor.zst                the log, plain or compressed
//   app.0000000000000300.cbor, and .zst   a segment, named for the position of its first record
//   .FILE.checkpoint, .FILE.lock, ...     a hidden side file of either; see HIDDEN
//   FILE.torn-N, FILE.damaged-N, ...      bytes that were set aside for a person to look at
import { basename, parse } from 'node:path';
import { beside, inFolder } from '../files/paths';

const COMPRESSED = '.zst';
/** Enough for any safe integer, so names sort as positions do. */
const DIGITS = 16;

const HIDDEN = {
  /** The index and the checksums of a file that is not sealed. */
  checkpoint: '.checkpoint',
  /** The stripes that have yet to move into a file's frame. */
  stripes: '.stripes',
  /** Points readers at the guard of an atomic append. */
  marker: '.uncommitted',
  /** Says that `onRotate` has yet to succeed for a segment. */
  pendingCall: '.owed',
  /** Held by the writer of a rotated log, whose live file changes. */
  lock: '.lock',
  /** The folder in which new segments wait for their commit. */
  staging: '.staged',
  /** The records of an atomic append. It is unlinked as soon as it is open. */
  spool: '.spool',
  /** A file's next content. The name is always the same, so the next attempt clears what a crash left. */
  temporary: '.tmp',
  nextCheckpoint: '.checkpoint.tmp',
  /** The content of a compressed file that is being made. */
  plainContent: '.plain.tmp',
} as const;
/** Makes the name whose temporary file holds the content of a compressed file that is being rewritten. */
const UNPACKED = '.unpacked';

/** A torn tail, the copy of a damaged file, or what a pipe gave before it failed. */
export type SetAside = 'torn' | 'damaged' | 'partial';
export type Role = keyof typeof HIDDEN | SetAside;

const ROLES = new Map<string, Role>(
  Object.entries(HIDDEN).map(([role, suffix]) => [suffix, role as Role]),
);
const escaped = (text: string): string => text.replaceAll('.', '\\.');
const HIDDEN_NAME = new RegExp(
  `^\\.(.+?)(?:${escaped(UNPACKED)})?(${[...ROLES.keys()].map(escaped).join('|')})$`,
  's',
);
const SET_ASIDE_NAME = /^(.+)\.(torn|damaged|partial)-\d+(?:-\d+)?$/s;
const POSITION = new RegExp(String.raw`\.\d{${DIGITS}}`);
const SEGMENT_PATH = new RegExp(String.raw`^(.*)\.(\d{${DIGITS}})(\.[^./\\]*|)$`, 's');
const LOG_IN_FOLDER = /^[^.].*\.cbor(?:\.zst)?$/is;

export function isCompressedName(file: string): boolean {
  return file.endsWith(COMPRESSED);
}

export function compressedName(plain: string): string {
  return plain + COMPRESSED;
}

/** The name that a file has before it is compressed. */
export function plainName(file: string): string {
  return isCompressedName(file) ? file.slice(0, -COMPRESSED.length) : file;
}

/** The names that a file may have: plain, and then compressed. */
export function formsOf(file: string): [plain: string, compressed: string] {
  const plain = plainName(file);
  return [plain, compressedName(plain)];
}

export function segmentPath(log: string, first: number): string {
  const { name, ext } = parse(log);
  return beside(log, `${name}.${String(first).padStart(DIGITS, '0')}${ext}`);
}

/** The reverse of {@link segmentPath}, for either form of a segment. */
export function parseSegmentPath(file: string): { log: string; first: number } | undefined {
  const match = SEGMENT_PATH.exec(plainName(file));
  return match ? { log: match[1]! + match[3]!, first: Number(match[2]) } : undefined;
}

/** What the name of each segment of a log starts with, and what each of its side files contains. */
export function stemOf(log: string): string {
  return parse(log).name;
}

/** Whether a path could be mistaken for a segment's, whatever extension is added to it. */
export function resemblesSegment(name: string): boolean {
  return POSITION.test(name);
}

/** Whether a folder stands for an entry of this name. */
export function isLogInFolder(entry: string): boolean {
  return LOG_IN_FOLDER.test(entry);
}

/** `file` has no symbolic link at its end, if a reader is to find the side file. */
export function sidePath(file: string, role: keyof typeof HIDDEN): string {
  return beside(file, `.${basename(file)}${HIDDEN[role]}`);
}

export function unpackedPath(compressed: string): string {
  return compressed + UNPACKED;
}

/** `copy` counts from 1, and tells apart those of one `number`. */
export function setAsidePath(file: string, role: SetAside, number: number, copy: number): string {
  return `${file}.${role}-${number}${copy > 1 ? `-${copy}` : ''}`;
}

/** The folder in which `split` fills its logs. */
export function batchPath(folder: string): string {
  return inFolder(folder, '.split.tmp');
}

/** The plain name of the log or the segment that a folder's entry belongs to, and its role if it is a side file. */
export function parseEntry(entry: string): { owner: string; role?: Role } {
  const hidden = entry.startsWith('.') ? HIDDEN_NAME.exec(entry) : null;
  if (hidden) return { owner: parseEntry(hidden[1]!).owner, role: ROLES.get(hidden[2]!)! };
  const setAside = SET_ASIDE_NAME.exec(entry);
  if (setAside) return { owner: plainName(setAside[1]!), role: setAside[2] as SetAside };
  return { owner: plainName(entry) };
}
