declare namespace Native {
  /** The pieces of a remote file that are at hand. A read of any other byte is `ERR_NOT_FETCHED`. */
  type Ranges = External<'Ranges'>;

  interface Core {
    createRanges(size: number): Ranges;
    /** Copies bytes into a piece, which overlaps no other. They follow those before, or replace their end. */
    fillRange(ranges: Ranges, start: number, end: number, offset: number, bytes: Uint8Array): void;
    /** Lets a piece that has been filled be read. */
    finishRange(ranges: Ranges, start: number, end: number): void;
    dropRange(ranges: Ranges, offset: number): void;
    /** What the calls on this thread have wanted or missed, since the last of these. */
    takeWanted(ranges: Ranges): { start: number; end: number }[];
    /** Wants all that reading these records will take. False if it had to want a part of the index first. */
    wantRecords(handle: Handle, start: number, end: number): boolean;
  }
}
