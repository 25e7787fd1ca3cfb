declare namespace Native {
  interface Core {
    /** A CBOR array of `FieldSummary`. */
    summaries(handle: Handle): ArrayBuffer;
  }
}
