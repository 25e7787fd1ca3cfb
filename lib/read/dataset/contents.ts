// Matches the logs that a dataset has taken in with those that its inputs stand for now.
import { core } from '../../core/addon';
import { codeOf, succeeds } from '../../core/errors';
import { mayHaveSegment } from '../../logs/folder';
import { Listing, statusOf, type ListingOptions } from '../../logs/inputs';
import { hasSegments, type ListedLog } from '../../logs/listed';
import { isCompressedName, plainName } from '../../logs/names';
import { firstPositionOf, hasOwnPositions } from '../../sources/positions';
import type { Member, OpenMembers } from './member';
import { Placement } from './placement';
import { replaced, Track } from './track';

/** A writer can change its log between our listing and our opening, but hardly so many times in a row. */
const MOST_ATTEMPTS = 8;
/** A compressed file that has been cut short for longer than this is not being copied any more. */
const COPYING_PAUSE_MS = 60_000;

/** @internal */
export class Contents {
  positions!: Placement;
  /** The most recent listing that was applied. */
  listing: Listing | undefined;
  /** Whether the positions are those that the segments' names say, and expire with the segments. */
  hasOwnPositions = false;
  private readonly tracks = new Set<Track>();
  private readonly numbered = new Map<string, boolean>();
  /** Whether the last poll skipped a new file because it was still being copied in. */
  private isWaiting = false;
  /** A file that has been deleted or replaced with other records, as of the last look. */
  private lost: { file: string; isReplaced: boolean } | undefined;

  constructor(private readonly members: OpenMembers) {}

  open(): void {
    this.untilSettled({ mustExist: true }, ({ logs }) => {
      this.members.closeAll();
      this.reset(logs, firstPositionOf(logs), hasOwnPositions(logs)).forEach((track) =>
        this.positions.addParts(track, track.listed.parts, false),
      );
      this.positions.last.acquire();
      for (const track of this.tracks) if (track.tip !== this.positions.last) countIfLive(track);
    });
  }

  /** Starts again with a track for each of these logs, which it returns, and with no positions. */
  reset(logs: readonly ListedLog[], start: number, hasOwn: boolean): Track[] {
    this.tracks.clear();
    for (const [key, log] of this.keyed(logs)) this.tracks.add(new Track(key, log, this.members));
    this.hasOwnPositions = hasOwn;
    this.positions = new Placement(start, this.members);
    return [...this.tracks];
  }

  /** Takes in the last log's new records, and the logs that are listed after it. */
  refresh(): void {
    this.untilSettled({}, (listing) => this.takeIn(listing));
    this.expireBefore(Infinity);
    if (this.lost?.isReplaced) throw replaced(this.lost.file);
  }

  beginFollowing(): void {
    for (const track of this.tracks) track.follow();
  }

  /** Takes in all that is new in any log, for a follower who has read the rest. Returns any file that is lost. */
  poll(): string | undefined {
    const { first = 0 } = this.positions.last.part;
    if (this.lost?.isReplaced) return this.lost.file;
    if (this.lost || this.isWaiting || !this.growInPlace()) {
      const tips = new Set([...this.tracks].map(({ tip }) => tip));
      this.members.releaseDeleted((member) => tips.has(member));
      this.untilSettled({ isFollowed: true }, (listing) => this.takeIn(listing));
      // The follower has yet to read the end of that segment, which is still open even if deleted.
      this.expireBefore(first);
    }
    return this.lost?.file;
  }

  /** A commit can come between the listing and the opening of a tip, which would show a part of it. */
  private untilSettled(options: ListingOptions, takeIn: (listing: Listing) => void): void {
    const list = (): Listing =>
      new Listing(this.members.inputs, { ...options, isMerelyNumbered: this.isMerelyNumbered });
    let listing = list();
    for (let attempt = 1; ; attempt++) {
      let taken: string | undefined;
      try {
        takeIn((this.listing = listing));
        if (attempt === MOST_ATTEMPTS || !listing.hasChanged()) return;
        taken = tipsOf(listing);
      } catch (error) {
        // A file of that listing has been renamed or deleted since.
        const isStale = codeOf(error) === 'ERR_EXPIRED' || codeOf(error) === 'ENOENT';
        if (!isStale || attempt === MOST_ATTEMPTS) throw error;
      }
      listing = list();
      if (tipsOf(listing) === taken) return;
    }
  }

