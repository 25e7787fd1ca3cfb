/** The destination of a writer's encoded records. */
export interface Sink {
  /** The position of the next record. */
  readonly length: number;
  /** How much more the current file takes. Once either is used up, `rotate` must come next. */
  readonly bytesLeft: number;
  readonly itemsLeft: number;

  /**
   * Detects changes that other programs made to the file. Call it before writing. It may run user
   * callbacks.
   */
  catchUp(): void;
  /** Hands whole items to the OS. If it throws, the next call must start with the same items. */
  write(items: Uint8Array, count: number): void;
  /** Takes back what a failed `write` left, so that other items may come next. */
  retract(): void;
  /** Goes on to the next file. Only a sink whose room runs out has this. */
  rotate?(): void;
  /** Is called after an explicit flush, since the user may block the thread next. */
  noteFlush?(): void;
  sync(): void;
  /** Syncs off the event loop. */
  syncAsync(): Promise<void>;
  /** Writes the index and syncs. Only `close` may follow. */
  seal(): void;
  /** Replaces `seal` in an atomic sink, whose records become visible only when it commits. */
  commit?(): Promise<unknown>;
  /** Closes the file without sealing it. */
  close(): void;
  /** Resolves when no background work is left. */
  idle?(): Promise<void>;
}

/** What a sink that acts on its own needs of its writer. */
export interface SinkOwner {
  /** Flushes, and rotates if the file has no room left. Reports what it cannot do. */
  wake(): void;
  /** Tells of a failure after which the sink goes on taking records. */
  report(setback: unknown): void;
}
