// The public API of `cborseek/parquet`.
import { checkOptionNames } from '../../core/option-names';
import { pathOf, type FileName } from '../../files/file-name';
import { givenSchema, type ColumnOptions } from '../../query/columns/infer';
import { queryOf, type AnyQuery } from '../../query/query';
import { compressionOf, parquetChunks, type ParquetCompression } from './chunks';
import { saveChunks, type SaveOptions } from '../save';

export type { ParquetCompression };

/** Options for {@link parquetStream} and {@link writeParquet}. */
export interface ParquetOptions extends ColumnOptions {
  /**
   * The codec that compresses the pages.
   *
   * @defaultValue `'zstd'`
   */
  compression?: ParquetCompression | undefined;
}

/**
 * Writes a query's rows to a Parquet file, with the column types of `toColumns`. The file appears
 * whole or not at all.
 *
 * @throws `EEXIST` if the file exists and `overwrite` is not set.
 * @throws `ERR_WRONG_TYPE` if a column cannot hold a value exactly.
 */
export async function writeParquet(
  query: AnyQuery,
  file: FileName,
  options: ParquetOptions & SaveOptions = {},
): Promise<void> {
  checkOptionNames('writeParquet', options, { schema: true, compression: true, overwrite: true });
  await saveChunks(
    queryOf(query),
    pathOf(file),
    options,
    parquetStream(query, { schema: options.schema, compression: options.compression }),
  );
}

/**
 * Returns a query's rows as the bytes of a Parquet file, for a pipe or an upload. It keeps one row
 * group in memory, and waits for a slow consumer.
 */
export function parquetStream(
  query: AnyQuery,
  options?: ParquetOptions,
): AsyncIterable<Uint8Array> {
  checkOptionNames('parquetStream', options, { schema: true, compression: true });
  const compression = compressionOf(options?.compression);
  const [checked, given] = [
    queryOf(query),
    givenSchema('parquetStream', { schema: options?.schema }),
  ];
  return {
    async *[Symbol.asyncIterator]() {
      yield* parquetChunks(await checked.columns(given), compression);
    },
  };
}
