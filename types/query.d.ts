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
    Type,
    Size,
    ElemMatch,
    Search,
    In,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    StartsWith,
    Contains,
    Matches,
  }

  /** native/query/pattern.hpp describes them. */
  const enum Spelling {
    CodeUnits = 1,
    LineEnds = 2,
    AsciiFolds = 4,
  }

  const enum Measure {
    Records,
    Count,
    Sum,
    Min,
    Max,
    Mean,
    Distinct,
    Quantile,
    RoughQuantile,
  }

  const enum Output {
    Records,
    Columns,
    Groups,
    Census,
  }

  /** What a census counts for a path. Up to `Repeated` it counts records, and then values. */
  const enum Sort {
    /** Every record that it has seen. */
    Record,
    Missing,
    /** A map has a key of the path twice. The example is that key. */
    Repeated,
    Null,
    Number,
    /** A float of 16 or 32 bits that looks rounded. */
    NarrowFloat,
    /** A number that looks like a time, in another unit than the query's. */
    OtherUnit,
    Text,
    QuotedNumber,
    /** A quoted number that the query can read as a time. */
    QuotedTime,
    TimeText,
    /** A time with no zone, in a query with none. */
    Zoneless,
    Bytes,
    Uuid,
    Boolean,
    Time,
    TimeMap,
    Map,
    /** Within an array. */
    Array,
    Tag,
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
    /** If asked for: seconds, or NaN, and nanoseconds for each. */
    times?: Float64Array;
  }

  const enum ColumnKind {
    Boolean,
    Signed,
    Unsigned,
    Float,
    Timestamp,
    Decimal,
    Text,
    Bytes,
    Json,
    List,
    Struct,
  }

  /** native/formats/arrow/column.hpp describes it. */
  interface ColumnType {
    readonly name: string;
    readonly kind: ColumnKind;
    readonly width: number;
    readonly scale: number;
    readonly children: readonly ColumnType[];
  }

  /** native/formats/arrow/type_sink.hpp describes them. */
  const enum Seen {
    Boolean = 1,
    Integer = 2,
    Negative = 4,
    PastSigned = 8,
    PastFloat = 16,
    Float = 32,
    Decimal = 64,
    Text = 128,
    Bytes = 256,
    Time = 512,
    Nanos = 1024,
    FarTime = 2048,
    Array = 4096,
    Map = 8192,
    Other = 16384,
  }

  /** In place of rows: what their types are, or batches of columns. */
  type Columnar = 'types' | ColumnType;

  interface PartPlan {
    blocks: number;
    blocksRead: number;
    records: number;
    recordsRead: number;
    /** The start, the end and whether it must be read, of each that has matches or may have. */
    stretches: Float64Array;
  }

  interface Core {
    /** lib/query/request.ts describes the bytes. */
    createQuery(request: Uint8Array, job: Job, columnar?: Columnar): Query;
    /** What a query of columns makes of these rows. */
    convertRows(query: Query, rows: Uint8Array, positions: Float64Array): Rows;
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
    /** The rows of a part's records at these positions, of which there is at least one. */
    pickFromPart(
      handle: Handle,
      query: Query,
      first: number,
      start: number,
      end: number,
      positions: Float64Array,
    ): Rows;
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
    /** After `finishQuery`: whether it gave nothing, since it must be given the same parts again. */
    wantsAnotherPass(query: Query): boolean;
    /** Cancels any round, and lets go of the files. */
    closeQuery(query: Query): void;

    /** Seconds since 1970, and in `A` nanoseconds. `times` is an array of what `lowerTimes` gives. */
    readTime(text: string, times: Uint8Array): number | undefined;
    /** The number of the one unit that puts a count between 1990 and 2200. */
    likelyUnitOf(count: number): number | undefined;
    isSummarized(handle: Handle, path: string): boolean;
    /** Records up to `slack` positions apart may be in any order. */
    createBisection(
      path: string,
      target: Uint8Array,
      times: Uint8Array,
      descending: boolean,
      slack: number,
    ): Bisection;
    /** Sets `A` to the `Side` of the record at the place in the registers. */
    probe(handle: Handle, bisection: Bisection, position: number): void;
  }
}
