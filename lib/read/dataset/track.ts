// Tracks one log of a dataset: its newest file (the tip), and whether the disk still continues it.
import type { BigIntStats } from 'node:fs';
import { core } from '../../core/addon';
import { CborseekError, codeOf, succeeds } from '../../core/errors';
import { existsInAnyForm, isBeingReplaced } from '../../logs/folder';
import { statusOf } from '../../logs/inputs';
import { hasSegments, type ListedLog, type ListedPart } from '../../logs/listed';
import { segmentPath } from '../../logs/names';
import { COARSEST_TICK_MS } from '../../logs/stamps';
import { compare, identify, revisionsOf, type Identity } from '../../sources/identity';
import { Member, type Membership, type OpenMembers } from './member';

/** @internal */
export class Track implements Membership {
  /** The file that new records go to. */
  tip!: Member;
  /** Whether a follower needs to know the tip again after a revision, also while it is parked. */
  isFollowed = false;
  /**
   * Whether the tip was renamed out of the dataset. It is then followed only while it stays open.
   */
  isRenamedAway = false;
  private parkedAs: Identity | undefined;
  /** The state of a parked tip's file when it was last looked at, if that was at rest. */
  private stamp: string | undefined;

  /** `key` identifies the log in the dataset. It is empty once another log may take the name. */
  constructor(
    public key: string,
    public listed: ListedLog,
    private readonly members: OpenMembers,
  ) {}

  get name(): string {
    return this.listed.name;
  }

  onFirstOpen(member: Member): void {
    if ((member.part.first ?? Infinity) < (this.tip.part.first ?? 0)) this.requireSameLog();
  }

  /** Starts following. A parked tip is reopened, because its identity has not been recorded. */
  follow(): void {
    if (this.isFollowed) return;
    this.isFollowed = true;
    if (this.tip.wasOpened) succeeds(() => this.tip.acquire());
  }

  /** An empty tip must stay open: once closed, it would look like the tip of a replacement log. */
  mustStayOpen(member: Member): boolean {
    return (
      this.isFollowed && member === this.tip && Boolean(member.part.first) && member.length === 0
    );
  }

  onPark(member: Member): void {
    if (this.isFollowed && member === this.tip) this.parkedAs = this.identityOfTip();
  }

  /** Throws if the log was replaced. Call it after opening a closed segment by name alone. */
  readonly requireSameLog = (): void => {
    const { tip, listed, members } = this;
    const name = members.inputs.reach(listed.name);
    const isSame = (): boolean => {
      if (!tip.wasOpened || this.isTipInPlace()) return true;
      // Old segments go first, so if the tip has gone and they have not, the log has been started anew.
      if (!this.statusOfTip())
        return ![0, listed.parts[0]!.first!].some((first) =>
          existsInAnyForm(segmentPath(name, first)),
        );
      const successor = this.successorAt(tip.part, false);
      successor?.close();
      return successor !== undefined;
    };
    if (this.isBeingReplaced() || !isSame()) throw replaced(tip.file);
  };

  /** Whether the tip's name leads to the file that was read, as far as that tells without opening another. */
  isTipInPlace(): boolean {
    if (this.isBeingReplaced()) return false;
    const { opened } = this.tip;
    if (opened)
      return !this.tip.isUnlinked && this.statusOfTip()?.ino === core.fileNumber(opened.native);
    const status = this.statusOfTip();
    const stamp = status && `${status.ino} ${status.size} ${status.ctimeNs}`;
    if (stamp === undefined || stamp === this.stamp) return stamp !== undefined;
    try {
      this.tip.acquire();
    } catch (error) {
      if (isGone(error)) return false;
      throw error;
    }
    if (Date.now() - Number(status!.ctimeMs) > COARSEST_TICK_MS) this.stamp = stamp;
    return true;
  }

  /** A member for this part, if it starts with the tip's records, or with what `erase` or `update` has made of them. */
  successorAt(part: ListedPart, isRenamed: boolean): Member | undefined {
    const { tip } = this;
    const next = new Member(part, this, this.members);
    tip.pins++;
    try {
      if (this.isContinuedBy(next, isRenamed)) return next;
    } catch (error) {
      if (!isGone(error)) throw error;
    } finally {
      tip.pins--;
    }
    next.close();
    return undefined;
  }

  /**
   * Whether a log that lacks the tip's segment has only lost that segment, and was not restarted.
   */
  goesOnWithoutTip({ parts }: ListedLog): boolean {
    const first = this.tip.part.first!;
    const next = parts.find((part) => part.first! > first);
    if (!next || (this.tip.opened && this.tip.holds(next.first! - first))) return false;
    const before = parts.findLast((part) => part.first! < first);
    if (!before) return true;
    return !this.members.peek(before, this.name, (member) => member.holds(first - before.first!));
  }

  setTip(tip: Member): void {
    this.tip = tip;
    this.parkedAs = this.stamp = undefined;
  }

  isBeingReplaced(): boolean {
    const { listed, members } = this;
    return hasSegments(listed) && isBeingReplaced(members.inputs.reach(listed.name), listed.commit);
  }

  private isContinuedBy(next: Member, isRenamed: boolean): boolean {
    const { tip } = this;
    tip.noteRecords();
    // An empty file matches the start of any file, so compare file numbers instead.
    if ((tip.opened ? tip.count() : this.parkedAs?.records) === 0 && (isRenamed || tip.part.first))
      return (
        tip.opened !== undefined &&
        core.fileNumber(tip.opened.native) === core.fileNumber(next.acquire().native)
      );
    if (startsWith(next, tip.known)) {
      // A file that was written again under its own name is a new log, even if it starts alike.
      const isRewritten = tip.isUnlinked && next.acquire().path === tip.opened!.path;
      return !isRewritten || revisionsOf(next.sequence) > revisionsOf(tip.sequence);
    }
    const identity = tip.opened ? this.identityOfTip() : this.parkedAs;
    const likeness = identity?.records ? compare(next.sequence, identity) : 'other';
    return likeness === 'revised' || (likeness === 'erased' && !isRenamed);
  }

  private identityOfTip(): Identity {
    const { sequence } = this.tip;
    return identify(sequence, sequence.length, false);
  }

  private statusOfTip(): BigIntStats | undefined {
    return statusOf(this.tip.part.names.map(this.members.inputs.reach));
  }
}

/** @internal */
export function replaced(file: string | undefined): CborseekError {
  const reason = 'the file was replaced; open the dataset again';
  return new CborseekError('ERR_FILE_CHANGED', reason, { file });
}

function startsWith(member: Member, known: Native.KnownFile): boolean {
  const { native } = member.acquire();
  return succeeds(() => core.requireKnownFile(native, known));
}

function isGone(error: unknown): boolean {
  return ['ENOENT', 'ERR_EXPIRED', 'ERR_FILE_CHANGED', 'ERR_NOT_CBOR'].includes(
    codeOf(error) as string,
  );
}
