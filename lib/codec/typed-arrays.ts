// RFC 8746: typed arrays as a tag on a byte string. They are written little-endian, as hosts are.
import { fromFloat16 } from './float16';

interface ArrayType {
  new (buffer: ArrayBuffer): ArrayBufferView;
  readonly BYTES_PER_ELEMENT: number;
}

/** The array types by little-endian tag. The big-endian tag of a multi-byte type is four less. */
const TYPES = new Map<number, ArrayType>([
  [64, Uint8Array],
  [68, Uint8ClampedArray],
  [72, Int8Array],
  [69, Uint16Array],
  [70, Uint32Array],
  [71, BigUint64Array],
  [77, Int16Array],
  [78, Int32Array],
  [79, BigInt64Array],
  [85, Float32Array],
  [86, Float64Array],
]);
const FLOAT16 = 84;
const LITTLE_ENDIAN = 4;

const TAGS = new Map(
  [...TYPES].map(([tag, type]) => [type.name, tag]).concat([['Float16Array', FLOAT16]]) as [
    string,
    number,
  ][],
);

/** Nothing for a `Uint8Array` or a `DataView`, which are plain byte strings. */
export function typedArrayTag(array: ArrayBufferView): number | undefined {
  const name = (array as Uint8Array)[Symbol.toStringTag];
  return name === 'Uint8Array' ? undefined : TAGS.get(name);
}

/** The bytes of one element, or nothing if the tag is not a typed array that JavaScript can hold. */
export function cellWidth(tag: number): number | undefined {
  if (tag === 76) return undefined;
  if ((tag | LITTLE_ENDIAN) === FLOAT16) return 2;
  return (TYPES.get(tag) ?? TYPES.get(tag | LITTLE_ENDIAN))?.BYTES_PER_ELEMENT;
}

/** Takes over `bytes`, which fill their buffer with whole elements. 16-bit floats widen to 32 bits. */
export function toTypedArray(tag: number, bytes: Uint8Array): ArrayBufferView {
  const buffer = bytes.buffer as ArrayBuffer;
  const width = cellWidth(tag);
  if (width === 1) return new (TYPES.get(tag)!)(buffer);

  if ((tag & LITTLE_ENDIAN) === 0)
    Buffer.from(buffer)[width === 2 ? 'swap16' : width === 4 ? 'swap32' : 'swap64']();
  const type = TYPES.get(tag | LITTLE_ENDIAN);
  return type ? new type(buffer) : Float32Array.from(new Uint16Array(buffer), fromFloat16);
}
