import { fdatasyncSync } from 'node:fs';
import { invalidArgument, isBytes } from '../../core/arguments';
import { pathOf, type Source } from '../../files/files';
import { lockFile } from '../../files/lock';
import { checkOptionNames } from '../../core/option-names';
import { core, register } from '../../core/addon';
import { encodeSteps, type Step } from '../../read/steps';
import { writeSome } from '../../write/tail';
import { EDIT_OPTIONS, editRequest, encodeValue, type EditOptions } from './options';

/**
 * Overwrites one value in place, in a file or in the caller's bytes. A number is written in the width
 * that is stored; any other value must encode to as many bytes as the old one. Otherwise it throws
 * `ERR_NOT_POKEABLE` and changes nothing. A file is locked and synced.
 *
 * Costs one look-up and one write; the index is not loaded. A crash can leave part of the new bytes.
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
  const find = (from: number | Uint8Array): [bytes: Uint8Array, offset: number] => [
    new Uint8Array(core.findPoke(from, request(), encodeSteps(steps), encoded)),
    register(Native.Register.Offset),
  ];
  if (path === undefined) return (source as Uint8Array).set(...find(source as Uint8Array));

  const file = lockFile(path);
  try {
    const [bytes, offset] = find(file.descriptor);
    for (let done = 0; done < bytes.length;) done += writeSome(file, bytes, done, offset + done);
    fdatasyncSync(file.descriptor);
  } finally {
    file.close();
  }
}
