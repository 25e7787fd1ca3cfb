import { closeSync, existsSync, realpathSync, statSync } from 'node:fs';
import { core } from '../../core/addon';
import { codeOf } from '../../core/errors';
import { runTask } from '../../core/task';
import type { TaskOptions } from '../../core/task-options';
import { openRegularFile } from '../../files/files';
import type { LockedFile } from '../../files/lock';
import { uncommittedPath } from '../../files/paths';
import {
  COMPRESSED_SUFFIX,
  isRotated,
  listSegments,
  plainName,
  segmentForms,
} from '../../files/segments';
import { lockLog } from '../../files/uncommitted';
import { NO_LIMIT } from '../../query/spec';
import type { SequenceInfo } from '../../read/info';
import { openSequence } from '../../read/open';
import type { CompressionOptions } from '../../write/compress/options';
import { maxTornBytesOf } from '../../write/options';
import { cut, damageOf } from '../../write/tail';
import { Leftovers } from './leftovers';
import { replaceContent } from './replace';

/** A file that may still hold what was to be changed. */
export interface LeftFile {
  file: string;
  /** A writer holds it; a writer set it aside as damaged; or it is the log's other form, with or without `.zst`. */
  reason: 'locked' | 'damaged' | 'copy';
}

/** What `erase` or `update` did, or with `dryRun` would do. */
export interface Revised {
  /** With those in files that were left. */
  matched: number;
  /** Less the matches that were already as they should be. */
  changed: number;
  left: LeftFile[];
}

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
    if (!isRotated(log)) {
      this.clear(Leftovers.beside(log), await this.revise(log));
      await this.noteOtherForm(log);
      return this.result;
    }
    for (const { first, companions } of listSegments(log)) {
      const forms = segmentForms(log, first);
      let counts: Native.Revised | undefined;
      for (const file of forms) {
        // While a segment has both its forms, its records count once.
        const own = await this.reviseSegment(file);
        counts ??= own;
      }
      if (counts) this.clear([new Leftovers(forms[0], companions)], counts);
    }
    return this.result;
  }

  private clear(leftovers: Leftovers[], { matched, changed }: Native.Revised): void {
    const { result } = this;
    result.matched += matched;
    result.changed += changed;
    if (!this.erases && changed === 0) return;
    for (const one of leftovers) {
      if (!this.options.dryRun) one.remove();
      for (const file of one.damaged) this.leave(file, 'damaged');
    }
  }

  private leave(file: string, reason: LeftFile['reason']): void {
    const real = realpathSync.native(file);
    if (!this.leftPaths.has(real)) this.result.left.push({ file, reason });
    this.leftPaths.add(real);
  }

  /** `compress` and `decompress` keep their input. It was not named, so it is not changed. */
  private async noteOtherForm(log: string): Promise<void> {
    const other = log.endsWith(COMPRESSED_SUFFIX) ? plainName(log) : log + COMPRESSED_SUFFIX;
    if (!statSync(other, { throwIfNoEntry: false })?.isFile()) return;
    // One that cannot be read may hold anything.
    const rehearsed = await this.rehearse(other, 1).catch(() =>
      this.options.signal?.throwIfAborted(),
    );
    if (rehearsed?.changed !== 0) this.leave(other, 'copy');
  }

  /** Nothing if it has been compressed or deleted by now. */
  private async reviseSegment(file: string): Promise<Native.Revised | undefined> {
    try {
      return await this.revise(file).catch(async (error: unknown) => {
        if (codeOf(error) !== 'ERR_LOCKED') throw error;
        const { matched, changed } = await this.rehearse(file, NO_LIMIT);
        if (changed > 0) this.leave(file, 'locked');
        return { matched, changed: 0 };
      });
    } catch (error) {
      if (codeOf(error) === 'ENOENT' && !existsSync(file)) return undefined;
      throw error;
    }
  }

  private async revise(file: string): Promise<Native.Revised> {
    const { options } = this;
    const rehearsed = await this.rehearse(file, options.dryRun ? NO_LIMIT : 1);
    if (options.dryRun || (rehearsed.changed === 0 && !(this.erases && hasUnreadEnd(file))))
      return rehearsed;

    const old = lockLog(file);
    try {
      const wholeEnd = endOfWholeRecords(old);
      if (rehearsed.changed === 0) {
        if (wholeEnd !== undefined) cut(old, wholeEnd);
        return rehearsed;
      }
      return await replaceContent(old, options, (plain) =>
        runTask(
          (job) => core.reviseInto(old.descriptor, file, this.load(), plain.descriptor, job),
          options,
        ),
      );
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

/** Whether bytes follow its records that no filter sees. */
function hasUnreadEnd(file: string): boolean {
  const { tornBytes, compression } = describe(file);
  return (tornBytes > 0 && !compression) || existsSync(uncommittedPath(realpathSync.native(file)));
}

/** Where a torn tail starts, if there is one. It throws for one that is so long that it may hide records. */
function endOfWholeRecords(file: LockedFile): number | undefined {
  const { tornBytes, items, dataEnd: fileSize, compression } = describe(file.path);
  const dataEnd = fileSize - tornBytes;
  const damage = damageOf(
    file,
    { tail: Native.Tail.TornItem, items, dataEnd, fileSize },
    maxTornBytesOf({}),
  );
  if (damage) throw damage;
  return tornBytes > 0 && !compression ? dataEnd : undefined;
}
