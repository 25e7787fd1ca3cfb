import { CborseekError } from '../core/errors';
import { toFloat16 } from './float16';
import { Major } from './wire';

/** Past this, a call into Node writes a string faster than a loop does. */
const SHORT_TEXT = 40;
const TWO_ASCII_UNITS = 0x007f_007f;
const MAX_BYTES = 2 ** 31 - 1;
const MAX_HEAD = 9;

function headSize(argument: number): number {
  return argument < 24
    ? 1
    : argument < 0x100
      ? 2
      : argument < 0x10000
        ? 3
        : argument < 2 ** 32
          ? 5
          : 9;
}

/** A growing buffer of CBOR heads, numbers and strings. */
export class Output {
  /** Replaced when it grows. */
  buffer: Buffer;
  /** The end of what has been written. Setting it back discards the rest. */
  at = 0;
  /** Compiled writers use these two. */
  view: DataView;
  capacity: number;

  constructor(private readonly usualCapacity: number) {
    this.buffer = Buffer.allocUnsafeSlow(usualCapacity);
    this.view = new DataView(this.buffer.buffer);
    this.capacity = usualCapacity;
  }

  /** What has been written, valid until the next write. */
  written(): Uint8Array {
    return this.buffer.subarray(0, this.at);
  }

  /** Starts afresh, and lets go of a buffer that grew past `keptCapacity`. */
  clear(keptCapacity = 4 * this.usualCapacity): void {
    this.at = 0;
    if (this.capacity > keptCapacity) this.resize(this.usualCapacity);
  }

  ensure(length: number): void {
    if (length > this.capacity - this.at) this.grow(length);
  }

  head(major: Major, argument: number): void {
    this.ensure(MAX_HEAD);
    if (argument < 24) this.buffer[this.at++] = major | argument;
    else this.at = this.putLongHead(this.at, major, argument);
  }

  /** A head with an argument of 1, 2, 4 or 8 bytes, which it fits. */
  wideHead(major: Major, argument: bigint, width: number): void {
    this.ensure(MAX_HEAD);
    this.buffer[this.at] = major | (24 + Math.log2(width));
    this.view.setBigUint64(this.at + 1, argument << BigInt(64 - 8 * width));
    this.at += 1 + width;
  }

  /** Fills in the one byte left at `start`, moving what follows if the head needs more. */
  patchHead(start: number, major: Major, argument: number): void {
    if (argument < 24) this.buffer[start] = major | argument;
    else this.replaceHead(start, 1, major, argument);
  }

  integer(value: number): void {
    if (value >= 0) this.head(Major.Unsigned, value);
    else this.head(Major.Negative, -1 - value);
  }

  float64(value: number): void {
    this.ensure(9);
    this.buffer[this.at] = 0xfb;
    // Engines may keep any payload in a NaN.
    if (Number.isNaN(value)) this.view.setBigUint64(this.at + 1, 0x7ff8_0000_0000_0000n);
    else this.view.setFloat64(this.at + 1, value);
    this.at += 9;
  }

  float32(value: number): void {
    this.ensure(5);
    this.buffer[this.at] = 0xfa;
    this.view.setFloat32(this.at + 1, value);
    this.at += 5;
  }

  shortestFloat(value: number): void {
    const half = toFloat16(value);
    if (half >= 0) this.wideHead(Major.Simple, BigInt(half), 2);
    else if (Math.fround(value) === value) this.float32(value);
    else this.float64(value);
  }

  /** Returns the length in UTF-8, in which a lone surrogate becomes U+FFFD. */
  text(text: string): number {
    const length = text.length;
    if (length > SHORT_TEXT) return this.anyText(text);

    this.ensure(2 + length);
    const { buffer, view } = this;
    const start = this.at;
    let at = start + (length < 24 ? 1 : 2);
    let i = 0;
    for (; i + 4 <= length; i += 4, at += 4) {
      const even = text.charCodeAt(i) | (text.charCodeAt(i + 2) << 16);
      const odd = text.charCodeAt(i + 1) | (text.charCodeAt(i + 3) << 16);
      if (((even | odd) & ~TWO_ASCII_UNITS) !== 0) return this.shortText(text);
      view.setInt32(at, even | (odd << 8), true);
    }
    for (; i < length; i++) {
      const unit = text.charCodeAt(i);
      if (unit > 0x7f) return this.shortText(text);
      buffer[at++] = unit;
    }
    if (length < 24) {
      buffer[start] = Major.Text | length;
    } else {
      buffer[start] = Major.Text | 24;
      buffer[start + 1] = length;
    }
    this.at = at;
    return length;
  }

