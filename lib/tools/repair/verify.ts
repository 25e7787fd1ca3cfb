import { integerIn } from '../../core/arguments';
import { pathOf, withFile, type FileKind, type FileName } from '../../files/files';
import { existsInAnyForm, nextSegmentOf } from '../../logs/folder';
import { logOfSegment } from '../../logs/listed';
import { segmentPath } from '../../logs/names';
import { checkOptionNames } from '../../core/option-names';
import { runTask } from '../../core/task';
import { TASK_OPTIONS } from '../../core/task-options';
import type { ErrorCode } from '../../core/errors';
import { core } from '../../core/addon';
import { repairRequest, type RepairOptions } from './options';

/** For {@link verify}. */
export interface VerifyOptions extends RepairOptions {
  /** A log by default. */
  kind?: FileKind | undefined;
  /** How many problems to list. All are counted. 100 by default. */
  maxProblems?: number | undefined;
}

/** One thing that is wrong with a file. */
export interface Problem {
  code: ErrorCode;
  message: string;
  /** The position of the record, unless the problem is in none, or earlier damage hides it. */
  item?: number;
  /** In bytes from the start of the file, or of the content if that is compressed. */
  offset?: number;
}

/** What {@link verify} found. */
export interface VerifyResult {
  ok: boolean;
  /** The first `maxProblems`: those of the data in order, then those of the index. */
  problems: Problem[];
  problemCount: number;
  /** How many records are sound. A document is one. */
  items: number;
  /** How many of those had no checksum. They are well-formed, and not certain to be right. */
  unchecked: number;
  /** Whether it ends with an index frame. A file without one can still be `ok`. */
  sealed: boolean;
  /** Whether all or a part of it has checksums, without which a changed value goes unnoticed. */
  checksums: boolean;
}

/**
 * Checks that every record is well-formed and can be decoded, and that the index, checksums and
 * summaries match the data. Damage is reported; it rejects only if the file cannot be read or is not
 * CBOR at all. Linear in the file, off the event loop, with only the index in memory.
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
