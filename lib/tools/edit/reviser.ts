import { closeSync, existsSync, fstatSync, realpathSync, statSync } from 'node:fs';
import { core } from '../../core/addon';
import { codeOf } from '../../core/errors';
import { runTask } from '../../core/task';
import type { TaskOptions } from '../../core/task-options';
import { openRegularFile } from '../../files/files';
import type { LockedFile } from '../../files/lock';
import { isRotated, readLog } from '../../logs/folder';
import { clearLeftovers } from '../../logs/leftovers';
import { logOfSeries } from '../../logs/listed';
import { lockLog, settleUnlessLocked } from '../../logs/lock';
import { formsOf, segmentPath, type Role } from '../../logs/names';
import { NO_LIMIT } from '../../query/spec';
import type { SequenceInfo } from '../../read/info';
import { openSequence } from '../../read/open';
import type { CompressionOptions } from '../../write/compress/options';
import { maxTornBytesOf } from '../../write/options';
import { cut, damageOf } from '../../write/tail';
import type { LeftFile, Revised } from './incomplete';
import { replaceContent } from './replace';

/** @internal Takes the files of a log through one revision. It locks only those that must change. */
export class Reviser {
  private readonly result: Revised = { matched: 0, changed: 0, left: [] };
  private readonly leftPaths = new Set<string>();

  /** `load` readies the revision for the very next call of the core. */
  constructor(
    private readonly load: () => Native.Revision,
    private readonly erases: boolean,
    private readonly options: CompressionOptions & TaskOptions & { dryRun: boolean },
  ) {}

  async run(log: string): Promise<Revised> {
    const { result, options } = this;
    if (!options.dryRun) settleUnlessLocked(log);
    // Clear leftovers first, since one can be a second link to the log, and may take space that the
    // rewrite needs.
    const kept = clearLeftovers(log, isInUse, options.dryRun);
    if (isRotated(log)) await this.reviseSegments(log);
    else this.count(await this.revise(log));
    await this.noteCopy(formsOf(log).find((form) => form !== log)!);
    for (const { file, reason } of kept) {
      if (reason === 'copy') await this.noteCopy(file);
      else if ((this.erases || result.changed > 0) && existsSync(file)) this.leave(file, reason);
    }
    return result;
  }

  private async reviseSegments(log: string): Promise<void> {
    for (const { first, staged } of readLog(log).segments) {
      let counts: Native.Revised | undefined;
      const isWaiting = staged !== undefined && existsSync(staged);
      for (const file of isWaiting ? [staged] : formsOf(segmentPath(log, first))) {
        // While a segment has both its forms, its records count once.
        const own = await this.reviseSegment(file, isWaiting);
        if (own && own.changed > (counts?.changed ?? -1)) counts = own;
      }
      if (counts) this.count(counts);
    }
    for (const file of missingSegments(log)) this.leave(file, 'missing');
  }

  private count({ matched, changed }: Native.Revised): void {
    this.result.matched += matched;
    this.result.changed += changed;
  }

  private leave(file: string, reason: LeftFile['reason']): void {
    const real = existsSync(file) ? realpathSync.native(file) : file;
    if (!this.leftPaths.has(real)) this.result.left.push({ file, reason });
    this.leftPaths.add(real);
  }

  /**
   * Checks a copy of the log, such as the input of `compress`. The user did not name the copy, so
   * it is not changed.
   */
  private async noteCopy(other: string): Promise<void> {
    if (!statSync(other, { throwIfNoEntry: false })?.isFile()) return;
    // A copy that cannot be read may hold a match.
    const rehearsed = await this.rehearse(other, 1).catch(() =>
      this.options.signal?.throwIfAborted(),
    );
    if (rehearsed?.changed !== 0) this.leave(other, 'copy');
  }

