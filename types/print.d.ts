declare namespace Native {
  type Printer = External<'Printer'>;

  interface Core {
    hasLostReader(descriptor: number): boolean;
    /** `format` is a place in `FORMATS`. With no `columns`, the first records decide them. */
    createPrinter(
      format: number,
      options: {
        columns: readonly string[];
        replace: boolean;
        escapeFormulas: boolean;
        colors: boolean;
        highlight: string;
      },
    ): Printer;
    /**
     * Prints a batch of at most `count` entries of the log or array in the registers, from entry
     * `first` on. Counts them in `B`, and prints none only past the last.
     */
    printRange(
      handle: Handle,
      printer: Printer,
      first: number,
      count: number,
      reverse: boolean,
    ): void;
    /** Prints the value at the place in the registers. */
    printPlace(handle: Handle, printer: Printer): void;
    /** As `printRange`, for the whole items that a stream holds. */
    printStream(stream: Stream, printer: Printer, count: number): void;
    flushPrinter(printer: Printer): void;
    /** Starts or ends a pass in which records only add columns. False if it has not started, since they cannot. */
    learnColumns(printer: Printer, starts: boolean): boolean;
    /** What has been printed since the last call. A table comes as lines of cells between tabs. */
    takePrinted(printer: Printer): ArrayBuffer;
    printerLosses(printer: Printer): { replacedStrings: number; omittedFields: string[] };
  }
}
