import { existsSync } from 'node:fs';
import { batchPositions } from '../../core/addon';
import type { Arena } from '../../core/arena';
import { flag, integerIn } from '../../core/arguments';
import { CborseekError, codeOf } from '../../core/errors';
import { checkOptionNames } from '../../core/option-names';
import type { TaskOptions } from '../../core/task-options';
import type { FileName } from '../../files/files';
import { absolutePath } from '../../files/paths';
import { parseSegmentPath, plainName } from '../../files/segments';
import { ABSENT } from '../../sources/absent';
import type { Bounds } from '../../sources/collection';
import { OPEN_OPTIONS, type OpenOptions } from '../../sources/handle';
import type { FileSpan, Part } from '../../sources/part';
import { openSharedHandle, type Shared, type SharedDataset } from '../../sources/shared';
import type { Cursor } from '../cursor';
import type { SequenceInfo } from '../info';
import { Records } from '../records';
import { SummaryTotals, type FieldSummary } from '../summaries';
import { Listing, type Listed, type Omission } from './listing';
import { Member, OpenMembers } from './member';

/** More would save a query little, and hold more descriptors. */
const MOST_PARTS_AT_ONCE = 16;

/** For {@link openDataset}. Each file is opened with them. */
export interface DatasetOptions extends OpenOptions {
  /** How many files stay open at once, apart from those that queries are reading. 32 by default. */
  maxOpen?: number;
}

/** Where a record of a dataset is kept. */
export interface Location {
  file: string;
  /** Its position within that file. */
  item: number;
  /** In bytes from the start of the file, or of the content if that is compressed. */
  offset: number;
}

/** What a dataset holds. */
export interface DatasetInfo {
  start: number;
  end: number;
  /** In order, each with the position of its first record, and what a segment's name says. */
  files: (SequenceInfo & {
    file: string;
    start: number;
    segment?: { log: string; first: number };
  })[];
}

/** A dataset as it was when it was shared. */
interface State extends SharedDataset {
  readonly paths: readonly string[];
  readonly cwd: string;
  readonly maxOpen: number;
  readonly listed: readonly Listed[];
  readonly firsts: readonly number[];
  readonly last: Shared<'sequence'>;
}

/** The segments of a rotated log, or any files, read as one sequence. */
export class Dataset<T = unknown> extends Records<T> {
  private readonly listing: Listing;
  private readonly open: OpenMembers;
  private readonly arena: Arena | undefined;
  private members: Member[] = [];
  /**
   * The position of each member's first record. Segments say it in their names. Other files have to
   * be counted, so for them it is filled in as reads get that far.
   */
  private firsts: number[] = [];
  /** The member that the last position was in. */
  private recent = 0;

  /** @internal */
  constructor(listing: Listing, options: DatasetOptions = {}, state?: State) {
    super();
    const { arena, maxOpen = 32, ...openOptions } = options;
    arena?.requireOpen();
    this.open = new OpenMembers(integerIn('maxOpen', maxOpen, 2), openOptions, listing.reach);
    this.listing = listing;
    if (state) {
      const last = openSharedHandle(state.last, { tags: options.tags });
      this.members = state.listed.slice(0, -1).map((listed) => new Member(listed, this.open));
      this.members.push((this.open.last = new Member(state.listed.at(-1)!, this.open, last)));
      this.open.last.acquire();
      this.firsts = [...state.firsts];
    } else {
      this.refresh();
    }
    this.arena = arena;
    arena?.adopt(this);
  }

  /** @internal */
  static restore(shared: SharedDataset, own: DatasetOptions): Dataset {
    const state = shared as State;
    const options = { ...state.last.options, maxOpen: state.maxOpen, ...own };
    return new Dataset(new Listing(state.paths, state.cwd), options, state);
  }

  /** The position of the oldest record. It is above 0 once old segments have been deleted. */
  override get start(): number {
    this.requireOpen();
    return this.firsts[0]!;
  }

  /** For a rotated log only the live segment is counted. Other files are each counted once. */
  override get end(): number {
    this.requireOpen();
    while (this.firsts.length < this.members.length) this.countNext();
    return this.firsts.at(-1)! + this.members.at(-1)!.sequence.length;
  }

  /** The number of records from `start` to `end`. */
  get length(): number {
    return this.end - this.start;
  }

  /** The names of its files, in order. None is opened. */
  get files(): string[] {
    this.requireOpen();
    return this.members.map(({ file }) => file);
  }

  /** What its globs passed over. It costs a listing. */
  omissions(): Omission[] {
    this.requireOpen();
    const known = new Set(this.members.flatMap(({ listed }) => listed.names));
    return this.listing.omissions().filter(({ path }) => !known.has(path));
  }

  /** The file that holds a record, and its place there. It costs as {@link cursor} does. */
  locate(position: number): Location | undefined {
    const cursor = this.cursor(position);
    if (!cursor) return undefined;
    const absolute = position < 0 ? this.end + position : position;
    const index = this.indexOf(absolute);
    const item = absolute - this.firsts[index]!;
    return { file: this.members[index]!.file, item, offset: cursor.offset };
  }

