// The values that CBOR has and JavaScript lacks.
import { bytesOf, integerIn, invalidArgument } from '../core/arguments';
import { core } from '../core/addon';

/** @internal */
export const MAX_UINT64 = 2n ** 64n - 1n;

/** @internal A tag number as decoding gives it: a `number` where that is safe. */
export function tagNumber(name: string, tag: unknown): number | bigint {
  if (typeof tag !== 'bigint') return integerIn(name, tag, 0);
  if (tag < 0n || tag > MAX_UINT64)
    throw invalidArgument(name, 'an integer from 0 to 2^64 - 1', tag);
  return tag <= Number.MAX_SAFE_INTEGER ? Number(tag) : tag;
}

/** A tagged value whose tag has no other JavaScript form. Encoding writes it back unchanged. */
export class Tagged<T = unknown> {
  /** The tag's number. It is a `bigint` only if it is too large to be a safe integer. */
  readonly tag: number | bigint;

  /** Wraps `value` in a tag, whose number must be from 0 to 2^64 - 1. */
  constructor(
    tag: number | bigint,
    /** The content of the tag. */
    readonly value: T,
  ) {
    this.tag = tagNumber('a tag', tag);
  }
}

/** A CBOR simple value other than `false`, `true`, `null` and `undefined`. */
export class Simple {
  /**
   * Creates a simple value.
   *
   * @param value The number of the simple value, from 0 to 19 or from 32 to 255.
   */
  constructor(readonly value: number) {
    if (integerIn('a simple value', value, 0, 255) >= 20 && value < 32) {
      throw invalidArgument('a simple value', 'from 0 to 19 or from 32 to 255', value);
    }
  }
}

const keywords = new Map<string, WeakRef<Keyword>>();
const collected = new FinalizationRegistry<string>((name) => {
  if (keywords.get(name)?.deref() === undefined) keywords.delete(name);
});

/**
 * A Clojure keyword (tag 39). Keywords with the same name are the same object, so they work as
 * `Map` keys.
 */
export class Keyword {
  /**
   * Returns the keyword that has this name.
   *
   * @param name The name without its colon, such as `'id'` or `'user/name'`.
   */
  constructor(readonly name: string) {
    if (typeof name !== 'string') throw invalidArgument("a keyword's name", 'a string', name);
    const known = keywords.get(name)?.deref();
    if (known) return known;
    keywords.set(name, new WeakRef(this));
    collected.register(this, name);
  }

  /** Returns the name with a leading colon, as Clojure prints it. */
  toString(): string {
    return `:${this.name}`;
  }
}

/** @internal The method by which a value offers its own encoding, which stands alone. */
export const ENCODED = Symbol('encoded');

/** An item that is already encoded. The encoder copies it to the output without decoding it. */
export class Raw {
  /** A copy of the item, with any string references and shapes expanded. */
  readonly bytes: Uint8Array;

  /**
   * Checks and copies an encoded item, in time linear in its size.
   *
   * @throws {@link CborseekError} unless the bytes are exactly one well-formed item.
   */
  constructor(bytes: Uint8Array) {
    // Most bytes stand alone already, and JavaScript copies them several times as fast.
    this.bytes = new Uint8Array(core.standAlone(bytesOf('bytes', bytes)) ?? bytes);
  }

  /** @internal */
  [ENCODED](): Uint8Array {
    return this.bytes;
  }
}

/** @internal The width of each type in bytes, not counting the initial byte. */
export const FIXED_WIDTHS = {
  uint8: 1,
  uint16: 2,
  uint32: 4,
  uint64: 8,
  int8: 1,
  int16: 2,
  int32: 4,
  int64: 8,
  float32: 4,
  float64: 8,
} as const;

/** The widths that a {@link Fixed} can reserve. */
export type FixedType = `${'uint' | 'int'}${8 | 16 | 32 | 64}` | 'float32' | 'float64';

/**
 * A number that is encoded at a fixed width, so that `poke` can later overwrite it with a larger
 * one.
 */
export class Fixed {
  /**
   * Creates a number of a fixed width.
   *
   * @throws `ERR_INVALID_ARGUMENT` if `type` cannot hold `value` exactly.
   */
  constructor(
    /** The number to write. */
    readonly value: number | bigint,
    /** The type and width to write the number with. */
    readonly type: FixedType,
  ) {
    if (!Object.hasOwn(FIXED_WIDTHS, type)) {
      throw invalidArgument('type', `one of ${Object.keys(FIXED_WIDTHS).join(', ')}`, type);
    }
    if (!fits(value, type))
      throw invalidArgument('value', `a number that ${type} holds exactly`, value);
  }
}

function fits(value: unknown, type: FixedType): boolean {
  if (type.startsWith('float')) {
    return (
      typeof value === 'number' && (type === 'float64' || Object.is(Math.fround(value), value))
    );
  }
  if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return false;
  const integer = BigInt(value as number | bigint);
  const bits = 8 * FIXED_WIDTHS[type];
  return (
    integer ===
    (type.startsWith('uint') ? BigInt.asUintN(bits, integer) : BigInt.asIntN(bits, integer))
  );
}
