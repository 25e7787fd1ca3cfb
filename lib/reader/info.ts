import type { ErrorCode } from '../errors';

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
  index: 'used' | 'none' | 'ignored' | 'refused';
  /** Why the index was refused. */
  refusal?: string;
  /** 0 unless the index is used. */
  stride: number;
  /** How many arrays and maps are indexed. */
  nodes: number;
  /** The names of the frame's extensions. */
  extensions: string[];
}

/** What a log's file holds. */
export interface SequenceInfo extends DocumentInfo {
  /** The complete records, or those before `damage`. */
  items: number;
  /** The bytes of an unfinished last record, which is not counted. */
  tornBytes: number;
  /** How many of the items are index frames, which joining sealed files leaves among the records. */
  strayFrames: number;
  /** What stopped the scan of a file with no usable index. `recover` can get past it. */
  damage?: { code: ErrorCode; message: string; offset: number };
}
