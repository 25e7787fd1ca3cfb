import type { ErrorCode } from '../core/errors';

/** How a file is compressed. */
export interface CompressionInfo {
  /** Of the compressed file. */
  size: number;
  frames: number;
  /** The most content in one zstd frame, which is what a look-up may have to decompress. */
  largestFrame: number;
  /** Without one, opening the file walks its frames. */
  seekTable: boolean;
  /** Whether it has a seek table and no frame of over 4 MiB. */
  seekable: boolean;
  /** Whether the file ends inside a frame, so that only the content before the cut is there. */
  truncated: boolean;
  /** What to do about a file that is truncated or not seekable. */
  advice?: string;
}

/** What a document's file holds. */
export interface DocumentInfo {
  /** Absent for bytes in memory. */
  file?: string;
  /** Of the CBOR, with its frame. */
  size: number;
  /** Where the frame starts, or `size`. */
  dataEnd: number;
  /** Whether the file ends with an index frame. */
  sealed: boolean;
  /** How many bytes of the data have checksums, in the frame or in the checkpoint of a live log. */
  summedBytes: number;
  index: 'used' | 'none' | 'ignored' | 'refused';
  /** Why the index was refused. */
  refusal?: string;
  /** 0 unless the index is used. */
  stride: number;
  /** How many arrays and maps are indexed. */
  nodes: number;
  /** The names of the frame's extensions. */
  extensions: string[];
  /** Present for a zstd file, whose other sizes and offsets are those of its content. */
  compression?: CompressionInfo;
}

/** What a log's stripes cover. A path is listed if any stripe has it. */
export interface StripesInfo {
  count: number;
  /** So many of them are in the hidden file beside the log, until a `seal` moves them in. */
  outside: number;
  /** Those after this many are scanned. */
  records: number;
  bytes: number;
  /** The paths with a stored column, with Bloom filters of values, and with filters of words. */
  columns: string[];
  filters: string[];
  words: string[];
}

/** What a log's file holds. */
export interface SequenceInfo extends DocumentInfo {
  /** The complete records, or those before `damage`. */
  items: number;
  /** The bytes of an unfinished last record, which is not counted. */
  tornBytes: number;
  /** The bytes of a killed atomic append whose marker is not beside the file. They are not counted. */
  uncommittedBytes?: number;
  /** How many of the items are index frames, which joining sealed files leaves among the records. */
  strayFrames: number;
  /** Absent if it has none. */
  stripes?: StripesInfo;
  /** What stopped the scan of a file with no usable index. `recover` can get past it. */
  damage?: { code: ErrorCode; message: string; offset: number };
}
