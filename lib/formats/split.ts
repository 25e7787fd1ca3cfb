import { ENCODED } from '../codec/values';
import { flag, integerIn } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { checkOptionNames } from '../core/option-names';
import { pathOf, type FileName } from '../files/files';
import { Batch } from '../logs/batch';
import { pathOf as fieldPathOf } from '../query/operands';
import { queryOf, type AnyQuery } from '../query/query';
import { bytesOfRows } from '../query/rows';
import { openSequence } from '../read/open';
import { partitionName } from '../write/partition-name';
import { Partitions, type PartitionOptions } from '../write/partitions';
import { permissionsOfInput } from './save';

/** For {@link splitRows}. */
export interface SplitOptions extends Pick<
  PartitionOptions,
  'maxOpen' | 'dictionary' | 'stride' | 'summarize' | 'words' | 'checksums'
> {
  /** The path of the field whose value names a row's log, as `partitionName` spells it. */
  by: string;
  /** Replaces logs that exist, where otherwise that is `EEXIST`. */
  overwrite?: boolean | undefined;
  /** More values than this are `ERR_LIMIT`. 100,000 by default. */
  maxFiles?: number | undefined;
}

/** What {@link splitRows} wrote. */
export interface SplitResult {
  /** The absolute paths of the logs. */
  files: string[];
  rows: number;
}

/** As `Raw`, with no copy and no check, which would take longer than the writing. */
class Lent {
  constructor(private readonly bytes: Uint8Array) {}

  [ENCODED](): Uint8Array {
    return this.bytes;
  }
}

/**
 * Copies a query's rows into one log for each value of a field, in a folder that it makes if need be. No
 * log has its name before all are whole, and none is more open than the query's own files.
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
  fieldPathOf('by', by);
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
