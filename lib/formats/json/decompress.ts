// Gzip and zstd as an import meets them: a stream that may be cut or damaged after any good part.
import { core, register } from '../../core/addon';
import { CborseekError } from '../../core/errors';

type Chunks = AsyncIterable<Uint8Array>;

const OUTPUT_BYTES = 256 * 1024;
/** Gzip can make a thousand bytes of one. */
const INFLATED_AT_ONCE = 32 * 1024;

/** @internal Whether these first bytes are those of a zstd frame, or of a skippable one, as pzstd writes. */
export function startsZstd(start: Buffer): boolean {
  const magic = start.length >= 4 ? start.readUInt32LE() : 0;
  return magic === 0xfd2fb528 || magic >>> 4 === 0x184d2a5;
}

function damage(reason: string, file: string, cause?: unknown): CborseekError {
  return new CborseekError('ERR_BAD_COMPRESSION', reason, { file: file || undefined }, { cause });
}

/** @internal All that came before a fault is given before it is thrown. */
export async function* unzstd(chunks: Chunks, file: string): AsyncGenerator<Uint8Array, void> {
  const decompressor = core.createDecompressor();
  let whole = true;
  for await (let chunk of chunks) {
    for (let full = false; chunk.length > 0 || (full && !whole);) {
      const output = Buffer.allocUnsafe(OUTPUT_BYTES);
      whole = core.decompressSome(decompressor, chunk, output, file);
      chunk = chunk.subarray(register(Native.Register.A));
      const produced = register(Native.Register.B);
      full = produced === output.length;
      if (produced > 0) yield output.subarray(0, produced);
    }
  }
  if (!whole) throw damage('this is not whole zstd data: it ends inside a frame', file);
}

/** Driven by hand, since a stream's own iterator drops what it holds when it fails. */
class Inflater {
  failure: Error | undefined;
  readonly #stream = process
    .getBuiltinModule('node:zlib')
    .createGunzip({ chunkSize: OUTPUT_BYTES });
  readonly #ready: Buffer[] = [];
  #fed = 0;
  #wake = (): void => undefined;

  constructor() {
    this.#stream.on('data', (data: Buffer) => this.#ready.push(data));
    this.#stream.on('error', (error) => ((this.failure = error), this.#wake()));
  }

  /** Without a piece, the input has ended. */
  async inflate(piece?: Uint8Array): Promise<Buffer[]> {
    if (this.#stream.bytesWritten === this.#fed) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        if (piece) this.#stream.write(piece, () => resolve());
        else this.#stream.end().once('close', resolve);
      });
    }
    // It stops without a word after the last member. Tapes and tar pad a file with zeros.
    const used = this.#stream.bytesWritten;
    if (piece?.subarray(Math.max(used - this.#fed, 0)).some((byte) => byte !== 0))
      this.failure ??= new Error(`what follows byte ${used} is no gzip member`);
    this.#fed += piece?.length ?? 0;
    return this.#ready.splice(0);
  }

  close(): void {
    this.#stream.destroy();
  }
}

function* piecesOf(bytes: Uint8Array, size: number): Generator<Uint8Array, void> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/**
 * @internal zlib drops the output of the write that fails. To `salvage` that too, a scout inflates
 * each piece first, and the piece that it fails on is then taken a byte at a time.
 */
export async function* gunzip(
  chunks: Chunks,
  file: string,
  salvage: boolean,
): AsyncGenerator<Uint8Array, void> {
  const inflater = new Inflater();
  const scout = salvage ? new Inflater() : undefined;
  let ready: Buffer[] = [];
  async function* inflate(piece?: Uint8Array): AsyncGenerator<Uint8Array, void> {
    // The next piece inflates while the last one is converted.
    const inflating = inflater.inflate(piece);
    yield* ready;
    ready = await inflating;
    const { failure } = inflater;
    if (failure || !piece) yield* ready;
    if (failure) throw damage(`this is not whole gzip data: ${failure.message}`, file, failure);
  }

  try {
    for await (const chunk of chunks) {
      for (const piece of piecesOf(chunk, INFLATED_AT_ONCE)) {
        if (!scout?.failure) await scout?.inflate(piece);
        for (const part of piecesOf(piece, scout?.failure ? 1 : piece.length)) yield* inflate(part);
      }
      // The next chunk of a pipe may be long in coming.
      yield* ready.splice(0);
    }
    yield* inflate();
  } finally {
    inflater.close();
    scout?.close();
  }
}
