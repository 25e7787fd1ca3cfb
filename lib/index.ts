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
export { Arena, type ArenaOptions, type Resource } from './common/arena';
export type { FileKind, FileName, Source } from './common/files';
export type { Progress, TaskOptions } from './common/task-options';
export { CborseekError, type ErrorCode, type ErrorPlace } from './errors';
export type { Collection } from './reader/collection';
export { Cursor, type CursorType, type ViewOptions } from './reader/cursor';
export { Document } from './reader/document';
export type { FollowOptions } from './reader/follow';
export type { OpenOptions } from './reader/handle';
export type { CompressionInfo, DocumentInfo, SequenceInfo } from './reader/info';
export type { Offsets } from './reader/offsets';
export { openDocument, openSequence, openShared, type SharedOptions } from './reader/open';
export type { Range, Records } from './reader/records';
export { Sequence } from './reader/sequence';
export type { Shared } from './reader/shared';
export type { Step } from './reader/steps';
export type { FieldSummary, ValueRange } from './reader/summaries';
export type { Zipper } from './reader/zipper';

export type {
  ClosedSegment,
  RetentionOptions,
  RotateOptions,
  SetAside,
  TailOptions,
  TornTail,
  WriterOptions,
} from './writer/options';
export { prune, type PruneOptions } from './writer/prune';
export type { PrunedSegment, PruneResult } from './writer/retention';
export { seal, type SealOptions, type SealResult } from './writer/seal';
export { createWriter, Writer } from './writer/writer';
export { createWriteStream, WriteStream, type WriteStreamOptions } from './stream/write-stream';

export type { AggregateSpec, GroupBy, Metric, SortOrder } from './query/aggregate';
export type { BisectOptions } from './query/bisect';
export type { Comparable, TimeUnit } from './query/operands';
export type { EncodedRows, Explanation, Query, Results } from './query/query';
export type { FieldAt, GroupRow, Row } from './query/row-types';
export type { QuerySpec, Select } from './query/spec';
export type { Operand, Operators, Where } from './query/where';

export {
  Dataset,
  openDataset,
  type DatasetInfo,
  type DatasetOptions,
  type Location,
} from './dataset/dataset';

export type { JsonOptions } from './import/converter';
export type { FeedOptions } from './import/feed';
export {
  importJson,
  type ImportJsonOptions,
  type ImportOptions,
  type ImportResult,
} from './import/import';
export type { ImportInput } from './import/input';

export { hasLostReader } from './print/pipe';
export { Printer, type PrintFormat, type PrintLosses, type PrintOptions } from './print/printer';

export type { RepairOptions } from './repair/options';
export {
  recover,
  type Guess,
  type Loss,
  type RecoverOptions,
  type RecoverResult,
} from './repair/recover';
export { verify, type Problem, type VerifyOptions, type VerifyResult } from './repair/verify';

export { compress, decompress, type CompressResult } from './compress/compress';
export type { CompressionOptions, CompressOptions, DecompressOptions } from './compress/options';
