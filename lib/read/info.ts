import type { ErrorCode } from '../core/errors';

/** Describes how a file is compressed. */
export interface CompressionInfo {
  /** The size of the compressed file in bytes. */
  size: number;
  /** The number of zstd frames. */
  frames: number;
  /**
   * The decompressed size of the largest frame, in bytes. A look-up may have to decompress this
   * much.
   */
  largestFrame: number;
  /**
   * Whether the file has a seek table. Without one, opening the file has to walk through its
   * frames.
   */
  seekTable: boolean;
  /** Whether the file has a seek table and no frame larger than 4 MiB. */
  seekable: boolean;
  /**
   * Whether the file ends inside a frame, so that only the content before that point can be read.
   */
  truncated: boolean;
  /** What to do about a file that is truncated or not seekable. */
  advice?: string;
}

/** Describes the file of a document. */
export interface DocumentInfo {
  /** The path of the file. It is absent for bytes in memory. */
  file?: string;
  /** The size of the CBOR in bytes, including the index frame. */
  size: number;
  /** The offset at which the index frame starts. It equals `size` if there is no frame. */
  dataEnd: number;
  /** Whether the file ends with an index frame. */
  sealed: boolean;
  /** How many bytes of the data have checksums, in the frame or in the checkpoint of a live log. */
  summedBytes: number;
  /**
   * Whether the index is in use, is missing, was ignored on request, or was refused because it
   * failed a check.
   */
  index: 'used' | 'none' | 'ignored' | 'refused';
  /** Why the index was refused. */
  refusal?: string;
  /** The stride of the index, or 0 if no index is in use. */
  stride: number;
  /** How many arrays and maps are indexed. */
  nodes: number;
  /** The names of the frame's extensions. */
  extensions: string[];
  /**
   * How the file is compressed, if it is a zstd file. The other sizes and offsets then refer to the
   * decompressed content.
   */
  compression?: CompressionInfo;
}

/**
 * Describes a log's stripes, which hold the columns and filters that speed up queries. A path is
 * listed if any stripe covers it.
 */
export interface StripesInfo {
  /** The number of stripes. */
  count: number;
  /**
   * How many of the stripes are in a hidden file beside the log. `seal` moves them into the log.
   */
  outside: number;
  /** The number of records that the stripes cover. Queries scan the records after these. */
  records: number;
  /** The total size of the stripes in bytes. */
  bytes: number;
  /** The paths that have a stored column. */
  columns: string[];
  /** The paths that have Bloom filters of their values. */
  filters: string[];
  /** The paths that have filters of their words. */
  words: string[];
}

/** Describes the file of a log. */
export interface SequenceInfo extends DocumentInfo {
  /**
   * The number of complete records. If `damage` is set, only the records before the damage count.
   */
  items: number;
  /** The size in bytes of an unfinished last record, which `items` does not count. */
  tornBytes: number;
  /**
   * The number of bytes left by an atomic append that was killed, if its marker file is no longer
   * beside the log. Their records are not counted.
   */
  uncommittedBytes?: number;
  /**
   * The number of index frames left between records by joining sealed files. `items` omits them.
   */
  strayFrames: number;
  /** What the log's stripes cover. It is absent if the log has none. */
  stripes?: StripesInfo;
  /**
   * The error that stopped the scan of a file with no usable index. `recover` can salvage the
   * records after it.
   */
  damage?: { code: ErrorCode; message: string; offset: number };
}
