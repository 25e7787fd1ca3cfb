import { ftruncateSync } from 'node:fs';
import { invalidArgument } from '../core/arguments';
import { writeAtomically } from '../logs/atomic-file';
import { pathOf, type FileName } from '../files/files';
import type { LockedFile } from '../files/lock';
import { writeAll } from '../files/files';
import type { ByteSource, Reached } from './byte-source';
import { entriesOf } from './entries';
import { sessionOf, type RemoteOptions } from './options';

/** @internal */
export function downloadInto(
  file: Pick<LockedFile, 'descriptor' | 'path'>,
  download: Reached['download'],
  signal: AbortSignal,
): Promise<void> {
  return download((bytes, offset) => {
    if (offset === 0) ftruncateSync(file.descriptor);
    writeAll(file, bytes, offset);
  }, signal);
}

/** Fetches one whole file, for the calls that take only local ones, such as `verify`. The new file appears whole, or not at all. */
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
  await writeAtomically(path, {}, (output) => downloadInto(output, reached.download, signal));
}
