// The values that C-BSON has and JavaScript lacks.
import { bytesOf, flag, integerIn, invalidArgument } from '../../core/arguments';

const LARGEST_COEFFICIENT = 2n ** 96n - 1n;
const LARGEST_SCALE = 28;
const DECIMAL_TEXT = /^(-?)(\d{1,64})(?:\.(\d{1,28}))?$/;

/** .NET's `decimal`: ±coefficient / 10^scale. It keeps trailing zeros and the sign of zero. */
export class Decimal {
  /**
   * Parses text such as `'-19.90'`, and never rounds.
   *
   * @throws `ERR_INVALID_ARGUMENT` if the text is not a decimal or does not fit.
   */
  static parse(text: string): Decimal {
    const match = typeof text === 'string' ? DECIMAL_TEXT.exec(text) : null;
    if (!match)
      throw invalidArgument('a decimal', "text such as '-19.90', of at most 28 places", text);
    const [, sign, whole, fraction = ''] = match;
    return new Decimal(BigInt(whole! + fraction), fraction.length, sign === '-');
  }

  /**
   * Creates a decimal from its parts.
   *
   * @param coefficient The digits as an integer, from 0 to 2^96 - 1.
   * @param scale The number of digits after the point, from 0 to 28.
   * @param negative Whether the number has a minus sign.
   */
  constructor(
    readonly coefficient: bigint,
    readonly scale = 0,
    readonly negative = false,
  ) {
    if (typeof coefficient !== 'bigint' || coefficient < 0n || coefficient > LARGEST_COEFFICIENT)
      throw invalidArgument("a decimal's coefficient", 'a bigint from 0 to 2^96 - 1', coefficient);
    integerIn("a decimal's scale", scale, 0, LARGEST_SCALE);
    flag('negative', negative);
  }

  /** Returns the number with every digit and no exponent. */
  toString(): string {
    const digits = String(this.coefficient).padStart(this.scale + 1, '0');
    const point = digits.length - this.scale;
    const fraction = this.scale === 0 ? '' : `.${digits.slice(point)}`;
    return (this.negative ? '-' : '') + digits.slice(0, point) + fraction;
  }

  /** Returns the same text as {@link toString}. */
  toJSON(): string {
    return this.toString();
  }
}

/** BLite's 12-byte id. */
export class ObjectId {
  /** The bytes in stored order, as 24 lower-case digits. */
  readonly hex: string;

  /** Creates an id from 24 hexadecimal digits. */
  constructor(hex: string) {
    if (typeof hex !== 'string' || !/^[0-9a-f]{24}$/i.test(hex))
      throw invalidArgument('an ObjectId', '24 hexadecimal digits', hex);
    this.hex = hex.toLowerCase();
  }

  /**
   * The time at which the id was made, to the second. Unlike MongoDB, BLite stores it
   * little-endian.
   */
  get time(): Date {
    return new Date(1000 * Buffer.from(this.hex, 'hex').readUInt32LE());
  }

  /** Returns {@link hex}. */
  toString(): string {
    return this.hex;
  }

  /** Returns {@link hex}. */
  toJSON(): string {
    return this.hex;
  }
}

/** Bytes with a subtype from 0 to 255. Those of subtype 0 decode to a plain `Uint8Array`. */
export class Binary {
  /**
   * Creates a binary value.
   *
   * @param bytes The content.
   * @param subtype The subtype, from 0 to 255.
   */
  constructor(
    readonly bytes: Uint8Array,
    readonly subtype: number,
  ) {
    bytesOf('bytes', bytes);
    integerIn('subtype', subtype, 0, 255);
  }
}

/** Two doubles, stored as BLite stores a coordinate pair. By default it decodes to an array. */
export class Coordinates {
  /**
   * Creates a coordinate pair.
   *
   * @param latitude The first double.
   * @param longitude The second double.
   */
  constructor(
    readonly latitude: number,
    readonly longitude: number,
  ) {
    if (typeof latitude !== 'number') throw invalidArgument('latitude', 'a number', latitude);
    if (typeof longitude !== 'number') throw invalidArgument('longitude', 'a number', longitude);
  }
}
