import { closeSync } from 'node:fs';
import { indexRequest, type IndexOptions } from '../../codec/index-options';
import { flag, invalidArgument } from '../../core/arguments';
import { writeAtomically } from '../../logs/atomic-file';
import { openRegularFile, pathOf, refuseSameFile, type FileName } from '../../files/files';
import { isCompressedName } from '../../logs/names';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS } from '../../core/task-options';
import type { ErrorCode } from '../../core/errors';
import { core } from '../../core/addon';
import { repairRequest, type RepairOptions } from './options';

/** For {@link recover}. */
export interface RecoverOptions
  extends RepairOptions, Pick<IndexOptions, 'summarize' | 'words' | 'checksums'> {
  /**
   * Also guesses where records start after damage, and keeps those that fail their checksum. These
   * records are listed in `uncertain`.
   */
  salvage?: boolean | undefined;
  /** Replaces an output that exists, where otherwise that is `EEXIST`. */
  overwrite?: boolean | undefined;
}

/** Bytes of the input that gave no record. */
export interface Loss {
  /** In bytes from the start of the input, or of its content if that is compressed. */
  offset: number;
  bytes: number;
  /** The position that the first record in them had, if that is known. */
  item?: number;
  /** How many records they held, if that is known. */
  items?: number;
  code: ErrorCode;
  message: string;
}

/** Records that were salvaged, and may be wrong. */
export interface Guess {
  /** Their positions in the output are `[start, end)`. */
  start: number;
  end: number;
  /** Where they were in the input. */
  offset: number;
  bytes: number;
}

/** What {@link recover} wrote, and what it could not. */
export interface RecoverResult {
  /** Nothing was lost or guessed. */
  complete: boolean;
  /** How many records the output has. */
  items: number;
  lost: Loss[];
  uncertain: Guess[];
  /** How many index frames stood among the records, as after joining sealed files with `cat`. */
  droppedFrames: number;
  /** How many of the records had no checksum. They are well-formed, and not certain to be right. */
  unchecked: number;
}

/**
 * Copies the records of a damaged log that are certain into a new, sealed and uncompressed one. The
 * input is never changed, and the output appears whole and synced, or not at all. Linear in the
 * file, off the event loop, with the index and the largest record in memory.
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