  /** Scans the files that have to be counted off the event loop. Progress is that of each in turn. */
  async ready(options?: TaskOptions): Promise<void> {
    for (;;) {
      const member = this.members[this.firsts.length - 1]!;
      member.pins++;
      await member.sequence.ready(options).finally(() => member.pins--);
      if (this.firsts.length === this.members.length) return;
      this.countNext();
    }
  }

  /**
   * Takes in new records and new files, and moves `start` past deleted segments. Positions keep
   * their meaning and cursors stay valid. It costs a listing and a refresh of the last file. An open
   * file that was replaced is `ERR_FILE_CHANGED`.
   */
  refresh(): void {
    this.takeInNew();
    for (const member of this.members) member.refuseIfReplaced();
  }

  /** @internal */
  takeInNew(): void {
    this.expireBefore(this.relist());
  }

  /** Describes every file, which opens each of them; or with `opened`, only those that were. */
  info(options?: { opened?: boolean }): DatasetInfo {
    checkOptionNames('info', options, { opened: true });
    const opened = flag('opened', options?.opened);
    const { start, end } = this;
    const files = this.members.flatMap((member, index) => {
      if (opened && !member.wasOpened) return [];
      const { file } = member;
      const segment = parseSegmentPath(file);
      const info = { ...member.sequence.info(), file, start: this.firsts[index]! };
      return [segment ? { ...info, segment } : info];
    });
    return { start, end, files };
  }

  /** As a sequence's, for all the files together. It opens each, and counts those with no index. */
  summaries(): FieldSummary[] {
    this.requireOpen();
    const totals = new SummaryTotals();
    for (const { sequence } of this.members) {
      const { length } = sequence;
      totals.add(sequence.handle.native, length);
    }
    return totals.result();
  }

  /** A handle for `openShared` in a worker, which sees the same files, positions and end. */
  share(): SharedDataset {
    this.requireOpen();
    const { paths, cwd } = this.listing;
    const state: State = {
      kind: 'dataset',
      paths,
      cwd,
      maxOpen: this.open.most,
      listed: this.members.map(({ listed }) => listed),
      firsts: [...this.firsts],
      last: this.members.at(-1)!.sequence.share(),
    };
    return state;
  }

  close(): void {
    this.arena?.release(this);
    this.open.close();
  }

  /** @internal The next segment's name is known, so waiting for it needs no listing. */
  override poll(): void {
    const last = this.members.at(-1)!;
    const { log, first } = last.listed;
    if (log !== undefined && this.listing.hasSegment(log, first!)) {
      last.refresh();
      if (this.end === first || !this.listing.hasSegment(log, this.end)) return;
    }
    if (this.listing.isCurrent()) return last.refresh();
    // The follower has yet to read the end of that segment, which is still open even if deleted.
    this.expireBefore(Math.min(this.relist(), first ?? 0));
  }

  /** @internal */
  requireSameFile(position: number): void {
    this.members[this.indexOf(position)]!.sequence.requireSameFile();
  }

  /** @internal */
  unlinkedFile(): string | undefined {
    this.requireOpen();
    const last = this.members.at(-1)!;
    const [plain, compressed] = last.listed.names.map(this.listing.reach);
    const unlinked = last.sequence.unlinkedFile() !== undefined;
    return unlinked && !(compressed !== undefined && existsSync(compressed)) ? plain : undefined;
  }

  /** @internal */
  read(position: number): T | typeof ABSENT {
    const index = this.indexOf(position);
    const record = this.members[index]!.sequence.read(position - this.firsts[index]!);
    if (record === ABSENT) this.requireLast(index, position);
    return record as T | typeof ABSENT;
  }

  /** @internal */
  readField(position: number, path: string): unknown {
    const index = this.indexOf(position);
    const value = this.members[index]!.sequence.readField(position - this.firsts[index]!, path);
    if (value === ABSENT) this.requireLast(index, position);
    return value;
  }

  /** @internal A batch stays within one file. */
  readBatch(most: number, path: string | undefined): unknown[] {
    const position = batchPositions[0]!;
    const index = this.indexOf(position);
    const [first, next = Infinity] = [this.firsts[index]!, this.firsts[index + 1]];
    let count = 0;
    for (
      ;
      count < most && batchPositions[count]! >= first && batchPositions[count]! < next;
      count++
    )
      batchPositions[count]! -= first;
    const values = this.members[index]!.sequence.readBatch(count, path);
    if (values.length === 0) this.requireLast(index, position);
    return values;
  }

  /** @internal */
  locateCursor(position: number): Cursor | undefined {
    const index = this.indexOf(position);
    const cursor = this.members[index]!.sequence.locateCursor(position - this.firsts[index]!);
    if (!cursor) this.requireLast(index, position);
    return cursor;
  }

  /** @internal As far as they have been counted. */
  override get fileStarts(): readonly number[] {
    return this.firsts;
  }

  /** @internal */
  get isGrowing(): boolean {
    return this.members.at(-1)!.sequence.isGrowing;
  }