  /**
   * Detects files that only look like segments: the first has more records than the next name
   * implies.
   */
  private readonly isMerelyNumbered = ({ name, parts: [first] }: ListedLog): boolean => {
    if (first?.length === undefined) return false;
    const holdsMore = (member: Member): boolean => member.holds(first.length!);
    // Any failure is reported later, when the file is read.
    if (!this.numbered.has(name))
      succeeds(() => this.numbered.set(name, this.members.peek(first, name, holdsMore)));
    return this.numbered.get(name) ?? false;
  };

  /** Returns false if the logs must be listed again. */
  private growInPlace(): boolean {
    const { positions, listing } = this;
    let areInPlace = true;
    for (const track of this.inTurn()) {
      track.follow();
      areInPlace =
        (track.isRenamedAway ? isOpenAndLinked(track.tip) : track.isTipInPlace()) && areInPlace;
      positions.grow(track.tip);
    }
    if (!areInPlace) return false;
    if (!this.hasOwnPositions) return listing?.isFollowed === true && listing.looksCurrent();
    // The next segment's name is known, so waiting for it needs no listing.
    const { end, last } = positions;
    return (
      end === last.part.first || !mayHaveSegment(this.members.inputs.reach(last.log.name), end)
    );
  }

  private takeIn({ logs, isFollowed }: Listing): void {
    const listed = this.keyed(logs);
    const keys = new Set([...this.tracks].map(({ key }) => key));
    const lastKnown = [...listed.keys()].findLastIndex((key) => keys.has(key));
    const unclaimed = new Map(listed);
    const isWanted = (track: Track): boolean => isFollowed || track === this.positions.last.log;
    /** The tracks whose names now lead to no file, or to another. */
    const displaced = new Set<Track>();
    for (const track of this.inTurn()) {
      const log = unclaimed.get(track.key);
      if (log && (!isWanted(track) || this.extend(track, log))) unclaimed.delete(track.key);
      else displaced.add(track);
    }
    for (const [key, log] of unclaimed) {
      const track = this.findRenamed(log, displaced);
      if (!track) continue;
      [track.key, track.listed, track.isRenamedAway] = [key, log, false];
      displaced.delete(track);
      unclaimed.delete(key);
      if (isWanted(track)) this.continueWith(track, log);
    }
    this.lost = undefined;
    this.isWaiting = false;
    for (const track of displaced) if (isWanted(track)) this.settle(track, unclaimed, isFollowed);

    [...listed].forEach(([key, log], index) => {
      if (!unclaimed.has(key) || !(isFollowed || index > lastKnown)) return;
      if (isFollowed && this.isBeingCopied(log)) return void (this.isWaiting = true);
      const track = new Track(key, log, this.members);
      track.isFollowed = isFollowed;
      this.positions.addParts(track, log.parts, true);
      this.tracks.add(track);
    });
  }

  /** A compressed file cannot be followed as it grows. One that stays cut is an error in the end. */
  private isBeingCopied({ name, parts }: ListedLog): boolean {
    const status = isCompressedName(name) ? statusOf([name]) : undefined;
    if (!status || Date.now() - Number(status.ctimeMs) > COPYING_PAUSE_MS) return false;
    const count = (): number => this.members.peek(parts[0]!, name, (member) => member.count());
    return !(status.size > 0 && succeeds(count));
  }

