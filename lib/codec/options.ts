import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import type { OptionNames } from '../core/option-names';
import { CborseekError } from '../core/errors';
import { tagNumber } from './values';
import { isStorageTag, Tag } from './wire';

/**
 * Maps a CBOR tag to a JavaScript type of your own, in place of {@link Tagged} or a built-in type.
 */
export interface TagHandler<T = unknown> {
  /** The number of the tag to handle. */
  tag: number | bigint;
  /** Converts the tag's decoded content into the value to return. */
  decode?(content: unknown): T;
  /** The class whose instances are written with this tag. It requires `encode`. */
  type?: abstract new (...args: never[]) => T;
  /** Returns the content to write inside the tag for an instance of `type`. */
  encode?(value: T): unknown;
  /**
   * Declares that the decoded value has the same keys and positions as the tag's content, so that
   * cursors may descend into the tag.
   *
   * @defaultValue `false`
   */
  keepsStructure?: boolean;
}

/** Limits on each value that is decoded, printed or copied. Exceeding one throws `ERR_LIMIT`. */
export interface Limits {
  /**
   * The deepest allowed nesting of arrays, maps and tags. It can be at most 2,048.
   *
   * @defaultValue `1024`
   */
  maxDepth?: number | undefined;
  /**
   * The largest allowed size of the encoded value, in bytes.
   *
   * @defaultValue 2 GiB
   */
  maxItemBytes?: number | undefined;
  /**
   * The most entries allowed in one array or map. It can be at most 100 million.
   *
   * @defaultValue `2 ** 26`
   */
  maxElements?: number | undefined;
  /**
   * The most bytes that expanding string references and shared keys may add to the value.
   *
   * @defaultValue 1 GiB
   */
  maxExpansion?: number | undefined;
}

/** The options that control how CBOR becomes JavaScript values. */
export interface DecodeOptions extends Limits {
  /**
   * How to read text that is not valid UTF-8. `'error'` throws `ERR_INVALID_UTF8`, and `'replace'`
   * substitutes U+FFFD for the invalid bytes.
   *
   * @defaultValue `'error'`
   */
  invalidUtf8?: 'error' | 'replace' | undefined;
  /**
   * Throws `ERR_DUPLICATE_KEY` if a map repeats a key. Otherwise the first entry for the key wins.
   *
   * @defaultValue `false`
   */
  strict?: boolean | undefined;
  /**
   * How to read Clojure keywords. `'string'` returns their names, and `'preserve'` returns
   * `Keyword` objects.
   *
   * @defaultValue `'string'`
   */
  keywords?: 'string' | 'preserve' | undefined;
  /** The handlers that decode tags into types of your own. */
  tags?: readonly TagHandler[] | undefined;
}

/**
 * A set of rules for encoding. `default` keeps keys in their given order and writes floats in 64
 * bits. `archival` sorts keys bytewise. `canonical` sorts keys bytewise and writes each float in
 * its shortest exact form. `canonical-rfc7049` is like `canonical`, but sorts shorter keys first.
 */
export type Profile = 'default' | 'archival' | 'canonical' | 'canonical-rfc7049';

/** The options that control how JavaScript values become CBOR. */
export interface EncodeOptions extends Pick<Limits, 'maxDepth'> {
  /**
   * The rules for key order and float width. Only `'default'` can be combined with `stringref`,
   * `shapes` or `shapedMaps`.
   *
   * @defaultValue `'default'`
   */
  profile?: Profile | undefined;
  /**
   * Writes repeated text as references (tags 256 and 25). It cannot be used for a log.
   *
   * @defaultValue `false`
   */
  stringref?: boolean | undefined;
  /**
   * Writes an array of objects as one list of keys followed by rows of values (tag 39649,
   * unregistered).
   *
   * @defaultValue `false`
   */
  shapes?: boolean | undefined;
  /**
   * Writes each repeated set of keys only once in an item (tag 39650, unregistered).
   *
   * @defaultValue `false`
   */
  shapedMaps?: boolean | undefined;
  /**
   * How to write a `Date`. `'epoch'` writes a number (tag 1), and `'text'` writes RFC 3339 text
   * (tag 0).
   *
   * @defaultValue `'epoch'`
   */
  dates?: 'epoch' | 'text' | undefined;
  /** The handlers that encode instances of your own classes as tags. */
  tags?: readonly TagHandler[] | undefined;
}

/** @internal */
export const LIMIT_OPTIONS: OptionNames<Limits> = {
  maxDepth: true,
  maxItemBytes: true,
  maxElements: true,
  maxExpansion: true,
};

/** @internal */
export const DECODE_OPTIONS: OptionNames<DecodeOptions> = {
  invalidUtf8: true,
  strict: true,
  keywords: true,
  tags: true,
  ...LIMIT_OPTIONS,
};

/** @internal */
export const ENCODE_OPTIONS: OptionNames<EncodeOptions> = {
  profile: true,
  stringref: true,
  shapes: true,
  shapedMaps: true,
  dates: true,
  tags: true,
  maxDepth: true,
};

const DEFAULT_DEPTH = 1024;
const DEPTH_CEILING = 2048;

