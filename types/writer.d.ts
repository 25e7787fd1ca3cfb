declare namespace Native {
  interface Survey {
    /** Has taken every whole item. */
    builder: Builder;
    items: number;
    /** Where the tail starts. */
    dataEnd: number;
    fileSize: number;
    tail: Tail;
    hasDictionary: boolean;
    /** What is wrong, if the tail is `Damage`. */
    damage?: Error;
  }

  /** Held until it is unlocked or collected, or its thread ends. */
  type Lock = External<'Lock'>;

  /** Knows how much of a builder one checkpoint file holds. */
  type Checkpoint = External<'Checkpoint'>;

  interface Core {
    /** Where a log ended before an atomic append that is not committed, if it has one. */
    endBeforeAppend(descriptor: number, path: string): number | undefined;
    /** The content of the marker for an atomic append at `end`, and the guard to write there. */
    describeAppend(descriptor: number, end: number): { marker: ArrayBuffer; guard: ArrayBuffer };
    /** Nothing if another holds the lock. It never waits. */
    lockFile(descriptor: number, name: string): Lock | undefined;
    unlockFile(lock: Lock): void;
    /** Names a file to delete if the lock's thread ends without unlocking it. Empty for none. */
    removeIfAbandoned(lock: Lock, path: string): void;
    /** What a request leaves unset, as a sealed log has it. */
    inheritIndex(handle: Handle, request: IndexRequest): Partial<IndexRequest>;

    /** Scans the log only if it has no index to go on from. */
    surveyLog(descriptor: number, name: string, request: IndexRequest): Survey;
    /** Always scans, and throws at damage. */
    surveyFile(
      descriptor: number,
      name: string,
      request: IndexRequest,
      offset: number,
      job: Job,
    ): Promise<Survey>;
    /** Nothing if the builder keeps no checksums. */
    createCheckpoint(builder: Builder): Checkpoint | undefined;
    /** The bytes to write after the last lasting entry. `log` has the builder's data. */
    nextCheckpointEntry(
      checkpoint: Checkpoint,
      builder: Builder,
      log: number,
      lasting: boolean,
    ): ArrayBuffer;
    /** Whether it has full stripes that are not in the side file. If `waits`, it first finishes those under way. */
    hasStripesToMove(builder: Builder, waits: boolean): boolean;
    hasStripesOutside(builder: Builder): boolean;
    /** Whether this is the side file that has the builder's first stripes. */
    isStripeFile(builder: Builder, descriptor: number): boolean;
    /** `descriptor` is that of an empty file, or of the one that has the first of them. */
    moveStripesOut(builder: Builder, descriptor: number): void;
    /** Takes items until it has `bytes` or `count`. Sets `A` to their size and `B` to their count. */
    measureItems(items: Uint8Array, bytes: number, count: number): void;
  }
}
