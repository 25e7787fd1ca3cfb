import { bytesOf } from '../common/arguments';
import { writeAtomically } from '../common/atomic-file';
import { pathOf, type FileName } from '../common/files';
import { lockFile } from '../common/lock';
import type { TaskOptions } from '../common/task-options';
import { core } from '../native/core';
import { runTask } from '../native/task';
import type { Patch } from './operations';
import { editRequest, encodeValue, type EditOptions } from './options';

/**
 * Returns a patched copy of a document, or with `kind: 'sequence'` of a log, indexed as it was. Costs
 * one copy of the bytes, a look-up for each operation, and a scan of containers that change length.
 */
export function applyPatch(
  bytes: Uint8Array,
  operations: Patch,
  options: Partial<EditOptions> = {},
): Uint8Array {
  const request = editRequest({ ...options, kind: options.kind ?? 'document' });
  const patch = encodeValue(operations, options);
  return core.patchBytes(bytesOf('bytes', bytes), request(), patch);
}

export interface PatchFileOptions extends EditOptions, TaskOptions {}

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
  const request = editRequest(options, path);
  const patch = encodeValue(operations, options);
  const old = lockFile(path);
  try {
    await writeAtomically(path, { replace: old }, ({ descriptor }) =>
      runTask((job) => core.patchInto(old.descriptor, request(), patch, descriptor, job), options),
    );
  } finally {
    old.close();
  }
}
