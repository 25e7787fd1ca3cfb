// The files of a dataset, of which only the most recently used are open.
import { existsSync, statSync } from 'node:fs';
import { CborseekError, codeOf } from '../../core/errors';
import { core, registers } from '../../core/addon';
import { Handle, type OpenOptions } from '../../sources/handle';
import { Sequence } from '../sequence';

/** @internal Where a member's bytes are. */
export interface Listed {
  /** The names to try in turn: a segment's plain form, then its compressed one. */
  readonly names: readonly string[];
  /** For a segment of a rotated log, the position of its first record. */
  readonly first?: number;
  /** For such a segment, the path of its log. */
  readonly log?: string;
}

/** @internal Keeps at most `most` members open, but for those that are pinned. */
export class OpenMembers {
  /** From the least recently used to the most. */
  private readonly open = new Set<Member>();
  private latest: Member | undefined;
  closed = false;

  constructor(
    private readonly most: number,
    readonly options: OpenOptions,
  ) {}

  use(member: Member): void {
    if (member === this.latest) return;
    this.latest = member;
    this.open.delete(member);
    this.open.add(member);
    for (const other of this.open) {
      if (this.open.size <= this.most) return;
      if (other.pins === 0 && other !== member) other.park();
    }
  }

  forget(member: Member): void {
    this.open.delete(member);
    if (member === this.latest) this.latest = undefined;
  }

  close(): void {
    this.closed = true;
    for (const member of this.open) member.park();
  }
}

/** Outlives the open file behind it, so that a cursor does too. */
class MemberHandle extends Handle {
  constructor(
    private readonly member: Member,
    private readonly members: OpenMembers,
    { native, file, options, settings }: Handle,
  ) {
    super(native, 'sequence', file, options, settings);
  }

  override get native(): Native.Handle {
    return this.member.acquire().native;
  }

  override requireOpen(): void {
    if (this.members.closed)
      throw new CborseekError('ERR_CLOSED', 'it has been closed', { file: this.file });
  }
}

/** @internal One file of a dataset. It is opened when it is needed, and again after being parked. */
export class Member {
  /** How many readers need it to stay open. */
  pins = 0;
  private current: Handle | undefined;
  private facade: Sequence | undefined;
  /** The file that was first opened, by which to know a replacement. */
  private identity: { name: string; inode: bigint } | undefined;

  constructor(
    readonly listed: Listed,
    private readonly members: OpenMembers,
  ) {}

  /** Valid for as long as the dataset is open. */
  get sequence(): Sequence {
    return (this.facade ??= new Sequence(new MemberHandle(this, this.members, this.acquire())));
  }

  /** The name that it has now. */
  get file(): string {
    const { names } = this.listed;
    return names.find((name) => existsSync(name)) ?? names[0]!;
  }

  acquire(): Handle {
    this.current ??= this.open();
    this.members.use(this);
    return this.current;
  }

  refresh(): void {
    if (this.current) core.refresh(this.current.native);
  }

  park(): void {
    this.members.forget(this);
    this.current?.close();
    this.current = undefined;
  }

  private open(): Handle {
    const { names, first } = this.listed;
    if (this.members.closed)
      throw new CborseekError('ERR_CLOSED', 'it has been closed', { file: names[0] });

    let missing: unknown;
    for (const name of names) {
      try {
        return this.openAs(name);
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
        missing ??= error;
      }
    }
    if (first === undefined) throw missing;
    throw new CborseekError('ERR_EXPIRED', 'this segment has been deleted', { file: names[0] });
  }

  private openAs(name: string): Handle {
    const inode = statSync(name, { bigint: true }).ino;
    if (this.identity?.name === name && this.identity.inode !== inode) {
      throw new CborseekError('ERR_FILE_CHANGED', 'the file was replaced; open the dataset again', {
        file: name,
      });
    }
    // A caller may have loaded its arguments before it asked for the handle.
    const loaded = registers.slice();
    const handle = Handle.open(name, 'sequence', this.members.options);
    registers.set(loaded);
    this.identity = { name, inode };
    return handle;
  }
}
