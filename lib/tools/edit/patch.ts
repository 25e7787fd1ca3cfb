import { bytesOf } from '../../core/arguments';
import { PendingFile, writeAtomically } from '../../files/atomic-file';
import { pathOf, type FileName } from '../../files/files';
import { lockFile, type LockedFile } from '../../files/lock';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  threadsOf,
  type CompressionOptions,
} from '../../write/compress/options';
import { core } from '../../core/addon';
import type { Patch } from './operations';
import { EDIT_OPTIONS, editRequest, encodeValue, type EditOptions } from './options';

/**
 * Returns a patched copy of a document, or with `kind: 'sequence'` of a log, indexed as it was. Costs
 * one copy of the bytes, a look-up for each operation, and a scan of containers that change length.
 */
export function applyPatch(
  bytes: Uint8Array,
  operations: Patch,
  options: Partial<EditOptions> = {},
): Uint8Array {
  checkOptionNames('applyPatch', options, EDIT_OPTIONS);
  const request = editRequest({ ...options, kind: options.kind ?? 'document' });
  const patch = encodeValue(operations, options);
  return core.patchBytes(bytesOf('bytes', bytes), request(), patch);
}

/** `level` and `frameSize` are for a compressed file, which does not record its own. */
export interface PatchFileOptions extends EditOptions, CompressionOptions, TaskOptions {}

/**
 * Replaces a file with its patched copy, under the writer's lock. A failure or a crash leaves the old
 * file or the new one, whole. Linear in the file, with memory for its index and the edits.
 */
export async function patchFile(
  file: FileName,
  operations: Patch,
  options: PatchFileOptions,
): Promise<void> {
  const path = pathOf(file);
  checkOptionNames('patchFile', options, {
    ...EDIT_OPTIONS,
    ...COMPRESSION_OPTIONS,
    ...TASK_OPTIONS,
  });
  const request = editRequest(options, path);
  const compression = { name: path, threads: threadsOf({}), ...compressionSettings(options) };
  const patch = encodeValue(operations, options);

  const old = lockFile(path);
  const patchInto = ({ descriptor }: LockedFile): Promise<void> =>
    runTask((job) => core.patchInto(old.descriptor, request(), patch, descriptor, job), options);
  const patchAndCompressInto = async (output: LockedFile): Promise<void> => {
    // It is never committed, so only its temporary name is used.
    const plain = new PendingFile(`${path}.unpacked`, { like: old.descriptor });
    try {
      await patchInto(plain.file);
      await runTask(
        (job) => core.compress(plain.file.descriptor, output.descriptor, compression, job),
        { signal: options.signal },
      );
    } finally {
      plain.close();
    }
  };
  try {
    const fill = core.isCompressed(old.descriptor) ? patchAndCompressInto : patchInto;
    await writeAtomically(path, { replace: old }, fill);
  } finally {
    old.close();
  }
}
