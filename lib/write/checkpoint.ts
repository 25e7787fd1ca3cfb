// The hidden file beside a log that is not sealed, with its index, checksums and list of stripes so far.
import { closeSync, fsyncSync, openSync, realpathSync, renameSync } from 'node:fs';
import { core } from '../core/addon';
import { codeOf } from '../core/errors';
import { atExit, isExiting } from '../core/exit';
import { removeIfPresent, writeAll } from '../files/files';
import { namingFile } from '../files/system-errors';
import { syncFolderOf } from '../files/folder';
import { isNamed, type LockedFile } from '../files/lock';
import { givePermissions, permissionsOf, PRIVATE_MODE } from '../files/permissions';
import { sidePath } from '../logs/names';
import { moveStripesOut } from './stripe-file';

/** A lasting entry is added each time the log has grown by a share of itself, within these bounds. */
const [LEAST_STEP, STEP_SHARE, MOST_STEP] = [2 ** 14, 1 / 16, 2 ** 20];
/** An append checks the last, partial page, so a shorter log has no damage that it could hide. */
const PAGE_BYTES = 4096;
/** How long records may go without checksums. */
const PATIENCE_MS = 25;
/**
 * Disk errors that may be temporary. After any other error, such as a read-only folder, the log
 * continues with no checkpoint.
 */
const PASSING = ['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO'];

interface Open {
  readonly descriptor: number;
  readonly native: Native.Checkpoint;
  /** The bytes of its lasting entries. */
  size: number;
}

/**
 * Keeps up with one builder. A log reads the same without its checkpoint, so only `sync` waits for
 * the disk, and no failure is thrown: the next entry starts the file anew.
 */
export class Checkpoint {
  /**
   * The log's path with symbolic links resolved, or `undefined` if the log no longer has that name.
   */
  private readonly path: string | undefined;
  private readonly cancelExit = atExit(() => this.save());
  private open: Open | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The end of the log's records now, at the last entry, and at the last lasting one. */
  private end: number;
  private savedEnd = 0;
  private lastingEnd = 0;
  private savedAt = -Infinity;
  private failure: unknown;

  /** Notes the records that `builder` has, before their frame or any torn tail is cut off. */
  constructor(
    private readonly log: LockedFile,
    private readonly builder: Native.Builder,
    dataEnd: number,
  ) {
    this.end = dataEnd;
    this.path = attempt(() => pathFor(log));
    if (!core.hasStripesOutside(builder)) discardStripes(log);
    if (dataEnd > 0) this.write(true);
    if (dataEnd === 0 || !core.createCheckpoint(builder)) discardCheckpoint(log);
  }

  /** Records that the builder has indexed the data up to `dataEnd`. */
  reach(dataEnd: number): void {
    this.end = dataEnd;
    const step = Math.min(Math.max(dataEnd * STEP_SHARE, LEAST_STEP), MOST_STEP);
    if (dataEnd - this.lastingEnd >= step) this.write(true);
    else if (isExiting()) this.save();
    else this.timer ??= setTimeout(() => this.save(), PATIENCE_MS).unref();
  }

  /**
   * Saves now if a save is due, because the caller may block the thread and keep the timer from
   * firing.
   */
  saveUnlessRecent(): void {
    if (performance.now() - this.savedAt >= PATIENCE_MS) this.save();
  }

  /**
   * The temporary error that prevented a checkpoint, if any. The log must keep its frame meanwhile.
   */
  get obstacle(): Error | undefined {
    const passes = !this.open && PASSING.includes(codeOf(this.failure) as string);
    return passes ? namingFile(this.failure, this.log.path) : undefined;
  }

  /**
   * Call this before a frame is cut off. If a power failure lost its checksums, the next writer
   * would compute new ones over any damage.
   */
  sync(): void {
    if (!this.open || this.end < PAGE_BYTES) return;
    try {
      fsyncSync(this.open.descriptor);
      syncFolderOf(this.path!);
    } catch (error) {
      this.failure = error;
      this.release();
    }
  }

