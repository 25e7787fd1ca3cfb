declare namespace Native {
  type Printer = External<'Printer'>;

  interface Core {
    hasLostReader(descriptor: number): boolean;
    /** `PrintSettings` in lib/query/request.ts describes the bytes. */
    createPrinter(settings: Uint8Array): Printer;
    /** Prints some of the first of a query's rows, and counts them in `B`. The limits are in the registers. */
    printRows(rows: Uint8Array, printer: Printer): void;
    /** Prints the value at the place in the registers. */
    printPlace(handle: Handle, printer: Printer): void;
    /** As `printRows`, for at most `count` of the whole items that a stream holds. */
    printStream(stream: Stream, printer: Printer, count: number): void;
    flushPrinter(printer: Printer): void;
    /** Starts or ends a pass in which records only add columns. False if it has not started, since they cannot. */
    learnColumns(printer: Printer, starts: boolean): boolean;
    /** What has been printed since the last call. A table comes as lines of cells between tabs. */
    takePrinted(printer: Printer): ArrayBuffer;
    /** Adds the columns that a CBOR array names. */
    addColumns(printer: Printer, names: Uint8Array): void;
    /** Whether so many more records would all be held back. */
    wouldHold(printer: Printer, records: number): boolean;
    /** A CBOR map of its `columns` and its `losses`. */
    reportOfPrinter(printer: Printer): ArrayBuffer;
  }
}
