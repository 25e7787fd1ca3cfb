import { batchPositions } from '../../core/addon';
import type { Arena } from '../../core/arena';
import { flag, integerIn } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import type { TaskOptions } from '../../core/task-options';
import type { FileName } from '../../files/files';
import { Inputs, Listing, type Omission } from '../../logs/inputs';
import { parseSegmentPath, plainName } from '../../logs/names';
import { ABSENT } from '../../sources/absent';
import type { Bounds } from '../../sources/collection';
import { OPEN_OPTIONS, type OpenOptions } from '../../sources/handle';
import type { FileRecords, Part } from '../../sources/part';
import type { LogRange } from '../../sources/positions';
import { openSharedHandle, type Shared, type SharedDataset } from '../../sources/shared';
import type { Cursor } from '../cursor';
import type { SequenceInfo } from '../info';
import { Records } from '../records';
import type { Sequence } from '../sequence';
import { SummaryTotals, type FieldSummary } from '../summaries';
import { Contents } from './contents';
import { OpenMembers, type Member } from './member';
import { DatasetPart } from './part';
import type { Placement } from './placement';
import { restoreContents, shareContents, type SharedContents } from './sharing';
import type { Track } from './track';

/** More would save a query little, and hold more descriptors. */
const MOST_PARTS_AT_ONCE = 16;

/** For {@link openDataset}. Each file is opened with them. */
export interface DatasetOptions extends OpenOptions {
  /** How many files stay open at once, apart from those that queries are reading. 32 by default. */
  maxOpen?: number | undefined;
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
  readonly contents: SharedContents;
  readonly last: Shared<'sequence'>;
}

/** The segments of a rotated log, or any logs, read as one sequence. */
export class Dataset<T = unknown> extends Records<T> {
  /** @internal */
  private readonly open: OpenMembers;
  /** @internal */
  private readonly contents: Contents;
  private readonly arena: Arena | undefined;

  /** @internal */
  constructor(inputs: Inputs, options: DatasetOptions = {}, state?: State) {
    super();
    const { arena, maxOpen = 32, ...openOptions } = options;
    arena?.requireOpen();
    this.open = new OpenMembers(integerIn('maxOpen', maxOpen, 2), openOptions, inputs);
    this.contents = new Contents(this.open);
    try {
      if (!state) this.contents.open();
      else
        restoreContents(
          this.contents,
          this.open,
          state.contents,
          openSharedHandle(state.last, { tags: options.tags }),
        );
    } catch (error) {
      this.open.closeAll();
      throw error;
    }
    this.arena = arena;
    arena?.adopt(this);
  }

  /** @internal */
  static restore(shared: SharedDataset, own: DatasetOptions): Dataset {
    const state = shared as State;
    const options = { ...state.last.options, maxOpen: state.maxOpen, ...own };
    return new Dataset(new Inputs(state.paths, state.cwd), options, state);
  }

  /** The position of the oldest record. It is above 0 once old segments have been deleted. */
  override get start(): number {
    return this.positions.start;
  }

  /** Of a rotated log only the live segment is counted. Other files are each counted once. */
  override get end(): number {
    return this.positions.end;
  }

  /** The number of records from `start` to `end`. */
  get length(): number {
    return this.end - this.start;
  }

  /** The names of its files, in order. None is opened. */
  get files(): string[] {
    return this.positions.files.map(({ file }) => file);
  }

  /**
   * The name and the range of each log, in order. It costs as `end` does. Following places the new records
   * of every log at the end, after which a log can have several ranges.
   */
  logs(): LogRange[] {
    return this.positions.logs();
  }

  /** What it does not read, and may have been meant to. It costs a listing for segments that were named. */
  omissions(): Omission[] {
    this.requireOpen();
    return (this.contents.listing ?? new Listing(this.open.inputs, {})).omissions();
  }

  /** The file that holds a record, and its place there. It costs as {@link cursor} does. */
  locate(position: number): Location | undefined {
    const cursor = this.cursor(position);
    if (!cursor) return undefined;
    const { positions } = this;
    const absolute = position < 0 ? this.end + position : position;
    const index = positions.indexOf(absolute);
    const { file } = positions.stretches[index]!.file;
    return { file, item: absolute - positions.originOf(index), offset: cursor.offset };
  }

  /** Scans the files that have to be counted off the event loop. Progress is that of each in turn. */
  async ready(options?: TaskOptions): Promise<void> {
    for (const { positions } = this; ;) {
      const { file } = positions.uncounted;
      if (positions.isCounted || file.length === undefined) {
        file.pins++;
        await file.sequence.ready(options).finally(() => file.pins--);
      }
      if (positions.isCounted) return;
      positions.countNext();
    }
  }

  /**
   * Takes in the last log's new records and any logs after it, and moves `start` past deleted segments.
   * Positions keep their meaning and cursors stay valid. It costs a listing and a refresh of the last
   * file. An open file that was replaced is `ERR_FILE_CHANGED`.
   */
  refresh(): void {
    const { files } = this.positions;
    this.takeInNew();
    for (const { opened } of files) opened?.refuseIfReplaced();
  }

  /** @internal */
  takeInNew(): void {
    this.requireOpen();
    this.contents.refresh();
  }

