// How objects other than arrays and plain objects are written.
import { types } from 'node:util';
import { dateToText } from './dates';
import type { Encoder } from './encoder';
import { Refusal } from './refusal';
import type { PlainObject } from './shapes';
import { typedArrayTag } from './typed-arrays';
import { ENCODED, Fixed, FIXED_WIDTHS, Keyword, Simple, Tagged } from './values';
import { isStorageTag, Major, Tag } from './wire';

interface Instance {
  [ENCODED]?: () => Uint8Array;
  toJSON?: unknown;
}

export function writeInstance(out: Encoder, value: Instance): void {
  const handler = out.settings.encoders.find(({ type }) => value instanceof type);
  if (handler) writeTagged(out, handler.tag, handler.encode(value));
  else if (ArrayBuffer.isView(value)) writeView(out, value);
  else if (types.isDate(value)) writeDate(out, value);
  else if (value[ENCODED]) out.encoded(value[ENCODED]());
  else if (value instanceof Tagged) writeTagged(out, value.tag, value.value);
  else if (value instanceof Simple) out.head(Major.Simple, value.value);
  else if (value instanceof Fixed) writeFixed(out, value);
  else if (value instanceof Keyword) writeTagged(out, Tag.Identifier, value.toString());
  else if (types.isMap(value))
    out.entries(value, Major.Map, [...value.keys()], (key) => value.get(key));
  else if (types.isSet(value)) writeSet(out, value);
  else if (types.isAnyArrayBuffer(value)) out.bytes(new Uint8Array(value));
  else writeOther(out, value);
}

function writeTagged(out: Encoder, tag: number | bigint, content: unknown): void {
  if (isStorageTag(tag))
    throw new Refusal(`tag ${tag} says how values are stored, and is written only by an option`);
  if (tag <= Number.MAX_SAFE_INTEGER) out.head(Major.Tag, Number(tag));
  else out.wideHead(Major.Tag, BigInt(tag), 8);
  out.value(content);
}

function writeView(out: Encoder, view: ArrayBufferView): void {
  const tag = typedArrayTag(view);
  if (tag !== undefined) out.head(Major.Tag, tag);
  out.bytes(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
}

function writeDate(out: Encoder, date: Date): void {
  if (Number.isNaN(date.getTime())) throw new Refusal('it is an invalid Date');
  if (!out.settings.textDates) return writeTagged(out, Tag.DateEpoch, date.getTime() / 1000);
  const text = dateToText(date);
  if (text === undefined) throw new Refusal("`dates: 'text'` holds only the years 0 to 9999");
  writeTagged(out, Tag.DateText, text);
}

function writeSet(out: Encoder, set: ReadonlySet<unknown>): void {
  out.head(Major.Tag, Tag.Set);
  out.entries(set, Major.Array, [...set]);
}

function writeFixed(out: Encoder, { value, type }: Fixed): void {
  if (type === 'float32') return out.float32(Number(value));
  if (type === 'float64') return out.float64(Number(value));
  const integer = BigInt(value);
  if (integer < 0n) out.wideHead(Major.Negative, -1n - integer, FIXED_WIDTHS[type]);
  else out.wideHead(Major.Unsigned, integer, FIXED_WIDTHS[type]);
}

// A class of the program's own is written as JSON would write it. A built-in such as `Error` or
// `RegExp` keeps its state out of sight, and would silently become `{}`.
function writeOther(out: Encoder, value: Instance): void {
  if (typeof value.toJSON === 'function') return out.value((value.toJSON as () => unknown)());
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind === 'Object') return out.object(value as PlainObject);
  throw new Refusal(
    `an instance of ${kind} has no CBOR form; convert it, or pass a tag handler in \`tags\``,
  );
}
