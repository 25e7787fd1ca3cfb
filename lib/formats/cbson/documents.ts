import type { Source } from '../../files/file-name';
import { checkOptionNames } from '../../core/option-names';
import { prepare } from '../../core/task';
import type { TaskOptions } from '../../core/task-options';
import type { CborseekError } from '../../core/errors';
import { core, register, registers } from '../../core/addon';
import { ABSENT } from '../../sources/absent';
import { Collection } from '../../sources/collection';
import { DocumentCursor } from './cursor';
import { DECODE_DOCUMENT_OPTIONS } from './decode';
import { dictionaryOf, type FieldDictionary } from './dictionary';
import { DocumentsHandle, type OpenDocumentsOptions } from './handle';

/** How much of a source is whole documents. */
export interface DocumentsInfo {
  /** The number of documents before any damage. */
  items: number;
  /** The number of bytes in those documents. */
  dataBytes: number;
  /**
   * The error in the bytes after the last whole document, if any. Its code is `ERR_TRUNCATED` for a
   * document that is cut off.
   */
  damage?: CborseekError;
}

/**
 * Concatenated C-BSON documents that are read in place. They have no index, so their sizes are
 * walked once, as far as a call needs. A call that must get past damage throws an error.
 */
export class Documents<T = Record<string, unknown>> extends Collection<T, DocumentCursor> {
  private readonly handle: DocumentsHandle;

  /** @internal */
  constructor(handle: DocumentsHandle) {
    super();
    this.handle = handle;
  }

  /** The number of documents. The first call walks all their sizes. */
  get length(): number {
    const damage = core.countCbson(this.handle.requireOpen());
    if (damage) throw damage;
    return register(Native.Register.A);
  }

  /**
   * Returns the counts of whole documents and their bytes. It costs as much as `length`, but
   * reports damage instead of throwing.
   */
  info(): DocumentsInfo {
    const damage = core.countCbson(this.handle.requireOpen()) as CborseekError | undefined;
    const whole = { items: register(Native.Register.A), dataBytes: register(Native.Register.B) };
    return damage ? { ...whole, damage } : whole;
  }

  /** Walks the sizes off the event loop, after which `length` and `at` need no walk. */
  async ready(options?: TaskOptions): Promise<void> {
    const native = this.handle.requireOpen();
    await prepare((job) => core.scanCbson(native, job), options, this.handle);
  }

  /**
   * Loads the documents and names that have been appended, in time linear in the number of
   * documents. Cursors stay valid.
   */
  refresh(): void {
    core.refreshCbson(this.handle.requireOpen());
    this.handle.dictionary.refresh();
  }

  /** Unmaps the file. The dictionary stays open. */
  close(): void {
    this.handle.close();
  }

  /** @internal */
  read(position: number): T | typeof ABSENT {
    return this.locateCursor(position)?.value<T>() ?? ABSENT;
  }

  /** @internal */
  locateCursor(position: number): DocumentCursor | undefined {
    registers[Native.Register.Item] = position;
    core.locateCbson(this.handle.requireOpen());
    return DocumentCursor.found(this.handle);
  }
}

/** Opens concatenated documents. A file is mapped and nothing is read yet; bytes are copied. */
export function openDocuments<T = Record<string, unknown>>(
  source: Source,
  dictionary: FieldDictionary,
  options: OpenDocumentsOptions = {},
): Documents<T> {
  checkOptionNames('openDocuments', options, { arena: true, ...DECODE_DOCUMENT_OPTIONS });
  return new Documents(new DocumentsHandle(source, dictionaryOf(dictionary), options));
}
