declare namespace Native {
  /** What follows the last whole item of a file. */
  const enum Tail {
    None,
    Frame,
    TornFrame,
    TornItem,
  }

  interface Survey {
    /** Has taken every whole item. */
    builder: Builder;
    items: number;
    /** Where the tail starts. */
    dataEnd: number;
    fileSize: number;
    tail: Tail;
    hasDictionary: boolean;
  }

  interface Core {
    /** False if another holds the lock. It never waits. */
    lockFile(descriptor: number): boolean;
    unlockFile(descriptor: number): void;

    /** Scans the log only if it has no index to go on from. Throws at damage. */
    surveyLog(descriptor: number, name: string, request: IndexRequest): Survey;
    /** Always scans. */
    surveyFile(
      descriptor: number,
      name: string,
      request: IndexRequest,
      offset: number,
      job: Job,
    ): Promise<Survey>;
    /** Takes items until it has `bytes` or `count`. Sets `A` to their size and `B` to their count. */
    measureItems(items: Uint8Array, bytes: number, count: number): void;
  }
}