  /** Describes every file, which opens each of them; or with `opened`, only those that it has opened itself. */
  info(options?: { opened?: boolean }): DatasetInfo {
    checkOptionNames('info', options, { opened: true });
    const opened = flag('opened', options?.opened);
    const { start, end, positions } = this;
    const files = positions.stretches.flatMap(({ file: member, item }, index) => {
      if (item > 0 || (opened && !member.wasOpened)) return [];
      const { file } = member;
      const segment = parseSegmentPath(member.part.names.map(this.open.inputs.reach).at(-1)!);
      const info = { ...member.sequence.info(), file, start: positions.firsts[index]! };
      return [segment ? { ...info, segment } : info];
    });
    return { start, end, files };
  }

  /** As a sequence's, for all the files together. It opens each, and counts those with no index. */
  summaries(): FieldSummary[] {
    const totals = new SummaryTotals();
    for (const { sequence } of this.positions.files) {
      const { length } = sequence;
      totals.add(sequence.handle.native, length);
    }
    return totals.result();
  }

  /** A handle for `openShared` in a worker, which sees the same files, positions and end. */
  share(): SharedDataset {
    const last = this.positions.last.sequence.share();
    const { inputs, most: maxOpen } = this.open;
    const contents = shareContents(this.contents);
    const state: State = {
      kind: 'dataset',
      paths: inputs.paths,
      cwd: inputs.cwd,
      maxOpen,
      contents,
      last,
    };
    return state;
  }

  close(): void {
    this.arena?.release(this);
    this.open.lifetime.end();
    this.open.closeAll();
  }

  /** @internal */
  override beginFollowing(): void {
    this.requireOpen();
    this.contents.beginFollowing();
  }

  /** @internal */
  poll(): string | undefined {
    this.requireOpen();
    return this.contents.poll();
  }

  /** @internal */
  requireSameFile(position: number): void {
    this.sequenceAt(this.positions.indexOf(position)).requireSameFile();
  }

  /** @internal */
  read(position: number): T | typeof ABSENT {
    const { positions } = this;
    const index = positions.indexOf(position);
    const record = this.sequenceAt(index).read(position - positions.originOf(index));
    if (record === ABSENT) positions.requireLast(index, position);
    return record as T | typeof ABSENT;
  }

  /** @internal */
  readField(position: number, path: string): unknown {
    const { positions } = this;
    const index = positions.indexOf(position);
    const value = this.sequenceAt(index).readField(position - positions.originOf(index), path);
    if (value === ABSENT) positions.requireLast(index, position);
    return value;
  }

  /** @internal A batch stays within one stretch. */
  readBatch(most: number, path: string | undefined): unknown[] {
    const { positions } = this;
    const position = batchPositions[0]!;
    const index = positions.indexOf(position);
    const [first, next = Infinity] = [positions.firsts[index]!, positions.firsts[index + 1]];
    const origin = positions.originOf(index);
    let count = 0;
    for (
      ;
      count < most && batchPositions[count]! >= first && batchPositions[count]! < next;
      count++
    )
      batchPositions[count]! -= origin;
    const values = this.sequenceAt(index).readBatch(count, path);
    if (values.length === 0) positions.requireLast(index, position);
    return values;
  }

  /** @internal */
  locateCursor(position: number): Cursor | undefined {
    const { positions } = this;
    const index = positions.indexOf(position);
    const cursor = this.sequenceAt(index).locateCursor(position - positions.originOf(index));
    if (!cursor) positions.requireLast(index, position);
    return cursor;
  }

  /** @internal As far as they have been counted. */
  override get fileStarts(): readonly number[] {
    return this.positions.firsts;
  }

  /** @internal */
  get isGrowing(): boolean {
    return this.positions.last.sequence.isGrowing;
  }

  /** @internal */
  get localFiles(): readonly string[] {
    return this.files;
  }

  /** @internal The files of a log come together, in order. */
  fileRecords(): FileRecords[] {
    const { end, stretches, firsts } = this.positions;
    const byLog = new Map<unknown, Map<Member, FileRecords['stretches']>>();
    stretches.forEach(({ file, item }, index) => {
      const files = byLog.get(file.log) ?? new Map<Member, FileRecords['stretches']>();
      byLog.set(file.log, files.set(file, files.get(file) ?? []));
      files.get(file)!.push({ start: firsts[index]!, end: firsts[index + 1] ?? end, item });
    });
    return [...byLog.values()].flatMap((files) =>
      Array.from(files, ([member, stretches]) => {
        const name = plainName(this.open.inputs.absolute(member.part.names.at(-1)!));
        const { isWholeSeries, search } = (member.log as Track).listed;
        const segment = member.part.first === undefined ? undefined : parseSegmentPath(name);
        const { start, end, item } = stretches.at(-1)!;
        const length = item + end - start;
        return {
          name,
          log: member.log,
          segment,
          isWholeSeries,
          search,
          length,
          stretches,
          open: () => member.sequence,
        };
      }),
    );
  }

  /** @internal A query reads one batch while it opens the next, and the last file stays open. */
  protected override get partsAtOnce(): number {
    return Math.max(Math.min(MOST_PARTS_AT_ONCE, (this.open.most - 1) >> 1), 1);
  }

  /** @internal */
  firstPart({ start, end, reverse }: Bounds): Part | undefined {
    const { positions } = this;
    if (reverse) end = Math.min(end, this.end);
    if (start >= end) return undefined;
    return new DatasetPart(positions, this.open, { start, end, reverse });
  }

  /** @internal */
  requireOpen(): void {
    this.open.lifetime.require();
  }

  /** @internal */
  private get positions(): Placement {
    this.requireOpen();
    return this.contents.positions;
  }

  private sequenceAt(index: number): Sequence {
    return this.contents.positions.stretches[index]!.file.sequence;
  }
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
  return new Dataset(new Inputs(files), options);
}
