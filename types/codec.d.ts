declare namespace Native {
  const enum Word {
    OpBits = 4,
    OpMask = 15,
    StartShift = 18,
    EndMask = 0x3fff,
  }

  /** The text and large byte strings of a tape: none, one ASCII part, or any list. */
  type Parts = undefined | string | (string | ArrayBuffer)[];

  type Stream = External<'Stream'>;
  type Builder = External<'Builder'>;

  interface IndexRequest {
    kind: Kind;
    stride: number;
    indexMin: number;
    leastNodeItem: number;
    /** Distinct paths. Like `checksums`, `undefined` keeps what a file has. */
    summarize: string[] | undefined;
    /** The empty path stands for whole records. */
    words: string[] | undefined;
    checksums: boolean | undefined;
  }

  interface Core {
    /** Writes the tape of one item, under the settings in the registers. */
    decode(bytes: Uint8Array): Parts;
    /** An array of the first of some items that stand alone, each after `gap` other bytes. */
    decodeRows(bytes: Uint8Array, gap: number): Parts;
    /** Checks that the bytes are one item, and transcodes it. It gives nothing if that changes no byte. */
    standAlone(bytes: Uint8Array): ArrayBuffer | undefined;
    /** The next index of a string table, once the strings in these bytes have taken theirs. */
    numberStrings(bytes: Uint8Array, nextIndex: number): number;
    /** Milliseconds since 1970, rounded down. It leaves the registers alone. */
    readRfc3339(text: string): number | undefined;
    describeKeySet(id: number): { parent: number; name: string; keyword: boolean };
    knownText(number: number): string;
    /** Numbers key sets and texts anew. */
    forgetNumbering(): void;
    /** Makes V8 collect garbage at once, if `bytes` is as much as its heap may hold. */
    pressForCollection(bytes: number): void;

    /** Takes the settings in the registers. */
    createStream(): Stream;
    /** Takes the stream for a stored log, in which a run of zeros may be a hole and not records. */
    watchForHoles(stream: Stream): void;
    /** Whether its `ERR_TRUNCATED` was for such a hole. */
    endedInHole(stream: Stream): boolean;
    /** `undefined` ends the stream. */
    pushToStream(stream: Stream, chunk: Uint8Array | undefined): void;
    /** Writes the tape of the next whole item, or sets `Offset` to -1. */
    readFromStream(stream: Stream): Parts;

    /** Throws if the bytes end with a frame whose checksums they fail. */
    checkBytes(bytes: Uint8Array): void;
    createBuilder(request: IndexRequest): Builder;
    /** Freeing twice is harmless. Any other use then throws `ERR_CLOSED`. */
    freeBuilder(builder: Builder): void;
    /** Returns the number of items so far. */
    addItems(builder: Builder, items: Uint8Array): number;
    /** The items with their maps as records. New ids count once the result goes to `addItems`. */
    packRecords(builder: Builder, items: Uint8Array): ArrayBuffer;
    /** The builder keeps the frame, for `readFrame`. */
    draftFrame(builder: Builder, mayStayOutside: boolean): { size: number; staysOutside: boolean };
    readFrame(builder: Builder, offset: number, most: number): ArrayBuffer;
    indexBytes(
      bytes: Uint8Array,
      request: IndexRequest,
      offset: number,
    ): { dataEnd: number; nodes: number; frame: ArrayBuffer };
  }
}
