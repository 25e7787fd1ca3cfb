// The files of a dataset, of which only the most recently used are open.
import { existsSync } from 'node:fs';
import { core, registers } from '../../core/addon';
import { CborseekError, codeOf } from '../../core/errors';
import { Lifetime } from '../../core/lifetime';
import { isOutOfDescriptors } from '../../files/files';
import { Handle, type OpenOptions } from '../../sources/handle';
import { sequenceOf } from '../cursor';
import type { Sequence } from '../sequence';
import type { Listed } from './listing';

/** @internal Keeps at most `most` members open, but for those that are pinned. */
export class OpenMembers {
  readonly lifetime = new Lifetime();
  /** The last file stays open, since it alone could hold more when opened again. */
  last: Member | undefined;
  /** From the least recently used to the most. */
  private readonly open = new Set<Member>();
  private latest: Member | undefined;

  constructor(
    public most: number,
    readonly options: OpenOptions,
    readonly reach: (name: string) => string,
  ) {}

  use(member: Member): void {
    if (member === this.latest) return;
    this.latest = member;
    this.open.delete(member);
    this.open.add(member);
    this.parkDownTo(this.most);
  }

  /** For a process that is out of descriptors. Returns whether it could give any back. */
  shrink(): boolean {
    const before = this.open.size;
    this.most = Math.max(Math.min(this.most, before >> 1), 2);
    this.latest = undefined;
    this.parkDownTo(0);
    return this.open.size < before;
  }

  forget(member: Member): void {
    this.open.delete(member);
    if (member === this.latest) this.latest = undefined;
  }

  close(): void {
    this.lifetime.end();
    for (const member of this.open) member.park();
  }

  private parkDownTo(count: number): void {
    for (const member of this.open) {
      if (this.open.size <= count) return;
      if (member.pins === 0 && member !== this.latest && member !== this.last) member.park();
    }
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

/** @internal One file of a dataset. It is opened when it is needed, and again after being parked. */
export class Member {
  /** How many readers need it to stay open. */
  pins = 0;
  private facade: Sequence | undefined;
  /** Of the file that was first opened, by which to know a replacement. */
  private fingerprint: Native.Fingerprint | undefined;

  constructor(
    readonly listed: Listed,
    private readonly members: OpenMembers,
    private current?: Handle,
  ) {}

  /** Valid for as long as the dataset is open. */
  get sequence(): Sequence {
    return (this.facade ??= sequenceOf(
      new MemberHandle(this, this.acquire(), this.members.lifetime),
    ));
  }

  get wasOpened(): boolean {
    return this.fingerprint !== undefined || this.current !== undefined;
  }

  /** The name that it has now. */
  get file(): string {
    const paths = this.listed.names.map(this.members.reach);
    return paths.find((path) => existsSync(path)) ?? paths[0]!;
  }

  acquire(): Handle {
    this.current ??= keepingRegisters(() => this.open());
    this.members.use(this);
    return this.current;
  }

  refresh(): void {
    if (this.current) core.refresh(this.current.native);
  }

  refuseIfReplaced(): void {
    this.current?.refuseIfReplaced();
  }

  /** Of a last file that has got a successor. It may have been empty when it was opened. */
  settle(): void {
    if (this.current) this.fingerprint = core.fingerprint(this.current.native);
  }

  park(): void {
    this.members.forget(this);
    this.current?.close();
    this.current = undefined;
  }

  private open(): Handle {
    const { listed, members } = this;
    members.lifetime.require(listed.names[0]);
    const handle = this.openAnyForm();
    try {
      if (this.fingerprint) this.requireSame(handle);
      else this.fingerprint = core.fingerprint(handle.native);
      if (listed.first !== undefined && listed.first < (members.last?.listed.first ?? 0))
        members.last!.requireSameSeries();
      return handle;
    } catch (error) {
      handle.close();
      throw error;
    }
  }

  /** Old segments go first, so if one is there and this has gone, the log has been started anew. */
  private requireSameSeries(): void {
    const { native } = this.current!;
    if (!core.isUnlinked(native)) return;
    this.settle();
    let successor: Handle | undefined;
    try {
      this.requireSame((successor = this.openAnyForm()));
    } catch (error) {
      throw codeOf(error) === 'ERR_EXPIRED' ? replaced(this.file) : error;
    } finally {
      successor?.close();
    }
  }

  private requireSame({ native, file }: Handle): void {
    if (!core.hasFingerprint(native, this.fingerprint!)) throw replaced(file);
  }

  private openAnyForm(): Handle {
    const { listed, members } = this;
    let missing: unknown;
    for (const name of listed.names) {
      try {
        return Handle.open(members.reach(name), 'sequence', members.options);
      } catch (error) {
        if (isOutOfDescriptors(error) && members.shrink()) return this.openAnyForm();
        if (codeOf(error) !== 'ENOENT') throw error;
        missing ??= error;
      }
    }
    if (listed.first === undefined) throw missing;
    throw new CborseekError('ERR_EXPIRED', 'this segment has been deleted', { file: this.file });
  }
}

function replaced(file: string | undefined): CborseekError {
  const reason = 'the file was replaced; open the dataset again';
  return new CborseekError('ERR_FILE_CHANGED', reason, { file });
}

/** A caller may have loaded its arguments before it asked for the handle. */
function keepingRegisters<T>(run: () => T): T {
  const loaded = registers.slice();
  const result = run();
  registers.set(loaded);
  return result;
}
