// How objects other than arrays and plain objects are written.
import { types } from 'node:util';
import { CborseekError } from '../core/errors';
import { dateFromText, dateToText } from './dates';
import { decode } from './decode';
import type { Encoder } from './encoder';
import { isError, loggableError } from './loggable';
import { handlerOf } from './options';
import { Refusal } from './refusal';
import type { PlainObject } from './shapes';
import { isCheckedTag } from './tags';
import { kindOf } from './to-json';
import { typedArrayTag } from './typed-arrays';
import { ENCODED, Fixed, FIXED_WIDTHS, Keyword, Simple, Tagged, tagNumber } from './values';
import { isStorageTag, Major, Tag } from './wire';

interface Instance {
  [ENCODED]?: () => Uint8Array;
}

export function writeInstance(out: Encoder, value: Instance): void {
  const handler = handlerOf(out.settings, value);
  if (handler) writeGivenTag(out, tagNumber('a tag', handler.tag), handler.encode(value));
  else if (ArrayBuffer.isView(value)) writeView(out, value);
  else if (value instanceof Date || types.isDate(value)) writeDate(out, value);
  else if (value[ENCODED]) out.encoded(value[ENCODED]());
  else if (value instanceof Tagged) writeGivenTag(out, value.tag, value.value);
  else if (value instanceof Simple) out.head(Major.Simple, value.value);
  else if (value instanceof Fixed) writeFixed(out, value);
  else if (value instanceof Keyword) writeTagged(out, Tag.Identifier, value.toString());
  else if (types.isMap(value))
    out.entries(value, Major.Map, [...value.keys()], (key) => value.get(key));
  else if (types.isSet(value)) writeSet(out, value);
  else if (types.isAnyArrayBuffer(value)) out.bytes(new Uint8Array(value));
  else if (isError(value)) out.object(loggableError(value, out.claims, out.levelsLeft));
  else writeOther(out, value);
}

/** A tag of the program's choosing, which is refused unless it can be read back. */
function writeGivenTag(out: Encoder, tag: number | bigint, content: unknown): void {
  if (isStorageTag(tag)) throw storageTagRefusal(tag);
  // Readers take this tag for cbor-x's only if its content looks the part.
  const mayBeStorage = tag === Tag.OldRecordDefinition;
  if (!mayBeStorage && (!isCheckedTag(tag) || isPlainTime(tag, content)))
    return writeTagged(out, tag, content);

  const value = readBack(out, tag, content);
  if (mayBeStorage && !(value instanceof Tagged)) throw storageTagRefusal(tag);
}

function storageTagRefusal(tag: number | bigint): Refusal {
  return new Refusal(
    `tag ${tag} is reserved for how values are stored, so only an encoding option can write it`,
  );
}

/** Times finer than a `Date` come with every record, so they are spared the decoding. */
function isPlainTime(tag: number | bigint, content: unknown): boolean {
  if (tag === Tag.DateEpoch) return typeof content === 'number';
  return tag === Tag.DateText && typeof content === 'string' && dateFromText(content) !== undefined;
}

function readBack(out: Encoder, tag: number | bigint, content: unknown): unknown {
  const item = out.standingAlone(() => writeTagged(out, tag, content));
  try {
    return decode(item, { maxDepth: out.settings.maxDepth });
  } catch (error) {
    if (!(error instanceof CborseekError)) throw error;
    throw new Refusal(`it could not be read back: ${error.message}`);
  }
}

function writeTagged(out: Encoder, tag: number | bigint, content: unknown): void {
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
  if (!out.settings.textDates) {
    out.head(Major.Tag, Tag.DateEpoch);
    return out.number(date.getTime() / 1000);
  }
  const text = dateToText(date);
  if (text === undefined) throw new Refusal("`dates: 'text'` holds only the years 0 to 9999");
  writeTagged(out, Tag.DateText, text);
}

function writeSet(out: Encoder, set: ReadonlySet<unknown>): void {
  out.head(Major.Tag, Tag.Set);
  out.nested(() => out.entries(set, Major.Array, [...set]));
}

function writeFixed(out: Encoder, { value, type }: Fixed): void {
  if (type === 'float32') return out.float32(Number(value));
  if (type === 'float64') return out.float64(Number(value));
  const integer = BigInt(value);
  if (integer < 0n) out.wideHead(Major.Negative, -1n - integer, FIXED_WIDTHS[type]);
  else out.wideHead(Major.Unsigned, integer, FIXED_WIDTHS[type]);
}

// A class of the program's own is written as JSON would write it. A built-in such as `RegExp`
// keeps its state out of sight, and would silently become `{}`.
function writeOther(out: Encoder, value: Instance): void {
  const kind = kindOf(value);
  if (kind === 'Object') return out.object(value as PlainObject);
  throw new Refusal(
    `an instance of ${kind} has no CBOR form; convert it, or pass a tag handler in \`tags\``,
  );
}
