import type { DecodeOptions } from '../codec/options';
import type { ArenaOptions } from '../common/arena';
import type { Source } from '../common/files';
import { Document } from './document';
import { Handle, type OpenOptions } from './handle';
import { Sequence } from './sequence';
import { openSharedHandle, type Shared } from './shared';

/** Opens a log. A file is mapped and only its index is read; bytes are copied. */
export function openSequence<T = unknown>(source: Source, options?: OpenOptions): Sequence<T> {
  return new Sequence(Handle.open(source, 'sequence', options));
}

/** Opens the first value of a source. A file is mapped and only its index is read; bytes are copied. */
export function openDocument(source: Source, options?: OpenOptions): Document {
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
export function openShared<T = unknown>(
  handle: Shared,
  options?: SharedOptions,
): Sequence<T> | Document;
export function openShared(shared: Shared, options: SharedOptions = {}): Sequence | Document {
  const handle = openSharedHandle(shared, options);
  return handle.kind === 'sequence' ? new Sequence(handle) : new Document(handle);
}
