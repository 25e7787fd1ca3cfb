import { batchPositions } from '../../core/addon';
import type { Arena } from '../../core/arena';
import { flag, integerIn } from '../../core/arguments';
import { checkOptionNames } from '../../core/option-names';
import type { TaskOptions } from '../../core/task-options';
import type { FileName } from '../../files/file-name';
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

/** The options of {@link openDataset}. They apply to every file in the dataset. */
export interface DatasetOptions extends OpenOptions {
  /**
   * How many files stay open at once, apart from those that queries are reading. It must be at
   * least 2.
   *
   * @defaultValue `32`
   */
  maxOpen?: number | undefined;
}

/** Where a record of a dataset is kept. */
export interface Location {
  /** The path of the file that holds the record. */
  file: string;
  /** The position of the record within its file. */
  item: number;
  /**
   * The byte offset of the record. For a compressed file, it refers to the decompressed content.
   */
  offset: number;
}

/** Describes a dataset and its files. */
export interface DatasetInfo {
  /** The position of the first record. */
  start: number;
  /** The position after the last record. */
  end: number;
  /** A description of each file, in order. */
  files: (SequenceInfo & {
    /** The path of the file. */
    file: string;
    /** The position of the file's first record in the dataset. */
    start: number;
    /**
     * For a segment of a rotated log, the log's name and the first position, as the file's name
     * states them.
     */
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

/**
 * Several logs, or the segments of a rotated log, read as one sequence. {@link openDataset} returns
 * one.
 */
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

  /**
   * The position after the last record. For a rotated log, only the live segment has to be counted.
   * Any other file is counted once.
   */
  override get end(): number {
    return this.positions.end;
  }

  /** The number of records from `start` to `end`. */
  get length(): number {
    return this.end - this.start;
  }

  /** The paths of the dataset's files, in order. Reading this opens no file. */
  get files(): string[] {
    return this.positions.files.map(({ file }) => file);
  }

  /**
   * Returns the name and the range of positions of each log, in order. It counts records as `end`
   * does. Following places the new records of every log at the end, so a log can then have several
   * ranges.
   */
  logs(): LogRange[] {
    return this.positions.logs();
  }

  /**
   * Returns the files and folders that the dataset does not read, although you may have meant it
   * to. If segments were named individually, this lists their folder.
   */
  omissions(): Omission[] {
    this.requireOpen();
    return (this.contents.listing ?? new Listing(this.open.inputs, {})).omissions();
  }

  /**
   * Returns the file that holds a record and the record's place in it, or `undefined` if there is
   * no such record. It costs as much as {@link cursor}.
   */
  locate(position: number): Location | undefined {
    const cursor = this.cursor(position);
    if (!cursor) return undefined;
    const { positions } = this;
    const absolute = position < 0 ? this.end + position : position;
    const index = positions.indexOf(absolute);
    const { file } = positions.stretches[index]!.file;
    return { file, item: absolute - positions.originOf(index), offset: cursor.offset };
  }

  /**
   * Scans the files whose records must be counted, off the event loop. Progress is reported for
   * each file in turn.
   */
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
   * Adds the last log's new records and any new logs after it, and moves `start` past deleted
   * segments. Positions keep their meaning, and cursors stay valid. It lists the files again and
   * refreshes the last one.
   *
   * @throws `ERR_FILE_CHANGED` if an open file has been replaced.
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

  /**
   * Opens and describes every file. With `opened: true`, it describes only the files that the
   * dataset has already opened.
   */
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

  /**
   * Returns the summaries of all the files combined, as {@link Sequence.summaries} does for one. It
   * opens every file, and scans those that have no index.
   */
  summaries(): FieldSummary[] {
    const totals = new SummaryTotals();
    for (const { sequence } of this.positions.files) {
      const { length } = sequence;
      totals.add(sequence.handle.native, length);
    }
    return totals.result();
  }

  /**
   * Returns a handle that a worker thread can pass to {@link openShared}. The worker sees the same
   * files, positions and end.
   */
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

  /** Closes the dataset and all of its files. */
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

  /** @internal The positions at which files start, for the files counted so far. */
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
 * Opens several files as one sequence. `files` is the path that a rotated log's writer was given,
 * or a file, a folder, a glob or a list of these. Only the last file is opened at once. The others
 * are opened when they are read.
 *
 * @throws `ENOENT` if there is no log to open.
 * @example
 * ```js
 * import { openDataset } from 'cborseek';
 *
 * const logs = openDataset('events*.cbor');
 * console.log(logs.length); // 1000
 * console.log(logs.locate(-1).item); // 999
 * logs.close();
 * ```
 */
export function openDataset<T = unknown>(
  files: FileName | readonly FileName[],
  options?: DatasetOptions,
): Dataset<T> {
  checkOptionNames('openDataset', options, { maxOpen: true, ...OPEN_OPTIONS });
  return new Dataset(new Inputs(files), options);
}
