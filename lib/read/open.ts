import type { DecodeOptions } from '../codec/options';
import type { ArenaOptions } from '../core/arena';
import type { Source } from '../files/files';
import { checkOptionNames } from '../core/option-names';
import { isRotated } from '../logs/folder';
import { Document } from './document';
import { Handle, OPEN_OPTIONS, type OpenOptions } from '../sources/handle';
import { sequenceOf } from './cursor';
import { Dataset } from './dataset/dataset';
import type { Sequence } from './sequence';
import { openSharedHandle, type Shared, type SharedDataset } from '../sources/shared';

/** Opens a log. A file is mapped and only its index is read; bytes are copied. */
export function openSequence<T = unknown>(source: Source, options?: OpenOptions): Sequence<T> {
  checkOptionNames('openSequence', options, OPEN_OPTIONS);
  try {
    return sequenceOf(Handle.open(source, 'sequence', options));
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.code === 'ENOENT' && failure.path !== undefined && isRotated(failure.path))
      failure.message += '; it names a rotated log, which `openDataset` reads';
    throw failure;
  }
}

/** Opens the first value of a source. A file is mapped and only its index is read; bytes are copied. */
export function openDocument(source: Source, options?: OpenOptions): Document {
  checkOptionNames('openDocument', options, OPEN_OPTIONS);
  return new Document(Handle.open(source, 'document', options));
}

/** What a thread must say for itself, since it cannot be cloned. */
export type SharedOptions = Pick<DecodeOptions, 'tags'> & ArenaOptions;

/**
 * Opens what another thread shared, with its mapping, index and options, in constant time. If every
 * holder has closed it by then, a file is opened afresh by its name.
 */
export function openShared<T = unknown>(
  handle: Shared<'sequence'>,
  options?: SharedOptions,
): Sequence<T>;
export function openShared(handle: Shared<'document'>, options?: SharedOptions): Document;
export function openShared<T = unknown>(handle: SharedDataset, options?: SharedOptions): Dataset<T>;
export function openShared<T = unknown>(
  handle: Shared,
  options?: SharedOptions,
): Sequence<T> | Document;
export function openShared(
  shared: Shared | SharedDataset,
  options: SharedOptions = {},
): Sequence | Document | Dataset {
  checkOptionNames('openShared', options, { tags: true, arena: true });
  if (shared?.kind === 'dataset') return Dataset.restore(shared, options);
  const handle = openSharedHandle(shared, options);
  return handle.kind === 'sequence' ? sequenceOf(handle) : new Document(handle);
}
