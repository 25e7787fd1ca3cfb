// `query --output`, and the formats that are made of columns.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { exportRows, type AnyQuery, type Query, type Schema } from '../..';
import { parquetStream } from '../../formats/parquet';
import { UsageError } from '../messages';
import { write } from '../output';
import type { FormatFlags } from '../printing';

export interface ExportFlags extends Omit<FormatFlags, 'format'> {
  format?: string;
  output?: string;
  force?: boolean;
  schema?: Schema;
}

const COLUMNAR = ['arrow', 'parquet'];
/** What only printing does. */
const PRINTING = [
  'positions',
  'context',
  'afterContext',
  'beforeContext',
  'merge',
  'source',
  'late',
  'raw',
  'explain',
] as const;

/** After the reading options, whose `--format` it widens. */
export function exportsRows(command: Command): Command {
  const format = command.options.find(({ long }) => long === '--format')!;
  format.choices([...format.argChoices!, ...COLUMNAR]);
  return command
    .addOption(
      new Option(
        '-o, --output <file>',
        'write a .cbor, .ndjson, .csv, .arrow or .parquet file, whole or not at all',
      ).conflicts('format'),
    )
    .option('-f, --force', 'replace it if it exists')
    .option(
      '--schema <types>',
      'for Arrow and Parquet: as ts=timestamp,http.ms=float64, or JSON',
      parseSchema,
    );
}

function parseSchema(text: string, earlier: Schema = {}): Schema {
  try {
    if (text.trim().startsWith('{')) return { ...earlier, ...(JSON.parse(text) as Schema) };
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}.`);
  }
  const pairs = text
    .split(/,(?![^(]*\))/)
    .map((pair) => /^\s*(.+?)\s*=\s*([^=]+?)\s*$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined))
    throw new InvalidArgumentError('Expected NAME=TYPE, such as ts=timestamp.');
  return { ...earlier, ...(Object.fromEntries(pairs as string[][]) as Schema) };
}

export function wantsExport(flags: ExportFlags): boolean {
  if (flags.output === undefined && !COLUMNAR.includes(flags.format ?? '')) {
    if (flags.schema) throw new UsageError('--schema is for Arrow and Parquet');
    return false;
  }
  const stray = PRINTING.find((name) => (flags as Record<string, unknown>)[name] !== undefined);
  if (stray)
    throw new UsageError(
      `--${stray.replace('Context', '-context')} is for printing, and not for --output, Arrow or Parquet`,
    );
  if (flags.output === undefined && process.stdout.isTTY)
    throw new UsageError(`${flags.format} is not for a terminal; redirect it, or use --output`);
  return true;
}

export async function exportQuery(
  query: AnyQuery & Pick<Query, 'arrow'>,
  { output, format, force, schema, escapeFormulas }: ExportFlags,
): Promise<void> {
  try {
    if (output !== undefined)
      return await exportRows(query, output, { schema, overwrite: force, escapeFormulas });
    for await (const chunk of format === 'arrow'
      ? query.arrow({ schema })
      : parquetStream(query, { schema }))
      await write(chunk);
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.code === 'EEXIST')
      throw new Error(`${output} already exists; --force replaces it`, { cause: error });
    failure.message = failure.message
      .replace(/schema: (\{.*\}) would/s, (_, types: string) => `--schema '${types}' would`)
      .replace('`select`', '--select');
    throw failure;
  }
}
