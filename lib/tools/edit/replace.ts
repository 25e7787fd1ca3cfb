import { fstatSync, futimesSync } from 'node:fs';
import { parseSegmentPath, unpackedPath } from '../../logs/names';
import { PendingFile, writeAtomically } from '../../logs/atomic-file';
import type { LockedFile } from '../../files/lock';
import { core } from '../../core/addon';
import { runTask } from '../../core/task';
import type { TaskOptions } from '../../core/task-options';
import {
  compressionSettings,
  threadsOf,
  type CompressionOptions,
} from '../../write/compress/options';

/** @internal Replaces a file with the plain content that `fill` writes, compressed if the file was. */
export function replaceContent<T>(
  old: LockedFile,
  options: CompressionOptions & TaskOptions,
  fill: (plain: LockedFile) => Promise<T>,
): Promise<T> {
  const { path } = old;
  const compression = { name: path, threads: threadsOf({}), ...compressionSettings(options) };
  const fillAndCompress = async (output: LockedFile): Promise<T> => {
    // This file is never committed, so only its temporary name is used.
    const plain = new PendingFile(unpackedPath(path), { like: old.descriptor });
    try {
      const result = await fill(plain.file);
      await runTask(
        (job) => core.compress(plain.file.descriptor, output.descriptor, compression, job),
        { signal: options.signal },
      );
      return result;
    } finally {
      plain.close();
    }
  };
  return writeAtomically(path, { replace: old }, async (output) => {
    const result = await (core.isCompressed(old.descriptor) ? fillAndCompress : fill)(output);
    // `keepMs` counts from when a segment was closed.
    const { atime, mtime } = fstatSync(old.descriptor);
    if (parseSegmentPath(path)) futimesSync(output.descriptor, atime, mtime);
    return result;
  });
}
