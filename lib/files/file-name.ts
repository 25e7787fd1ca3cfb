// How a caller names a file.
import { fileURLToPath } from 'node:url';
import { invalidArgument } from '../core/arguments';

/** A path, or a `file:` URL. */
export type FileName = string | URL;

/** Where CBOR is read from: the name of a file, or bytes in memory. */
export type Source = FileName | Uint8Array;

/**
 * Whether a file is a log of records (`'sequence'`) or a single value (`'document'`). The caller
 * must say which, because a log of one record has the same bytes as a single value.
 */
export type FileKind = 'sequence' | 'document';

/** @internal */
export function pathOf(file: FileName, name = 'file'): string {
  if (typeof file === 'string') return file.startsWith('file://') ? fileURLToPath(file) : file;
  if ((file as URL | undefined)?.protocol === 'file:') return fileURLToPath(file);
  throw invalidArgument(name, 'a path or a file URL', file);
}
