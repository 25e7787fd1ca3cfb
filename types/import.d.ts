declare namespace Native {
  type TextConverter = External<'TextConverter'>;

  /** The lines that did not simply become a record each. */
  interface Tally {
    skipped: number;
    /** What was wrong with the first of those. */
    problems: string[];
    /** Absent if the conversion keeps no line as text. */
    keptAsText?: number | undefined;
    joinedLines?: number | undefined;
    replacedLines?: number | undefined;
  }

  type Decompressor = External<'Decompressor'>;

  interface Core {
    /** Names a format that no import reads, by its first bytes, with a command that converts it. */
    adviseOnFormat(start: Uint8Array): string | undefined;
    /** Whether input that starts so is text and not CBOR. Nothing if more of it must tell. */
    startsText(start: Uint8Array, hasEnded: boolean): boolean | undefined;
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
    /**
     * `request` is an encoded `ConverterRequest` of lib/formats/import/native.ts. `file` is for errors, and
     * may be empty. Entries need a job, and a container's log takes the converter of the input before.
     */
    createConverter(request: Uint8Array, file: string, helper?: Job | TextConverter): TextConverter;
    /** The item that an import makes of a JSON number, unless the number is too large. */
    convertNumber(text: string): ArrayBuffer | undefined;
    pushText(converter: TextConverter, chunk: Uint8Array): void;
    /** The same on the pool. No other call may use the converter until it settles. */
    pushTextAside(converter: TextConverter, chunk: Uint8Array, job: Job): Promise<void>;
    endText(converter: TextConverter): void;
    /** Ends input that was cut off on purpose: a partial record is skipped or kept as text. */
    cutText(converter: TextConverter): void;
    /** Releases a record that is waiting for lines which may belong to it. */
    pauseText(converter: TextConverter): void;
    /** The records that are ready, if any. Sets `A` to their number. */
    takeConverted(converter: TextConverter): ArrayBuffer | undefined;
    tallyOf(converter: TextConverter): Tally;
  }
}
