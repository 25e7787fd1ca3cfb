declare namespace Native {
  type JsonConverter = External<'JsonConverter'>;

  /** Which values of the input are its records. See native/json/converter.hpp. */
  const enum JsonLayout {
    Detect,
    Values,
    Lines,
    Items,
    Document,
  }

  interface JsonRequest {
    layout: JsonLayout;
    /** A path, for `Items`. */
    items: string;
    skipInvalid: boolean;
    maxDepth: number;
    maxItemBytes: number;
  }

  interface Core {
    /** `file` is for errors, and may be empty. */
    createJsonConverter(request: JsonRequest, file: string): JsonConverter;
    pushJson(converter: JsonConverter, chunk: Uint8Array): void;
    endJson(converter: JsonConverter): void;
    /** Ends input that was cut off on purpose: a partial record is skipped. */
    cutJson(converter: JsonConverter): void;
    /** The records that are ready, if any. Sets `A` to their number and `B` to the lines skipped. */
    takeJsonItems(converter: JsonConverter): ArrayBuffer | undefined;
    /** What was wrong with the first lines that were skipped. */
    listJsonProblems(converter: JsonConverter): string[];
  }
}
