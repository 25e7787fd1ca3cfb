import { flag, integerIn, invalidArgument, oneOf } from '../core/arguments';
import type { OptionNames } from '../core/option-names';
import { CborseekError } from '../core/errors';
import { tagNumber } from './values';
import { isStorageTag, Tag } from './wire';

/** Gives a tag a JavaScript form of your own, in place of `Tagged` or of a built-in one. */
export interface TagHandler<T = unknown> {
  tag: number | bigint;
  /** Turns the tag's decoded content into a value. */
  decode?(content: unknown): T;
  /** Instances of this class are written as the tag around what `encode` returns. */
  type?: abstract new (...args: never[]) => T;
  encode?(value: T): unknown;
  /** The value has the keys and positions of the content, so cursors may descend into it. */
  keepsStructure?: boolean;
}

/** Bounds on one value that is decoded, printed or copied. Input past one is `ERR_LIMIT`. */
export interface Limits {
  /** Levels of arrays, maps and tags. 1,024 by default, and at most 2,048. */
  maxDepth?: number | undefined;
  /** Encoded bytes. 2 GiB by default. */
  maxItemBytes?: number | undefined;
  /** Entries of one array or map. 2^26 by default, and at most 10^8. */
  maxElements?: number | undefined;
  /** Bytes that string references and shared keys add. 1 GiB by default. */
  maxExpansion?: number | undefined;
}

/** How CBOR becomes JavaScript values. */
export interface DecodeOptions extends Limits {
  /** `'replace'` reads invalid UTF-8 as U+FFFD. */
  invalidUtf8?: 'error' | 'replace' | undefined;
  /** Refuses duplicate keys, of which the first otherwise wins. */
  strict?: boolean | undefined;
  /** `'preserve'` gives `Keyword` objects in place of their names. */
  keywords?: 'string' | 'preserve' | undefined;
  tags?: readonly TagHandler[] | undefined;
}

/**
 * `default` keeps the order of keys and writes floats at 64 bits. `archival` sorts keys bytewise.
 * `canonical` also writes the shortest floats, and `canonical-rfc7049` sorts shorter keys first.
 */
export type Profile = 'default' | 'archival' | 'canonical' | 'canonical-rfc7049';

/** How JavaScript values become CBOR. */
export interface EncodeOptions extends Pick<Limits, 'maxDepth'> {
  profile?: Profile | undefined;
  /** Writes repeated text as references (tags 256 and 25). Not for sequences. */
  stringref?: boolean | undefined;
  /** Writes an array of objects as keys and rows (tag 39649, unregistered). */
  shapes?: boolean | undefined;
  /** Writes each repeated set of keys once in an item (tag 39650, unregistered). */
  shapedMaps?: boolean | undefined;
  /** A `Date` is tag 1 by default, and tag 0 with `'text'`. */
  dates?: 'epoch' | 'text' | undefined;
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
      `the ${profile} profile fixes how values are written, so it rules out ${name}`,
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
    'stringref is for documents; `dictionary` stores the keys of a log once',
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
      throw invalidArgument("a handler's tag", 'one that is not invisible to readers', tag);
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