  append(bytes: Uint8Array): void {
    this.ensure(bytes.length);
    this.buffer.set(bytes, this.at);
    this.at += bytes.length;
  }

  private shortText(text: string): number {
    this.ensure(2 + 3 * text.length);
    const buffer = this.buffer;
    const start = this.at;
    // Three bytes a unit is usual for text that is not ASCII.
    const guess = text.length < 8 ? 1 : 2;
    let at = start + guess;
    for (let i = 0; i < text.length; i++) {
      let point = text.codePointAt(i)!;
      if (point < 0x80) {
        buffer[at++] = point;
        continue;
      }
      if (point < 0x800) {
        buffer[at++] = 0xc0 | (point >> 6);
      } else {
        if (point > 0xffff) {
          i++;
          buffer[at++] = 0xf0 | (point >> 18);
          buffer[at++] = 0x80 | ((point >> 12) & 0x3f);
        } else {
          if ((point & 0xf800) === 0xd800) point = 0xfffd;
          buffer[at++] = 0xe0 | (point >> 12);
        }
        buffer[at++] = 0x80 | ((point >> 6) & 0x3f);
      }
      buffer[at++] = 0x80 | (point & 0x3f);
    }
    const length = at - start - guess;
    this.at = at;
    this.replaceHead(start, guess, Major.Text, length);
    return length;
  }

  private anyText(text: string): number {
    const room = text.length < 2 ** 20 ? 3 * text.length : Buffer.byteLength(text);
    this.ensure(MAX_HEAD + room);
    const start = this.at;
    // Right for ASCII, and for most other text.
    const guess = headSize(text.length);
    const length = this.buffer.write(text, start + guess, room);
    this.at = start + guess + length;
    this.replaceHead(start, guess, Major.Text, length);
    return length;
  }

  private replaceHead(start: number, size: number, major: Major, argument: number): void {
    const extra = headSize(argument) - size;
    if (extra !== 0) {
      this.ensure(extra);
      this.buffer.copyWithin(start + size + extra, start + size, this.at);
      this.at += extra;
    }
    if (argument < 24) this.buffer[start] = major | argument;
    else this.putLongHead(start, major, argument);
  }

  private putLongHead(at: number, major: Major, argument: number): number {
    const { buffer, view } = this;
    if (argument < 0x100) {
      buffer[at] = major | 24;
      buffer[at + 1] = argument;
      return at + 2;
    }
    if (argument < 0x10000) {
      buffer[at] = major | 25;
      view.setUint16(at + 1, argument);
      return at + 3;
    }
    if (argument < 2 ** 32) {
      buffer[at] = major | 26;
      view.setUint32(at + 1, argument);
      return at + 5;
    }
    buffer[at] = major | 27;
    view.setUint32(at + 1, argument / 2 ** 32);
    view.setUint32(at + 5, argument >>> 0);
    return at + 9;
  }

  /** Throws if this many more bytes could never fit. */
  protected requireRoom(length: number): void {
    if (this.at + length <= MAX_BYTES) return;
    throw new CborseekError(
      'ERR_LIMIT',
      'one value may encode to at most 2 GiB; write its parts as a sequence',
    );
  }

  private grow(length: number): void {
    this.requireRoom(length);
    this.resize(Math.min(Math.max(this.at + length, 2 * this.capacity), MAX_BYTES));
  }

  private resize(capacity: number): void {
    const buffer = Buffer.allocUnsafeSlow(capacity);
    this.buffer.copy(buffer, 0, 0, this.at);
    this.buffer = buffer;
    this.view = new DataView(buffer.buffer);
    this.capacity = capacity;
  }
}
