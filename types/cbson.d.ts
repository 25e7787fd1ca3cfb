declare namespace Native {
  type CbsonNames = External<'CbsonNames'>;
  type CbsonHandle = External<'CbsonHandle'>;
  type CbsonImporter = External<'CbsonImporter'>;

  /**
   * A C-BSON value crosses in four registers: `Item` is the position of its document, `Offset` and
   * `B` are its start and end, and `Context` is its type. A call that finds one also sets `A` to its id.
   */
  interface Core {
    createCbsonNames(): CbsonNames;
    addCbsonName(names: CbsonNames, id: number, name: string, lowerCased: string): void;
    /**
     * Writes the tape of one document under the settings in the registers, with stored types if `A`
     * is 1. Sets `A` to whether the tape has a named object.
     */
    decodeCbson(bytes: Uint8Array, names: CbsonNames): Parts;

    openCbson(source: number | Uint8Array, name: string): CbsonHandle;
    closeCbson(handle: CbsonHandle): void;
    refreshCbson(handle: CbsonHandle): void;
    scanCbson(handle: CbsonHandle, job: Job): Promise<void>;
    /** Sets `A` to the number of whole documents and `B` to their end. Returns what stopped the walk. */
    countCbson(handle: CbsonHandle): Error | undefined;
    /** Finds document `Item`. */
    locateCbson(handle: CbsonHandle): void;
    /** Finds the field whose id is `A`. */
    cbsonField(handle: CbsonHandle): void;
    /** Finds the element at position `A`. */
    cbsonElement(handle: CbsonHandle): void;
    cbsonPath(handle: CbsonHandle, names: CbsonNames, lowerCased: string): void;
    /** Finds the child after the one that ends at `A`, or the first if that is 0. */
    cbsonChild(handle: CbsonHandle): void;
    /** Sets `A`, to -1 for a type with no length. */
    cbsonLength(handle: CbsonHandle): void;
    /** As `decodeCbson`. */
    cbsonValue(handle: CbsonHandle, names: CbsonNames): Parts;
    /** An int64 is a `bigint`. */
    cbsonNumber(handle: CbsonHandle): number | bigint | undefined;
    cbsonRaw(handle: CbsonHandle): ArrayBuffer;

    /** Takes the limits in the registers. */
    createCbsonImporter(skipInvalid: boolean, file: string): CbsonImporter;
    pushCbson(importer: CbsonImporter, names: CbsonNames, chunk: Uint8Array): void;
    endCbson(importer: CbsonImporter, cut: boolean): void;
    /** Sets `A` to the number of these items, and `B` to all the documents skipped so far. */
    takeCbsonItems(importer: CbsonImporter): ArrayBuffer | undefined;
    listCbsonProblems(importer: CbsonImporter): string[];
  }
}
