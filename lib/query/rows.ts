// The rows of a round, and how they become values.
import { decodeRows, DEFAULT_CONTEXT } from '../codec/decode';
import type { TapeContext } from '../codec/tape-reader';
import { core, register } from '../core/addon';

/** A batch of rows that are still encoded as CBOR. */
export interface EncodedRows {
  /**
   * The rows as a CBOR sequence. Each row can be decoded alone, and its values keep their stored
   * bytes.
   */
  readonly bytes: Uint8Array;
  /** The position of each row's record. */
  readonly positions: Float64Array;
  /** The offset in `bytes` at which each row ends and the next begins. */
  readonly ends: Float64Array;
}

const MOST_ON_TAPE = 1024;
const MOST_REUSED_BYTES = 16 * 1024 * 1024;

/** @internal Takes the rows of one round after another from the core. */
export class RowTaker {
  private buffer: ArrayBufferLike | undefined;

  /**
   * Unless `keepsBytes` is set, rows are valid only until the next `take`. A fresh buffer for each
   * round would live long enough to be promoted, and V8 lets 64 MB of such buffers pile up.
   */
  constructor(private readonly keepsBytes: boolean) {}

  take(query: Native.Query): EncodedRows | undefined {
    core.measureRows(query);
    const [count, size] = [register(Native.Register.A), register(Native.Register.B)];
    if (count === 0) return undefined;
    const rows = this.keepsBytes ? freshRows(count, size) : this.reusedRows(count, size);
    core.takeRows(query, rows);
    return rows;
  }

  private reusedRows(count: number, size: number): EncodedRows {
    const total = 16 * count + size;
    if (total > MOST_REUSED_BYTES) return freshRows(count, size);
    if (!this.buffer || this.buffer.byteLength < total)
      this.buffer = Buffer.allocUnsafeSlow(this.buffer ? 2 * total : total).buffer;
    return {
      positions: new Float64Array(this.buffer, 0, count),
      ends: new Float64Array(this.buffer, 8 * count, count),
      bytes: new Uint8Array(this.buffer, 16 * count, size),
    };
  }
}

function freshRows(count: number, size: number): EncodedRows {
  return {
    bytes: new Uint8Array(Buffer.allocUnsafeSlow(size).buffer),
    positions: new Float64Array(count),
    ends: new Float64Array(count),
  };
}

/** @internal Returns the bytes of the rows from `first` to just before `end`. */
export function bytesOfRows(
  { bytes, ends }: EncodedRows,
  first: number,
  end = first + 1,
): Uint8Array {
  return bytes.subarray(first === 0 ? 0 : ends[first - 1], ends[end - 1]);
}

/** @internal Decodes the rows of a round, many on each tape. */
export class RowDecoder {
  /**
   * How many rows to decode next. It drops to 1 after an error, so that the rows before the bad one
   * are returned first.
   */
  private size = 16;

  /** `gap` bytes before each row are not part of it. */
  constructor(
    readonly rows: EncodedRows,
    private readonly context: TapeContext = DEFAULT_CONTEXT,
    private readonly gap = 0,
  ) {}

  /** Decodes one or more rows in `[first, end)`. It throws only if the row at `first` is bad. */
  from(first: number, end = this.rows.ends.length): unknown[] {
    // A tag's handler runs once, and only when its row is asked for.
    const count = this.context.settings.decoders ? 1 : Math.min(this.size, end - first);
    try {
      const values = decodeRows(
        bytesOfRows(this.rows, first, first + count),
        this.gap,
        this.context,
      );
      this.size = Math.min(2 * values.length, MOST_ON_TAPE);
      return values;
    } catch (error) {
      this.size = 1;
      if (count === 1) throw error;
      return this.from(first, end);
    }
  }
}
