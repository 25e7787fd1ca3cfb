import { Output } from '../../codec/output';
import { Refusal } from '../../codec/refusal';
import type { Decimal } from './values';

/** Past this, a call into Node writes a string faster than a loop does. */
const SHORT_TEXT = 48;
const FIRST_DATE = Date.parse('0001-01-01T00:00:00.000Z');
const LAST_DATE = Date.parse('9999-12-31T23:59:59.999Z');
/** .NET's NaN has its sign bit set. */
const NAN_BITS = 0xfff8_0000_0000_0000n;

/** Writes the values of C-BSON. Each call returns the type of what it wrote. */
export class ValueOutput extends Output {
  /** Adds bytes for the caller to fill in, and returns where they start. It may replace `view`. */
  protected reserve(length: number): number {
    this.ensure(length);
    return (this.at += length) - length;
  }

  protected number(value: number): Native.Cbson {
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) return this.double(value);
    return (value | 0) === value ? this.int32(value) : this.int64(BigInt(value));
  }

  protected int32(value: number): Native.Cbson {
    const at = this.reserve(4);
    this.view.setInt32(at, value, true);
    return Native.Cbson.Int32;
  }

  protected int64(value: bigint): Native.Cbson {
    if (BigInt.asIntN(64, value) !== value)
      throw new Refusal('it does not fit an int64; a Decimal holds 96 bits');
    const at = this.reserve(8);
    this.view.setBigInt64(at, value, true);
    return Native.Cbson.Int64;
  }

  protected double(value: number): Native.Cbson {
    const at = this.reserve(8);
    if (Number.isNaN(value)) this.view.setBigUint64(at, NAN_BITS, true);
    else this.view.setFloat64(at, value, true);
    return Native.Cbson.Double;
  }

  protected decimal({ coefficient, scale, negative }: Decimal): Native.Cbson {
    const at = this.reserve(16);
    this.view.setBigUint64(at, coefficient, true);
    this.view.setBigUint64(at + 8, coefficient >> 64n, true);
    this.buffer[at + 14] = scale;
    this.buffer[at + 15] = negative ? 0x80 : 0;
    return Native.Cbson.Decimal;
  }

  protected boolean(value: boolean): Native.Cbson {
    const at = this.reserve(1);
    this.buffer[at] = value ? 1 : 0;
    return Native.Cbson.Boolean;
  }

  protected date(date: Date): Native.Cbson {
    const time = date.getTime();
    if (Number.isNaN(time)) throw new Refusal('it is an invalid Date');
    if (time < FIRST_DATE || time > LAST_DATE)
      throw new Refusal('C-BSON holds only the years 1 to 9999');
    this.int64(BigInt(time));
    return Native.Cbson.Date;
  }

  protected objectId(hex: string): Native.Cbson {
    const at = this.reserve(12);
    this.buffer.write(hex, at, 12, 'hex');
    return Native.Cbson.ObjectId;
  }

  protected binary(bytes: Uint8Array, subtype: number): Native.Cbson {
    const at = this.reserve(5);
    this.view.setInt32(at, bytes.length, true);
    this.buffer[at + 4] = subtype;
    this.append(bytes);
    return Native.Cbson.Binary;
  }

  /** A lone surrogate becomes U+FFFD. */
  protected string(text: string): Native.Cbson {
    const room = text.length < 2 ** 20 ? 3 * text.length : Buffer.byteLength(text);
    this.ensure(room + 5);
    const { buffer } = this;
    const start = this.at + 4;
    const length = this.shortAscii(text, start) ? text.length : buffer.write(text, start, room);
    this.view.setInt32(this.at, length + 1, true);
    buffer[start + length] = 0;
    this.at = start + length + 1;
    return Native.Cbson.String;
  }

  private shortAscii(text: string, start: number): boolean {
    const { length } = text;
    if (length > SHORT_TEXT) return false;
    const { buffer } = this;
    for (let i = 0; i < length; i++) {
      const unit = text.charCodeAt(i);
      if (unit > 0x7f) return false;
      buffer[start + i] = unit;
    }
    return true;
  }
}
