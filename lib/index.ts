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
export { Cursor, type CursorType } from './reader/cursor';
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

export * from './compress';
export * from './dataset';
export * from './import';
export * from './print';
export * from './query';
export * from './repair';
export * from './writer';
