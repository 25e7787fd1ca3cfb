import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { fileURLToPath } from 'node:url';
import { CborseekError, codeOf } from '../core/errors';
import { invalidArgument } from '../core/arguments';
import { inFolder } from './paths';

/** Node writes less than 2 GiB at once. */
const MOST_AT_ONCE = 2 ** 30;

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

/** @internal Opens what can be mapped. It does not wait for the other end of a named pipe. */
export function openRegularFile(
  path: string,
  flags: number = constants.O_RDONLY,
  mode?: number,
): number {
  let descriptor: number;
  try {
    descriptor = openSync(path, flags | constants.O_NONBLOCK, mode);
  } catch (error) {
    // Another process has a lease on it, which only a regular file can have, and must give it up.
    if (codeOf(error) !== 'EAGAIN') throw error;
    descriptor = openSync(path, flags, mode);
  }
  const status = fstatSync(descriptor);
  if (status.isFile()) return descriptor;
  closeSync(descriptor);
  const reason = status.isDirectory()
    ? 'this is a directory, not a file'
    : 'this is a pipe or a device, which cannot seek; `decodeStream` reads one from start to end';
  throw new CborseekError('ERR_NOT_CBOR', reason, { file: path });
}

/** @internal Refuses an output that is, under whatever name, the file open as `input`. */
export function refuseSameFile(input: number, output: string): void {
  const { dev, ino } = fstatSync(input, { bigint: true });
  const existing = statSync(output, { bigint: true, throwIfNoEntry: false });
  if (existing?.dev !== dev || existing.ino !== ino) return;
  const reason = 'the output must be another file than the input';
  throw new CborseekError('ERR_INVALID_ARGUMENT', reason, { file: output });
}

/** @internal Lends `use` a descriptor. The addon duplicates those that it keeps. */
export function withFile<T>(path: string, use: (descriptor: number) => T, flags?: number): T {
  const descriptor = openRegularFile(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** @internal `rmSync` deletes nothing at a path outside ASCII on Windows, in Node 24.2 to 24.13. */
export function removeIfPresent(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/** @internal Removes a folder that holds only files, if it is there. */
export function removeFolder(folder: string): void {
  try {
    for (const entry of readdirSync(folder)) removeIfPresent(inFolder(folder, entry));
    rmdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/**
 * @internal Writes the bytes from `from` onwards in one system call, and returns how many were
 * written.
 */
export function writeSome(
  file: { descriptor: number; path: string },
  bytes: Uint8Array,
  from: number,
  position: number,
): number {
  const length = Math.min(bytes.length - from, MOST_AT_ONCE);
  try {
    const count = writeSync(file.descriptor, bytes, from, length, position);
    if (count > 0) return count;
  } catch (error) {
    throw namingFile(error, file.path);
  }
  throw Object.assign(new Error(`EIO: nothing could be written, write '${file.path}'`), {
    code: 'EIO',
  });
}

/** @internal */
export function writeAll(
  file: { descriptor: number; path: string },
  bytes: Uint8Array,
  position: number,
): void {
  for (let at = 0; at < bytes.length;) at += writeSome(file, bytes, at, position + at);
}

/** @internal The error that Node gives for a missing file, with a reason of our own. */
export function notFound(reason: string, path: string): Error {
  return Object.assign(new Error(`ENOENT: ${reason}, '${path}'`), { code: 'ENOENT', path });
}

/** @internal Node names no file in the error of a call on a descriptor. This adds it, in Node's form. */
export function namingFile(error: unknown, path: string): Error {
  const failure = error as NodeJS.ErrnoException;
  if (failure.syscall === undefined || failure.path !== undefined) return failure;
  return Object.assign(failure, { path, message: `${failure.message} '${path}'` });
}

/** @internal Names `output` in a disk-full error, since only a write can cause one. */
export function blamingOutput(error: unknown, output: string): unknown {
  if (!['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) as string)) return error;
  const failure = error as NodeJS.ErrnoException;
  const cause = failure.path ? failure.message.replace(` '${failure.path}'`, '') : failure.message;
  return Object.assign(failure, { path: output, message: `${cause} '${output}'` });
}

/** @internal A busy service runs out of them for moments, so what failed for this is tried again. */
export function isOutOfDescriptors(error: unknown): boolean {
  return codeOf(error) === 'EMFILE' || codeOf(error) === 'ENFILE';
}