  /** Saves all records now, in an entry that the next save overwrites. */
  save(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.savedEnd !== this.end) this.write(!this.open);
  }

  /** Whether a frame may leave stripes in the side file, which readers find only by the log's name. */
  get keepsStripes(): boolean {
    return this.path !== undefined && attempt(() => pathFor(this.log)) === this.path;
  }

  /** Removes the checkpoint after sealing. With `staysOutside`, the stripes' side file is kept. */
  remove(staysOutside: boolean): void {
    const { path, open } = this;
    if (!staysOutside) discardStripes(this.log);
    // The log may have been renamed, and another started under its name.
    const own = path && sidePath(path, 'checkpoint');
    if (own && open) {
      attempt(() => {
        if (!isNamed(open.descriptor, own)) return;
        if (!staysOutside) removeIfPresent(sidePath(path, 'stripes'));
        removeIfPresent(own);
      });
    } else discardCheckpoint(this.log);
    this.release();
    this.savedEnd = this.lastingEnd = this.end;
  }

  close(): void {
    // Save pending stripes, or the next writer would have to build them again.
    if (this.open && core.hasStripesToMove(this.builder, true)) this.write(true);
    this.save();
    this.abandon();
  }

  /** Closes it with no further entry. */
  abandon(): void {
    clearTimeout(this.timer);
    this.savedEnd = this.end;
    this.cancelExit();
    this.release();
  }

  private write(lasting: boolean): void {
    const { path } = this;
    if (path === undefined) return;
    this.savedEnd = this.end;
    this.savedAt = performance.now();
    if (lasting) this.lastingEnd = this.end;
    try {
      if (this.open) this.append(this.open, lasting);
      else this.start(path);
    } catch (error) {
      this.failure = error;
      this.release();
    }
  }

  /**
   * Creates the checkpoint under a temporary name, so that a crash leaves the earlier one intact.
   */
  private start(path: string): void {
    const native = core.createCheckpoint(this.builder);
    if (!native || pathFor(this.log) !== path) return;
    const temporary = sidePath(path, 'nextCheckpoint');
    removeIfPresent(temporary);
    this.open = { descriptor: openSync(temporary, 'wx', PRIVATE_MODE), native, size: 0 };
    try {
      givePermissions(this.open.descriptor, permissionsOf(this.log.descriptor), undefined);
      this.append(this.open, true);
      renameSync(temporary, sidePath(path, 'checkpoint'));
    } catch (error) {
      removeIfPresent(temporary);
      throw error;
    }
  }

  private append(open: Open, lasting: boolean): void {
    if (lasting && core.hasStripesToMove(this.builder, false) && this.keepsStripes)
      attempt(() => moveStripesOut(this.builder, this.log.descriptor, this.path!));
    const entry = core.nextCheckpointEntry(open.native, this.builder, this.log.descriptor, lasting);
    const bytes = new Uint8Array(entry);
    writeAll({ descriptor: open.descriptor, path: this.log.path }, bytes, open.size);
    if (lasting) open.size += bytes.length;
  }

  private release(): void {
    if (this.open) closeSync(this.open.descriptor);
    this.open = undefined;
  }
}

/** Deletes the checkpoint of a log that has been sealed, or that it no longer describes. */
export function discardCheckpoint(log: LockedFile): void {
  attempt(() => {
    const path = pathFor(log);
    if (!path) return;
    for (const role of ['checkpoint', 'nextCheckpoint'] as const)
      removeIfPresent(sidePath(path, role));
  });
}

/** Deletes the stripes' side file. No frame or checkpoint may still refer to it. */
export function discardStripes(log: LockedFile): void {
  attempt(() => {
    const path = pathFor(log);
    if (path) removeIfPresent(sidePath(path, 'stripes'));
  });
}

function pathFor(log: LockedFile): string | undefined {
  return isNamed(log.descriptor, log.path) ? realpathSync.native(log.path) : undefined;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
