import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import type { FileKind } from '../files/files';
import type { OptionNames } from '../core/option-names';

/** What goes into an index frame. */
export interface IndexOptions {
  /** Entries between the anchors that every reader knows: a seek skips fewer than this many. 16 by default; 0 writes no index. */
  stride?: number | undefined;
  /** A container with fewer entries gets no index, nor does such a log without checksums. 4 by default. */
  indexMin?: number | undefined;
  /**
   * Which items of a log are indexed inside: by default `'large'`, those of 16 KiB or more. `'all'`
   * is boring's rule, and can cost a node for every record.
   */
  nodes?: 'large' | 'all' | undefined;
  /**
   * A log of over 256 KiB covers its times, ids, numbers and fields with few values by itself, in up
   * to 8% of its size, so that queries skip blocks and read stored columns. This names up to 64
   * more paths, which get a summary whatever it costs. `[]` covers nothing. By default a file keeps
   * its choice.
   */
  summarize?: readonly string[] | undefined;
  /**
   * Keeps a filter of the words in each block: of all text, or of that under these paths. Searches and
   * patterns then skip blocks. By default a file keeps those that it has; `false` drops them.
   */
  words?: boolean | readonly string[] | undefined;
  /**
   * Keeps a checksum of each 4 KiB, which every read checks. `true` by default. `false` gives boring's
   * bytes, with no summaries and no checkpoint.
   */
  checksums?: boolean | undefined;
}

/** @internal */
export const INDEX_OPTIONS: OptionNames<IndexOptions> = {
  stride: true,
  indexMin: true,
  nodes: true,
  summarize: true,
  words: true,
  checksums: true,
};

const LARGE_ITEM_BYTES = 16 * 1024;
/** @internal */
export const MOST_SUMMARIZED = 64;

function summarizedPaths(name: string, paths: unknown): string[] | undefined {
  if (paths === undefined) return undefined;
  const isPath = (path: unknown): path is string => typeof path === 'string' && path !== '';
  const list: unknown[] | undefined = Array.isArray(paths) ? Array.from(paths) : undefined;
  if (!list?.every(isPath))
    throw invalidArgument(name, "an array of paths, such as ['ts', 'http.status']", paths);
  if (list.length > MOST_SUMMARIZED)
    throw invalidArgument(name, `at most ${MOST_SUMMARIZED} paths`, list.length);
  return [...new Set(list)];
}

function refuseConflicts({ kind, stride, summarize, words, checksums }: Native.IndexRequest): void {
  const summarized = Boolean(summarize?.length || words?.length);
  const name = summarize?.length ? 'summarize' : 'words';
  if (summarized && kind === Native.Kind.Document)
    throw invalidArgument(
      name,
      'left out for a document, which has no records',
      summarize ?? words,
    );
  if (summarized && checksums === false)
    throw invalidArgument('checksums', `true or left out with \`${name}\``, checksums);
  if ((summarized || checksums) && stride === 0)
    throw invalidArgument('stride', '1 or more, since the index holds summaries and checksums', 0);
}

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
  const request = {
    kind: nativeKind(kind),
    stride: integerIn('stride', options.stride ?? 16, 0, 2 ** 31 - 1),
    indexMin: integerIn('indexMin', options.indexMin ?? 4, 0),
    leastNodeItem:
      oneOf('nodes', options.nodes ?? 'large', ['large', 'all']) === 'all' ? 0 : LARGE_ITEM_BYTES,
    summarize: summarizedPaths('summarize', options.summarize),
    words:
      options.words === true
        ? ['']
        : summarizedPaths('words', options.words === false ? [] : options.words),
    checksums: options.checksums === undefined ? undefined : flag('checksums', options.checksums),
  };
  refuseConflicts(request);
  return request;
}
