// The values that C-BSON has and JavaScript lacks.
import { bytesOf, flag, integerIn, invalidArgument } from '../../core/arguments';

const LARGEST_COEFFICIENT = 2n ** 96n - 1n;
const LARGEST_SCALE = 28;
const DECIMAL_TEXT = /^(-?)(\d{1,64})(?:\.(\d{1,28}))?$/;

/** .NET's `decimal`: ±coefficient / 10^scale. It keeps trailing zeros and the sign of zero. */
export class Decimal {
  /** Reads text such as `'-19.90'`. It never rounds: what does not fit is an error. */
  static parse(text: string): Decimal {
    const match = typeof text === 'string' ? DECIMAL_TEXT.exec(text) : null;
    if (!match)
      throw invalidArgument('a decimal', "text such as '-19.90', of at most 28 places", text);
    const [, sign, whole, fraction = ''] = match;
    return new Decimal(BigInt(whole! + fraction), fraction.length, sign === '-');
  }

  /**
   * @param coefficient From 0 to 2^96 - 1.
   * @param scale The digits after the point, from 0 to 28.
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

  /** Every digit, with no exponent. */
  toString(): string {
    const digits = String(this.coefficient).padStart(this.scale + 1, '0');
    const point = digits.length - this.scale;
    const fraction = this.scale === 0 ? '' : `.${digits.slice(point)}`;
    return (this.negative ? '-' : '') + digits.slice(0, point) + fraction;
  }

  /** As {@link toString}. */
  toJSON(): string {
    return this.toString();
  }
}

/** BLite's 12-byte id. */
export class ObjectId {
  /** The bytes in stored order, as 24 lower-case digits. */
  readonly hex: string;

  constructor(hex: string) {
    if (typeof hex !== 'string' || !/^[0-9a-f]{24}$/i.test(hex))
      throw invalidArgument('an ObjectId', '24 hexadecimal digits', hex);
    this.hex = hex.toLowerCase();
  }

  /** When it was made, to the second. Unlike MongoDB, BLite stores that little-endian. */
  get time(): Date {
    return new Date(1000 * Buffer.from(this.hex, 'hex').readUInt32LE());
  }

  /** The same as {@link hex}. */
  toString(): string {
    return this.hex;
  }

  /** The same as {@link hex}. */
  toJSON(): string {
    return this.hex;
  }
}

/** Bytes with a subtype from 0 to 255. Those of subtype 0 decode to a plain `Uint8Array`. */
export class Binary {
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
  constructor(
    readonly latitude: number,
    readonly longitude: number,
  ) {
    if (typeof latitude !== 'number') throw invalidArgument('latitude', 'a number', latitude);
    if (typeof longitude !== 'number') throw invalidArgument('longitude', 'a number', longitude);
  }
}
