import { fdatasyncSync } from 'node:fs';
import { indexRequest } from '../../codec/index-options';
import { invalidArgument, isBytes } from '../../core/arguments';
import { writeAll } from '../../files/files';
import { pathOf, type Source } from '../../files/file-name';
import type { LockedFile } from '../../files/lock';
import { lockLog } from '../../logs/lock';
import { checkOptionNames } from '../../core/option-names';
import { core } from '../../core/addon';
import { encodeSteps, type Step } from '../../read/steps';
import { Appender } from '../../write/appender';
import { maxTornBytesOf } from '../../write/options';
import { EDIT_OPTIONS, editRequest, encodeValue, type EditOptions } from './options';

/**
 * Overwrites one value in place, in a file or in your own bytes. A number is written in the stored
 * width. Any other value must encode to as many bytes as the old one.
 *
 * A file is locked and synced, which costs one look-up and two or three syncs. The index is not
 * loaded. Checksums are updated, and reveal a value that a crash left half written.
 *
 * @throws `ERR_NOT_POKEABLE` if the value does not fit. Nothing is changed.
 * @throws `ERR_LOCKED` if another writer has the file.
 */
export function poke(
  source: Source,
  steps: readonly Step[],
  value: unknown,
  options: EditOptions,
): void {
  const path = isBytes(source) ? undefined : pathOf(source, 'source');
  checkOptionNames('poke', options, EDIT_OPTIONS);
  const request = editRequest(options, path);
  const given: unknown = steps;
  if (!Array.isArray(given))
    throw invalidArgument('steps', 'an array of keys and positions', steps);
  if (options.kind === 'sequence' && !Number.isSafeInteger(steps[0]))
    throw invalidArgument('the first step in a sequence', 'the position of a record', steps[0]);

  const encoded = encodeValue(value, options);
  const writesTo = (from: number | Uint8Array): ReturnType<Native.Core['findPoke']> =>
    core.findPoke(from, request(), encodeSteps(steps), encoded);
  if (path === undefined) {
    const target = source as Uint8Array;
    for (const { bytes, offset } of writesTo(target)) target.set(new Uint8Array(bytes), offset);
    return;
  }

  const file = lockLog(path);
  try {
    let writes = writesTo(file.descriptor);
    if (writes.length === 0) {
      sealFromCheckpoint(file);
      writes = writesTo(file.descriptor);
    }
    for (const { bytes, offset, syncs } of writes) {
      const view = new Uint8Array(bytes);
      writeAll(file, view, offset);
      if (syncs) fdatasyncSync(file.descriptor);
    }
  } finally {
    file.close();
  }
}

/** Checksums and stripes can be changed only in a frame. */
function sealFromCheckpoint(file: LockedFile): void {
  const appender = new Appender(file, indexRequest('sequence'), maxTornBytesOf({}));
  try {
    appender.seal(true);
  } finally {
    appender.close();
  }
}