  /** Resolves to `undefined` if the segment has been compressed or deleted by now. */
  private async reviseSegment(
    file: string,
    isWaiting: boolean,
  ): Promise<Native.Revised | undefined> {
    const leave = async (): Promise<Native.Revised> => {
      const { matched, changed } = await this.rehearse(file, NO_LIMIT);
      if (changed > 0) this.leave(file, 'locked');
      return { matched, changed: 0 };
    };
    try {
      // Its writer is about to move it into place.
      if (isWaiting && !this.options.dryRun) return await leave();
      return await this.revise(file).catch((error: unknown) => {
        if (codeOf(error) !== 'ERR_LOCKED') throw error;
        return leave();
      });
    } catch (error) {
      if (codeOf(error) === 'ENOENT' && !existsSync(file)) return undefined;
      throw error;
    }
  }

  private async revise(file: string): Promise<Native.Revised> {
    const { options } = this;
    const rehearsed = await this.rehearse(file, options.dryRun ? NO_LIMIT : 1);
    const mustChange = rehearsed.changed > 0 || (this.erases && hasUnreadEnd(file));
    if (options.dryRun || !mustChange) return rehearsed;

    const old = lockLog(file);
    try {
      const wholeEnd = endOfWholeRecords(old);
      if (
        rehearsed.changed === 0 &&
        !(wholeEnd !== undefined && core.isCompressed(old.descriptor))
      ) {
        if (wholeEnd !== undefined) cut(old, wholeEnd);
        return rehearsed;
      }
      const hasOtherNames = fstatSync(old.descriptor).nlink > 1;
      const counts = await replaceContent(old, options, (plain) =>
        runTask(
          (job) => core.reviseInto(old.descriptor, file, this.load(), plain.descriptor, job),
          options,
        ),
      );
      if (hasOtherNames) this.leave(file, 'link');
      return counts;
    } finally {
      old.close();
    }
  }

  private async rehearse(file: string, mostChanges: number): Promise<Native.Revised> {
    const descriptor = openRegularFile(file);
    try {
      return await runTask(
        (job) => core.rehearseRevision(descriptor, file, this.load(), mostChanges, job),
        {
          signal: this.options.signal,
        },
      );
    } finally {
      closeSync(descriptor);
    }
  }
}

function describe(file: string): SequenceInfo {
  const log = openSequence(file);
  try {
    return log.info();
  } finally {
    log.close();
  }
}

/** Names the first segment of each gap. It may only have been moved, and still hold a match. */
function missingSegments(log: string): string[] {
  return logOfSeries(readLog(log)).parts.flatMap(({ names, first, length }) => {
    if (length === undefined) return [];
    const items = countOf(names) ?? length;
    return items < length ? segmentPath(log, first! + items) : [];
  });
}

/** Counts a segment under the first of its names that exists, unless it has expired by now. */
function countOf(names: readonly string[]): number | undefined {
  for (const file of names) {
    try {
      return describe(file).items;
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
  return undefined;
}

/**
 * Whether a side file is still needed. A log that cannot be read keeps its checkpoint, which
 * `recover` uses.
 */
function isInUse(file: string, role: Role): boolean {
  if (role !== 'checkpoint' && role !== 'stripes') return false;
  try {
    const { sealed, stripes } = describe(file);
    return role === 'checkpoint' ? !sealed : Boolean(stripes?.outside);
  } catch {
    return true;
  }
}

/** Whether the file's records are followed by bytes that no filter sees. */
function hasUnreadEnd(file: string): boolean {
  const { tornBytes, uncommittedBytes = 0 } = describe(file);
  return tornBytes + uncommittedBytes > 0;
}

/**
 * Returns where the torn or uncommitted bytes start, if there are any. Throws if a torn tail is
 * long enough to hide records.
 */
function endOfWholeRecords(file: LockedFile): number | undefined {
  const { tornBytes, uncommittedBytes = 0, items, dataEnd: fileSize } = describe(file.path);
  const dataEnd = fileSize - tornBytes;
  const damage = damageOf(
    file,
    { tail: Native.Tail.TornItem, items, dataEnd, fileSize },
    maxTornBytesOf({}),
  );
  if (damage) throw damage;
  return tornBytes + uncommittedBytes > 0 ? dataEnd - uncommittedBytes : undefined;
}