  /** @internal */
  fileSpans(): FileSpan[] {
    const { end, firsts } = this;
    return this.members.map(({ listed }, index) => ({
      name: plainName(absolutePath(this.listing.reach(listed.names[0]!))),
      start: firsts[index]!,
      end: firsts[index + 1] ?? end,
      inSeries: listed.log !== undefined,
    }));
  }

  /** @internal A query reads one batch while it opens the next, and the last file stays open. */
  get partsAtOnce(): number {
    return Math.max(Math.min(MOST_PARTS_AT_ONCE, (this.open.most - 1) >> 1), 1);
  }

  /** @internal */
  firstPart({ start, end, reverse }: Bounds): Part | undefined {
    if (reverse) end = Math.min(end, this.end);
    if (start >= end) return undefined;
    const index = this.indexOf(reverse ? end - 1 : start);
    const member = this.members[index]!;
    const first = this.firsts[index]!;
    const next = this.firsts[index + 1];
    const isLast = index === this.members.length - 1;
    const [from, to] = [Math.max(start, first), Math.min(end, next ?? Infinity)];
    // A query would take a segment that ends early for one with no more matches.
    if (next !== undefined) this.locateCursor(to - 1);

    const rest = (): Bounds | undefined => {
      if (reverse) return { start, end: from, reverse };
      if (next !== undefined) return { start: to, end, reverse };
      if (isLast || (end !== Infinity && holds(member, end - 1 - first))) return undefined;
      return { start: first + member.sequence.length, end, reverse };
    };
    const { handle } = member.sequence;
    return { handle, array: undefined, first, start: from - first, end: to - first, rest };
  }

  /** Takes in what is new, and returns the first position that is still on disk. */
  private relist(): number {
    this.requireOpen();
    for (let attempts = 8; ; attempts--) {
      try {
        const listing = this.listing.list();
        this.takeIn(listing);
        return listing[0]?.first ?? 0;
      } catch (error) {
        // The writer has rotated past the newest segment of that listing, and deleted it.
        if (codeOf(error) !== 'ERR_EXPIRED' || attempts === 0) throw error;
      }
    }
  }

  private takeIn(listing: Listed[]): void {
    const last = this.members.at(-1);
    const known = new Set(this.members.map(({ listed }) => listed.names[0]));
    const after = listing.findLastIndex(({ names }) => known.has(names[0])) + 1;
    const added = listing.slice(after).map((listed) => new Member(listed, this.open));

    // The listing came first, so a segment that has a successor is complete by now.
    last?.refresh();
    const newest = added.at(-1);
    if (newest) {
      newest.acquire();
      last?.settle();
      this.open.last = newest;
    }
    for (const member of added) {
      const { first } = member.listed;
      if (first !== undefined || this.members.length === 0) this.firsts.push(first ?? 0);
      this.members.push(member);
    }
  }

  private expireBefore(position: number): void {
    const count = this.firsts.findIndex((first) => first >= position);
    if (count <= 0) return;
    for (const member of this.members.splice(0, count)) if (member.pins === 0) member.park();
    this.firsts.splice(0, count);
    this.recent = 0;
  }

  /** The member that holds a position, or the last one for a position past the end. */
  private indexOf(position: number): number {
    const { firsts, members, recent } = this;
    if (position >= firsts[recent]! && position < (firsts[recent + 1] ?? -1)) return recent;
    if (position < this.start) {
      throw new CborseekError(
        'ERR_EXPIRED',
        `position ${position} has expired; the oldest record that is left is at ${this.start}`,
      );
    }
    while (firsts.length < members.length && position >= firsts.at(-1)!) {
      if (holds(members[firsts.length - 1]!, position - firsts.at(-1)!)) break;
      this.countNext();
    }

    let [low, high] = [0, firsts.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (firsts[middle]! <= position) low = middle;
      else high = middle;
    }
    return (this.recent = low);
  }

  private countNext(): void {
    this.firsts.push(this.firsts.at(-1)! + this.members[this.firsts.length - 1]!.sequence.length);
  }

  private requireLast(index: number, position: number): void {
    if (index === this.members.length - 1) return;
    throw new CborseekError(
      'ERR_EXPIRED',
      `position ${position} is gone: this file ends before it, and the next starts at ${this.firsts[index + 1]}`,
      { file: this.members[index]!.file },
    );
  }

  /** @internal */
  requireOpen(): void {
    this.open.lifetime.require();
  }
}

/** Scans a file with no index only that far. */
function holds(member: Member, item: number): boolean {
  return member.sequence.locateCursor(item) !== undefined;
}

/**
 * Opens a rotated log by the path that its writer was given, or else a file, a folder, a glob or a list of
 * any of these. It lists them and opens the last; the others are opened as they are read.
 */
export function openDataset<T = unknown>(
  files: FileName | readonly FileName[],
  options?: DatasetOptions,
): Dataset<T> {
  checkOptionNames('openDataset', options, { maxOpen: true, ...OPEN_OPTIONS });
  return new Dataset(new Listing(files), options);
}
