declare namespace Native {
  /** One run of a query. While a step is on the thread pool, it may only be closed. */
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
    PartDone,
    LimitReached,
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
    createQuery(request: Uint8Array): Query;
    /** Moves on to records of the log or the array in the registers. `first` is added to positions. */
    startQueryPart(handle: Handle, query: Query, first: number, start: number, end: number): void;
    /** Whether the event loop can wait for all the steps of this part. */
    isQueryPartSmall(query: Query): boolean;
    /** Reads on in a part that is not done. An aggregate reads all of it, and gives no rows. */
    stepQuery(query: Query): Rows | undefined;
    stepQuery(query: Query, job: Job): Promise<Rows | undefined>;
    /** Sets `A` to the `QueryState`, and `B` to the number of groups. */
    pollQuery(query: Query): void;
    groupRows(query: Query): Rows | undefined;
    groupRows(query: Query, job: Job): Promise<Rows | undefined>;
    explainQueryPart(query: Query): PartPlan;
    /** Cancels any step, and lets go of the file. */
    closeQuery(query: Query): void;

    /** `targets` is a CBOR array of the forms that the value may be stored in. */
    createBisection(path: string, targets: Uint8Array, descending: boolean): Bisection;
    /** Sets `A` to the `Side` of the record at the place in the registers. */
    probe(handle: Handle, bisection: Bisection, position: number): void;
  }
}
