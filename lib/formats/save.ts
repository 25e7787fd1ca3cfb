import { existsSync, writeFile } from 'node:fs';
import { promisify } from 'node:util';
import { flag } from '../core/arguments';
import { writeAtomically } from '../files/atomic-file';
import { refuseSameFile, withFile } from '../files/files';
import { permissionsOf, type Permissions } from '../files/permissions';
import type { ColumnOptions } from '../query/columns/columns';
import type { Query } from '../query/query';
import { partsOf } from '../sources/part';

/** For the calls that write a query's rows to a file. */
export interface SaveOptions extends ColumnOptions {
  /** Replaces a file that exists. */
  overwrite?: boolean;
}

/** @internal Those of the first file that a query reads, than which no output is more open. It refuses to write over an input. */
export function permissionsOfInput(
  { records, settings }: Query,
  output: string,
): Permissions | undefined {
  let first: Permissions | undefined;
  if (records.remote) return undefined;
  for (const { handle } of partsOf(records, records.bounds(settings.range))) {
    const { path } = handle;
    if (path === undefined || !existsSync(path)) continue;
    first ??= permissionsOf(path);
    if (!existsSync(output)) break;
    withFile(path, (input) => refuseSameFile(input, output));
  }
  return first;
}

/** @internal The file appears whole, or not at all. */
export function saveChunks(
  query: Query,
  path: string,
  { overwrite }: SaveOptions,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  const options = {
    replace: flag('overwrite', overwrite),
    within: permissionsOfInput(query, path),
  };
  return writeAtomically(path, options, async ({ descriptor }) => {
    for await (const chunk of chunks) await promisify(writeFile)(descriptor, chunk);
  });
}
