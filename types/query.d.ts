declare namespace Native {
  /** One run of a query. During a round on the pool, it may only be closed or given staged parts. */
  type Query = External<'Query'>;
  type Profile = External<'Profile'>;
  type Bisection = External<'Bisection'>;

  /** Whether a field has a summary, and whether the log's writer asked for it. */
  const enum Summary {
    None,
    Chosen,
    Named,
  }

  interface PartPlan {
    blocks: number;
    blocksRead: number;
    records: number;
    recordsRead: number;
    /** The paths of the stored columns that would be used. */
    columns: string[];
    /** The start, the end and whether it must be read, of each that has matches or may have. */
    stretches: Float64Array;
  }

  interface Core {
    /** lib/query/request.ts describes the bytes. */
    createQuery(request: Uint8Array, job: Job): Query;
    /**
     * Keeps records of the log or the array in the registers for a later round. `first` is added to
     * positions. Returns whether the log's length is known without a scan.
     */
    stagePart(handle: Handle, query: Query, first: number, start: number, end: number): boolean;
    /**
     * As `stagePart`, for a closed segment that the scan opens itself, by the first of its absolute
     * `names` that exists, and with the options of `sibling`.
     */
    stageSegment(
      sibling: Handle,
      query: Query,
      first: number,
      start: number,
      end: number,
      names: readonly string[],
      known: KnownFile,
    ): void;
    explainPart(handle: Handle, query: Query, first: number, start: number, end: number): PartPlan;
    takeStagedParts(query: Query): void;
    /** Sets `A` to the `QueryState`. */
    pollQuery(query: Query): void;
    /** Returns the positions of the only records that the pass needs, unless it needs all. */
    startPass(query: Query): Float64Array | undefined;
    endPass(query: Query): void;
    /** Whether the event loop can wait for the next round. */
    isQuerySmall(query: Query): boolean;
    /** Goes on until the parts run out or there are rows to give. */
    runRound(query: Query): void;
    /** `job` is that of the query. */
    startRound(query: Query, job: Job): Promise<void>;
    /** Sets `A` to the number of rows that the last round gave, and `B` to their bytes. */
    measureRows(query: Query): void;
    takeRows(
      query: Query,
      into: { bytes: Uint8Array; positions: Float64Array; ends: Float64Array },
    ): void;
    /** lib/query/request.ts describes the bytes. */
    reportOfQuery(query: Query): ArrayBuffer;
    /** Cancels any round, and lets go of the files. */
    closeQuery(query: Query): void;

    /** lib/query/profile.ts describes the bytes of the scope and of the profile. */
    createProfile(scope: Uint8Array): Profile;
    /** Adds the value at the place in the registers, as a record. */
    addToProfile(handle: Handle, profile: Profile): void;
    readProfile(profile: Profile): ArrayBuffer;

    /** Seconds since 1970, and in `A` nanoseconds. `times` is what `lowerTimes` gives. */
    readTime(text: string, times: Uint8Array): number | undefined;
    /** The number of the one unit that puts a count between 1990 and 2200. */
    likelyUnitOf(count: number): number | undefined;
    /** The name that `$level` has for a logger's name of a level. */
    levelNamed(text: string): string | undefined;
    /** `$time`, `$level` or `$message`, if a field of this name can have that role. */
    roleOfName(path: string): string | undefined;
    summaryOf(handle: Handle, path: string, rules: Uint8Array): Summary;
    /** Records up to `slack` positions apart may be in any order. */
    createBisection(
      path: string,
      target: Uint8Array,
      rules: Uint8Array,
      descending: boolean,
      slack: number,
    ): Bisection;
    /** Sets `A` to the `Side` of the record at the place in the registers. */
    probe(handle: Handle, bisection: Bisection, position: number): void;
  }
}
