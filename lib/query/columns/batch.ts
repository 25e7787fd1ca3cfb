// Views of the bytes that the core writes for a batch. For each column, the outer first: its length and
// its nulls as uint32, then validity, offsets and values, each after its size as uint64 and padded to 8.
import { isList, type ColumnType, type Schema } from './types';

/** The typed arrays that can hold a column's values. */
export type ColumnValues =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** One column of a batch, in Arrow's layout. */
export interface Column {
  /** The type of the column. */
  readonly type: ColumnType;
  /** The number of values, including nulls. */
  readonly length: number;
  /** The number of values that are null or absent. */
  readonly nullCount: number;
  /**
   * A bitmap in which bit `i % 8` of byte `i >> 3` is set unless value `i` is null or absent. It is
   * left out if `nullCount` is 0.
   */
  readonly validity?: Uint8Array;
  /**
   * The column's data. It holds numbers, counts of a timestamp's unit, four words for each decimal,
   * one bit for each boolean, or the bytes of all the text.
   */
  readonly values: ColumnValues;
  /** For text, bytes, JSON and lists: value `i` runs from `offsets[i]` to `offsets[i + 1]`. */
  readonly offsets?: Int32Array;
  /** The elements of all the lists, if this is a list column. */
  readonly elements?: Column;
  /** The columns of the members, if this is a struct column. */
  readonly fields?: Readonly<Record<string, Column>>;
}

/** A batch of rows from {@link Query.toColumns}, stored as columns. */
export interface ColumnBatch {
  /** The number of rows. */
  readonly length: number;
  /** The columns, by name. */
  readonly columns: Readonly<Record<string, Column>>;
}

type ArrayType = {
  new (buffer: ArrayBufferLike, offset: number, length: number): ColumnValues;
  BYTES_PER_ELEMENT: number;
};

const ARRAYS: Readonly<Record<string, ArrayType>> = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  timestamp: BigInt64Array,
  decimal: Uint32Array,
};

/** @internal */
export function emptyBatch(schema: Schema): ColumnBatch {
  // Each column takes 32 bytes, and has at least one character in its schema.
  return readBatch(new Uint8Array(32 * JSON.stringify(schema).length), schema);
}

/** @internal `bytes` start at a multiple of 8. */
export function readBatch(bytes: Uint8Array, schema: Schema): ColumnBatch {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const nextNumber = (size: number): number => header.getUint32((at += size) - size, true);
  const nextArray = (Type: ArrayType): ColumnValues => {
    const size = nextNumber(8);
    const array = new Type(bytes.buffer, bytes.byteOffset + at, size / Type.BYTES_PER_ELEMENT);
    at += 8 * Math.ceil(size / 8);
    return array;
  };
  const nextColumn = (type: ColumnType): Column => {
    const [length, nullCount] = [nextNumber(4), nextNumber(4)];
    const [validity, offsets] = [
      nextArray(Uint8Array) as Uint8Array,
      nextArray(Int32Array) as Int32Array,
    ];
    const values = nextArray(
      (typeof type === 'string' && ARRAYS[/\w+/.exec(type)![0]]) || Uint8Array,
    );
    const column = {
      type,
      length,
      nullCount,
      ...(nullCount > 0 && { validity }),
      values,
      ...(offsets.length > 0 && { offsets }),
    };
    if (typeof type === 'string') return column;
    if (isList(type)) return { ...column, elements: nextColumn(type[0]) };
    return {
      ...column,
      fields: Object.fromEntries(
        Object.entries(type).map(([name, member]) => [name, nextColumn(member)]),
      ),
    };
  };
  const { length, fields } = nextColumn(schema);
  return { length, columns: fields! };
}
