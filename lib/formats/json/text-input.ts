// Tells the input that must be converted from a CBOR log.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { core } from '../../core/addon';
import { bytesOf } from '../../core/arguments';
import { pathOf, type FileName } from '../../files/files';
import { isLogInFolder } from '../../logs/names';
import { startsGzip, startsZstd, unzstdStart } from './decompress';
import { filesNamed } from './files';

/** zstd gives nothing until it has a whole block, which has up to 128 KiB. */
const SAMPLE_BYTES = [4096, 256 * 1024];

/**
 * Whether input that starts with these bytes is text, plain or compressed, and not CBOR. It returns
 * `undefined` if more bytes must come to tell, which it does not once the input `hasEnded`.
 */
export function startsText(start: Uint8Array, hasEnded = false): boolean | undefined {
  const bytes = Buffer.from(bytesOf('start', start));
  // No log is gzip, and the import names the formats that it does not read.
  if (startsGzip(bytes) || core.adviseOnFormat(bytes)) return true;
  const mayBeMagic = startsZstd(bytes, false) || (bytes.length === 1 && bytes[0] === 0x1f);
  if (startsZstd(bytes)) return core.startsText(unzstdStart(bytes), hasEnded);
  return mayBeMagic && !hasEnded ? undefined : core.startsText(bytes, hasEnded);
}

function holdsText(file: string): boolean {
  const descriptor = openSync(file, 'r');
  try {
    for (const size of SAMPLE_BYTES) {
      const start = Buffer.allocUnsafe(size);
      const length = readSync(descriptor, start, 0, size, 0);
      const isText = startsText(start.subarray(0, length), length < size);
      if (isText !== undefined) return isText;
    }
    return false;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * The files that a name or a glob stands for, in the order of an import, if they hold text. It returns
 * none if any is CBOR or is named as a log. With `anyContent`, only their names count.
 */
export function textFiles(
  name: FileName,
  { anyContent = false }: { anyContent?: boolean | undefined } = {},
): string[] {
  const path = pathOf(name, 'name');
  if (isLogInFolder(basename(path))) return [];
  const files = filesNamed(path);
  const statuses = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  if (files.some((file, k) => !statuses[k]?.isFile() || isLogInFolder(basename(file)))) return [];
  const filled = files.filter((_, k) => statuses[k]!.size > 0);
  return anyContent || (filled.length > 0 && filled.every(holdsText)) ? files : [];
}
