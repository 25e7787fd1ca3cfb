// `query --output`, and the formats that are made of columns.
import { appendFileSync, statSync } from 'node:fs';
import { Dataset, exportRows, openSequence, type AnyQuery, type Query } from '../..';
import { parquetStream } from '../../formats/parquet';
import { reportFlaws, type Log } from '../inputs';
import { UsageError } from '../messages';
import { write } from '../output';
import { temporaryFor } from '../pipes';
import { labelled } from '../printing';
import { withProgress } from '../progress';
import { rowPrinting } from './columns';
import { sayDoubts } from './doubts';
import { pointerTo } from './pointer';
import type { ExportFlags } from './export-flags';
import { labelsOf, printMerged, sourcesOf } from './merged';
import { rowsOf, type RowFlags } from './rows';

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
    reportFlaws(sources.input);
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
  const select = columns && Object.fromEntries(columns.map((name) => [name, pointerTo([name])]));
  return exportQuery(openSequence(rows).query({ select }), flags);
}
