// Columns in DuckDB's terms.
import type { DuckDBType, DuckDBValue } from '@duckdb/node-api';
import { duckdb } from './peer';
import type { Column } from '../../query/columns/batch';
import type { LoweredType } from '../../query/request';

/** @internal Gives value `i` of a column. */
export type Reader = (index: number) => DuckDBValue;

const INTEGERS = {
  signed: [duckdb.TINYINT, duckdb.SMALLINT, duckdb.INTEGER, duckdb.BIGINT],
  unsigned: [duckdb.UTINYINT, duckdb.USMALLINT, duckdb.UINTEGER, duckdb.UBIGINT],
};
/** Only a time with no zone can have more places in DuckDB. It is then in UTC. */
const MICROS = 6;

/** @internal */
export function duckTypeOf({ kind, width, scale, children }: LoweredType): DuckDBType {
  switch (kind) {
    case 'boolean':
      return duckdb.BOOLEAN;
    case 'signed':
    case 'unsigned':
      return INTEGERS[kind][Math.log2(width)]!;
    case 'float':
      return width === 4 ? duckdb.FLOAT : duckdb.DOUBLE;
    case 'timestamp':
      return scale > MICROS ? duckdb.TIMESTAMP_NS : duckdb.TIMESTAMPTZ;
    case 'decimal':
      return duckdb.DECIMAL(width, scale);
    case 'text':
    case 'json':
      return duckdb.VARCHAR;
    case 'bytes':
      return duckdb.BLOB;
    case 'list':
      return duckdb.LIST(duckTypeOf(children[0]!));
    case 'struct':
      return duckdb.STRUCT(
        Object.fromEntries(children.map((child) => [child.name, duckTypeOf(child)])),
      );
  }
}

const bit = (bits: Uint8Array, index: number): boolean =>
  ((bits[index >> 3]! >> (index & 7)) & 1) === 1;

/** @internal */
export function readerOf(column: Column, type: LoweredType): Reader {
  const read = valueReaderOf(column, type);
  const { validity } = column;
  return validity ? (index) => (bit(validity, index) ? read(index) : null) : read;
}

function valueReaderOf(
  { values, offsets, elements, fields }: Column,
  { kind, width, scale, children }: LoweredType,
): Reader {
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  switch (kind) {
    case 'boolean':
      return (index) => bit(bytes, index);
    case 'signed':
    case 'unsigned':
    case 'float':
      return (index) => values[index]!;
    case 'timestamp': {
      if (scale > MICROS) return (index) => duckdb.timestampNanosValue(values[index] as bigint);
      const factor = 10n ** BigInt(MICROS - scale);
      return (index) => duckdb.timestampTZValue((values[index] as bigint) * factor);
    }
    case 'decimal':
      return (index) =>
        duckdb.decimalValue(
          (bytes.readBigInt64LE(16 * index + 8) << 64n) | bytes.readBigUInt64LE(16 * index),
          width,
          scale,
        );
    case 'text':
    case 'json':
      return (index) => bytes.toString('utf8', offsets![index], offsets![index + 1]);
    case 'bytes':
      return (index) => duckdb.blobValue(bytes.subarray(offsets![index], offsets![index + 1]));
    case 'list': {
      const read = readerOf(elements!, children[0]!);
      return (index) =>
        duckdb.listValue(
          Array.from({ length: offsets![index + 1]! - offsets![index]! }, (_, k) =>
            read(offsets![index]! + k),
          ),
        );
    }
    case 'struct': {
      const readers = children.map(
        (child) => [child.name, readerOf(fields![child.name]!, child)] as const,
      );
      return (index) =>
        duckdb.structValue(Object.fromEntries(readers.map(([name, read]) => [name, read(index)])));
    }
  }
}
