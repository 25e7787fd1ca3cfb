// Gzip and zstd as an import meets them: a stream that may be cut or damaged after any good part.
import { core, register } from '../../core/addon';
import { CborseekError, succeeds } from '../../core/errors';

type Chunks = AsyncIterable<Uint8Array>;

const OUTPUT_BYTES = 256 * 1024;
/** Gzip can make a thousand bytes of one. */
const INFLATED_AT_ONCE = 32 * 1024;

/** A frame, or a skippable one, with which pzstd starts. In hexadecimal, and each as far as the bytes go. */
const ZSTD_START = /^(?:28(?:b5(?:2f(?:fd)?)?)?|5.(?:2a(?:4d(?:18)?)?)?)$/;
const MAGIC_BYTES = 4;

/**
 * @internal Whether the bytes start a zstd stream. Unless `sure` is set, a partial signature
 * counts.
 */
export function startsZstd(start: Buffer, sure = true): boolean {
  return (
    (!sure || start.length >= MAGIC_BYTES) && ZSTD_START.test(start.toString('hex', 0, MAGIC_BYTES))
  );
}

/** @internal */
export function startsGzip(start: Buffer): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

/** @internal The first few KiB of the content, as far as the bytes give them. Damage gives what came before it. */
export function unzstdStart(bytes: Uint8Array): Uint8Array {
  const [decompressor, content] = [core.createDecompressor(), Buffer.alloc(4096)];
  let length = 0;
  succeeds(() => {
    while (bytes.length > 0 && length < content.length) {
      core.decompressSome(decompressor, bytes, content.subarray(length), '');
      bytes = bytes.subarray(register(Native.Register.A));
      length += register(Native.Register.B);
    }
  });
  return content.subarray(0, length);
}

/** @internal Returns the first few KiB of gzip content, or `undefined` if it is damaged. */
export function gunzipStart(bytes: Uint8Array): Uint8Array | undefined {
  const { gunzipSync, constants } = process.getBuiltinModule('node:zlib');
  try {
    return gunzipSync(bytes.subarray(0, 4096), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return undefined;
  }
}

function damage(reason: string, file: string, cause?: unknown): CborseekError {
  return new CborseekError('ERR_BAD_COMPRESSION', reason, { file: file || undefined }, { cause });
}

/**
 * @internal Decompresses zstd. All the content before any damage is yielded before the error is
 * thrown.
 */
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
    // zlib stops silently after the last member. Tapes and tar pad a file with zeros.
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
 * @internal Decompresses gzip. zlib drops the output of a write that fails. With `salvage`, a
 * second inflater tries each piece first, and the piece that fails is then fed a byte at a time.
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
