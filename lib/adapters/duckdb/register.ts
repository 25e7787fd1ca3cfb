import { randomUUID } from 'node:crypto';
import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import { invalidArgument } from '../../core/arguments';
import type { ColumnBatch } from '../../query/columns/batch';
import { Columns } from '../../query/columns/columns';
import { givenSchema, type ColumnOptions } from '../../query/columns/infer';
import { lowerType, type Schema } from '../../query/columns/types';
import { pointerTo } from '../../query/operands';
import { queryOf, type AnyQuery, type Query } from '../../query/query';
import type { LoweredType } from '../../query/request';
import { Records } from '../../read/records';
import { bindings, duckdb, requireTableFunctions } from './peer';
import { duckNamesOf, duckTypeOf } from './types';
import { fillVector } from './vectors';

/** The most that one of DuckDB's chunks holds. */
const CHUNK_ROWS = 2048;

/** One pass of one statement over the table. */
class TableScan {
  private readonly batches: Iterator<ColumnBatch, void>;
  private readonly types: readonly LoweredType[];
  private batch: ColumnBatch | undefined;
  private next = 0;

  constructor({ records, settings }: Query, schema: Schema, indexes: number[]) {
    const all = lowerType(schema).children;
    this.types = indexes.map((index) => all[index] ?? all[0]!);
    const used = Object.fromEntries(this.types.map(({ name }) => [name, schema[name]!]));
    // Whole records, when all columns are used, so that a field with no column is found out.
    const isWhole = Object.keys(used).length === all.length;
    const pointers = Object.keys(used).map((name) => [name, pointerTo([name])] as const);
    const columns =
      settings.columns?.filter(([name]) => Object.hasOwn(used, name)) ??
      (isWhole ? undefined : pointers);
    this.batches = new Columns(records, { ...settings, columns }, used)[Symbol.iterator]();
  }

  fill(output: DuckDBDataChunk): void {
    if (this.next === (this.batch?.length ?? 0))
      [this.batch, this.next] = [this.batches.next().value ?? undefined, 0];
    const { batch, next: start } = this;
    const end = (this.next = Math.min(batch?.length ?? 0, start + CHUNK_ROWS));
    output.rowCount = end - start;
    if (!batch) return;
    this.types.forEach((type, k) => {
      const vector = bindings.data_chunk_get_vector(output.chunk, k);
      fillVector(vector, batch.columns[type.name]!, type, start, end);
    });
  }
}

/**
 * Registers a log or a query as a temporary view on a DuckDB connection. Each statement reads the
 * log again, but only the columns that it uses. The column types are those of `toColumns`, and are
 * fixed by this call.
 */
export async function registerLog(
  connection: DuckDBConnection,
  name: string,
  records: Records | AnyQuery,
  options?: ColumnOptions,
): Promise<void> {
  if (typeof name !== 'string' || name === '' || name.includes('\0'))
    throw invalidArgument('name', 'the name of a table', name);
  requireTableFunctions();
  const query = records instanceof Records ? records.query() : queryOf(records);
  const { schema } = await query.columns(givenSchema('registerLog', options));
  // A function belongs to the whole database, and cannot be replaced.
  const scanner = `cborseek_${randomUUID().replaceAll('-', '')}`;
  connection.registerTableFunction(
    duckdb.DuckDBTableFunction.create({
      name: scanner,
      supportsProjectionPushdown: true,
      bindFunction: (info) => {
        const { children } = lowerType(schema);
        duckNamesOf(children).forEach((name, k) =>
          info.addResultColumn(name, duckTypeOf(children[k]!)),
        );
      },
      initFunction: (info) =>
        info.setInitData(new TableScan(query, schema, info.getColumnIndexes())),
      mainFunction: (info, output) => (info.initData as TableScan).fill(output),
    }),
  );
  await connection.run(
    `CREATE OR REPLACE TEMP VIEW "${name.replaceAll('"', '""')}" AS FROM ${scanner}()`,
  );
}
