// The files of a rotated log. `events.cbor` becomes `events.0000000000000000.cbor` and so on, each
// named for the position of its first record. The last is the live one, and none is ever renamed.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, format, join, parse } from 'node:path';

/** Enough for any safe integer, so names sort as positions do. */
const DIGITS = 16;
export const COMPRESSED_SUFFIX = '.zst';

export interface Segment {
  /** The position of its first record. */
  first: number;
  /** Both forms exist for a moment while a segment is being compressed. */
  plain?: string;
  compressed?: string;
}

export function segmentPath(log: string, first: number): string {
  const { dir, name, ext } = parse(log);
  return format({ dir, name: `${name}.${String(first).padStart(DIGITS, '0')}`, ext });
}

/** Whether this names segments and no file. */
export function isRotated(log: string): boolean {
  return !existsSync(log) && existsSync(dirname(log)) && listSegments(log).length > 0;
}

/** The segments that exist now, oldest first. One directory listing. */
export function listSegments(log: string): Segment[] {
  const { dir, name, ext } = parse(log);
  const segments = new Map<number, Segment>();
  for (const entry of readdirSync(dir || '.')) {
    const digits = entry.slice(name.length + 1, name.length + 1 + DIGITS);
    const plain = `${name}.${digits}${ext}`;
    if (!/^\d+$/.test(digits) || digits.length !== DIGITS) continue;
    if (entry !== plain && entry !== plain + COMPRESSED_SUFFIX) continue;

    const first = Number(digits);
    const form = entry === plain ? 'plain' : 'compressed';
    segments.set(first, { first, ...segments.get(first), [form]: join(dir, entry) });
  }
  return [...segments.values()].sort((a, b) => a.first - b.first);
}
