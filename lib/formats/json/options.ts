import { decodeSettings } from '../../codec/options';
import { flag, invalidArgument } from '../../core/arguments';
import type { OptionNames } from '../../core/option-names';

/** @internal A number can take over twice the room in CBOR, and one encoded value is at most 2 GiB. */
export const DEFAULT_ITEM_BYTES = 512 * 2 ** 20;

/** The values of the option `from`. */
export const INPUT_FORMATS = [
  'json',
  'ndjson',
  'docker',
  'cri',
  'logfmt',
  'combined',
  'syslog',
  'otlp',
  'cbor',
] as const;

/** A format that {@link importJson} and {@link convertJson} read. */
export type InputFormat = (typeof INPUT_FORMATS)[number];

/** How the input is read. */
export interface JsonOptions {
  /**
   * The input's format. `'json'` takes the elements of an array that is the only value, and otherwise
   * each value. With `'ndjson'` every line is a record, even a lone array, and no value spans lines.
   * `'docker'` and `'cri'` are the logs of container runtimes, `'combined'` is a web server's access log,
   * `'otlp'` is OpenTelemetry's JSON, and `'cbor'` is another producer's CBOR sequence. By default the
   * input is read as `'json'`, and one of the other formats is refused by its name.
   */
  from?: InputFormat | undefined;
  /** Reads lines by a pattern in RE2's syntax, whose named groups become the fields. */
  parse?: string | undefined;
  /** The zone of a time that has no year, as in syslog. The default is the machine's. */
  timeZone?: string | undefined;
  /** The path of the arrays whose elements are the records, in each top-level value. */
  items?: string | undefined;
  /** Stores the input, which must be one value, as a document in place of a log. */
  document?: boolean | undefined;
  /** Goes on after a bad line, and counts it. */
  skipInvalid?: boolean | undefined;
  /** Stores a bad line in its place, as the record `{ text }`. It prevails over `skipInvalid`. */
  keepText?: boolean | undefined;
  /** Whether a line that is kept as text gets the `time` of its arrival. The default is `true` for a pipe. */
  arrivalTimes?: boolean | undefined;
  /** Skips and counts a last JSON value that is unfinished, as it is in a file that is being written. */
  skipUnfinished?: boolean | undefined;
  /** Levels of arrays and objects in a record. 1,024 by default, and at most 2,048. */
  maxDepth?: number | undefined;
  /** Bytes of text in a record or a document. The default is 16 MiB for a format of lines, 64 MiB for `'otlp'`, and otherwise 512 MiB. */
  maxItemBytes?: number | undefined;
}

/** @internal */
export const JSON_OPTIONS: OptionNames<JsonOptions> = {
  from: true,
  parse: true,
  timeZone: true,
  items: true,
  document: true,
  skipInvalid: true,
  keepText: true,
  arrivalTimes: true,
  skipUnfinished: true,
  maxDepth: true,
  maxItemBytes: true,
};

/** @internal What every converter of the core is told. */
export interface LineRules {
  badLines: 'refuse' | 'skip' | 'keep';
  /** Whether a line that is kept as text gets the present time. */
  isLive: boolean;
  maxDepth: number;
  maxItemBytes: number;
}

/** @internal */
export function lineRulesOf(
  options: JsonOptions,
  isPipe = false,
  defaultBytes = DEFAULT_ITEM_BYTES,
): LineRules {
  const { maxDepth, maxItemBytes } = decodeSettings({
    maxDepth: options.maxDepth,
    maxItemBytes: options.maxItemBytes ?? defaultBytes,
  });
  const skips = flag('skipInvalid', options.skipInvalid);
  const badLines = flag('keepText', options.keepText) ? 'keep' : skips ? 'skip' : 'refuse';
  const isLive = flag('arrivalTimes', options.arrivalTimes ?? isPipe);
  return { badLines, isLive, maxDepth, maxItemBytes };
}

/** @internal It also takes jq's spelling, as in `.pages[].rows`. */
export function itemsPathOf({ items }: JsonOptions): string | undefined {
  if (items !== undefined && typeof items !== 'string')
    throw invalidArgument('items', "a path such as '/features'", items);
  return items?.startsWith('/') ? items : items?.replaceAll('[]', '').replace(/^\.+/, '');
}
