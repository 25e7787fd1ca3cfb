import type { DecodeOptions } from '../codec/options';
import type { ArenaOptions } from '../core/arena';
import type { Source } from '../files/file-name';
import { checkOptionNames } from '../core/option-names';
import { isRotated } from '../logs/folder';
import { Document } from './document';
import { Handle, OPEN_OPTIONS, type OpenOptions } from '../sources/handle';
import { sequenceOf } from './cursor';
import { Dataset } from './dataset/dataset';
import type { Sequence } from './sequence';
import { openSharedHandle, type Shared, type SharedDataset } from '../sources/shared';

/**
 * Opens a log for reading. A file is memory-mapped and only its index is read. Bytes in memory are
 * copied. Use {@link openDataset} for a rotated log or for several files.
 *
 * @throws `ENOENT` if the file does not exist.
 * @throws `ERR_NOT_CBOR` if the source is a directory or a pipe, or has another format, such as
 * JSON.
 * @example
 * ```js
 * import { openSequence } from 'cborseek';
 *
 * const log = openSequence('events.cbor');
 * console.log(log.length); // 1000
 * console.log(log.at(1).service); // web
 * console.log(log.get(0, 'http.status')); // 200
 * log.close();
 * ```
 */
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

/**
 * Opens the first value of a source as a document. A file is memory-mapped and only its index is
 * read. Bytes in memory are copied.
 *
 * @throws `ENOENT` if the file does not exist.
 * @throws `ERR_NOT_CBOR` if the source is a directory or a pipe, or has another format, such as
 * JSON.
 * @example
 * ```js
 * import { encodeIndexed, openDocument } from 'cborseek';
 *
 * const doc = openDocument(encodeIndexed({ users: [{ name: 'Ada' }, { name: 'Alan' }] }));
 * console.log(doc.root.get('users', 1, 'name').value()); // Alan
 * doc.close();
 * ```
 */
export function openDocument(source: Source, options?: OpenOptions): Document {
  checkOptionNames('openDocument', options, OPEN_OPTIONS);
  return new Document(Handle.open(source, 'document', options));
}

/**
 * The options of {@link openShared}. They cannot be cloned between threads, so each thread passes
 * its own.
 */
export type SharedOptions = Pick<DecodeOptions, 'tags'> & ArenaOptions;

/**
 * Opens a log that another thread has shared. It reuses that thread's mapping, index and options,
 * and takes constant time. If every thread has closed the file by then, it is opened again by name.
 *
 * @throws `ERR_CLOSED` if the source was bytes in memory, and every thread has closed it.
 */
export function openShared<T = unknown>(
  handle: Shared<'sequence'>,
  options?: SharedOptions,
): Sequence<T>;
/** Opens a document that another thread has shared. */
export function openShared(handle: Shared<'document'>, options?: SharedOptions): Document;
/** Opens a dataset that another thread has shared, with the same files and positions. */
export function openShared<T = unknown>(handle: SharedDataset, options?: SharedOptions): Dataset<T>;
/** Opens a shared log or document, whichever the handle refers to. */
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
