import { existsSync, writeFile } from 'node:fs';
import { promisify } from 'node:util';
import { flag } from '../core/arguments';
import { writeAtomically } from '../logs/atomic-file';
import { refuseSameFile, withFile } from '../files/files';
import { permissionsOf, sharedPermissions, type Permissions } from '../files/permissions';
import type { ColumnOptions } from '../query/columns/infer';
import type { Query } from '../query/query';

/** Options for the calls that write a query's rows to a file. */
export interface SaveOptions extends ColumnOptions {
  /**
   * Replaces an existing file instead of throwing `EEXIST`.
   *
   * @defaultValue `false`
   */
  overwrite?: boolean | undefined;
}

/**
 * @internal Returns the widest permissions that the query's files allow an output. Throws if the
 * output is one of those files.
 */
export function permissionsOfInput({ records }: Query, output?: string): Permissions | undefined {
  const permissionsOfFile = (descriptor: number): Permissions => {
    if (output !== undefined) refuseSameFile(descriptor, output);
    return permissionsOf(descriptor);
  };
  return sharedPermissions(
    records.localFiles
      .filter((path) => existsSync(path))
      .map((path) => withFile(path, permissionsOfFile)),
  );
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
