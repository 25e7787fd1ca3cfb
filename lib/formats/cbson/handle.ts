import type { Arena, ArenaOptions } from '../../core/arena';
import { isBytes } from '../../core/arguments';
import { withFile } from '../../files/files';
import { pathOf, type Source } from '../../files/file-name';
import { Lifetime } from '../../core/lifetime';
import { core } from '../../core/addon';
import { Decoding, type DecodeDocumentOptions } from './decode';
import type { FieldDictionary } from './dictionary';

/**
 * Options for {@link openDocuments}: how values are decoded, and the arena that closes the
 * documents.
 */
export interface OpenDocumentsOptions extends DecodeDocumentOptions, ArenaOptions {}

/** @internal One open source of documents, which all of its cursors share. */
export class DocumentsHandle {
  readonly file: string | undefined;
  readonly decoding: Decoding;
  readonly lifetime = new Lifetime();
  private readonly arena: Arena | undefined;
  private readonly opened: Native.CbsonHandle;

  constructor(
    source: Source,
    readonly dictionary: FieldDictionary,
    options: OpenDocumentsOptions,
  ) {
    const file = isBytes(source) ? undefined : pathOf(source, 'source');
    this.file = file;
    this.decoding = new Decoding(options);
    this.arena = options.arena;
    this.arena?.requireOpen();
    this.opened =
      file === undefined
        ? core.openCbson(source as Uint8Array, '')
        : withFile(file, (descriptor) => core.openCbson(descriptor, file));
    try {
      // Names reach the disk before documents do, so in this order none can be missing.
      dictionary.refresh();
    } catch (error) {
      this.close();
      throw error;
    }
    this.arena?.adopt(this);
  }

  /** Throws once it is closed. */
  requireOpen(): Native.CbsonHandle {
    this.lifetime.require(this.file);
    return this.opened;
  }

  close(): void {
    this.lifetime.end();
    core.closeCbson(this.opened);
    this.arena?.release(this);
  }
}
