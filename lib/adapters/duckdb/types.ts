// The types of columns in DuckDB's terms.
import type { DuckDBType } from '@duckdb/node-api';
import { duckdb } from './peer';
import type { LoweredType } from '../../query/request';

const INTEGERS = {
  signed: [duckdb.TINYINT, duckdb.SMALLINT, duckdb.INTEGER, duckdb.BIGINT],
  unsigned: [duckdb.UTINYINT, duckdb.USMALLINT, duckdb.UINTEGER, duckdb.UBIGINT],
};
/** @internal Only a time with no zone can have more places in DuckDB. It is then in UTC. */
export const MICROS = 6;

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
      return new duckdb.DuckDBStructType(duckNamesOf(children), children.map(duckTypeOf));
  }
}

/** @internal DuckDB's names ignore the case of ASCII, so a later twin gets a number, as in its own readers. */
export function duckNamesOf(types: readonly LoweredType[]): string[] {
  const folded = (name: string): string => name.replace(/[A-Z]/g, (one) => one.toLowerCase());
  const own = new Set(types.map(({ name }) => folded(name)));
  const taken = new Set<string>();
  return types.map(({ name }) => {
    let unique = name;
    for (let n = 1; taken.has(folded(unique)) || (unique !== name && own.has(folded(unique))); n++)
      unique = `${name}_${n}`;
    taken.add(folded(unique));
    return unique;
  });
}
