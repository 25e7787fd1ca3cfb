declare namespace Native {
  type Journal = External<'Journal'>;

  /** A call that takes one also takes the limits in the registers. */
  interface EditRequest {
    /** For errors. Empty for bytes. */
    name: string;
    kind: Kind;
    offset: number;
    /** Where new keys go in a map that is sorted both this way and bytewise. */
    shorterKeysFirst: boolean;
  }

  /** It sets the field to a `value`, moves it `to` another path, or with neither removes it. */
  type FieldEdit =
    { path: string } | { path: string; value: Uint8Array } | { path: string; to: string };

  /** A call that takes one also takes the limits in the registers. */
  interface Revision {
    action: Revising;
    /** As for `createQuery`. */
    request: Uint8Array;
    edits: readonly FieldEdit[];
  }

  interface Revised {
    matched: number;
    changed: number;
  }

  interface FoldedJournal {
    native: Journal;
    patches: number;
    /** The offset after the last whole patch. */
    end: number;
    /** Whether what follows it is a frame. */
    sealed: boolean;
  }

  /** `steps` is a CBOR sequence of keys, and `patch` one array of operations. */
  interface Core {
    /** Returns the writes in order, and makes none. None, if the log must be sealed first. */
    findPoke(
      source: number | Uint8Array,
      request: EditRequest,
      steps: Uint8Array,
      value: Uint8Array,
    ): { offset: number; bytes: ArrayBuffer; syncs: boolean }[];
    patchBytes(bytes: Uint8Array, request: EditRequest, patch: Uint8Array): Uint8Array;
    isCompressed(descriptor: number): boolean;
    /** The output is plain, even if the input is compressed. */
    patchInto(
      descriptor: number,
      request: EditRequest,
      patch: Uint8Array,
      output: number,
      job: Job,
    ): Promise<void>;

    /** Stops counting at `mostChanges`. */
    rehearseRevision(
      descriptor: number,
      name: string,
      revision: Revision,
      mostChanges: number,
      job: Job,
    ): Promise<Revised>;
    /** The output is plain, even if the input is compressed. */
    reviseInto(
      descriptor: number,
      name: string,
      revision: Revision,
      output: number,
      job: Job,
    ): Promise<Revised>;

    foldJournal(descriptor: number, request: EditRequest): FoldedJournal;
    /** In memory, and wholly or not at all. */
    applyToJournal(journal: Journal, patch: Uint8Array): void;
    /** Takes back the last patch. */
    revertJournal(journal: Journal): void;
    /** The value as it now is, standing alone. */
    readJournal(journal: Journal, steps: Uint8Array): ArrayBuffer | undefined;
    closeJournal(journal: Journal): void;
    compactInto(
      descriptor: number,
      request: EditRequest,
      output: number,
      index: IndexRequest,
      job: Job,
    ): Promise<void>;
  }
}