  /** Goes on with the log that now has a track's name. Returns false if that is another log. */
  private extend(track: Track, log: ListedLog): boolean {
    const own = log.parts.find(({ first }) => first === track.tip.part.first);
    const isInPlace = own !== undefined && track.isTipInPlace();
    this.positions.grow(track.tip);
    if (!isInPlace) {
      if (track.isBeingReplaced()) return false;
      const successor = own && track.successorAt(own, false);
      if (successor) this.positions.replaceTip(track, successor);
      else if (own || !track.goesOnWithoutTip(log)) return false;
    }
    track.listed = log;
    this.continueWith(track, log);
    return true;
  }

  private findRenamed(log: ListedLog, displaced: Set<Track>): Track | undefined {
    for (const track of displaced) {
      const { first = 0 } = track.tip.part;
      const part = log.parts.find((one) => (one.first ?? first) === first);
      const successor = part && track.tip.wasOpened && track.successorAt(part, true);
      if (!successor) continue;
      this.positions.replaceTip(track, successor);
      return track;
    }
    return undefined;
  }

  /** The listing came before the tip's last refresh, so a tip that has a successor is complete. */
  private continueWith(track: Track, { parts }: ListedLog): void {
    const { tip } = track;
    const { first = Infinity } = tip.part;
    this.positions.grow(tip);
    const later = parts.filter((part) => part.first! > first);
    if (later.length === 0) return;
    const own = parts.find((part) => part.first === first);
    const length = own ? own.length : later[0]!.first! - first;
    if (length !== undefined) this.positions.endAt(tip, length);
    this.positions.addParts(track, later, true);
  }

  /** Handles a track whose file no longer has any of the listed names. */
  private settle(track: Track, unclaimed: Map<string, ListedLog>, isFollowed: boolean): void {
    this.positions.grow(track.tip);
    const wasAway = track.isRenamedAway;
    track.isRenamedAway = isOpenAndLinked(track.tip) && !track.isBeingReplaced();
    const isReplaced = unclaimed.has(track.key) && !track.isRenamedAway && !wasAway;
    // A name that was given stays with the file that it led to, as in `tail -f`.
    if (track.listed.search === undefined || isReplaced) {
      unclaimed.delete(track.key);
      if (!track.isRenamedAway) this.lost ??= { file: track.tip.file, isReplaced };
    } else if (isFollowed) {
      track.key = '';
      if (!track.isRenamedAway) this.tracks.delete(track);
    }
  }

  private expireBefore(position: number): void {
    const oldest = this.listing!.logs[0]?.parts[0]!.first;
    if (this.hasOwnPositions && oldest !== undefined)
      this.positions.expireBefore(Math.min(oldest, position));
  }

  /** The last stretch grows with its file, which must happen before any other is placed after it. */
  private inTurn(): Track[] {
    const isLast = (track: Track): number => Number(track === this.positions.last.log);
    return [...this.tracks].sort((a, b) => isLast(b) - isLast(a));
  }

  /**
   * Keys the logs. A log keeps its key when it is compressed, and a log given twice gets two keys.
   */
  private keyed(logs: readonly ListedLog[]): Map<string, ListedLog> {
    const counts = new Map<string, number>();
    const keyOf = (log: ListedLog): string => {
      const name = `${hasSegments(log)} ${plainName(this.members.inputs.absolute(log.name))}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return `${counts.get(name)} ${name}`;
    };
    return new Map(logs.map((log) => [keyOf(log), log]));
  }
}

function tipsOf({ logs }: Listing): string {
  return JSON.stringify(logs.map(({ name, parts, commit }) => [name, parts.at(-1)!.first, commit]));
}

function isOpenAndLinked(member: Member): boolean {
  return member.opened !== undefined && !member.isUnlinked;
}

/** Counts an indexed live segment now, since a later count could see part of a commit. */
function countIfLive({ listed, tip }: Track): void {
  try {
    if (listed.isWholeSeries && core.startsIndexed(tip.acquire().native)) tip.length = tip.count();
  } catch (error) {
    // Any other failure is reported later, when the file is read.
    if (codeOf(error) === 'ERR_EXPIRED') throw error;
  }
}
