// The files of a dataset, of which only the most recently used are open.
import { core, registers } from '../../core/addon';
import { CborseekError, codeOf, succeeds } from '../../core/errors';
import { Lifetime } from '../../core/lifetime';
import { isOutOfDescriptors } from '../../files/system-errors';
import { presentName, type Inputs } from '../../logs/inputs';
import type { ListedPart } from '../../logs/listed';
import { Handle, type OpenOptions } from '../../sources/handle';
import type { Placed } from '../../sources/positions';
import { sequenceOf } from '../cursor';
import type { Sequence } from '../sequence';

/** @internal What a member asks of its log. */
export interface Membership {
  readonly name: string;
  /** Throws if the log has been started anew, so that a file of this name is no longer its own. */
  onFirstOpen?(member: Member): void;
  onPark?(member: Member): void;
  mustStayOpen?(member: Member): boolean;
}

/** @internal Keeps at most `most` members open, not counting pinned ones. */
export class OpenMembers {
  readonly lifetime = new Lifetime();
  /** The last file stays open, since it alone could hold more when opened again. */
  last: Member | undefined;
  /** From the least recently used to the most. */
  private readonly open = new Set<Member>();
  private latest: Member | undefined;
  /** Set while parking a member, so that the reads involved do not count as recent use. */
  private isParking = false;

  constructor(
    public most: number,
    readonly options: OpenOptions,
    readonly inputs: Inputs,
  ) {}

  use(member: Member): void {
    if (member === this.latest || this.isParking) return;
    this.latest = member;
    this.open.delete(member);
    this.open.add(member);
    this.parkDownTo(this.most);
  }

  /** Looks into a file that has no place among the positions, and closes it again. */
  peek<T>(part: ListedPart, name: string, look: (member: Member) => T): T {
    const member = new Member(part, { name }, this);
    try {
      return look(member);
    } finally {
      member.close();
    }
  }

  /** Lowers the limit when descriptors run out. Returns whether any file was closed. */
  shrink(): boolean {
    const before = this.open.size;
    this.most = Math.max(Math.min(this.most, before >> 1), 2);
    this.latest = undefined;
    this.parkDownTo(0);
    return this.open.size < before;
  }

  /** Closes the files that have been deleted, whose room on the disk is not free until then. */
  releaseDeleted(isNeeded: (member: Member) => boolean): void {
    for (const member of this.open)
      if (this.mayPark(member) && !isNeeded(member) && member.isUnlinked) member.close();
  }

  forget(member: Member): void {
    this.open.delete(member);
    if (member === this.latest) this.latest = undefined;
  }

  closeAll(): void {
    for (const member of this.open) member.close();
    this.last = undefined;
  }

  private mayPark(member: Member): boolean {
    return member.pins === 0 && member !== this.last && !member.log.mustStayOpen?.(member);
  }

  private parkDownTo(count: number): void {
    this.isParking = true;
    for (const member of this.open) {
      if (this.open.size <= count) break;
      if (this.mayPark(member) && member !== this.latest) member.park();
    }
    this.isParking = false;
  }
}

/** Outlives the open file behind it, so that a cursor does too. */
class MemberHandle extends Handle {
  constructor(
    private readonly member: Member,
    { native, file, options, settings, isShared }: Handle,
    lifetime: Lifetime,
  ) {
    super(native, 'sequence', file, options, settings, lifetime);
    this.isShared = isShared;
  }

  override get native(): Native.Handle {
    return this.member.acquire().native;
  }
}

/**
 * @internal One file of a dataset. It is opened on demand, and may be parked (closed to save
 * descriptors) and reopened.
 */
export class Member implements Placed {
  /** How many readers need it to stay open. */
  pins = 0;
  length: number | undefined;
  wasOpened = false;
  private facade: Sequence | undefined;
  private knownFile: Native.KnownFile | undefined;

  constructor(
    readonly part: ListedPart,
    readonly log: Membership,
    private readonly members: OpenMembers,
    private current?: Handle,
  ) {
    this.length = part.length;
  }

  /** Valid for as long as the dataset is open. */
  get sequence(): Sequence {
    return (this.facade ??= sequenceOf(
      new MemberHandle(this, this.acquire(), this.members.lifetime),
    ));
  }

  /** The records that the file must still have whenever it is reopened, here or by a scan. */
  get known(): Native.KnownFile {
    return (this.knownFile ??= core.createKnownFile());
  }

  /** The name that it has now. */
  get file(): string {
    return presentName(this.part.names.map(this.members.inputs.reach));
  }

  /** Its handle, if it is open. */
  get opened(): Handle | undefined {
    return this.current;
  }

  get isUnlinked(): boolean {
    return this.current !== undefined && core.isUnlinked(this.current.native);
  }

  count(): number {
    return this.sequence.length;
  }

  holds(item: number): boolean {
    return this.sequence.locateCursor(item) !== undefined;
  }

  acquire(): Handle {
    this.current ??= keepingRegisters(() => this.open());
    this.wasOpened = true;
    this.members.use(this);
    return this.current;
  }

  /** Updates `known` with all the records found since the file was opened. */
  noteRecords(): void {
    if (this.current) core.noteFile(this.current.native, this.known);
  }

  park(): void {
    // This fails if the file was truncated. The error is reported when the file is reopened.
    keepingRegisters(() =>
      [() => this.noteRecords(), () => this.log.onPark?.(this)].forEach(succeeds),
    );
    this.close();
  }

  close(): void {
    this.members.forget(this);
    this.current?.close();
    this.current = undefined;
  }

  private open(): Handle {
    const { members, part } = this;
    members.lifetime.require(part.names[0]);
    const handle = this.openAnyForm();
    try {
      // The last file is noted only once it may be parked, which spares a lone file the cost.
      if (this.wasOpened || this !== members.last) core.requireKnownFile(handle.native, this.known);
      if (!this.wasOpened) this.log.onFirstOpen?.(this);
      return handle;
    } catch (error) {
      handle.close();
      throw error;
    }
  }

  private openAnyForm(): Handle {
    const { part, members } = this;
    let missing: unknown;
    for (const name of part.names) {
      try {
        return Handle.open(members.inputs.reach(name), 'sequence', members.options);
      } catch (error) {
        if (isOutOfDescriptors(error) && members.shrink()) return this.openAnyForm();
        if (codeOf(error) !== 'ENOENT') throw error;
        missing ??= error;
      }
    }
    if (part.first === undefined) throw missing;
    throw new CborseekError('ERR_EXPIRED', 'this segment has been deleted', { file: this.file });
  }
}

/** A caller may have loaded its arguments before it asked for the handle. */
function keepingRegisters<T>(run: () => T): T {
  const loaded = registers.slice();
  const result = run();
  registers.set(loaded);
  return result;
}
