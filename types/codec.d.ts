declare namespace Native {
  /**
   * The low four bits of a word that stands for a value. The other 28 are its operand, which from
   * `Object` on is the index of a body. Word 0 is the whole value. Texts are read in the order of
   * the data.
   */
  const enum Op {
    /** The operand, signed. */
    Integer,
    /** The double at that index, when the tape is seen as doubles. */
    Float,
    /** Known text number `operand`. */
    Known,
    /** A slice of the current ASCII part: 14 bits of its start, above 14 of its end. */
    Narrow,
    /** The same for text that is not ASCII, which has parts of its own. */
    Wide,
    /** The start of the next part, which becomes current: a length, above a bit that says wide. */
    Fresh,
    /** A key set, and a word for each of its keys. */
    Object,
    /** A length, and a word for each element. */
    Array,
    /** Simple value `operand`, with no body. */
    Simple,
    /** A key set, a count and 0; a word for each key of the set; then that many text keys and values. */
    OpenObject,
    /** As `OpenObject`, but the keys may be of any type, and 1 in place of the 0 asks for a `Map`. */
    Entries,
    /** A length, and that many bytes, padded to a word. */
    Bytes,
    /** The next part, whole, with no body. */
    Part,
    /** 1 if the value is -1 - n, and the high and low words of n. */
    BigInteger,
    /** Words for the tag number, its offset and its content. */
    Tag,
    /** A word for the name. */
    Keyword,
  }

  const enum Word {
    OpBits = 4,
    OpMask = 15,
    StartShift = 18,
    EndMask = 0x3fff,
  }

  const enum TapeState {
    /** The words are not in `Host.words` but are the last part. */
    Oversized = 1,
    /** The core would gain by `forgetNumbering`. */
    Stale = 2,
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
