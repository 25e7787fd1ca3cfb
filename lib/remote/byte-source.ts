/**
 * A file that you read in ranges yourself, such as through another SDK. It must not change while it
 * is open.
 */
export interface ByteSource {
  /** The size of the file in bytes. */
  readonly size: number;
  /** Returns exactly `length` bytes, starting at `offset`. */
  read(
    offset: number,
    length: number,
    signal: AbortSignal,
  ): Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;
  /** The name to use for the file in error messages. */
  readonly name?: string;
}

/** @internal What is fetched first. It holds the whole index of a small log, and the end of any. */
export const TAIL_BYTES = 64 * 1024;

/**
 * @internal Receives bytes in order, with their file offset. The offset goes back when a failed
 * reply is retried.
 */
export type Take = (bytes: Uint8Array, offset: number) => void;

/** @internal */
export interface Downloaded {
  /** Whether nothing in the reply says that it was the whole file. */
  readonly mayBeCut: boolean;
}

/** @internal A file that has been reached. */
export interface Reached {
  /** Absent if it cannot be read in parts. */
  readonly parts?: {
    size: number;
    tail?: Uint8Array;
    read: (offset: number, length: number, take: Take, signal: AbortSignal) => Promise<void>;
  };
  readonly download: (take: Take, signal: AbortSignal) => Promise<Downloaded>;
}

/** @internal A file that is to be read. */
export interface Entry {
  /** The file's name, with any secret removed. */
  readonly name: string;
  /** For a segment: its log, and how many records the next one's name says that it has. */
  readonly log?: { readonly name: string };
  readonly length?: number | undefined;
  reach(signal: AbortSignal): Promise<Reached>;
}
