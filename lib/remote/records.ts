// The files of a remote log, as the parts that a query reads.
import { CborseekError } from '../core/errors';
import { Lifetime } from '../core/lifetime';
import type { Cursor } from '../read/cursor';
import { ABSENT } from '../sources/absent';
import { Collection, type Bounds } from '../sources/collection';
import type { Part, Parts } from '../sources/part';
import { Positions } from '../sources/positions';
import type { SupplyOptions } from '../sources/supply';
import type { Entries } from './entries';
import { Cache, type CachedFile } from './cache';
import { Member, type Opened } from './member';
import type { Session } from './options';
import { PartSupply } from './supply';
import { Pending, Task } from './task';

/** The most files kept open. Each holds its index and any summaries that were read. */
const MOST_OPEN = 32;

function unsupported(what: string): never {
  throw new CborseekError('ERR_UNSUPPORTED', `a remote log ${what}`);
}

/** @internal Its synchronous reads throw for what has not been fetched, and so go through `settle`. */
export class RemoteRecords extends Collection<unknown, Cursor> implements Parts {
  readonly localFiles = [];
  readonly isGrowing = false;
  readonly isRemote = true;
  /** Empty, because sampling the start of each file would open them all. */
  readonly fileStarts = [];
  readonly lifetime = new Lifetime();
  readonly cache: Cache;
  members: Member[] = [];
  /** Each member is one stretch. */
  positions!: Positions<Member>;
  /** The open files, from the least recently used to the most. */
  private readonly open = new Set<Member>();

  constructor(readonly session: Session) {
    super();
    this.cache = new Cache(session);
  }

  override get start(): number {
    return this.positions.start;
  }

  get length(): number {
    return this.positions.end - this.start;
  }

  /** Segments say their positions, so that only the last is opened. Other files are each counted. */
  async take({ start, entries }: Entries, task: Task): Promise<void> {
    this.members = entries.map(
      (entry) => new Member(entry, this.session, this.cache, this.lifetime),
    );
    this.positions = new Positions(start);
    const uncounted = [...entries.keys()].filter((k) => entries[k]!.length === undefined).values();
    const count = async (): Promise<void> => {
      for (const k of uncounted) {
        const own = task.branch();
        this.members[k]!.length = (await this.use(k, own)).sequence.length;
        own.end();
      }
    };
    await Promise.all(Array.from({ length: this.session.concurrency }, count));
    for (const member of this.members) this.positions.add(member);
  }

  async withTask<T>(signal: AbortSignal | undefined, work: (task: Task) => Promise<T>): Promise<T> {
    const task = new Task(this.cache, this.lifetime, signal);
    try {
      return await work(task);
    } finally {
      task.end();
    }
  }

  async use(index: number, task: Task): Promise<Opened> {
    const member = this.members[index]!;
    const opened = await member.use(task);
    this.open.delete(member);
    this.open.add(member);
    for (const other of this.open)
      if (this.open.size > MOST_OPEN && other.park()) this.open.delete(other);
    const { length } = opened.sequence;
    if (length < (member.length ?? 0))
      this.positions.requireLast(index, this.positions.originOf(index) + length);
    return opened;
  }

  settle<T>(task: Task, read: () => T, redoes?: boolean): Promise<T> {
    const files = (): CachedFile[] => [...this.open].flatMap(({ opened }) => opened?.file ?? []);
    return task.settle(files, read, redoes);
  }

  withRecords<T>(positions: ArrayLike<number>, read: () => T, signal?: AbortSignal): Promise<T> {
    return this.withTask(signal, async (task) => {
      const byMember = new Map<number, number[]>();
      for (const position of Array.from(positions).filter((one) => this.holds(one))) {
        const index = this.positions.indexOf(position);
        byMember.set(index, [
          ...(byMember.get(index) ?? []),
          position - this.positions.originOf(index),
        ]);
      }
      const fetches = Array.from(byMember, async ([index, items]) => {
        const { file } = await this.use(index, task);
        const wanted = items.map((start) => ({ start, end: start + 1 }));
        const ranges = await this.members[index]!.rangesOf(wanted, task);
        // Of large records, only what the read comes to is fetched.
        if (file)
          await task.hold(
            file,
            ranges.filter(({ start, end }) => end - start <= 2 ** 20),
          );
      });
      await Promise.all(fetches);
      return this.settle(task, read);
    });
  }

  supply(query: Native.Query, bounds: Bounds, options: SupplyOptions): PartSupply {
    return new PartSupply(this, query, bounds, options);
  }

  holds(position: number): boolean {
    return position >= 0 && position < this.end;
  }

  /** A record's file, and its position there. */
  place(position: number): [Opened['sequence'], number] {
    const index = this.positions.indexOf(position);
    const { opened } = this.members[index]!;
    if (!opened) throw new Pending((task) => this.use(index, task));
    return [opened.sequence, position - this.positions.originOf(index)];
  }

  firstPart({ start, end }: Bounds): Part {
    const [{ handle }, item] = this.place(start);
    const next = Math.min(
      this.positions.firsts[this.positions.indexOf(start) + 1] ?? this.end,
      end,
    );
    const first = start - item;
    return {
      handle,
      array: undefined,
      first,
      start: item,
      end: next - first,
      rest: () => ({ start: next, end, reverse: false }),
    };
  }

  locateCursor(position: number): Cursor | undefined {
    const [sequence, item] = this.place(position);
    return sequence.locateCursor(item);
  }

  /** A query calls this only to place an error, which it then throws itself. */
  read(): typeof ABSENT {
    return ABSENT;
  }

  ready(): Promise<void> {
    return Promise.resolve();
  }

  refresh(): never {
    return unsupported('is read as it was when it was opened, and cannot be followed');
  }

  followRanges(): never {
    return this.refresh();
  }

  fileRecords(): never {
    return unsupported('has no bookmarks; resume it with `start`');
  }

  close(): void {
    this.lifetime.end();
    for (const member of this.members) member.close();
  }
}
