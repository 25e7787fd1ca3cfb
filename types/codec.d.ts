declare namespace Native {
  /** The low four bits of a tape word. The other 28 are its operand. */
  const enum Op {
    /** The operand, signed. */
    Integer,
    /** A double follows, aligned to eight bytes. */
    Float,
    /** The next `operand` characters of the current ASCII part, or of the next part. */
    Narrow,
    /** The same for text that is not ASCII, which has parts of its own. */
    Wide,
    /** A value for each key of key set `operand`, after one unused word. */
    Object,
    /** `operand` values. */
    Array,
    /** Simple value `operand`. */
    Simple,
    /** A count; a value for each key of the key set; then that many text keys, each with a value. */
    OpenObject,
    /** As `OpenObject`, but the keys may be of any type. */
    Entries,
    /** As `Entries`, and always a `Map`. */
    Map,
    /** A length, and that many bytes, padded to a word. */
    Bytes,
    /** The next part, whole. */
    Part,
    /** The high and low words of n. The value is -1 - n if the operand is 1. */
    BigInteger,
    /** Three values: the tag number, its offset and its content. */
    Tag,
    /** The name follows as a value. */
    Keyword,
  }

  const enum Word {
    OpBits = 4,
    OpMask = 15,
  }

  const enum TapeState {
    /** The words are not in `Host.words` but are the last part. */
    Oversized = 1,
    KeySetsFull = 2,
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
    checksums: boolean | undefined;
  }

  interface Core {
    /** Writes the tape of one item, under the settings in the registers. */
    decode(bytes: Uint8Array): Parts;
    /** Checks that the bytes are one item, and transcodes it. */
    standAlone(bytes: Uint8Array): ArrayBuffer;
    /** The next index of a string table, once the strings in these bytes have taken theirs. */
    numberStrings(bytes: Uint8Array, nextIndex: number): number;
    describeKeySet(id: number): { parent: number; name: string; keyword: boolean };
    forgetKeySets(): void;
    /** Makes V8 collect garbage at once, if `bytes` is as much as its heap may hold. */
    pressForCollection(bytes: number): void;

    /** Takes the settings in the registers. */
    createStream(): Stream;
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
    /** Empty if the data earns no frame. */
    writeFrame(builder: Builder): ArrayBuffer;
    indexBytes(
      bytes: Uint8Array,
      request: IndexRequest,
      offset: number,
    ): { dataEnd: number; nodes: number; frame: ArrayBuffer };
  }
}
