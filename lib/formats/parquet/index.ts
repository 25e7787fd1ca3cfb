// The public API of `cborseek/parquet`.
import { checkOptionNames } from '../../core/option-names';
import { pathOf, type FileName } from '../../files/files';
import { givenSchema, type ColumnOptions } from '../../query/columns/columns';
import { queryOf, type AnyQuery } from '../../query/query';
import { parquetChunks } from './chunks';
import { saveChunks, type SaveOptions } from '../save';

/** Writes a query's rows with the types of `toColumns`, in compressed row groups. The file appears whole, or not at all. */
export async function writeParquet(
  query: AnyQuery,
  file: FileName,
  options: SaveOptions = {},
): Promise<void> {
  checkOptionNames('writeParquet', options, { schema: true, overwrite: true });
  await saveChunks(
    queryOf(query),
    pathOf(file),
    options,
    parquetStream(query, { schema: options.schema }),
  );
}

/** The bytes of that file, for a pipe or an upload. It holds one row group, and waits for a slow consumer. */
export function parquetStream(query: AnyQuery, options?: ColumnOptions): AsyncIterable<Uint8Array> {
  const [checked, given] = [queryOf(query), givenSchema('parquetStream', options)];
  return {
    async *[Symbol.asyncIterator]() {
      yield* parquetChunks(await checked.columns(given));
    },
  };
}
