import { core } from '../core/addon';

const CHUNK_BYTES = 2 ** 20;

/** @internal The index frame of what a builder has taken. It is read in chunks, while the builder lives. */
export class Frame implements Iterable<Uint8Array> {
  /** 0 if the data earns no frame. */
  readonly size: number;
  /** Whether the frame leaves stripes in the log's side file. */
  readonly staysOutside: boolean;

  /** If `mayStayOutside`, it leaves them there when too little has been appended to pay for moving them. */
  constructor(
    private readonly builder: Native.Builder,
    mayStayOutside = false,
  ) {
    ({ size: this.size, staysOutside: this.staysOutside } = core.draftFrame(
      builder,
      mayStayOutside,
    ));
  }

  *[Symbol.iterator](): Generator<Uint8Array, void> {
    for (let offset = 0; offset < this.size; offset += CHUNK_BYTES)
      yield Buffer.from(core.readFrame(this.builder, offset, CHUNK_BYTES));
  }
}
