// Written by `node scripts/enums.mjs`. The C++ declarations describe the members.
declare namespace Native {
  /** `Type` in native/formats/cbson/elements.hpp. */
  const enum Cbson {
    Double = 0x01,
    String = 0x02,
    Document = 0x03,
    Array = 0x04,
    Binary = 0x05,
    ObjectId = 0x07,
    Boolean = 0x08,
    Date = 0x09,
    Null = 0x0a,
    Int32 = 0x10,
    Int64 = 0x12,
    Decimal = 0x13,
  }

  /** `Flag` in native/binding/call.cpp. */
  const enum Flag {
    ReplaceInvalidUtf8 = 1,
    Strict = 2,
    PreserveKeywords = 4,
  }

  /** `IndexMode` in native/read/open_options.hpp. */
  const enum IndexMode {
    Trust,
    Verify,
    Ignore,
  }

  /** `FileKind` in native/index/frame.hpp. */
  const enum Kind {
    Sequence,
    Document,
  }

  /** `Op` in native/read/tape/tape.hpp. */
  const enum Op {
    Integer,
    Float,
    Known,
    Narrow,
    Wide,
    Fresh,
    Object,
    Array,
    Simple,
    OpenObject,
    Entries,
    Bytes,
    Part,
    BigInteger,
    Tag,
    Keyword,
  }

  /** `State` in native/query/run/execution.hpp. */
  const enum QueryState {
    Ready,
    WantsParts,
    WantsPass,
    Done,
  }

  /** `Register` in native/binding/call.hpp. */
  const enum Register {
    Item,
    Offset,
    Context,
    A,
    B,
    TapeState,
    TapeBytes,
    TapeCost,
    Flags,
    MaxDepth,
    MaxItemBytes,
    MaxElements,
    MaxExpansion,
    Count,
  }

  /** `Action` in native/tools/edit/revision.hpp. */
  const enum Revising {
    Erase,
    Drop,
    Update,
  }

  /** `Side` in native/query/bisection.hpp. */
  const enum Side {
    NoValue,
    Before,
    AtOrPast,
    OutOfOrder,
  }

  /** `Spelling` in native/query/pattern.hpp. */
  const enum Spelling {
    CodeUnits = 1,
    LineEnds = 2,
    AsciiFolds = 4,
  }

  /** `Tail` in native/write/survey.hpp. */
  const enum Tail {
    None,
    Frame,
    TornFrame,
    TornItem,
    Damage,
    Uncommitted,
  }

  /** `TapeState` in native/binding/call.cpp. */
  const enum TapeState {
    Oversized = 1,
    Stale = 2,
  }

  /** `TypeBit` in native/query/filter.hpp. */
  const enum TypeBit {
    Null,
    Int,
    Long,
    Double,
    Decimal,
    Text,
    Bytes,
    Boolean,
    Date,
    Map,
    Array,
    Other,
  }

  /** `ValueType` in native/cbor/value/value_type.hpp. */
  const enum ValueType {
    Integer,
    Float,
    Text,
    Bytes,
    Array,
    Map,
    Boolean,
    Null,
    Undefined,
    Simple,
    Tag,
  }
}
