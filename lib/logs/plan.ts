// New segments wait in a hidden folder, beside a plan that lists them. They count from the moment that
// one file of the log, the witness, shows the commit's bytes. So a plan that a crash left applies
// to no other log of that name. docs/internals/format.md gives its form.
import { existsSync, fstatSync, readFileSync, readSync } from 'node:fs';
import { codeOf } from '../core/errors';
import { withFile } from '../files/files';
import { inFolder } from '../files/paths';
import { segmentPath, sidePath } from './names';

export const WITNESS_BYTES = 256;
const PLAN_VERSION = 1;

/** What a segment holds at `offset` once the commit has happened: `length` bytes, or all up to its end. */
export interface Witness {
  readonly first: number;
  readonly offset: number;
  readonly length: number;
  readonly hash: string;
}

export interface Plan {
  /** Part of each staged name, so that no reader takes a later commit's file for this one's. */
  readonly id: string;
  /** Whether the segments replace the log, and do not follow its own. */
  readonly replaces: boolean;
  /** The positions of the new segments, ascending. There is at least one. */
  readonly firsts: readonly number[];
  /** The positions of the segments that the commit closes, and owes to `onRotate`. */
  readonly debts: readonly number[];
  readonly witness: Witness;
}

/** Whether a commit is under way, or was cut short. */
export function hasStaging(log: string): boolean {
  return existsSync(sidePath(log, 'staging'));
}

export function planPath(log: string): string {
  return inFolder(sidePath(log, 'staging'), 'plan');
}

export function stagedPath(log: string, id: string, first: number): string {
  return inFolder(sidePath(log, 'staging'), `${id}.${first}`);
}

export function packPlan(plan: Plan): string {
  return JSON.stringify({ version: PLAN_VERSION, ...plan });
}

export function hashOfWitness(bytes: Uint8Array): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(bytes).digest('base64url');
}

export function readWitness(descriptor: number, offset: number, length: number): string {
  const bytes = Buffer.alloc(length);
  return hashOfWitness(bytes.subarray(0, readSync(descriptor, bytes, { position: offset })));
}

/** The plan of a commit that has happened, and whose segments may not all be in place. */
export function committedPlan(log: string): Plan | undefined {
  if (!hasStaging(log)) return undefined;
  try {
    const [text, author] = withFile(
      planPath(log),
      (descriptor) => [readFileSync(descriptor, 'utf8'), fstatSync(descriptor).uid] as const,
    );
    const plan = parsePlan(text);
    return plan && isWitnessed(log, plan, author) && !isOvertaken(log, plan) ? plan : undefined;
  } catch (error) {
    // Until it has a plan, the folder is closed to others.
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error) as string)) return undefined;
    throw error;
  }
}

/** Nothing for one that a crash has torn. */
function parsePlan(text: string): Plan | undefined {
  const arePositions = (list: readonly number[]): boolean =>
    list.every((number) => Number.isSafeInteger(number) && number >= 0);
  try {
    const plan = JSON.parse(text) as Plan & { version: number };
    const { first, offset, length } = plan.witness;
    const isSound =
      plan.version === PLAN_VERSION &&
      /^[\da-f-]+$/.test(plan.id) &&
      plan.firsts.length > 0 &&
      length <= WITNESS_BYTES &&
      [plan.firsts, plan.debts, [first, offset, length]].every(arePositions);
    return isSound ? plan : undefined;
  } catch {
    return undefined;
  }
}

function isWitnessed(log: string, { id, witness }: Plan, author: number): boolean {
  const { first, offset, length, hash } = witness;
  if (existsSync(stagedPath(log, id, first))) return false;
  return withFile(segmentPath(log, first), (descriptor) => {
    // In a shared folder, anyone could put a plan beside our log.
    const isTrusted = [fstatSync(descriptor).uid, process.geteuid?.(), 0].includes(author);
    return isTrusted && readWitness(descriptor, offset, length) === hash;
  });
}

/** A segment is both staged and in place only if the log was restored from a later backup. */
function isOvertaken(log: string, { id, replaces, firsts }: Plan): boolean {
  const isBoth = (first: number): boolean =>
    existsSync(segmentPath(log, first)) && existsSync(stagedPath(log, id, first));
  return !replaces && firsts.some(isBoth);
}
