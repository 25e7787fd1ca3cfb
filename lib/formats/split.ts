import { ENCODED } from '../codec/values';
import { flag, integerIn } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/file-name';
import { Batch } from '../logs/batch';
import { fieldPath } from '../query/operands';
import { queryOf, type AnyQuery } from '../query/query';
import { bytesOfRows } from '../query/rows';
import { openSequence } from '../read/open';
import { partitionName } from '../write/partition-name';
import { Partitions, type PartitionOptions } from '../write/partitions';
import { permissionsOfInput } from './save';

/** Options for {@link splitRows}. */
export interface SplitOptions extends Pick<
  PartitionOptions,
  'maxOpen' | 'dictionary' | 'stride' | 'summarize' | 'words' | 'checksums'
> {
  /** The path of the field to split by. `partitionName` turns each value into the name of a log. */
  by: string;
  /**
   * Replaces existing logs instead of throwing `EEXIST`.
   *
   * @defaultValue `false`
   */
  overwrite?: boolean | undefined;
  /**
   * The maximum number of logs to write. One more value throws `ERR_LIMIT`.
   *
   * @defaultValue 100,000
   */
  maxFiles?: number | undefined;
}

/** What {@link splitRows} wrote. */
export interface SplitResult {
  /** The absolute paths of the logs. */
  files: string[];
  /** The number of rows written to all the logs together. */
  rows: number;
}

/** Wraps bytes like `Raw`, but skips its copy and check, which would take longer than the write. */
class Lent {
  constructor(private readonly bytes: Uint8Array) {}

  [ENCODED](): Uint8Array {
    return this.bytes;
  }
}

/**
 * Copies a query's rows into one log for each value of a field, and creates the folder if needed.
 *
 * No log gets its final name until all are complete. No log has wider permissions than the files
 * that the query reads.
 *
 * @throws `EEXIST` if a log exists and `overwrite` is not set.
 * @throws `ERR_LIMIT` if the field has more than `maxFiles` values.
 */
export async function splitRows(
  query: AnyQuery,
  folder: FileName,
  options: SplitOptions,
): Promise<SplitResult> {
  const source = queryOf(query);
  checkOptionNames('splitRows', options, {
    ...{ by: true, overwrite: true, maxFiles: true, maxOpen: true, dictionary: true },
    ...{ stride: true, summarize: true, words: true, checksums: true },
  });
  const { by, overwrite, maxFiles = 100_000, ...writing } = Object(options) as SplitOptions;
  fieldPath('by', by);
  integerIn('maxFiles', maxFiles, 1);
  const within = permissionsOfInput(source);

  const files = new Map<string, string>();
  let file = '';
  const partitions = new Partitions(() => file, { ...writing, flushMs: Infinity }, { within });
  let batch: Batch | undefined;
  const fileFor = (value: unknown): string => {
    // Text is its own key, which spares hashing it for each row.
    const key = typeof value === 'string' ? `/${value}` : partitionName(value);
    if (files.has(key)) return files.get(key)!;
    if (files.size === maxFiles)
      throw new CborseekError('ERR_LIMIT', `${by} has over ${maxFiles} values (maxFiles)`, {
        option: 'maxFiles',
      });
    return files.set(key, batch!.add(`${partitionName(value)}.cbor`)).get(key)!;
  };
  try {
    batch = new Batch(pathOf(folder, 'folder'), flag('overwrite', overwrite), within);
    let rows = 0;
    for await (const encoded of source.encoded()) {
      const { bytes, ends } = encoded;
      const round = openSequence(bytes, { index: 'ignore' });
      const values = round.getMany(ends.keys(), by);
      round.close();
      values.forEach((value, row) => {
        file = fileFor(value);
        partitions.write(new Lent(bytesOfRows(encoded, row)));
      });
      rows += ends.length;
    }
    await partitions.closeAsync();
    return { files: batch.commit(), rows };
  } finally {
    partitions.abandon();
    batch?.close();
  }
}
