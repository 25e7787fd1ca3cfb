// Columns in DuckDB's terms.
import type { DuckDBType, DuckDBValue } from '@duckdb/node-api';
import { duckdb } from './peer';
import type { Column } from '../../query/columns/batch';

/** @internal Gives value `i` of a column. */
export type Reader = (index: number) => DuckDBValue;

const INTEGERS = {
  [Native.ColumnKind.Signed]: [duckdb.TINYINT, duckdb.SMALLINT, duckdb.INTEGER, duckdb.BIGINT],
  [Native.ColumnKind.Unsigned]: [
    duckdb.UTINYINT,
    duckdb.USMALLINT,
    duckdb.UINTEGER,
    duckdb.UBIGINT,
  ],
};
/** Only a time with no zone can have more places in DuckDB. It is then in UTC. */
const MICROS = 6;

/** @internal */
export function duckTypeOf({ kind, width, scale, children }: Native.ColumnType): DuckDBType {
  switch (kind) {
    case Native.ColumnKind.Boolean:
      return duckdb.BOOLEAN;
    case Native.ColumnKind.Signed:
    case Native.ColumnKind.Unsigned:
      return INTEGERS[kind][Math.log2(width)]!;
    case Native.ColumnKind.Float:
      return width === 4 ? duckdb.FLOAT : duckdb.DOUBLE;
    case Native.ColumnKind.Timestamp:
      return scale > MICROS ? duckdb.TIMESTAMP_NS : duckdb.TIMESTAMPTZ;
    case Native.ColumnKind.Decimal:
      return duckdb.DECIMAL(width, scale);
    case Native.ColumnKind.Text:
    case Native.ColumnKind.Json:
      return duckdb.VARCHAR;
    case Native.ColumnKind.Bytes:
      return duckdb.BLOB;
    case Native.ColumnKind.List:
      return duckdb.LIST(duckTypeOf(children[0]!));
    case Native.ColumnKind.Struct:
      return duckdb.STRUCT(
        Object.fromEntries(children.map((child) => [child.name, duckTypeOf(child)])),
      );
  }
}

const bit = (bits: Uint8Array, index: number): boolean =>
  ((bits[index >> 3]! >> (index & 7)) & 1) === 1;

/** @internal */
export function readerOf(column: Column, type: Native.ColumnType): Reader {
  const read = valueReaderOf(column, type);
  const { validity } = column;
  return validity ? (index) => (bit(validity, index) ? read(index) : null) : read;
}

function valueReaderOf(
  { values, offsets, elements, fields }: Column,
  { kind, width, scale, children }: Native.ColumnType,
): Reader {
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  switch (kind) {
    case Native.ColumnKind.Boolean:
      return (index) => bit(bytes, index);
    case Native.ColumnKind.Signed:
    case Native.ColumnKind.Unsigned:
    case Native.ColumnKind.Float:
      return (index) => values[index]!;
    case Native.ColumnKind.Timestamp: {
      if (scale > MICROS) return (index) => duckdb.timestampNanosValue(values[index] as bigint);
      const factor = 10n ** BigInt(MICROS - scale);
      return (index) => duckdb.timestampTZValue((values[index] as bigint) * factor);
    }
    case Native.ColumnKind.Decimal:
      return (index) =>
        duckdb.decimalValue(
          (bytes.readBigInt64LE(16 * index + 8) << 64n) | bytes.readBigUInt64LE(16 * index),
          width,
          scale,
        );
    case Native.ColumnKind.Text:
    case Native.ColumnKind.Json:
      return (index) => bytes.toString('utf8', offsets![index], offsets![index + 1]);
    case Native.ColumnKind.Bytes:
      return (index) => duckdb.blobValue(bytes.subarray(offsets![index], offsets![index + 1]));
    case Native.ColumnKind.List: {
      const read = readerOf(elements!, children[0]!);
      return (index) =>
        duckdb.listValue(
          Array.from({ length: offsets![index + 1]! - offsets![index]! }, (_, k) =>
            read(offsets![index]! + k),
          ),
        );
    }
    case Native.ColumnKind.Struct: {
      const readers = children.map(
        (child) => [child.name, readerOf(fields![child.name]!, child)] as const,
      );
      return (index) =>
        duckdb.structValue(Object.fromEntries(readers.map(([name, read]) => [name, read(index)])));
    }
  }
}
