import { invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/file-name';
import { isCompressedName } from '../logs/names';
import { lowerAggregate, type AggregateSpec } from '../query/aggregate';
import { arrowChunks } from '../query/columns/arrow';
import { givenSchema } from '../query/columns/infer';
import { pointerTo } from '../query/operands';
import { queryOf, type AnyQuery, type Query } from '../query/query';
import { openSequence } from '../read/open';
import { openWriter } from '../write/create';
import { writeCompressed } from '../write/write-compressed';
import { storageOf } from '../write/storage';
import { compressionOf, parquetChunks, type ParquetCompression } from './parquet/chunks';
import { Printer, type PrintOptions } from './print/printer';
import { permissionsOfInput, saveChunks, type SaveOptions } from './save';

/** Options for {@link exportRows}. */
export interface ExportOptions extends SaveOptions, Pick<PrintOptions, 'escapeFormulas'> {
  /** Writes the groups of this aggregate instead of the rows. */
  aggregate?: AggregateSpec | undefined;
  /**
   * The compression of a Parquet file. Other formats refuse this option.
   *
   * @defaultValue `'zstd'`
   */
  compression?: ParquetCompression | undefined;
}

const FORMATS = {
  cbor: 'log',
  'cbor.zst': 'log',
  ndjson: 'ndjson',
  jsonl: 'ndjson',
  csv: 'csv',
  arrow: 'file',
  feather: 'file',
  arrows: 'stream',
  parquet: 'parquet',
} as const;

/**
 * Writes a query's rows to a file, which appears whole or not at all.
 *
 * The file's extension chooses the format: `.cbor`, `.cbor.zst`, `.ndjson`, `.jsonl`, `.csv`,
 * `.parquet`, `.arrow` or `.feather`, or `.arrows` for an Arrow stream.
 *
 * @throws `EEXIST` if the file exists and `overwrite` is not set.
 * @throws `ERR_INVALID_ARGUMENT` if the extension is unknown.
 * @throws `ERR_WRONG_TYPE` if a value has no column, or does not fit its column.
 * @example
 * ```js
 * import { readFileSync } from 'node:fs';
 * import { exportRows, openSequence } from 'cborseek';
 *
 * const log = openSequence('events.cbor');
 * await exportRows(log.query({ select: ['service', 'level'] }), 'levels.csv');
 * console.log(readFileSync('levels.csv', 'utf8').split(/\r?\n/)[1]); // "api","debug"
 * log.close();
 * ```
 */
export async function exportRows(
  query: AnyQuery,
  file: FileName,
  options: ExportOptions = {},
): Promise<void> {
  const [source, path] = [queryOf(query), pathOf(file)];
  checkOptionNames('exportRows', options, {
    schema: true,
    overwrite: true,
    escapeFormulas: true,
    aggregate: true,
    compression: true,
  });
  const [, format] =
    Object.entries(FORMATS).find(([ending]) => path.toLowerCase().endsWith(`.${ending}`)) ?? [];
  if (!format)
    throw invalidArgument('the output', `named .${Object.keys(FORMATS).join(', .')}`, path);
  const { schema, escapeFormulas, aggregate } = options;
  const isTyped = format !== 'log' && format !== 'ndjson' && format !== 'csv';
  if (schema !== undefined && !isTyped)
    throw invalidArgument('schema', 'left out unless the output is Arrow or Parquet', schema);
  if (options.compression !== undefined && format !== 'parquet')
    throw invalidArgument(
      'compression',
      'left out unless the output is Parquet',
      options.compression,
    );
  const compression = compressionOf(options.compression);

  const rows = aggregate === undefined ? source : await groupsOf(source, aggregate);
  if (format === 'log') return saveLog(source, rows, path, options);
  if (!isTyped) return saveChunks(source, path, options, printed(rows, { format, escapeFormulas }));
  const columns = await rows.columns(givenSchema('exportRows', { schema }));
  await saveChunks(
    source,
    path,
    options,
    format === 'parquet' ? parquetChunks(columns, compression) : arrowChunks(columns, format),
  );
}

/** A query whose rows are the groups, with a column for each key and metric. */
async function groupsOf(query: Query, spec: AggregateSpec): Promise<Query> {
  const { keys, metrics } = lowerAggregate(spec, query.settings);
  const select = Object.fromEntries(
    [...keys, ...metrics].map(({ name }) => [name, pointerTo([name])]),
  );
  const { signal } = query.settings;
  return openSequence(await query.aggregateEncoded(spec)).query({ select, signal });
}

async function saveLog(
  source: Query,
  rows: Query,
  path: string,
  { overwrite = false }: SaveOptions,
): Promise<void> {
  const within = permissionsOfInput(source, path);
  const kept = storageOf(rows.records.localFiles);
  const write = async (plain: string, replace: boolean): Promise<void> => {
    const writer = openWriter(
      plain,
      { ...kept, mode: replace ? 'overwrite' : 'create', atomic: true },
      { within },
    );
    try {
      await rows.writeTo(writer);
      await writer.commit();
    } finally {
      writer.abort();
    }
  };
  if (!isCompressedName(path)) return write(path, overwrite);
  await writeCompressed(path, { overwrite, signal: source.settings.signal }, (plain) =>
    write(plain, true),
  );
}

async function* printed(query: Query, options: PrintOptions): AsyncGenerator<Uint8Array, void> {
  const printer = new Printer({
    ...options,
    columns: query.settings.columns?.map(([name]) => name),
  });
  yield* printer.printQuery(query, false);
  yield* printer.end();
  const { omittedFields } = printer.losses;
  if (omittedFields.length > 0)
    throw new CborseekError(
      'ERR_WRONG_TYPE',
      `there is no column for ${omittedFields.join(', ')}`,
      { option: 'select', remedy: '`select` the columns' },
    );
}
