declare namespace Native {
  type JsonConverter = External<'JsonConverter'>;

  /** Which values of the input are its records. See native/formats/json/converter.hpp. */
  const enum JsonLayout {
    Detect,
    Values,
    Lines,
    Items,
    Document,
  }

  /** What becomes of a line that cannot be converted. */
  const enum JsonBadLines {
    Refuse,
    Skip,
    KeepAsText,
  }

  interface JsonRequest {
    layout: JsonLayout;
    /** A path, for `Items`. */
    items: string;
    badLines: JsonBadLines;
    /** Whether a line that is kept as text gets the present time. */
    isLive: boolean;
    maxDepth: number;
    maxItemBytes: number;
  }

  type Decompressor = External<'Decompressor'>;

  interface Core {
    /** Names a format that no import reads, by its first bytes, with a command that converts it. */
    adviseOnFormat(start: Uint8Array): string | undefined;
    createDecompressor(): Decompressor;
    /** Sets `A` to the bytes that it took and `B` to those that it gave. Returns whether a zstd frame ended. */
    decompressSome(
      decompressor: Decompressor,
      input: Uint8Array,
      output: Uint8Array,
      file: string,
    ): boolean;
    /**
     * The records that the next whole item of another producer's CBOR gives, and in `A` their number.
     * If it throws, `B` is 1 if the stream can go on with the item after.
     */
    rewriteFromStream(
      stream: Stream,
      items: string | undefined,
      file: string,
    ): ArrayBuffer | undefined;
    /** `file` is for errors, and may be empty. */
    createJsonConverter(request: JsonRequest, file: string): JsonConverter;
    pushJson(converter: JsonConverter, chunk: Uint8Array): void;
    endJson(converter: JsonConverter): void;
    /** Ends input that was cut off on purpose: a partial record is skipped or kept as text. */
    cutJson(converter: JsonConverter): void;
    /** The records that are ready, if any. Sets `A` to their number and `B` to the bad lines so far. */
    takeJsonItems(converter: JsonConverter): ArrayBuffer | undefined;
    /** Whether bad lines become text. The elements of an array have no lines to keep. */
    keepsJsonText(converter: JsonConverter): boolean;
    /** What was wrong with the first lines that were skipped. */
    listJsonProblems(converter: JsonConverter): string[];
  }
}