/** @internal Checked decoding options. The numbers are in the order of their registers. */
export interface DecodeSettings {
  readonly flags: number;
  readonly maxDepth: number;
  readonly maxItemBytes: number;
  readonly maxElements: number;
  readonly maxExpansion: number;
  readonly decoders: ReadonlyMap<number | bigint, TagHandler> | undefined;
  readonly structuralTags: bigint[];
}

/** @internal */
export function decodeSettings(options: DecodeOptions = {}): DecodeSettings {
  const replace =
    oneOf('invalidUtf8', options.invalidUtf8 ?? 'error', ['error', 'replace']) === 'replace';
  const preserve =
    oneOf('keywords', options.keywords ?? 'string', ['string', 'preserve']) === 'preserve';
  const handlers = checkHandlers(options.tags);
  const decoders = handlers.filter((handler) => handler.decode !== undefined);
  return {
    flags:
      (replace ? Native.Flag.ReplaceInvalidUtf8 : 0) |
      (flag('strict', options.strict) ? Native.Flag.Strict : 0) |
      (preserve ? Native.Flag.PreserveKeywords : 0),
    maxDepth: maxDepthOf(options),
    maxItemBytes: integerIn('maxItemBytes', options.maxItemBytes ?? 2 ** 31, 1),
    maxElements: integerIn('maxElements', options.maxElements ?? 2 ** 26, 1, 1e8),
    maxExpansion: integerIn('maxExpansion', options.maxExpansion ?? 2 ** 30, 0),
    decoders:
      decoders.length === 0
        ? undefined
        : new Map(decoders.map((handler) => [tagNumber('a tag', handler.tag), handler])),
    structuralTags: handlers
      .filter((handler) => handler.keepsStructure)
      .map((handler) => BigInt(handler.tag)),
  };
}

/** @internal Checked encoding options. */
export interface EncodeSettings {
  readonly order: 'given' | 'bytewise' | 'length-first';
  readonly shortestFloats: boolean;
  readonly stringref: boolean;
  readonly shapes: boolean;
  readonly shapedMaps: boolean;
  readonly textDates: boolean;
  readonly maxDepth: number;
  readonly encoders: readonly Required<Pick<TagHandler, 'tag' | 'type' | 'encode'>>[];
}

const KEY_ORDERS = {
  default: 'given',
  archival: 'bytewise',
  canonical: 'bytewise',
  'canonical-rfc7049': 'length-first',
} as const;

/** @internal */
export function encodeSettings(options: EncodeOptions = {}): EncodeSettings {
  const profile = oneOf(
    'profile',
    options.profile ?? 'default',
    Object.keys(KEY_ORDERS) as Profile[],
  );
  const compact = (name: 'stringref' | 'shapes' | 'shapedMaps'): boolean => {
    const wanted = flag(name, options[name]);
    if (!wanted || profile === 'default') return wanted;
    throw new CborseekError(
      'ERR_INVALID_ARGUMENT',
      `the ${profile} profile fixes how values are written, so it cannot be used with ${name}`,
    );
  };
  return {
    order: KEY_ORDERS[profile],
    shortestFloats: profile.startsWith('canonical'),
    stringref: compact('stringref'),
    shapes: compact('shapes'),
    shapedMaps: compact('shapedMaps'),
    textDates: oneOf('dates', options.dates ?? 'epoch', ['epoch', 'text']) === 'text',
    maxDepth: maxDepthOf(options),
    encoders: checkHandlers(options.tags).filter(
      (handler) => handler.type !== undefined,
    ) as EncodeSettings['encoders'],
  };
}

/** @internal The tag handler that writes `value`, if one does. */
export function handlerOf(
  { encoders }: EncodeSettings,
  value: object,
): EncodeSettings['encoders'][number] | undefined {
  return encoders.find(({ type }) => value instanceof type);
}

/** @internal The settings for the items of a sequence, whose frame has room for one string table. */
export function sequenceSettings(options?: EncodeOptions): EncodeSettings {
  const settings = encodeSettings(options);
  if (!settings.stringref) return settings;
  throw new CborseekError(
    'ERR_INVALID_ARGUMENT',
    'stringref can be used only for documents; to store the keys of a log once, use `dictionary`',
  );
}

/** @internal */
export function maxDepthOf(options: Limits): number {
  return integerIn('maxDepth', options.maxDepth ?? DEFAULT_DEPTH, 1, DEPTH_CEILING);
}

function checkHandlers(handlers: readonly TagHandler[] = []): readonly TagHandler[] {
  const given: unknown = handlers;
  if (!Array.isArray(given)) throw invalidArgument('tags', 'an array of tag handlers', given);
  for (const handler of handlers) {
    const tag = tagNumber("a handler's tag", handler.tag);
    if (isStorageTag(tag) || tag === Tag.SelfDescribed) {
      throw invalidArgument(
        "a handler's tag",
        'a tag that is not reserved for how values are stored',
        tag,
      );
    }
    if ((typeof handler.type === 'function') !== (typeof handler.encode === 'function')) {
      throw invalidArgument(
        `the handler of tag ${tag}`,
        'given both `type` and `encode`, or neither',
        handler,
      );
    }
  }
  return handlers;
}
