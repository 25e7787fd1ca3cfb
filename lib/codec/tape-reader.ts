// Builds JavaScript values from the tape that the core writes. `Native.Op` describes its words.
import { typedIfOverflow } from '../core/errors';
import { register, registers, tapeBuffer } from '../core/addon';
import { describeText, forgetNumbering, KeySet, knownTexts, type Tape } from './key-set';
import type { DecodeSettings } from './options';
import { decodeTag } from './tags';
import { Keyword, Simple } from './values';
import { SimpleValue } from './wire';

/** V8 makes a longer preallocated array a hash table. */
const MAX_PREALLOCATED = 2 ** 24;

/**
 * As a literal. Once many arrays of a literal or of `new Array` have lived long, V8 makes all its later
 * ones in the old generation, where they keep their elements alive too.
 */
function listOf(...elements: unknown[]): unknown[] {
  return elements;
}

/** What a tape is read with: how to decode, and the file to name in an error. */
export interface TapeContext {
  readonly settings: DecodeSettings;
  readonly file?: string | undefined;
}

class TapeReader implements Tape {
  readonly words: Int32Array;
  readonly doubles: Float64Array;
  narrow = '';
  private wide = '';
  private context!: TapeContext;
  private parts: Native.Parts;
  private nextPart = 0;

  constructor(private readonly buffer: ArrayBuffer) {
    this.words = new Int32Array(buffer, 0, buffer.byteLength >>> 2);
    this.doubles = new Float64Array(buffer, 0, buffer.byteLength >>> 3);
  }

  read(parts: Native.Parts, context: TapeContext): unknown {
    this.context = context;
    this.parts = parts;
    this.nextPart = 0;
    try {
      return this.value(this.words[0]!);
    } catch (error) {
      throw typedIfOverflow(error);
    } finally {
      this.parts = undefined;
    }
  }

  value(word: number): unknown {
    const op: Native.Op = word & Native.Word.OpMask;
    const operand = word >>> Native.Word.OpBits;
    if (op === Native.Op.Known) return knownTexts[operand] ?? describeText(operand);
    if (op === Native.Op.Integer) return word >> Native.Word.OpBits;
    if (op === Native.Op.Float) return this.doubles[operand];
    if (op !== Native.Op.Narrow) return this.other(op, operand);
    return this.narrow.slice(word >>> Native.Word.StartShift, operand & Native.Word.EndMask);
  }

  array(body: number): unknown[] {
    const { words } = this;
    const length = words[body]!;
    // Points and pairs come by the million.
    if (length === 0) return listOf();
    if (length === 1) return listOf(this.value(words[body + 1]!));
    if (length === 2) return listOf(this.value(words[body + 1]!), this.value(words[body + 2]!));
    const array: unknown[] = length <= MAX_PREALLOCATED ? Array<unknown>(length) : [];
    for (let i = 0; i < length; i++) array[i] = this.value(words[body + 1 + i]!);
    return array;
  }

  private other(op: Native.Op, operand: number): unknown {
    const { words } = this;
    switch (op) {
      case Native.Op.Object:
        return KeySet.get(words[operand]!).build(this, operand + 1);
      case Native.Op.Array:
        return this.array(operand);
      case Native.Op.Simple:
        return simple(operand);
      case Native.Op.Fresh:
        return this.freshText(operand >>> 1, (operand & 1) === 1);
      case Native.Op.Wide: {
        const start = operand >>> (Native.Word.StartShift - Native.Word.OpBits);
        return this.wide.slice(start, operand & Native.Word.EndMask);
      }
      case Native.Op.OpenObject:
        return this.openObject(operand);
      case Native.Op.Entries:
        return this.entries(operand);
      case Native.Op.Bytes:
        return new Uint8Array(this.buffer, 4 * (operand + 1), words[operand]).slice();
      case Native.Op.Part:
        return this.wholePart();
      case Native.Op.BigInteger:
        return this.bigInteger(operand);
      case Native.Op.Keyword:
        return new Keyword(this.value(words[operand]!) as string);
      default:
        return this.tagged(operand);
    }
  }

  private takePart(): string | ArrayBuffer {
    const { parts } = this;
    return typeof parts === 'string' ? parts : parts![this.nextPart++]!;
  }

  private freshText(length: number, wide: boolean): string {
    const part = this.takePart() as string;
    if (wide) this.wide = part;
    else this.narrow = part;
    return part.slice(0, length);
  }

  private wholePart(): string | Uint8Array {
    const part = this.takePart();
    return typeof part === 'string' ? part : new Uint8Array(part);
  }

  private bigInteger(body: number): bigint {
    const { words } = this;
    const magnitude = (BigInt(words[body + 1]! >>> 0) << 32n) | BigInt(words[body + 2]! >>> 0);
    return words[body] === 1 ? -1n - magnitude : magnitude;
  }

  private openObject(body: number): Record<string, unknown> {
    const { words } = this;
    const known = KeySet.get(words[body]!);
    const object = known.build(this, body + 3);
    let at = body + 3 + known.names.length;
    for (let spelled = words[body + 1]!; spelled > 0; spelled--)
      setIfAbsent(object, this.value(words[at++]!) as string, this.value(words[at++]!));
    return object;
  }

  /** A map with keywords or with keys that are not text, whose form depends on all of its keys. */
  private entries(body: number): unknown {
    const { words } = this;
    const known = KeySet.get(words[body]!);
    const alwaysMap = words[body + 2] === 1;
    let at = body + 3;
    const keys: unknown[] = known.names.map((name, i) =>
      known.keywords[i] ? new Keyword(name) : name,
    );
    const values = keys.map(() => this.value(words[at++]!));
    for (let spelled = words[body + 1]!; spelled > 0; spelled--) {
      keys.push(this.value(words[at++]!));
      values.push(this.value(words[at++]!));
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

  private tagged(body: number): unknown {
    const { words } = this;
    const tag = this.value(words[body]!) as number | bigint;
    const offset = this.value(words[body + 1]!) as number;
    const content = this.value(words[body + 2]!);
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
    if (--suspended === 0 && state & Native.TapeState.Stale) forgetNumbering();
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
