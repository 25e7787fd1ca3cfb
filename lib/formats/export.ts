import { invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/files';
import { isCompressedName } from '../logs/names';
import { arrowChunks } from '../query/columns/arrow';
import { givenSchema } from '../query/columns/columns';
import { queryOf, type AnyQuery, type Query } from '../query/query';
import { openWriter } from '../write/create';
import { writeCompressed } from '../write/write-compressed';
import { parquetChunks } from './parquet/chunks';
import { Printer, type PrintOptions } from './print/printer';
import { permissionsOfInput, saveChunks, type SaveOptions } from './save';

/** For {@link exportRows}. */
export interface ExportOptions extends SaveOptions, Pick<PrintOptions, 'escapeFormulas'> {}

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
 * Writes a query's rows to a file, whole or not at all, in the format that its name says: `.cbor`, `.cbor.zst`,
 * `.ndjson`, `.jsonl`, `.csv`, `.parquet`, `.arrow` or `.feather`, or `.arrows` for Arrow's stream.
 */
export async function exportRows(
  query: AnyQuery,
  file: FileName,
  options: ExportOptions = {},
): Promise<void> {
  const [rows, path] = [queryOf(query), pathOf(file)];
  checkOptionNames('exportRows', options, { schema: true, overwrite: true, escapeFormulas: true });
  const [, format] =
    Object.entries(FORMATS).find(([ending]) => path.toLowerCase().endsWith(`.${ending}`)) ?? [];
  if (!format)
    throw invalidArgument('the output', `named .${Object.keys(FORMATS).join(', .')}`, path);
  const { schema, escapeFormulas } = options;
  if (format === 'log' || format === 'ndjson' || format === 'csv') {
    if (schema !== undefined)
      throw invalidArgument('schema', 'left out but for Arrow and Parquet', schema);
    return format === 'log'
      ? saveLog(rows, path, options)
      : saveChunks(rows, path, options, printed(rows, { format, escapeFormulas }));
  }
  const columns = await rows.columns(givenSchema('exportRows', { schema }));
  await saveChunks(
    rows,
    path,
    options,
    format === 'parquet' ? parquetChunks(columns) : arrowChunks(columns, format),
  );
}

async function saveLog(
  query: Query,
  path: string,
  { overwrite = false }: SaveOptions,
): Promise<void> {
  const within = permissionsOfInput(query, path);
  const write = async (plain: string, replace: boolean): Promise<void> => {
    const writer = openWriter(
      plain,
      { mode: replace ? 'overwrite' : 'create', atomic: true },
      { within },
    );
    try {
      await query.writeTo(writer);
      await writer.commit();
    } finally {
      writer.abort();
    }
  };
  if (!isCompressedName(path)) return write(path, overwrite);
  await writeCompressed(path, { overwrite, signal: query.settings.signal }, (plain) =>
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
