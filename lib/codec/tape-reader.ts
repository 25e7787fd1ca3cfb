// Builds JavaScript values from the tape that the core writes. `Native.Op` describes its words.
import { typedIfOverflow } from '../core/errors';
import { register, registers, tapeBuffer } from '../core/addon';
import { KeySet } from './key-set';
import type { DecodeSettings } from './options';
import { decodeTag } from './tags';
import { Keyword, Simple } from './values';
import { SimpleValue } from './wire';

/** V8 makes a longer preallocated array a hash table. */
const MAX_PREALLOCATED = 2 ** 24;
const NO_PARTS: readonly never[] = [];

/** What a tape is read with: how to decode, and the file to name in an error. */
export interface TapeContext {
  readonly settings: DecodeSettings;
  readonly file?: string | undefined;
}

class TapeReader {
  private context!: TapeContext;
  private readonly words: Int32Array;
  private readonly doubles: Float64Array;
  private at = 0;
  private parts: readonly (string | ArrayBuffer)[] = NO_PARTS;
  private nextPart = 0;
  private narrow = '';
  private narrowAt = 0;
  private wide = '';
  private wideAt = 0;

  constructor(private readonly buffer: ArrayBuffer) {
    this.words = new Int32Array(buffer, 0, buffer.byteLength >>> 2);
    this.doubles = new Float64Array(buffer, 0, buffer.byteLength >>> 3);
  }

  read(parts: Native.Parts, context: TapeContext): unknown {
    this.context = context;
    this.at = this.narrowAt = 0;
    if (typeof parts === 'object') {
      this.parts = parts;
      this.nextPart = this.wideAt = 0;
      this.narrow = this.wide = '';
    } else {
      this.narrow = parts ?? '';
    }
    try {
      return this.value();
    } catch (error) {
      throw typedIfOverflow(error);
    } finally {
      this.parts = NO_PARTS;
    }
  }

  /** Small enough for V8 to inline into each compiled constructor. */
  value(): unknown {
    const word = this.words[this.at++]!;
    const op: Native.Op = word & Native.Word.OpMask;
    if (op === Native.Op.Narrow) {
      const start = this.narrowAt;
      const end = start + (word >>> Native.Word.OpBits);
      if (end > this.narrow.length) return this.narrowFromNextPart(end - start);
      this.narrowAt = end;
      return this.narrow.slice(start, end);
    }
    if (op === Native.Op.Integer) return word >> Native.Word.OpBits;
    return op === Native.Op.Float ? this.float() : this.composite(op, word >>> Native.Word.OpBits);
  }

  private float(): number {
    const index = (this.at + 1) >> 1;
    this.at = 2 * index + 2;
    return this.doubles[index]!;
  }

  private composite(op: Native.Op, operand: number): unknown {
    switch (op) {
      case Native.Op.Object:
        this.at++;
        return KeySet.get(operand).build(this);
      case Native.Op.Array:
        return this.array(operand);
      case Native.Op.Simple:
        return simple(operand);
      case Native.Op.Wide:
        return this.wideText(operand);
      case Native.Op.OpenObject:
        return this.openObject(KeySet.get(operand));
      case Native.Op.Entries:
      case Native.Op.Map:
        return this.entries(KeySet.get(operand), op === Native.Op.Map);
      case Native.Op.Bytes:
        return this.bytes();
      case Native.Op.Part:
        return this.wholePart();
      case Native.Op.BigInteger:
        return this.bigInteger(operand === 1);
      case Native.Op.Keyword:
        return new Keyword(this.value() as string);
      default:
        return this.tagged();
    }
  }

  private narrowFromNextPart(length: number): string {
    this.narrow = this.parts[this.nextPart++] as string;
    this.narrowAt = length;
    return this.narrow.slice(0, length);
  }

  private wideText(length: number): string {
    if (this.wideAt + length > this.wide.length) {
      this.wide = this.parts[this.nextPart++] as string;
      this.wideAt = 0;
    }
    return this.wide.slice(this.wideAt, (this.wideAt += length));
  }

  private wholePart(): string | Uint8Array {
    const part = this.parts[this.nextPart++]!;
    return typeof part === 'string' ? part : new Uint8Array(part);
  }

  private bytes(): Uint8Array {
    const length = this.words[this.at++]!;
    const bytes = new Uint8Array(this.buffer, 4 * this.at, length).slice();
    this.at += (length + 3) >>> 2;
    return bytes;
  }

