import { randomUUID } from 'node:crypto';
import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import { invalidArgument } from '../../core/arguments';
import type { ColumnBatch } from '../../query/columns/batch';
import { Columns, givenSchema, type ColumnOptions } from '../../query/columns/columns';
import { lowerType, type Schema } from '../../query/columns/types';
import { pointerTo } from '../../query/operands';
import { queryOf, type AnyQuery, type Query } from '../../query/query';
import type { LoweredType } from '../../query/request';
import { Records } from '../../read/records';
import { duckdb } from './peer';
import { duckTypeOf, readerOf, type Reader } from './values';

/** The most that one of DuckDB's chunks holds. */
const CHUNK_ROWS = 2048;

/** One pass of one statement over the table. */
class TableScan {
  private readonly batches: Iterator<ColumnBatch, void>;
  private readonly types: readonly LoweredType[];
  private readers: Reader[] = [];
  private next = 0;
  private length = 0;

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
    if (this.next === this.length) {
      const batch = this.batches.next().value ?? undefined;
      [this.next, this.length] = [0, batch?.length ?? 0];
      this.readers = batch
        ? this.types.map((type) => readerOf(batch.columns[type.name]!, type))
        : [];
    }
    const count = Math.min(this.length - this.next, CHUNK_ROWS);
    output.rowCount = count;
    this.readers.forEach((read, column) => {
      const vector = output.getColumnVector(column);
      for (let row = 0; row < count; row++) vector.setItem(row, read(this.next + row));
      vector.flush();
    });
    this.next += count;
  }
}

/**
 * Makes a log, or a query of one, a temporary view of a connection. Each statement reads it anew, and only
 * the columns that it uses. The types are those of `toColumns`, and are settled now.
 */
export async function registerLog(
  connection: DuckDBConnection,
  name: string,
  records: Records | AnyQuery,
  options?: ColumnOptions,
): Promise<void> {
  if (typeof name !== 'string' || name === '' || name.includes('\0'))
    throw invalidArgument('name', 'the name of a table', name);
  const query = records instanceof Records ? records.query() : queryOf(records);
  const { schema } = await query.columns(givenSchema('registerLog', options));
  // A function belongs to the whole database, and cannot be replaced.
  const scanner = `cborseek_${randomUUID().replaceAll('-', '')}`;
  connection.registerTableFunction(
    duckdb.DuckDBTableFunction.create({
      name: scanner,
      supportsProjectionPushdown: true,
      bindFunction: (info) => {
        for (const column of lowerType(schema).children)
          info.addResultColumn(column.name, duckTypeOf(column));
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
