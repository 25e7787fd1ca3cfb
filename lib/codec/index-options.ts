import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import type { FileKind } from '../files/file-name';
import type { OptionNames } from '../core/option-names';

/** The options that control what goes into a file's index frame. */
export interface IndexOptions {
  /**
   * The number of entries between the offsets that the index stores for every reader of the format.
   * A seek skips fewer entries than this. `0` writes no index.
   *
   * @defaultValue `16`
   */
  stride?: number | undefined;
  /**
   * The fewest entries that an array or a map must have to be indexed. The limit also applies to
   * the records of a log that has no checksums.
   *
   * @defaultValue `4`, or `1` for the segments of a rotated log
   */
  indexMin?: number | undefined;
  /**
   * Which records of a log have their own arrays and maps indexed. `'large'` covers records of 16
   * KiB or more. `'all'` covers every record, as the Clojure library boring does, and can add an
   * index node for each.
   *
   * @defaultValue `'large'`
   */
  nodes?: 'large' | 'all' | undefined;
  /**
   * Up to 64 paths to summarize, whatever space that takes. Summaries let queries skip blocks and
   * read stored columns.
   *
   * Without this option, a log of over 256 KiB still summarizes its times, ids, numbers and fields
   * with few distinct values, in up to 8% of its size. The paths listed here are added to those.
   * `[]` turns all summaries off.
   *
   * @defaultValue The choice that the file was last written with.
   */
  summarize?: readonly string[] | undefined;
  /**
   * Stores a filter of the words in each block, so that searches and patterns can skip blocks.
   * `true` covers all text, a list covers the text under those paths, and `false` drops existing
   * filters.
   *
   * @defaultValue The filters that the file already has, if any.
   */
  words?: boolean | readonly string[] | undefined;
  /**
   * Stores a checksum for every 4 KiB, which reads then check. `false` writes no checksums,
   * summaries or checkpoint, so the file has the format of the Clojure library boring.
   *
   * @defaultValue `true`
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
