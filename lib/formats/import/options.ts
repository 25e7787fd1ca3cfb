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

/** How {@link importJson} and {@link convertJson} read their input. */
export interface JsonOptions {
  /**
   * The input's format. With `'json'`, each value is a record, but a lone array's elements are the
   * records. With `'ndjson'`, each line is a record, even a lone array, and no value spans lines.
   *
   * `'docker'` and `'cri'` are the logs of container runtimes, `'combined'` is a web server's
   * access log, `'otlp'` is OpenTelemetry's JSON, and `'cbor'` is another producer's CBOR sequence.
   *
   * @defaultValue `'json'`. Input in one of the other formats is refused with an error that names
   * the format.
   */
  from?: InputFormat | undefined;
  /** Reads lines by a pattern in RE2's syntax, whose named groups become the fields. */
  parse?: string | undefined;
  /**
   * The zone of timestamps that have no year, as in syslog.
   *
   * @defaultValue The machine's zone.
   */
  timeZone?: string | undefined;
  /** The path of the arrays whose elements are the records, in each top-level value. */
  items?: string | undefined;
  /**
   * Stores the input as a document instead of a log. The input must be a single value.
   *
   * @defaultValue `false`
   */
  document?: boolean | undefined;
  /**
   * Skips and counts a bad line instead of throwing.
   *
   * @defaultValue `false`
   */
  skipInvalid?: boolean | undefined;
  /**
   * Stores a bad line as the record `{ text }`. It takes precedence over `skipInvalid`.
   *
   * @defaultValue `false`
   */
  keepText?: boolean | undefined;
  /**
   * Adds the `time` of arrival to each line that is kept as text.
   *
   * @defaultValue `true` for a pipe, and otherwise `false`.
   */
  arrivalTimes?: boolean | undefined;
  /**
   * Skips and counts an unfinished last JSON value, as in a file that is still being written.
   *
   * @defaultValue `false`
   */
  skipUnfinished?: boolean | undefined;
  /**
   * The maximum nesting of arrays and objects in a record, up to 2,048.
   *
   * @defaultValue 1,024
   */
  maxDepth?: number | undefined;
  /**
   * The maximum bytes of text in a record or a document.
   *
   * @defaultValue 16 MiB for a line-based format, 64 MiB for `'otlp'`, and otherwise 512 MiB.
   */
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
