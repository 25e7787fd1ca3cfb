// The public API of `cborseek`.
export { decode } from './codec/decode';
export { buildIndex, encode, encodeIndexed, type BuildIndexOptions } from './codec/encode';
export type { IndexOptions } from './codec/index-options';
export type { DecodeOptions, EncodeOptions, Limits, Profile, TagHandler } from './codec/options';
export {
  decodeSequence,
  decodeStream,
  encodeStream,
  type EncodeStreamOptions,
} from './codec/streams';
export { Fixed, Keyword, Raw, Simple, Tagged, type FixedType } from './codec/values';
export { Arena, type ArenaOptions, type Resource } from './core/arena';
export type { FileKind, FileName, Source } from './files/file-name';
export type { Progress, TaskOptions } from './core/task-options';
export {
  CborseekError,
  messageNaming,
  type Advice,
  type ErrorCode,
  type ErrorPlace,
} from './core/errors';
export type { Collection, Range } from './sources/collection';
export { Cursor, type ViewOptions } from './read/cursor';
export type { CursorType } from './read/cursor-type';
export { Document } from './read/document';
export type { FollowOptions } from './sources/part';
export type { OpenOptions } from './sources/handle';
export type { CompressionInfo, DocumentInfo, SequenceInfo, StripesInfo } from './read/info';
export type { Offsets } from './read/offsets';
export { openDocument, openSequence, openShared, type SharedOptions } from './read/open';
export type { Field, FieldsOptions, FieldSurvey } from './read/fields';
export type { Records } from './read/records';
export { Sequence } from './read/sequence';
export type { Shared, SharedDataset } from './sources/shared';
export type { Step } from './read/steps';
export type { FieldSummary, ValueRange } from './read/summaries';
export type { Zipper } from './read/zipper';

export type {
  ClosedSegment,
  RetentionOptions,
  RotateOptions,
  SetAside,
  TailOptions,
  TornTail,
  WriterOptions,
} from './write/options';
export { prune, type PruneOptions } from './write/prune';
export type { PrunedSegment, PruneResult } from './write/retention';
export { seal, type SealOptions, type SealResult } from './write/seal';
export { createWriter } from './write/create';
export { createPartitions, Partitions, type PartitionOptions } from './write/partitions';
export { partitionName } from './write/partition-name';
export { Writer } from './write/writer';
export {
  createWriteStream,
  WriteStream,
  type WriteStreamOptions,
} from './adapters/stream/write-stream';

export type { AggregateSpec, GroupBy, Metric } from './query/aggregate';
export type { Identity } from './sources/identity';
export type { Bookmark, Mark, Page, PageOptions } from './query/bookmark';
export type { BisectOptions } from './query/bisect';
export { Diagnosis } from './query/diagnose';
export type { Doubt } from './query/doubts';
export type { EncodedRows } from './query/rows';
export type { Comparable } from './query/operands';
export type { Context, ContextOptions, ContextRow, EncodedContext } from './query/context';
export type { Level, ReadingOptions, RolePath } from './query/rules';
export { parseMoment } from './query/text/bounds';
export { parseDuration } from './query/text/durations';
export { parseFilter, type FilterText, type Queryable } from './query/text/parse-filter';
export { parseWhere } from './query/text/parse-where';
export { splitSearch, type SearchParts } from './query/text/split-search';
export { pageByTime, type TimePageOptions } from './query/by-time';
export { parseValue } from './query/text/values';
export { parseTime, type Time, type TimeOptions, type TimeUnit } from './query/times';
export type { Column, ColumnBatch, ColumnValues } from './query/columns/batch';
export type { ColumnOptions } from './query/columns/infer';
export type { ColumnType, Schema } from './query/columns/types';
export type { AnyQuery, Explanation, Query, Results, RowWriter } from './query/query';
export type { FieldAt, GroupRow, Row } from './query/row-types';
export type { FilterOptions, QuerySpec, Select, SortOrder } from './query/spec';
export type { FollowQueryOptions } from './query/following';
export {
  merge,
  type Merged,
  type MergedEncodedRows,
  type MergedRow,
  type MergeOptions,
  type Origin,
} from './query/merge/merge';
export type { Search } from './query/pattern/search';
export type {
  AnyWhere,
  Connectives,
  Operand,
  Operators,
  Paths,
  TypeName,
  Where,
} from './query/where-types';

export {
  Dataset,
  openDataset,
  type DatasetInfo,
  type DatasetOptions,
  type Location,
} from './read/dataset/dataset';
export type { Omission } from './logs/inputs';
export type { LogRange } from './sources/positions';

export { convertJson, type ConvertOptions } from './formats/import/convert';
export { INPUT_FORMATS, type InputFormat, type JsonOptions } from './formats/import/options';
export { startsText, textFiles } from './formats/import/text-input';
export type { FeedOptions } from './formats/import/feed';
export { importJson, type ImportJsonOptions, type ImportOptions } from './formats/import/import';
export type { ImportInput } from './formats/import/input';
export type { ImportResult } from './formats/import/pass';

export { exportRows, type ExportOptions } from './formats/export';
export { splitRows, type SplitOptions, type SplitResult } from './formats/split';
export type { SaveOptions } from './formats/save';
export { hasLostReader } from './formats/print/pipe';
export {
  Printer,
  type PrintFormat,
  type PrintLosses,
  type PrintOptions,
} from './formats/print/printer';

export type { RepairOptions } from './tools/repair/options';
export {
  recover,
  type Guess,
  type Loss,
  type RecoverOptions,
  type RecoverResult,
} from './tools/repair/recover';
export { verify, type Problem, type VerifyOptions, type VerifyResult } from './tools/repair/verify';

export { compress, decompress, type CompressResult } from './write/compress/compress';
export type {
  CompressionOptions,
  CompressOptions,
  DecompressOptions,
} from './write/compress/options';
