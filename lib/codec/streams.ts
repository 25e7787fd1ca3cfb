// Sequences of items that are read or written from start to end.
import { bytesOf, flag } from '../core/arguments';
import { unpooled } from '../core/bytes';
import { checkOptionNames } from '../core/option-names';
import { core, register } from '../core/addon';
import { Encoder } from './encoder';
import { Frame } from './frame';
import { INDEX_OPTIONS, indexRequest, type IndexOptions } from './index-options';
import {
  DECODE_OPTIONS,
  decodeSettings,
  ENCODE_OPTIONS,
  sequenceSettings,
  type DecodeOptions,
  type EncodeOptions,
} from './options';
import { loadSettings, readTape, type TapeContext } from './tape-reader';

const CHUNK_BYTES = 64 * 1024;

/** @internal Decodes the items of a sequence as its chunks come. */
class ChunkDecoder<T> {
  private readonly stream: Native.Stream;

  constructor(private readonly context: TapeContext) {
    loadSettings(context.settings);
    this.stream = core.createStream();
  }

  /** The items that this chunk completes. The core copies what it holds, so it gets a piece at a time. */
  *push(chunk: Uint8Array): Generator<T, void> {
    for (let at = 0; at < chunk.length; at += CHUNK_BYTES)
      yield* this.feed(chunk.subarray(at, at + CHUNK_BYTES));
  }

  /** Throws if the sequence ends inside an item. */
  end(): Generator<T, void> {
    return this.feed(undefined);
  }

  private *feed(piece: Uint8Array | undefined): Generator<T, void> {
    core.pushToStream(this.stream, piece);
    for (;;) {
      const parts = core.readFromStream(this.stream);
      if (register(Native.Register.Offset) < 0) return;
      yield readTape(parts, this.context) as T;
    }
  }
}

/**
 * Decodes the items of a CBOR sequence one at a time, and skips its index frame.
 *
 * @throws `ERR_TRUNCATED` if the last item is incomplete. The complete items are yielded first.
 * @throws `ERR_MALFORMED` if the bytes are not well-formed CBOR.
 */
export function* decodeSequence<T = unknown>(
  bytes: Uint8Array,
  options?: DecodeOptions,
): Generator<T, void> {
  checkOptionNames('decodeSequence', options, DECODE_OPTIONS);
  const decoder = new ChunkDecoder<T>({ settings: decodeSettings(options) });
  core.checkBytes(bytesOf('bytes', bytes));
  yield* decoder.push(bytes);
  yield* decoder.end();
}

/**
 * Decodes a CBOR sequence that arrives in chunks of any size, such as from a pipe, and yields each
 * item. It holds the bytes of only one item at a time.
 *
 * Checksums are stored in the index frame at the end, so they are checked only after the items have
 * been yielded.
 *
 * @throws `ERR_TRUNCATED` if the stream ends inside an item.
 * @throws `ERR_DAMAGED` if a checksum does not match.
 * @example
 * ```js
 * import { createReadStream } from 'node:fs';
 * import { decodeStream } from 'cborseek';
 *
 * let count = 0;
 * for await (const event of decodeStream(createReadStream('events.cbor'))) count++;
 * console.log(count); // 1000
 * ```
 */
export async function* decodeStream<T = unknown>(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options?: DecodeOptions & { signal?: AbortSignal },
): AsyncGenerator<T, void> {
  checkOptionNames('decodeStream', options, { signal: true, ...DECODE_OPTIONS });
  const decoder = new ChunkDecoder<T>({ settings: decodeSettings(options) });
  for await (const chunk of chunks) {
    options?.signal?.throwIfAborted();
    for (const item of decoder.push(bytesOf('a chunk', chunk))) yield item;
  }
  yield* decoder.end();
}

/** The options of {@link encodeStream}. */
export interface EncodeStreamOptions extends EncodeOptions, IndexOptions {
  /**
   * Ends the stream with an index frame, so that the output is a sealed log.
   *
   * @defaultValue `true` if `summarize`, `words` or `checksums` is turned on, and otherwise `false`
   */
  index?: boolean | undefined;
  /** Stops the stream before the next value. The iteration then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/**
 * Encodes values as a CBOR sequence, and yields the bytes in chunks. Values that are available
 * without waiting share a chunk.
 *
 * @throws `ERR_UNENCODABLE` if a value has no CBOR form. The values before it are yielded first.
 */
export async function* encodeStream(
  values: AsyncIterable<unknown> | Iterable<unknown>,
  options: EncodeStreamOptions = {},
): AsyncGenerator<Uint8Array, void> {
  checkOptionNames('encodeStream', options, {
    index: true,
    signal: true,
    ...ENCODE_OPTIONS,
    ...INDEX_OPTIONS,
  });
  const encoder = new Encoder(sequenceSettings(options), 2 * CHUNK_BYTES);
  const described =
    Boolean(options.summarize?.length || options.words) || options.checksums === true;
  const builder = flag('index', options.index, described)
    ? core.createBuilder(indexRequest('sequence', options))
    : undefined;
  const takeChunk = (): Uint8Array => {
    const chunk = unpooled(encoder.written());
    encoder.clear();
    if (builder) core.addItems(builder, chunk);
    return chunk;
  };
  const moreWaiting = (): boolean =>
    !(Symbol.asyncIterator in values) ||
    ((values as { readableLength?: number }).readableLength ?? 0) > 0;

  try {
    for await (const value of values) {
      options.signal?.throwIfAborted();
      encoder.item(value);
      if (encoder.at >= CHUNK_BYTES || !moreWaiting()) yield takeChunk();
    }
  } finally {
    // The values before a failure are not lost with it.
    if (encoder.at > 0) yield takeChunk();
  }
  if (builder) yield* new Frame(builder);
}
