// Copies columns into DuckDB's vectors, whole, in the layouts of duckdb.h.
import type { Vector } from '@duckdb/node-bindings';
import type { Column } from '../../query/columns/batch';
import type { LoweredType } from '../../query/request';
import { bindings } from './peer';
import { MICROS } from './types';

/** A `duckdb_string_t` is a length, and then up to 12 bytes, or else the first 4 and an address. */
const [STRING_BYTES, MOST_INLINED] = [16, 12];

const bit = (bits: ArrayLike<number>, index: number): number =>
  (bits[index >> 3]! >> (index & 7)) & 1;

function copy(vector: Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  bindings.copy_data_to_vector(vector, 0, buffer as ArrayBuffer, byteOffset, byteLength);
}

function fillValidity(vector: Vector, validity: Uint8Array, start: number, end: number): void {
  const bits = new Uint8Array(8 * Math.ceil((end - start) / 64));
  for (let row = 0; row < end - start; row++)
    bits[row >> 3]! |= bit(validity, start + row) << (row & 7);
  bindings.vector_ensure_validity_writable(vector);
  bindings.copy_data_to_vector_validity(vector, 0, bits.buffer, 0, bits.length);
}

/** All the text goes into the vector's heap as one string, into which each long one then points. */
function fillStrings(vector: Vector, bytes: Uint8Array, offsets: Int32Array): void {
  const count = offsets.length - 1;
  const first = offsets[0]!;
  bindings.vector_assign_string_element_len(vector, 0, bytes.subarray(first, offsets[count]));
  const whole = Buffer.from(bindings.vector_get_data(vector, STRING_BYTES));
  const [low, high] = [whole.readUInt32LE(8), whole.readUInt32LE(12)];

  const words = new Uint32Array((count * STRING_BYTES) / 4);
  const strings = new Uint8Array(words.buffer);
  for (let row = 0; row < count; row++) {
    const start = offsets[row]!;
    const length = (words[4 * row] = offsets[row + 1]! - start);
    const inlined = length > MOST_INLINED ? 4 : length;
    for (let k = 0; k < inlined; k++) strings[STRING_BYTES * row + 4 + k] = bytes[start + k]!;
    if (length <= MOST_INLINED) continue;
    const address = low + start - first;
    words[4 * row + 2] = address;
    words[4 * row + 3] = address >= 2 ** 32 ? high + 1 : high;
  }
  copy(vector, words);
}

function fillList(vector: Vector, elements: Column, type: LoweredType, offsets: Int32Array): void {
  const [first, last] = [offsets[0]!, offsets.at(-1)!];
  // Each entry is an offset and a length, of 64 bits.
  const words = new Uint32Array(4 * (offsets.length - 1));
  for (let row = 0; row < offsets.length - 1; row++) {
    words[4 * row] = offsets[row]! - first;
    words[4 * row + 2] = offsets[row + 1]! - offsets[row]!;
  }
  copy(vector, words);
  bindings.list_vector_reserve(vector, last - first);
  bindings.list_vector_set_size(vector, last - first);
  fillVector(bindings.list_vector_get_child(vector), elements, type, first, last);
}

/** DuckDB keeps a decimal in as few bytes as its digits need. Ours all have 16. */
function narrowedDecimals(bytes: Uint8Array, digits: number): Uint8Array {
  const width = digits <= 4 ? 2 : digits <= 9 ? 4 : digits <= 18 ? 8 : 16;
  return width === 16 ? bytes : bytes.filter((_, at) => at % 16 < width);
}

/** @internal Fills a vector with the values of a column from `start` up to `end`. */
export function fillVector(
  vector: Vector,
  { values, validity, offsets, elements, fields }: Column,
  { kind, width, scale, children }: LoweredType,
  start: number,
  end: number,
): void {
  if (start === end) return;
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  switch (kind) {
    case 'boolean':
      copy(
        vector,
        new Uint8Array(end - start).map((_, row) => bit(bytes, start + row)),
      );
      break;
    case 'signed':
    case 'unsigned':
    case 'float':
      copy(vector, values.subarray(start, end));
      break;
    case 'timestamp': {
      const counts = values.subarray(start, end) as BigInt64Array;
      const factor = 10n ** BigInt(Math.max(MICROS - scale, 0));
      copy(vector, factor === 1n ? counts : counts.map((count) => count * factor));
      break;
    }
    case 'decimal':
      copy(vector, narrowedDecimals(bytes.subarray(16 * start, 16 * end), width));
      break;
    case 'text':
    case 'json':
    case 'bytes':
      fillStrings(vector, bytes, offsets!.subarray(start, end + 1));
      break;
    case 'list':
      fillList(vector, elements!, children[0]!, offsets!.subarray(start, end + 1));
      break;
    case 'struct':
      children.forEach((child, k) =>
        fillVector(
          bindings.struct_vector_get_child(vector, k),
          fields![child.name]!,
          child,
          start,
          end,
        ),
      );
  }
  if (validity) fillValidity(vector, validity, start, end);
}