  private bigInteger(negative: boolean): bigint {
    const high = this.words[this.at++]! >>> 0;
    const magnitude = (BigInt(high) << 32n) | BigInt(this.words[this.at++]! >>> 0);
    return negative ? -1n - magnitude : magnitude;
  }

  private array(length: number): unknown[] {
    // Points and pairs come by the million, and a literal is the cheapest array to make.
    if (length === 2) return [this.value(), this.value()];
    const array: unknown[] = length <= MAX_PREALLOCATED ? new Array<unknown>(length) : [];
    for (let i = 0; i < length; i++) array[i] = this.value();
    return array;
  }

  private openObject(known: KeySet): Record<string, unknown> {
    const spelled = this.words[this.at++]!;
    const object = known.build(this);
    for (let i = 0; i < spelled; i++) setIfAbsent(object, this.value() as string, this.value());
    return object;
  }

  /** A map with keywords or with keys that are not text, whose form depends on all of its keys. */
  private entries(known: KeySet, alwaysMap: boolean): unknown {
    const spelled = this.words[this.at++]!;
    const keys: unknown[] = known.names.map((name, i) =>
      known.keywords[i] ? new Keyword(name) : name,
    );
    const values = keys.map(() => this.value());
    for (let i = 0; i < spelled; i++) {
      keys.push(this.value());
      values.push(this.value());
    }

    const preserve = (this.context.settings.flags & Native.Flag.PreserveKeywords) !== 0;
    const names = preserve ? keys : namesUnlessColliding(keys);
    if (!alwaysMap && names.every((name) => typeof name === 'string')) {
      const object = {};
      names.forEach((name, i) => setIfAbsent(object, name, values[i]));
      return object;
    }
    const map = new Map<unknown, unknown>();
    names.forEach((name, i) => map.has(name) || map.set(name, values[i]));
    return map;
  }

  private tagged(): unknown {
    const tag = this.value() as number | bigint;
    const offset = this.value() as number;
    const content = this.value();
    const handler = this.context.settings.decoders?.get(tag);
    return handler?.decode
      ? handler.decode(content)
      : decodeTag(tag, content, { file: this.context.file, offset });
  }
}

function simple(value: SimpleValue): unknown {
  if (value === SimpleValue.Null) return null;
  if (value === SimpleValue.True || value === SimpleValue.False) return value === SimpleValue.True;
  return value === SimpleValue.Undefined ? undefined : new Simple(value);
}

function setIfAbsent(object: Record<string, unknown>, key: string, value: unknown): void {
  if (!(key in object)) object[key] = value;
  // An inherited name, of which `__proto__` would run a setter.
  else if (!Object.hasOwn(object, key)) {
    Object.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

function namesUnlessColliding(keys: unknown[]): unknown[] {
  if (!keys.some((key) => key instanceof Keyword)) return keys;
  const present = new Set(keys);
  if (keys.some((key) => key instanceof Keyword && present.has(key.name))) return keys;
  return keys.map((key) => (key instanceof Keyword ? key.name : key));
}

const sharedReader = new TapeReader(tapeBuffer);
/** How many tapes are waiting on a tag handler, which may itself decode. */
let suspended = 0;

/** Builds the value whose tape the last call into the core wrote. */
export function readTape(parts: Native.Parts, context: TapeContext): unknown {
  const state = register(Native.Register.TapeState);
  if (state === 0 && context.settings.decoders === undefined)
    return sharedReader.read(parts, context);

  const oversized = (state & Native.TapeState.Oversized) !== 0;
  const words = oversized ? ((parts as ArrayBuffer[]).pop() as ArrayBuffer) : copyOfWords();
  suspended++;
  try {
    return new TapeReader(words).read(parts, context);
  } finally {
    if (--suspended === 0 && state & Native.TapeState.KeySetsFull) KeySet.forgetAll();
  }
}

function copyOfWords(): ArrayBuffer {
  return tapeBuffer.slice(0, register(Native.Register.TapeBytes));
}

/** Puts the settings where the next call into the core looks for them. */
export function loadSettings(settings: DecodeSettings): void {
  registers[Native.Register.Flags] = settings.flags;
  registers[Native.Register.MaxDepth] = settings.maxDepth;
  registers[Native.Register.MaxItemBytes] = settings.maxItemBytes;
  registers[Native.Register.MaxElements] = settings.maxElements;
  registers[Native.Register.MaxExpansion] = settings.maxExpansion;
}
