import { integerIn } from '../../core/arguments';
import { withFile } from '../../files/files';
import { pathOf, type FileKind, type FileName } from '../../files/file-name';
import { existsInAnyForm, nextSegmentOf } from '../../logs/folder';
import { logOfSegment } from '../../logs/listed';
import { segmentPath } from '../../logs/names';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS } from '../../core/task-options';
import type { ErrorCode } from '../../core/errors';
import { core } from '../../core/addon';
import { repairRequest, type RepairOptions } from './options';

/** Options for {@link verify}. */
export interface VerifyOptions extends RepairOptions {
  /**
   * Whether the file is a log or a single document.
   *
   * @defaultValue `'sequence'`
   */
  kind?: FileKind | undefined;
  /**
   * The maximum number of problems to list. All problems are counted.
   *
   * @defaultValue 100
   */
  maxProblems?: number | undefined;
}

/** One thing that is wrong with a file. */
export interface Problem {
  /** The error code of the problem. */
  code: ErrorCode;
  /** A description of the problem. */
  message: string;
  /**
   * The position of the record. It is absent if the problem is outside any record, or earlier
   * damage hides the position.
   */
  item?: number;
  /** The byte offset of the problem in the file, or in its content if the file is compressed. */
  offset?: number;
}

/** What {@link verify} found. */
export interface VerifyResult {
  /** Whether no problem was found. */
  ok: boolean;
  /**
   * The first `maxProblems` problems. Problems in the data come first, in order, and then problems
   * in the index.
   */
  problems: Problem[];
  /** The number of problems, including those that are not listed. */
  problemCount: number;
  /** The number of sound records. A document counts as one. */
  items: number;
  /**
   * The number of sound records that had no checksum. They are well-formed, but may have been
   * altered.
   */
  unchecked: number;
  /** Whether the file ends with an index frame. A file without one can still be `ok`. */
  sealed: boolean;
  /** Whether any part of the file has checksums. Without them, a changed value goes unnoticed. */
  checksums: boolean;
}

/**
 * Checks that every record is well-formed and can be decoded, and that the index, checksums and
 * summaries match the data. Damage is reported in the result, not thrown.
 *
 * It runs off the event loop in linear time, with only the index in memory.
 *
 * @throws `ERR_NOT_CBOR` if the file is in another format, or a system error such as `ENOENT` if it
 * cannot be read.
 * @example
 * ```js
 * import { verify } from 'cborseek';
 *
 * const { ok, items } = await verify('events.cbor');
 * console.log(ok, items); // true 1000
 * ```
 */
export async function verify(file: FileName, options: VerifyOptions = {}): Promise<VerifyResult> {
  const path = pathOf(file);
  checkOptionNames('verify', options, {
    kind: true,
    maxProblems: true,
    offset: true,
    invalidUtf8: true,
    ...TASK_OPTIONS,
  });
  const request = {
    ...repairRequest(path, options, options.kind),
    maxProblems: integerIn('maxProblems', options.maxProblems ?? 100, 1),
  };
  const verdict = await runTask(
    (job) => withFile(path, (descriptor) => core.verify(descriptor, request, job)),
    options,
  );
  // Copies belong to the caller's realm, which under jest is not that of the addon.
  const problems = Array.from(verdict.problems, (problem) => ({ ...problem }) as Problem);
  const gap =
    verdict.problemCount === 0 && options.kind !== 'document' && gapAfter(path, verdict.items);
  if (gap) return { ...verdict, ok: false, problems: [gap], problemCount: 1 };
  return { ok: verdict.problemCount === 0, ...verdict, problems };
}

/** A segment of a rotated log must end where the next one starts. */
function gapAfter(file: string, items: number): Problem | undefined {
  const log = logOfSegment(file);
  if (!log) return undefined;
  const end = log.parts[0]!.first! + items;
  if (items > 0 && existsInAnyForm(segmentPath(log.name, end))) return undefined;
  const next = nextSegmentOf(file) ?? end;
  if (next === end) return undefined;
  const message = `its records end at position ${end}, but the log's next segment starts at ${next}`;
  return { code: 'ERR_DAMAGED', message, item: items };
}
