// Opens, writes and removes files.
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
import { CborseekError, codeOf } from '../core/errors';
import { inFolder } from './paths';
import { namingFile } from './system-errors';

/** Node writes less than 2 GiB at once. */
const MOST_AT_ONCE = 2 ** 30;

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
