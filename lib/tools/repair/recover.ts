import { closeSync } from 'node:fs';
import { indexRequest, type IndexOptions } from '../../codec/index-options';
import { flag, invalidArgument } from '../../core/arguments';
import { writeAtomically } from '../../logs/atomic-file';
import { openRegularFile, refuseSameFile } from '../../files/files';
import { pathOf, type FileName } from '../../files/file-name';
import { isCompressedName } from '../../logs/names';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS } from '../../core/task-options';
import type { ErrorCode } from '../../core/errors';
import { core } from '../../core/addon';
import { repairRequest, type RepairOptions } from './options';

/** Options for {@link recover}. */
export interface RecoverOptions
  extends RepairOptions, Pick<IndexOptions, 'summarize' | 'words' | 'checksums'> {
  /**
   * Also guesses where records start after damage, and keeps records that fail their checksum. The
   * result lists these records in `uncertain`.
   *
   * @defaultValue `false`
   */
  salvage?: boolean | undefined;
  /**
   * Replaces an existing output instead of throwing `EEXIST`.
   *
   * @defaultValue `false`
   */
  overwrite?: boolean | undefined;
}

/** A range of the input from which no record was recovered. */
export interface Loss {
  /** The byte offset of the range in the input, or in its content if the input is compressed. */
  offset: number;
  /** The length of the range in bytes. */
  bytes: number;
  /** The position of the first lost record, if it is known. */
  item?: number;
  /** The number of lost records, if it is known. */
  items?: number;
  /** The error code of the damage. */
  code: ErrorCode;
  /** A description of the damage. */
  message: string;
}

/** Records that were salvaged, and may be wrong. */
export interface Guess {
  /** The position in the output of the first of these records. */
  start: number;
  /** The position in the output just after the last of these records. */
  end: number;
  /** The byte offset of these records in the input. */
  offset: number;
  /** The number of bytes that these records took in the input. */
  bytes: number;
}

/** What {@link recover} wrote, and what it could not. */
export interface RecoverResult {
  /** Whether nothing was lost or guessed. */
  complete: boolean;
  /** The number of records in the output. */
  items: number;
  /** The ranges of the input from which no record was recovered. */
  lost: Loss[];
  /** The records that `salvage` kept, which may be wrong. */
  uncertain: Guess[];
  /**
   * The number of index frames that were dropped from among the records, as after joining sealed
   * files with `cat`.
   */
  droppedFrames: number;
  /**
   * The number of records that had no checksum. They are well-formed, but may have been altered.
   */
  unchecked: number;
}

/**
 * Copies the intact records of a damaged log into a new log, which is sealed and uncompressed. The
 * input is never changed. The output appears whole and synced, or not at all.
 *
 * It runs off the event loop in linear time, with the index and the largest record in memory.
 *
 * @throws `EEXIST` if the output exists and `overwrite` is not set.
 * @throws `ERR_INVALID_ARGUMENT` if the output's name ends in `.zst`.
 */
export async function recover(
  file: FileName,
  output: FileName,
  options: RecoverOptions = {},
): Promise<RecoverResult> {
  const path = pathOf(file);
  const target = pathOf(output, 'output');
  if (isCompressedName(target.toLowerCase()))
    throw invalidArgument('output', 'the name of a plain log, which you can then compress', target);
  checkOptionNames('recover', options, {
    salvage: true,
    overwrite: true,
    summarize: true,
    words: true,
    checksums: true,
    offset: true,
    invalidUtf8: true,
    ...TASK_OPTIONS,
  });
  const { summarize, words, checksums } = options;
  const request = {
    ...repairRequest(path, options),
    salvage: flag('salvage', options.salvage),
    index: indexRequest('sequence', { summarize, words, checksums }),
  };
  const replace = flag('overwrite', options.overwrite);

  const input = openRegularFile(path);
  try {
    refuseSameFile(input, target);
    const recovery = await writeAtomically(target, { replace, like: input }, ({ descriptor }) =>
      runTask((job) => core.recover(input, descriptor, request, job), options),
    );
    // Copies belong to the caller's realm, which under jest is not that of the addon.
    const lost = Array.from(recovery.lost, (loss) => ({ ...loss }) as Loss);
    const uncertain = Array.from(recovery.uncertain, (guess) => ({ ...guess }));
    return { complete: lost.length + uncertain.length === 0, ...recovery, lost, uncertain };
  } finally {
    closeSync(input);
  }
}
