import { integerIn, oneOf } from '../common/arguments';
import type { FileKind } from '../common/files';

export interface IndexOptions {
  /** Entries between anchors: a seek skips fewer than this many. 16 by default; 0 writes no index. */
  stride?: number;
  /** A log or a container with fewer entries gets no index. 4 by default. */
  indexMin?: number;
  /**
   * Which items of a log are indexed inside: by default `'large'`, those of 16 KiB or more. `'all'`
   * is boring's rule, and can cost a node for every record.
   */
  nodes?: 'large' | 'all';
}

const LARGE_ITEM_BYTES = 16 * 1024;

/** @internal */
export function nativeKind(kind: FileKind = 'sequence'): Native.Kind {
  return oneOf('kind', kind, ['sequence', 'document']) === 'document'
    ? Native.Kind.Document
    : Native.Kind.Sequence;
}

/** @internal */
export function indexRequest(
  kind: FileKind | undefined,
  options: IndexOptions = {},
): Native.IndexRequest {
  return {
    kind: nativeKind(kind),
    stride: integerIn('stride', options.stride ?? 16, 0, 2 ** 31 - 1),
    indexMin: integerIn('indexMin', options.indexMin ?? 4, 0),
    leastNodeItem:
      oneOf('nodes', options.nodes ?? 'large', ['large', 'all']) === 'all' ? 0 : LARGE_ITEM_BYTES,
  };
}
