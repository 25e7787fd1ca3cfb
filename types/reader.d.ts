declare namespace Native {
  /** An open log or document. */
  type Handle = External<'Handle'>;

  /** A file that is closed and opened again, and must still hold the records that it had. */
  type KnownFile = External<'KnownFile'>;

  interface OpenRequest {
    /** For errors; empty for bytes. */
    name: string;
    kind: Kind;
    index: IndexMode;
    offset: number;
    checked: boolean;
    structuralTags: bigint[];
  }

  interface Core {
    /** Duplicates the descriptor or copies the bytes, takes the settings, and sets `Offset` to the root. */
    open(source: number | Uint8Array, request: OpenRequest): Handle;
    /** Nothing unless it has an index that can be used. */
    open(source: number | Uint8Array | Ranges, request: OpenRequest): Handle | undefined;
    close(handle: Handle): void;
    refresh(handle: Handle): void;
    /** Throws if a live log has been emptied, even if it has grown back since. */
    requireSameLog(handle: Handle): void;
    /** Whether its file has been deleted or replaced. */
    isUnlinked(handle: Handle): boolean;
    /** Its file's inode. */
    fileNumber(handle: Handle): bigint;
    /** Whether a frame or a checkpoint says where its items are, so that counting them takes little scanning. */
    startsIndexed(handle: Handle): boolean;
    createKnownFile(): KnownFile;
    /** Notes the records that are known without a scan. Linear in their page sums. */
    noteFile(handle: Handle, known: KnownFile): void;
    /** Notes them the first time, and later throws unless the log starts with them. */
    requireKnownFile(handle: Handle, known: KnownFile): void;
    /** A hash of all the data before `end`. Nothing if the data is shorter. */
    hashPrefix(handle: Handle, end: number): bigint | undefined;
    /** The log's size before its revision of that number, and whether `update` made that or a later one. Sets `A` to how many it has had. */
    revision(
      handle: Handle,
      number: number,
    ): { records: number; end: number; isUpdated: boolean } | undefined;
    /** Whether one of the first `count` records is `{}`. Linear in them. */
    hasErasedRecord(handle: Handle, count: number): boolean;
    /** Finds all the items of a log. */
    scan(handle: Handle, job: Job): Promise<void>;
    info(handle: Handle): unknown;
    share(handle: Handle): number;
    /** As `open`. `undefined` if every holder of that share has closed it. */
    openShared(share: number, structuralTags: bigint[]): Handle | undefined;

    // Each of the rest starts from the place in the registers.

    /** Moves to entry `A` of the log or an array. */
    locate(handle: Handle): void;
    /** `locate`, then `value` if there is such an entry. */
    readAt(handle: Handle): Parts;
    /** As `readAt`, for what a path leads to in that entry. Sets `A` to 0 if there is no entry. */
    readField(handle: Handle, path: string): Parts;
    /**
     * An array of the entries at the first `A` of `Host.positions`, or of their fields. It ends before
     * an entry that is absent, and after one that makes it large.
     */
    readBatch(handle: Handle, path: string | undefined): Parts;
    value(handle: Handle): Parts;
    /** Names the buffer that `followSteps` reads. */
    useSteps(buffer: Uint8Array): void;
    /** Moves along the keys encoded in the first `A` bytes of that buffer. */
    followSteps(handle: Handle): void;
    followPath(handle: Handle, path: string): void;
    /** Sets `A` to the type's place in `CURSOR_TYPES`. */
    type(handle: Handle): void;
    tag(handle: Handle): bigint | undefined;
    /** Sets `A` to the entries or bytes, or -1. */
    length(handle: Handle): void;
    /** Sets `A` to the offset after the value. */
    end(handle: Handle): void;
    /**
     * Moves to the child after stored entry `A`, whose value is at offset `B`, or to the first if `A`
     * is -1. Sets `A` to its number. For a map it writes the tape of the key.
     */
    nextChild(handle: Handle): Parts;
    raw(handle: Handle): ArrayBuffer;
    view(handle: Handle, mapped: boolean): ArrayBuffer;
  }
}
