import { ftruncateSync } from 'node:fs';
import { invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { writeAtomically } from '../logs/atomic-file';
import { writeAll } from '../files/files';
import { pathOf, type FileName } from '../files/file-name';
import type { LockedFile } from '../files/lock';
import type { Sequence } from '../read/sequence';
import type { ByteSource, Entry, Reached } from './byte-source';
import { entriesOf } from './entries';
import { sessionOf, type RemoteOptions } from './options';
import { failure } from './request';
import { openFetched } from './open-fetched';

/** Whether a file ends with its index or its seek table, and so has lost nothing. */
function endsWithIndex(descriptor: number, name: string): boolean {
  let log: Sequence | undefined;
  try {
    log = openFetched(descriptor, name)!;
    const { sealed, compression } = log.info();
    return sealed || compression?.seekable === true;
  } catch (error) {
    if (error instanceof CborseekError) return false;
    throw error;
  } finally {
    log?.close();
  }
}

/** @internal */
export async function downloadInto(
  file: Pick<LockedFile, 'descriptor' | 'path'>,
  { name }: Pick<Entry, 'name'>,
  download: Reached['download'],
  signal: AbortSignal,
): Promise<void> {
  const { mayBeCut } = await download((bytes, offset) => {
    if (offset === 0) ftruncateSync(file.descriptor);
    writeAll(file, bytes, offset);
  }, signal);
  if (mayBeCut && !endsWithIndex(file.descriptor, name))
    throw failure(
      { name },
      'the server gave no length, and the file does not end with an index, so it may have been cut short',
    );
}

/**
 * Downloads one whole file, for calls that take only local files, such as `verify`. The new file
 * appears whole or not at all.
 *
 * @throws `ERR_REMOTE` if the server refuses or keeps failing.
 * @throws `ERR_INVALID_ARGUMENT` if the source names more than one file.
 */
export async function download(
  source: string | URL | ByteSource,
  file: FileName,
  options: RemoteOptions = {},
): Promise<void> {
  const [session, path] = [sessionOf(options), pathOf(file)];
  const { signal = new AbortController().signal } = options;
  const { entries } = await entriesOf(session, [source], signal);
  if (entries.length > 1)
    throw invalidArgument(
      'the source',
      `one file, such as ${entries[0]!.name}`,
      `${entries.length} files`,
    );
  const reached = await entries[0]!.reach(signal);
  await writeAtomically(path, {}, (output) =>
    downloadInto(output, entries[0]!, reached.download, signal),
  );
}
