declare namespace Native {
  /** One run of a query. During a round on the pool, it may only be closed or given staged parts. */
  type Query = External<'Query'>;
  type Bisection = External<'Bisection'>;

  /** The nodes of a filter. native/query/filter.hpp describes them. */
  const enum Operator {
    And,
    Or,
    Not,
    Exists,
    Same,
    In,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    StartsWith,
    Contains,
  }

  const enum Measure {
    Records,
    Count,
    Sum,
    Min,
    Max,
    Mean,
    Quantile,
  }

  const enum Output {
    Records,
    Columns,
    Groups,
  }

  const enum QueryState {
    Reading,
    PartsDone,
    Satisfied,
  }

  const enum Side {
    NoValue,
    Before,
    AtOrPast,
    OutOfOrder,
  }

  /** At least one row. */
  interface Rows {
    bytes: Uint8Array;
    positions: Float64Array;
    ends: Float64Array;
  }

  interface PartPlan {
    blocks: number;
    blocksRead: number;
    records: number;
    recordsRead: number;
  }

  interface Core {
    /** lib/query/request.ts describes the bytes. */
    createQuery(request: Uint8Array, job: Job): Query;
    /**
     * Keeps records of the log or the array in the registers for a later round. `first` is added to
     * positions. Returns whether the log's length is known without a scan.
     */
    stagePart(handle: Handle, query: Query, first: number, start: number, end: number): boolean;
    explainPart(handle: Handle, query: Query, first: number, start: number, end: number): PartPlan;
    takeStagedParts(query: Query): void;
    /** Whether the event loop can wait for all the parts that it has taken. */
    isQuerySmall(query: Query): boolean;
    /** Reads on, until the parts run out or there are rows to give. */
    runRound(query: Query): Rows | undefined;
    startRound(query: Query): Promise<Rows | undefined>;
    /** Sets `A` to the `QueryState`, and `B` to the number of rows that `finishQuery` will sort. */
    pollQuery(query: Query): void;
    /** The rows that come only after the last part. */
    finishQuery(query: Query): Rows | undefined;
    finishQuery(query: Query, job: Job): Promise<Rows | undefined>;
    /** Cancels any round, and lets go of the files. */
    closeQuery(query: Query): void;

    /** `targets` is a CBOR array of the forms that the value may be stored in. */
    createBisection(path: string, targets: Uint8Array, descending: boolean): Bisection;
    /** Sets `A` to the `Side` of the record at the place in the registers. */
    probe(handle: Handle, bisection: Bisection, position: number): void;
  }
}
