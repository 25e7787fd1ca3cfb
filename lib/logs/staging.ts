// Commits several segments in one step; see plan.ts. Whoever calls these holds the log's lock.
import {
  chmodSync,
  chownSync,
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { succeeds } from '../core/errors';
import { removeFolder, removeIfPresent, withFile } from '../files/files';
import { syncFolderOf } from '../files/folder';
import { lockToRemove, type LockedFile } from '../files/lock';
import {
  givePermissions,
  permissionsOf,
  PRIVATE_MODE,
  type Permissions,
} from '../files/permissions';
import { explainBusy } from '../files/system-errors';
import { markOwed } from './pending-calls';
import { readAllOf } from './folder';
import { segmentPath, sidePath } from './names';
import {
  committedPlan,
  hasStaging,
  packPlan,
  planPath,
  readWitness,
  stagedPath,
  WITNESS_BYTES,
  type Plan,
  type Witness,
} from './plan';
import { removeSegment, removeSideFiles, removeWholeFile } from './removal';
import type { StoredLog } from './stored';

const PRIVATE_FOLDER = 0o700;

export type Intent = Pick<Plan, 'replaces' | 'debts'>;

/** The segments of one commit. The caller must `discard` them unless the commit has happened. */
export class Staging {
  readonly firsts: number[] = [];
  private readonly id = process.getBuiltinModule('node:crypto').randomUUID();
  private plan: Plan | undefined;

  constructor(private readonly log: string) {
    mkdirSync(sidePath(log, 'staging'), PRIVATE_FOLDER);
  }

  /** `create` makes the segment that starts at this position, at the path that it is given. */
  add<T>(first: number, create: (path: string) => T): T {
    const segment = create(stagedPath(this.log, this.id, first));
    this.firsts.push(first);
    return segment;
  }

  /** The segments, which are sealed and synced, count as soon as the witness has its bytes. */
  prepare(intent: Intent, witness: Witness): void {
    const { log, id, firsts } = this;
    const permissions = permissionsOf(stagedPath(log, id, firsts[0]!));
    this.plan = { id, firsts, ...intent, witness };
    const descriptor = openSync(planPath(log), 'wx', PRIVATE_MODE);
    try {
      givePermissions(descriptor, permissions);
      writeFileSync(descriptor, packPlan(this.plan));
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    openToReaders(sidePath(log, 'staging'), permissions);
    syncFolderOf(planPath(log));
    syncFolderOf(log);
  }

  /** Commits by moving the first segment into place, over any of that name. */
  commitByMoving(intent: Intent, replaced: StoredLog | undefined): void {
    const { log, id } = this;
    const first = this.firsts[0]!;
    const staged = stagedPath(log, id, first);
    const witness = withFile(staged, (descriptor) => {
      // The witness reaches past the end of the file, so that a longer file does not match.
      const offset = Math.max(fstatSync(descriptor).size - WITNESS_BYTES + 1, 0);
      const hash = readWitness(descriptor, offset, WITNESS_BYTES);
      return { first, offset, length: WITNESS_BYTES, hash };
    });
    this.prepare(intent, witness);

    // A file that another program is at work on could not be removed afterwards.
    for (const { plain } of replaced ? [replaced.file, ...replaced.segments] : [])
      if (plain !== undefined) lockToRemove(plain)?.close();
    try {
      renameSync(staged, segmentPath(log, first));
    } catch (error) {
      throw explainBusy(error, segmentPath(log, first));
    }
  }

  /** After the commit. If it fails, the segments still count, and the next to lock the log goes on. */
  finish(): void {
    moveIntoPlace(this.log, this.plan!);
  }

  discard(): void {
    removeStaging(this.log);
  }
}

/** Finishes a commit that was cut short, or removes what was staged for one that never happened. */
export function settleStaging(log: string): void {
  if (!hasStaging(log)) return;
  const plan = committedPlan(log);
  if (plan) moveIntoPlace(log, plan);
  else removeStaging(log);
}

/** Replaces a whole log with one empty segment, which `create` makes at the path that it is given. */
export function replaceWithEmptyLog(old: StoredLog, create: (path: string) => LockedFile): void {
  const staging = new Staging(old.name);
  try {
    staging.add(0, create).close();
    staging.commitByMoving({ replaces: true, debts: [] }, old);
  } catch (error) {
    staging.discard();
    throw error;
  }
  staging.finish();
}

/** Each step can be made again, after a crash at any other. */
function moveIntoPlace(log: string, plan: Plan): void {
  // Nothing old goes before the commit is durable.
  syncFolderOf(log);
  const waiting = plan.firsts.filter((first) => existsSync(stagedPath(log, plan.id, first)));
  if (plan.replaces) removeReplaced(log, new Set(plan.firsts), new Set(waiting));
  markOwed(log, plan.debts, permissionsOf(planPath(log)).mode);
  for (const first of waiting) renameSync(stagedPath(log, plan.id, first), segmentPath(log, first));
  syncFolderOf(log);
  removeStaging(log);
}

function removeReplaced(log: string, added: Set<number>, waiting: Set<number>): void {
  const old = readAllOf(log);
  // The newest first, since open datasets watch that one.
  for (const segment of old.segments.toReversed()) {
    const isNew = added.has(segment.first) && !waiting.has(segment.first);
    if (isNew) {
      // All but the plain file are those of the old segment of that name.
      removeSideFiles(segment.sides);
      if (segment.compressed !== undefined) removeIfPresent(segment.compressed);
    } else {
      removeSegment(log, segment);
    }
  }
  removeSideFiles(old.orphans);
  if (old.file.plain !== undefined) removeWholeFile(log);
  syncFolderOf(log);
}

function removeStaging(log: string): void {
  // First, since a witness that is missing from the folder would pass for one that was moved.
  removeIfPresent(planPath(log));
  removeFolder(sidePath(log, 'staging'));
}

/** Whoever may read the segments may enter their folder. */
function openToReaders(folder: string, { uid, gid, mode }: Permissions): void {
  succeeds(() => chownSync(folder, -1, gid));
  succeeds(() => chmodSync(folder, mode | PRIVATE_FOLDER | ((mode & 0o044) >> 2)));
  succeeds(() => chownSync(folder, uid, -1));
}
