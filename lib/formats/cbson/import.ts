import { decodeSettings, type Limits } from '../../codec/options';
import { loadSettings } from '../../codec/tape-reader';
import { flag } from '../../core/arguments';
import type { FileName } from '../../files/file-name';
import { checkOptionNames } from '../../core/option-names';
import { DEFAULT_ITEM_BYTES } from '../import/options';
import type { Converter, ItemSink } from '../import/feed';
import { IMPORT_OPTIONS, importWith, type ImportOptions } from '../import/import';
import type { ImportResult } from '../import/pass';
import type { ImportInput } from '../import/input';
import { core, register } from '../../core/addon';
import { dictionaryOf, type FieldDictionary } from './dictionary';

/** Options for {@link importDocuments}. */
export interface ImportDocumentsOptions extends ImportOptions, Pick<Limits, 'maxDepth'> {
  /**
   * Skips and counts a document with bad content, and a last one that is cut off.
   *
   * @defaultValue `false`
   */
  skipInvalid?: boolean | undefined;
  /**
   * The maximum bytes in one document.
   *
   * @defaultValue 512 MiB
   */
  maxItemBytes?: number | undefined;
}

class DocumentConverter implements Converter {
  private skipped = 0;
  private readonly native: Native.CbsonImporter;

  constructor(
    private readonly dictionary: FieldDictionary,
    { skipInvalid, maxDepth, maxItemBytes = DEFAULT_ITEM_BYTES }: ImportDocumentsOptions,
    private readonly sink: ItemSink,
    file: string,
  ) {
    loadSettings(decodeSettings({ maxDepth, maxItemBytes }));
    this.native = core.createCbsonImporter(flag('skipInvalid', skipInvalid), file);
  }

  tally(): Native.Tally {
    return { skipped: this.skipped, problems: core.listCbsonProblems(this.native) };
  }

  push(chunk: Uint8Array): void {
    // Whoever is still writing the documents may be adding names too.
    this.dictionary.refresh();
    this.deliverAfter(() => core.pushCbson(this.native, this.dictionary.table.native, chunk));
  }

  end(): void {
    this.deliverAfter(() => core.endCbson(this.native, false));
  }

  cut(): void {
    this.deliverAfter(() => core.endCbson(this.native, true));
  }

  private deliverAfter(convert: () => void): void {
    try {
      convert();
    } finally {
      const items = core.takeCbsonItems(this.native);
      this.skipped = register(Native.Register.B);
      if (items) this.sink(new Uint8Array(items), register(Native.Register.A));
    }
  }
}

/**
 * Converts concatenated documents to a sealed CBOR log, in linear time and the memory of one
 * document. The input and the output are as for `importJson`.
 */
export async function importDocuments(
  input: ImportInput,
  output: FileName,
  dictionary: FieldDictionary,
  options: ImportDocumentsOptions = {},
): Promise<ImportResult> {
  checkOptionNames('importDocuments', options, IMPORT_OPTIONS);
  return importWith(
    input,
    output,
    { ...options, document: false },
    (sink, { name }) => new DocumentConverter(dictionaryOf(dictionary), options, sink, name),
  );
}
