// `query --output`, and the formats that are made of columns.
import { appendFileSync, statSync } from 'node:fs';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { Dataset, exportRows, openSequence, type AnyQuery, type Query, type Schema } from '../..';
import { parquetStream, type ParquetCompression } from '../../formats/parquet';
import { reportFlaws, type Log } from '../inputs';
import { UsageError } from '../messages';
import { write } from '../output';
import { temporaryFor } from '../pipes';
import { labelled, type FormatFlags } from '../printing';
import { withProgress } from '../progress';
import { rowPrinting } from './columns';
import { sayDoubts } from './doubts';
import { labelsOf, printMerged, sourcesOf } from './merged';
import { rowsOf, type RowFlags } from './rows';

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
  if (flags.output === undefined && process.stdout.isTTY)
    throw new UsageError(`${flags.format} is not for a terminal; redirect it, or use --output`);
  return true;
}

async function exportQuery(
  query: AnyQuery & Pick<Query, 'arrow'>,
  { output, format, force, schema, compression, escapeFormulas }: ExportFlags,
): Promise<void> {
  try {
    if (output !== undefined)
      return await exportRows(query, output, {
        schema,
        compression,
        overwrite: force,
        escapeFormulas,
      });
    for await (const chunk of format === 'arrow'
      ? query.arrow({ schema })
      : parquetStream(query, { schema, compression }))
      await write(chunk);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new Error(`${output} already exists; --force replaces it`, { cause: error });
  }
}

export async function exportMatches(files: string[], flags: RowFlags & ExportFlags): Promise<void> {
  const sources = await sourcesOf(files, flags);
  if (!Array.isArray(sources)) {
    const { diagnosis } = sources;
    await withProgress('exporting', (task) =>
      exportQuery(rowsOf(sources, flags, { diagnosis, ...task }), flags),
    );
    await sayDoubts(diagnosis.doubts());
    if (flags.limit === undefined) reportFlaws(sources.input);
    return;
  }

  // An export reads its rows more than once, so those of a merge are stored first.
  const file = temporaryFor('the merged rows');
  const labels = labelsOf({ ...flags, context: undefined, isMerged: true });
  appendFileSync(file, '');
  const store: Parameters<typeof printMerged>[2] = {
    rows: (rows, labelOf) => Promise.resolve(appendFileSync(file, labelled(rows, labelOf))),
    flush: () => Promise.resolve(),
    twice: (print) => print(false),
  };
  await printMerged(sources, flags, store, { labels });
  const names = labels.length === 0 ? rowPrinting({ select: flags.select }).columns : undefined;
  await exportDerived(
    file,
    names,
    sources.map(({ input }) => input),
    flags,
  );
}

/**
 * Exports rows that were made from some inputs, to a file that has permissions no wider than the
 * inputs. `columns` are the keys of the rows.
 */
export function exportDerived(
  rows: string | Uint8Array,
  columns: readonly string[] | undefined,
  inputs: Log[],
  flags: ExportFlags,
): Promise<void> {
  const files = [...new Set(inputs)].flatMap((input) =>
    input instanceof Dataset ? input.files : [],
  );
  const statuses = files.flatMap((file) => statSync(file, { throwIfNoEntry: false }) ?? []);
  const output =
    flags.output === undefined ? undefined : statSync(flags.output, { throwIfNoEntry: false });
  if (statuses.some(({ dev, ino }) => dev === output?.dev && ino === output.ino))
    throw new UsageError(`${flags.output} is one of the inputs; name another file`);
  process.umask(statuses.reduce((mask, { mode }) => mask | (~mode & 0o077), process.umask(0o077)));
  const pointerTo = (name: string): string =>
    `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  const select = columns && Object.fromEntries(columns.map((name) => [name, pointerTo(name)]));
  return exportQuery(openSequence(rows).query({ select }), flags);
}
