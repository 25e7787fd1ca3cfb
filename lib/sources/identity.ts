// Whether a file still starts with the records that were read from it, for bookmarks and followers.
// The core's hash of a prefix decides. Only `erase` and `update` change bytes and keep positions, so a
// file that shows such a revision is judged by a few of its records instead.
import { core, register } from '../core/addon';
import type { Handle } from './handle';
import type { Located } from './part';

/** What `erase` leaves of a record. */
const EMPTY_MAP = 0xa0;
/** Evenly spaced, from the first record to the last. */
const SAMPLES = 32;
/** Format version 2 has the first, the middle and the last record, and no hash of the bytes. */
const OLD_SAMPLES = 3;

/**
 * A fingerprint of the first records of a file. Bookmarks use it to check that the file still
 * starts with the records that were read.
 */
export interface Identity {
  /** The number of records that the fingerprint covers. */
  readonly records: number;
  /** The hashes of a sample of the records. An erased record has an empty hash. */
  readonly hashes: readonly string[];
  /** The byte offset at which the covered records end. */
  readonly end?: number;
  /** A hash of all the bytes of the covered records. */
  readonly hash?: string;
  /** How many times `erase` or `update` had rewritten the file. */
  readonly revisions?: number;
}

/** @internal One file's records, or the elements of an array. */
export interface Identifiable {
  readonly length: number;
  /** Absent for an array. */
  readonly log: Handle | undefined;
  locateCursor(item: number): Located | undefined;
}

/** @internal `'erased'` is a revision in which no record is left to tell by. */
export type Likeness = 'same' | 'revised' | 'erased' | 'other';

/**
 * @internal Fingerprints a file's first records. Without `hashesBytes` this takes constant time,
 * but the result can identify the file only after a revision.
 */
export function identify(file: Identifiable, records: number, hashesBytes = true): Identity {
  const { log } = file;
  if (records === 0) return { records, hashes: [] };
  const hashes = sampledItems(records).map((item) => hashOfRecord(file, item));
  if (!log) return { records, hashes };
  core.end(file.locateCursor(records - 1)!.load());
  const end = register(Native.Register.A);
  const revisions = revisionsOf(file);
  return { records, hashes, end, ...(hashesBytes && { hash: hashOfPrefix(log, end) }), revisions };
}

/** @internal How a file compares with what was read. */
export function compare(file: Identifiable, identity: Identity): Likeness {
  const { records, end, hash } = identity;
  if (records === 0) return 'same';
  if (file.length < records) return 'other';
  if (end === undefined || !file.log) {
    const { differing, matching } = compareSamples(file, identity);
    return differing > 0 ? 'other' : matching > 0 ? 'revised' : 'erased';
  }
  if (hash !== undefined && hashOfPrefix(file.log, end) === hash) return 'same';
  if (!mayBeRevisionOf(file.log, identity)) return 'other';
  const { differing, matching } = compareSamples(file, identity);
  const isUpdated = core.revision(file.log.native, identity.revisions ?? 0)?.isUpdated;
  return differing > (isUpdated ? matching : 0) ? 'other' : matching > 0 ? 'revised' : 'erased';
}

/** @internal A record and its hash, by which to look an identity up. Few files share one, even with equal headers. */
export function keyOf(identity: Identity): [item: number, hash: string] {
  const items = itemsOf(identity);
  const sample = Math.max(items.indexOf(keyItem(identity.records)), 0);
  return [items[sample]!, identity.hashes[sample]!];
}

/** @internal */
export function hashOfRecord(file: Identifiable, item: number): string {
  const bytes = new Uint8Array(core.raw(file.locateCursor(item)!.load()));
  if (bytes[0] === EMPTY_MAP) return '';
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(bytes).digest('base64url').slice(0, 11);
}

/** @internal */
export function revisionsOf({ log }: Identifiable): number {
  if (log) core.revision(log.native, 0);
  return log ? register(Native.Register.A) : 0;
}

/** One less than a power of two, so that a file has few places to be looked up by. */
function keyItem(records: number): number {
  return 2 ** Math.floor(Math.log2(records)) - 1;
}

function sampledItems(records: number): number[] {
  const spaced = Array.from({ length: SAMPLES }, (_, k) =>
    Math.floor(((records - 1) * k) / (SAMPLES - 1)),
  );
  return [...new Set([...spaced, keyItem(records)])].sort((a, b) => a - b);
}

function itemsOf({ records, hashes }: Identity): number[] {
  return hashes.length === OLD_SAMPLES
    ? [0, Math.floor(records / 2), records - 1]
    : sampledItems(records);
}

function hashOfPrefix(log: Handle, end: number): string | undefined {
  return core.hashPrefix(log.native, end)?.toString(36);
}

function mayBeRevisionOf(log: Handle, { records, end, revisions = 0 }: Identity): boolean {
  for (let number = revisions, before; (before = core.revision(log.native, number)); number++) {
    // A reader who found no checkpoint has missed the count, so any later revision may be the one.
    if (before.records === records && before.end === end) return true;
    // The file may have grown before it was revised.
    if (number === revisions && before.records > records && before.end > end!) return true;
  }
  // A log with no checksums keeps no count of its revisions.
  return register(Native.Register.A) === 0 && core.hasErasedRecord(log.native, records);
}

function compareSamples(
  file: Identifiable,
  identity: Identity,
): { differing: number; matching: number } {
  const counts = { differing: 0, matching: 0 };
  new Map(itemsOf(identity).map((item, k) => [item, identity.hashes[k]])).forEach((old, item) => {
    const now = hashOfRecord(file, item);
    if (now !== '') counts[now === old ? 'matching' : 'differing']++;
  });
  return counts;
}
