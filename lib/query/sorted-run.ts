import { core } from '../core/addon';
import { loadPart, positionsOf } from '../sources/part';
import { bytesOfRow, Run } from './run';

/** A batch grows while it stays within both. */
const [BATCH_MS, BATCH_BYTES] = [4, 2 ** 20];
/** Of records that take time to come. */
const FETCHED_BATCH = 64;

/** @internal A run with `orderBy`. Its scan gives positions in order, whose rows are then read a batch at a time. */
export class SortedRun extends Run {
  private isScanning = true;
  /** Of the rows still to give, once the scan has ended. */
  private left: Float64Array | undefined;
  private batchSize = 16;

  override advance(): boolean {
    if (this.left) return this.left.length > 0;
    this.isScanning = super.advance();
    return true;
  }

  override round(): Native.Rows | undefined {
    if (this.isScanning) return super.round();
    return this.nextRows(this.left ?? core.finishQuery(this.native)?.positions);
  }

  override async roundAsync(): Promise<Native.Rows | undefined> {
    if (this.isScanning) return super.roundAsync();
    const left = this.left ?? (await this.finish())?.positions;
    const { records } = this;
    if (!records.withRecords || !left) return this.nextRows(left);
    const positions = left.subarray(0, FETCHED_BATCH);
    return records.withRecords(
      positions,
      () => this.nextRows(left, FETCHED_BATCH),
      this.settings.signal,
    );
  }

  private nextRows(
    left = new Float64Array() as Float64Array,
    count = this.batchSize,
  ): Native.Rows | undefined {
    this.check();
    const started = performance.now();
    const positions = left.slice(0, count);
    this.left = left.subarray(positions.length);
    if (positions.length === 0) return undefined;

    const found = this.read(positions.toSorted());
    const ends = new Float64Array(positions.length);
    let size = 0;
    positions.forEach((position, row) => (ends[row] = size += found.get(position)!.length));
    const bytes = new Uint8Array(size);
    positions.forEach((position, row) => bytes.set(found.get(position)!, ends[row - 1] ?? 0));

    const grows = size < BATCH_BYTES && performance.now() - started < BATCH_MS;
    this.batchSize = grows ? 2 * this.batchSize : Math.ceil(this.batchSize / 2);
    return { bytes, positions, ends };
  }

  /** In ascending order, so that each file and each compressed frame is visited once. */
  private read(positions: Float64Array): Map<number, Uint8Array> {
    const found = new Map<number, Uint8Array>();
    const end = positions.at(-1)! + 1;
    while (positions.length > 0) {
      const part = this.records.firstPart({ start: positions[0]!, end, reverse: false })!;
      const next = part.rest()?.start ?? end;
      const own = positions.filter((position) => position < next);
      const rows = core.pickFromPart(loadPart(part), this.native, ...positionsOf(part), own);
      own.forEach((position, row) => found.set(position, bytesOfRow(rows, row)));
      positions = positions.subarray(own.length);
    }
    return found;
  }
}
