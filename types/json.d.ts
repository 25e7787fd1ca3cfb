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
    maxDepth: number;
    maxItemBytes: number;
  }

  interface Core {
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
