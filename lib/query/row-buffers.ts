const MAX_REUSED_BYTES = 16 * 1024 * 1024;

/**
 * Two buffers that take turns: one is decoded while the other holds the rows that were read ahead.
 * A fresh buffer for each would live long enough to be promoted, and V8 lets 64 MB of those pile up.
 */
export class RowBuffers {
  private readonly buffers: ArrayBuffer[] = [];
  private turn = 0;

  /** Moves the rows' arrays, which are then valid until two more have been adopted. */
  adopt(rows: Native.Rows): void {
    const { positions, ends, bytes } = rows;
    const size = positions.byteLength + ends.byteLength + bytes.length;
    if (size > MAX_REUSED_BYTES) return;
    let buffer = this.buffers[(this.turn ^= 1)];
    if (!buffer || buffer.byteLength < size)
      buffer = this.buffers[this.turn] = new ArrayBuffer(2 * size);
    (rows.positions = new Float64Array(buffer, 0, positions.length)).set(positions);
    (rows.ends = new Float64Array(buffer, positions.byteLength, ends.length)).set(ends);
    (rows.bytes = new Uint8Array(buffer, size - bytes.length, bytes.length)).set(bytes);
  }
}
