// Gives the records of a dataset their positions. Whatever is new, in any log, is placed at the end,
// so that no position ever changes its meaning.
import { core } from '../../core/addon';
import type { ListedPart } from '../../logs/listed';
import { Positions } from '../../sources/positions';
import { Member, type OpenMembers } from './member';
import type { Track } from './track';

/** Logs that take turns add a stretch at each look. Past so many, the older half of all positions expires. */
const MOST_REOPENED_STRETCHES = 100_000;

/** @internal */
export class Placement extends Positions<Member> {
  private reopened = 0;

  constructor(
    start: number,
    private readonly members: OpenMembers,
  ) {
    super(start);
  }

  /** The file of the last stretch, which grows with it. */
  get last(): Member {
    return this.members.last!;
  }

  /** Places new files of a log, of which the last is its tip. With `opens`, nothing changes unless that opens. */
  addParts(track: Track, parts: readonly ListedPart[], opens: boolean): void {
    const members = parts.map((part) => new Member(part, track, this.members));
    const previous = track.tip;
    track.setTip(members.at(-1)!);
    try {
      if (opens) track.tip.acquire();
    } catch (error) {
      track.setTip(previous);
      throw error;
    }
    // The last file may be closed from now on, and be gone by the time that its count is needed.
    if (opens && this.isCounted) this.last.length ??= this.last.count();
    for (const member of members) this.place(member, 0);
  }

  /** Places the new records of a tip, if it is open. */
  grow(tip: Member): void {
    if (!tip.opened) return;
    core.refresh(tip.opened.native);
    if (tip !== this.last && tip.length !== undefined && tip.count() > tip.length) this.reopen(tip);
  }

  /**
   * Sets a tip's length from its successor's name. Reading a record that the tip lacks then fails.
   */
  endAt(tip: Member, length: number): void {
    if (tip !== this.last && tip.length !== undefined && length > tip.length) this.reopen(tip);
    if (tip === this.last || tip.length === undefined) tip.length = length;
  }

  /** The successor takes over the tip's positions. Cursors keep the old file. */
  replaceTip(track: Track, successor: Member): void {
    const { tip } = track;
    successor.length = tip.length;
    for (const stretch of this.stretches) if (stretch.file === tip) stretch.file = successor;
    if (tip === this.last) this.members.last = successor;
    track.setTip(successor);
  }

  expireBefore(position: number): void {
    const count = this.firsts.findIndex((first) => first >= position);
    for (const { file } of this.dropFirst(Math.max(count, 0))) if (file.pins === 0) file.close();
  }

  private place(member: Member, item: number): void {
    // The previous last file may now be parked, so record what it must hold when reopened.
    this.members.last?.noteRecords();
    this.add(member, item);
    this.members.last = member;
  }

  /** Starts a stretch for the records of a tip that follow those that have a place. */
  private reopen(tip: Member): void {
    while (!this.isCounted) this.countNext();
    this.last.length ??= this.last.count();
    this.place(tip, tip.length!);
    tip.length = undefined;
    if (++this.reopened % MOST_REOPENED_STRETCHES === 0) this.dropFirst(this.stretches.length >> 1);
  }
}
