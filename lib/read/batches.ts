// Reading many records with few calls into the core.
import { batchPositions } from '../core/addon';
import { ABSENT } from '../sources/absent';
import type { Bounds } from '../sources/collection';

/** @internal */
export interface BatchSource {
  /**
   * The records at one or more of the first `count` of `batchPositions`, which it may change, or
   * their fields. It is empty if there is no record at the first.
   */
  readBatch(count: number, path: string | undefined): unknown[];
  requireOpen(): void;
}

/** @internal Batches start small and double, so that stopping early wastes little. */
export class Batches {
  private size = 1;

  constructor(
    private readonly source: BatchSource,
    private readonly positionAt: (index: number) => number,
    private readonly path?: string,
  ) {}

  /** The values from index `first` on, short of `end`. It throws only for the first. */
  read(first: number, end: number): unknown[] {
    const count = Math.min(this.size, end - first);
    for (let k = 0; k < count; k++) batchPositions[k] = this.positionAt(first + k);
    try {
      const values = this.source.readBatch(count, this.path);
      this.size = Math.min(2 * values.length + 1, batchPositions.length);
      return values;
    } catch (error) {
      this.size = 1;
      if (count === 1) throw error;
      return this.read(first, end);
    }
  }
}

/** @internal Reads the positions of a range, which must be asked for in its order. */
export function readingAhead(
  source: BatchSource,
  { start, end, reverse }: Bounds,
): (position: number) => unknown {
  const batches = new Batches(
    source,
    reverse ? (index) => end - 1 - index : (index) => start + index,
  );
  let values: unknown[] = [];
  let next = 0;
  return (position) => {
    if (next < values.length) {
      source.requireOpen();
      return values[next++];
    }
    values = batches.read(reverse ? end - 1 - position : position - start, end - start);
    next = 1;
    return values.length === 0 ? ABSENT : values[0];
  };
}
