// Which file holds each position, among the parts of several logs, whether they are local or remote.
import { CborseekError } from '../core/errors';
import type { ListedLog } from '../logs/listed';

/** The range of positions that one log occupies in a dataset. */
export interface LogRange {
  /** The path of the log's file. For a rotated log, it is the path that the writer was given. */
  name: string;
  /** The position of the first record in the range. */
  start: number;
  /** The position after the last record in the range. */
  end: number;
}

/** @internal A file that has a place among the positions. */
export interface Placed {
  readonly file: string;
  /** The same object for all the files of a log. */
  readonly log: { readonly name: string };
  /** How many of its records have a place, if that is known without opening it. */
  length: number | undefined;
  count(): number;
  /** A file with no index is scanned only that far. */
  holds(item: number): boolean;
}

/** @internal Consecutive records of one file, from its record `item` on. */
export interface Stretch<File> {
  file: File;
  readonly item: number;
}

/** @internal Only a lone rotated log, given by its name, has the positions that its segments' names say. */
export function firstPositionOf(logs: readonly ListedLog[]): number {
  return hasOwnPositions(logs) ? logs[0]!.parts[0]!.first! : 0;
}

/** @internal */
export function hasOwnPositions(logs: readonly ListedLog[]): boolean {
  return logs.length === 1 && logs[0]!.isWholeSeries && logs[0]!.search === undefined;
}

/** @internal The last stretch has no end of its own, and grows with its file. */
export class Positions<File extends Placed> {
  readonly stretches: Stretch<File>[] = [];
  /** Where each stretch starts. For files that have to be counted, it is filled in as reads get that far. */
  readonly firsts: number[];
  /** The stretch that the last position was in. */
  private recent = 0;

  constructor(start: number) {
    this.firsts = [start];
  }

  get start(): number {
    return this.firsts[0]!;
  }

  get end(): number {
    while (!this.isCounted) this.countNext();
    const { file, item } = this.stretches.at(-1)!;
    return this.firsts.at(-1)! + file.count() - item;
  }

  get isCounted(): boolean {
    return this.firsts.length === this.stretches.length;
  }

  /** The first stretch whose end is not known. */
  get uncounted(): Stretch<File> {
    return this.stretches[this.firsts.length - 1]!;
  }

  /** Each once, in order. */
  get files(): File[] {
    return [...new Set(this.stretches.map(({ file }) => file))];
  }

  add(file: File, item = 0): void {
    this.stretches.push({ file, item });
    while (!this.isCounted && this.uncounted.file.length !== undefined) this.countNext();
  }

  countNext(): void {
    const { file, item } = this.uncounted;
    this.firsts.push(this.firsts.at(-1)! + (file.length ??= file.count()) - item);
  }

  /** Returns the stretches that it drops. Their ends must be known. */
  dropFirst(count: number): Stretch<File>[] {
    this.recent = 0;
    this.firsts.splice(0, count);
    return this.stretches.splice(0, count);
  }

  /** The stretch that holds a position, or the last one for a position past the end. */
  indexOf(position: number): number {
    const { firsts, recent } = this;
    if (position >= firsts[recent]! && position < (firsts[recent + 1] ?? -1)) return recent;
    if (position < this.start) {
      throw new CborseekError(
        'ERR_EXPIRED',
        `position ${position} has expired; the oldest record that is left is at ${this.start}`,
      );
    }
    while (!this.isCounted && position >= firsts.at(-1)!) {
      const { file, item } = this.uncounted;
      if (file.length === undefined && file.holds(item + position - firsts.at(-1)!)) break;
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

  /** The position that the record 0 of a stretch's file would have. */
  originOf(index: number): number {
    return this.firsts[index]! - this.stretches[index]!.item;
  }

  /**
   * Handles a position that a stretch turned out not to hold. Throws unless it is the last stretch.
   */
  requireLast(index: number, position: number): void {
    if (index === this.stretches.length - 1) return;
    throw new CborseekError(
      'ERR_EXPIRED',
      `position ${position} is gone: this file ends before it, and the next starts at ${this.firsts[index + 1]}`,
      { file: this.stretches[index]!.file.file },
    );
  }

  /** Returns each log's range. Like `end`, this may have to count records. */
  logs(): LogRange[] {
    const { end, firsts, stretches } = this;
    const ranges: LogRange[] = [];
    stretches.forEach(({ file: { log } }, index) => {
      if (log !== stretches[index - 1]?.file.log)
        ranges.push({ name: log.name, start: firsts[index]!, end });
      ranges.at(-1)!.end = firsts[index + 1] ?? end;
    });
    return ranges;
  }
}
