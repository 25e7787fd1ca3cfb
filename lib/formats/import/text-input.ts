// Tells the input that must be converted from a CBOR log.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { core } from '../../core/addon';
import { bytesOf } from '../../core/arguments';
import { pathOf, type FileName } from '../../files/file-name';
import { isLogInFolder } from '../../logs/names';
import { gunzipStart, startsGzip, startsZstd, unzstdStart } from './decompress';
import { filesNamed } from './files';

/** zstd gives nothing until it has a whole block, which has up to 128 KiB. */
const SAMPLE_BYTES = [4096, 256 * 1024];
/** Such a file is text also while it is empty, or starts with the zeros that `copytruncate` leaves. */
const NAMED_AS_TEXT = /\.(?:log|json|ndjson|jsonl|txt)$/i;

/**
 * Returns whether input that starts with these bytes is text, plain or compressed, and not CBOR. It
 * returns `undefined` if more bytes are needed to tell, which never happens when `hasEnded` is
 * true.
 */
export function startsText(start: Uint8Array, hasEnded = false): boolean | undefined {
  const bytes = Buffer.from(bytesOf('start', start));
  // The import names the formats that it does not read.
  if (core.adviseOnFormat(bytes)) return true;
  const mayBeMagic = startsZstd(bytes, false) || (bytes.length === 1 && bytes[0] === 0x1f);
  if (startsZstd(bytes) || startsGzip(bytes)) {
    const content = startsGzip(bytes) ? gunzipStart(bytes) : unzstdStart(bytes);
    // No log is gzip, so it is the import that should say what is wrong with one.
    if (!content) return true;
    return core.adviseOnFormat(content) !== undefined || core.startsText(content, hasEnded);
  }
  return mayBeMagic && !hasEnded ? undefined : core.startsText(bytes, hasEnded);
}

function holdsText(file: string): boolean {
  const descriptor = openSync(file, 'r');
  try {
    for (const size of SAMPLE_BYTES) {
      const start = Buffer.allocUnsafe(size);
      const length = readSync(descriptor, start, 0, size, 0);
      if (NAMED_AS_TEXT.test(file) && !start.subarray(0, Math.min(length, 4)).some(Boolean))
        return true;
      const isText = startsText(start.subarray(0, length), length < size);
      if (isText !== undefined) return isText;
    }
    return false;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Expands names or globs, and returns the files in import order if they all hold text. It returns
 * an empty array if any file is CBOR or is named like a log. With `anyContent`, only the names are
 * checked.
 */
export function textFiles(
  names: FileName | readonly FileName[],
  { anyContent = false }: { anyContent?: boolean | undefined } = {},
): string[] {
  const paths = [names].flat().map((name) => pathOf(name, 'names'));
  const isLog = (path: string): boolean => isLogInFolder(basename(path));
  if (paths.some(isLog)) return [];
  const files = filesNamed(paths);
  const statuses = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  if (files.some((file, k) => !statuses[k]?.isFile() || isLog(file))) return [];
  const telling = files.filter((file, k) => statuses[k]!.size > 0 || NAMED_AS_TEXT.test(file));
  return anyContent || (telling.length > 0 && telling.every(holdsText)) ? files : [];
}
