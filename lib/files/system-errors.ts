// Makes and reads the errors of system calls, in the form that Node gives them.
import { CborseekError, codeOf } from '../core/errors';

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

/** The error that Node gives for a file that is in the way. */
export function alreadyExists(path: string): Error {
  const message = `EEXIST: file already exists, open '${path}'`;
  return Object.assign(new Error(message), { code: 'EEXIST', syscall: 'open', path });
}

/** Windows refuses to cut, replace or delete a file that a reader has mapped. */
export function isBusy(error: unknown): boolean {
  return (
    process.platform === 'win32' && ['EPERM', 'EBUSY', 'UNKNOWN'].includes(codeOf(error) as string)
  );
}

/**
 * Converts the refusal that `isBusy` detects to `ERR_BUSY`. Other errors are returned unchanged.
 */
export function explainBusy(error: unknown, file: string): unknown {
  if (!isBusy(error)) return error;
  const reason = 'a reader has this file open; close it and try again';
  return new CborseekError('ERR_BUSY', reason, { file }, { cause: error });
}
