import { realpathSync } from 'node:fs';
import { bytesOf } from '../../core/arguments';
import { CborseekError } from '../../core/errors';
import { pathOf, type FileName } from '../../files/file-name';
import { nextSegmentOf } from '../../logs/folder';
import { lockLog } from '../../logs/lock';
import { openSequence } from '../../read/open';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS, type TaskOptions } from '../../core/task-options';
import {
  COMPRESSION_OPTIONS,
  compressionSettings,
  type CompressionOptions,
} from '../../write/compress/options';
import { core } from '../../core/addon';
import type { Patch } from './operations';
import { EDIT_OPTIONS, editRequest, encodeValue, type EditOptions } from './options';
import { replaceContent } from './replace';

/**
 * Returns a patched copy of a document, or of a log with `kind: 'sequence'`. The copy is indexed as
 * the original was.
 *
 * It costs one copy of the bytes, a look-up for each operation, and a scan of the containers that
 * change length.
 *
 * @throws `ERR_BAD_PATCH`, `ERR_PATH_ABSENT` or `ERR_TEST_FAILED` if the patch does not apply.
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

/**
 * Options for {@link patchFile}. `level` and `frameSize` apply to a compressed file, which does not
 * record the settings it was made with.
 */
export interface PatchFileOptions extends EditOptions, CompressionOptions, TaskOptions {}

/**
 * Replaces a file with its patched copy, under the writer's lock. A failure or a crash leaves
 * either the old file or the new one, whole. It takes linear time, with the index and the edits in
 * memory.
 *
 * @throws `ERR_BAD_PATCH`, `ERR_PATH_ABSENT` or `ERR_TEST_FAILED` if the patch does not apply.
 * @throws `ERR_LOCKED` if another writer has the file.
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
  compressionSettings(options);
  const patch = encodeValue(operations, options);

  const old = lockLog(path);
  try {
    const isClosed =
      options.kind === 'sequence' && nextSegmentOf(realpathSync.native(path)) !== undefined;
    await replaceContent(old, options, async (patched) => {
      await runTask(
        (job) => core.patchInto(old.descriptor, request(), patch, patched.descriptor, job),
        options,
      );
      if (isClosed) refuseToMovePositions(path, patched.path, options);
    });
  } finally {
    old.close();
  }
}

/** The next segment's name says where this one ends. */
function refuseToMovePositions(file: string, patched: string, { offset }: EditOptions): void {
  const lengthOf = (name: string): number => {
    const log = openSequence(name, { offset });
    try {
      return log.length;
    } finally {
      log.close();
    }
  };
  if (lengthOf(patched) === lengthOf(file)) return;
  const reason =
    'a closed segment must keep its number of records, since later positions depend on it; use `erase`, which replaces a record with {}';
  throw new CborseekError('ERR_UNSUPPORTED', reason, { file });
}
