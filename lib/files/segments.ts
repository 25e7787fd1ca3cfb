// The files of a rotated log. `events.cbor` becomes `events.0000000000000000.cbor` and so on, each
// named for the position of its first record. The last is the live one, and none is ever renamed.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, parse } from 'node:path';
import { beside, uncommittedPath } from './paths';

/** Enough for any safe integer, so names sort as positions do. */
const DIGITS = 16;
const SEGMENT_PATH = new RegExp(String.raw`^(.*)\.(\d{${DIGITS}})(\.[^./\\]*|)$`, 's');
export const COMPRESSED_SUFFIX = '.zst';

export interface Segment {
  /** The position of its first record. */
  first: number;
  /** Both forms exist for a moment while a segment is being compressed. */
  plain?: string;
  compressed?: string;
  /** The other files that are named after it, hidden or not. */
  companions: string[];
}

export function segmentPath(log: string, first: number): string {
  const { name, ext } = parse(log);
  return beside(log, `${name}.${String(first).padStart(DIGITS, '0')}${ext}`);
}

/** The name that a file has before it is compressed. */
export function plainName(file: string): string {
  return file.endsWith(COMPRESSED_SUFFIX) ? file.slice(0, -COMPRESSED_SUFFIX.length) : file;
}

/** The reverse of {@link segmentPath}, for either form of a segment. */
export function parseSegmentPath(file: string): { log: string; first: number } | undefined {
  const [, stem, digits, extension] = SEGMENT_PATH.exec(plainName(file)) ?? [];
  return stem === undefined ? undefined : { log: stem + extension!, first: Number(digits) };
}

/** The names that a segment may have: plain, then compressed. */
export function segmentForms(log: string, first: number): [string, string] {
  const plain = segmentPath(log, first);
  return [plain, plain + COMPRESSED_SUFFIX];
}

/** Whether this names segments and no file. */
export function isRotated(log: string): boolean {
  return !existsSync(log) && existsSync(dirname(log)) && listSegments(log).length > 0;
}

/** The segments that exist now, oldest first, less those of an append that is not committed. One directory listing. */
export function listSegments(log: string): Segment[] {
  const segments = listEverySegment(log);
  const marked = segments.findIndex(isBeingAppendedTo);
  return marked < 0 ? segments : segments.slice(0, marked + 1);
}

/** Whether an atomic append that began in this segment is under way, or was killed. */
export function isBeingAppendedTo({ plain, companions }: Segment): boolean {
  return plain !== undefined && companions.includes(uncommittedPath(plain));
}

export function listEverySegment(log: string): Segment[] {
  const { name, ext } = parse(log);
  const segments = new Map<number, Segment>();
  for (const entry of readdirSync(dirname(log))) {
    const isHidden = entry.startsWith(`.${name}.`);
    const from = Number(isHidden) + name.length + 1;
    const digits = entry.slice(from, from + DIGITS);
    const plain = `${name}.${digits}${ext}`;
    if (!/^\d+$/.test(digits) || digits.length !== DIGITS) continue;
    if (!entry.startsWith(plain, Number(isHidden))) continue;

    const first = Number(digits);
    const segment = segments.get(first) ?? { first, companions: [] };
    segments.set(first, segment);
    if (entry === plain) segment.plain = beside(log, entry);
    else if (entry === plain + COMPRESSED_SUFFIX) segment.compressed = beside(log, entry);
    else segment.companions.push(beside(log, entry));
  }
  return [...segments.values()]
    .filter(({ plain, compressed }) => plain ?? compressed)
    .sort((a, b) => a.first - b.first);
}
