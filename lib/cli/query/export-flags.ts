// The flags that ask `query` for a file, or for a format that is made of columns.
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Schema } from '../..';
import type { ParquetCompression } from '../../formats/parquet';
import { UsageError } from '../messages';
import type { FormatFlags } from '../printing';
import { isTerminal } from '../streams';

export interface ExportFlags extends Omit<FormatFlags, 'format'> {
  format?: string;
  output?: string;
  force?: boolean;
  schema?: Schema;
  compression?: ParquetCompression;
}

const COLUMNAR = ['arrow', 'parquet'];
/** The flags that apply only to printed output. */
const PRINTING = [
  'positions',
  'context',
  'afterContext',
  'beforeContext',
  'raw',
  'explain',
] as const;

/**
 * Adds the export options. Call it after the reading options, since it adds choices to their
 * `--format`.
 */
export function exportsRows(command: Command): Command {
  const format = command.options.find(({ long }) => long === '--format')!;
  format.choices([...format.argChoices!, ...COLUMNAR]);
  return command
    .optionsGroup('Exporting:')
    .addOption(
      new Option(
        '-o, --output <file>',
        'write the result atomically to a .cbor, .ndjson, .csv, .arrow or .parquet file',
      ).conflicts('format'),
    )
    .option('-f, --force', 'replace the output file if it exists, which cannot be undone')
    .option(
      '--schema <types>',
      'the column types for Arrow and Parquet, as in ts=timestamp,http.ms=float64 or as JSON',
      parseSchema,
    )
    .addOption(
      new Option(
        '--compression <name>',
        'the compression of Parquet output, zstd by default',
      ).choices(['zstd', 'snappy']),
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
  if (flags.compression && flags.format !== 'parquet' && !/\.parquet$/i.test(flags.output ?? ''))
    throw new UsageError('--compression applies only to Parquet output');
  if (flags.output === undefined && !COLUMNAR.includes(flags.format ?? '')) {
    if (flags.schema) throw new UsageError('--schema applies only to Arrow and Parquet output');
    return false;
  }
  const stray = PRINTING.find((name) => (flags as Record<string, unknown>)[name] !== undefined);
  if (stray)
    throw new UsageError(
      `--${stray.replace('Context', '-context')} is for printing, and not for --output, Arrow or Parquet`,
    );
  if (flags.output === undefined && isTerminal('stdout'))
    throw new UsageError(`${flags.format} is not for a terminal; redirect it, or use --output`);
  return true;
}
