// What an import reads: a file, which may be gzipped, bytes, or chunks as they come.
import { createReadStream, existsSync, fstatSync, ReadStream, statSync } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { bytesOf, isBytes } from '../../core/arguments';
import { pathOf, type Source } from '../../files/files';
import { permissionsOf, type Permissions } from '../../files/permissions';
import { CborseekError, codeOf } from '../../core/errors';

/** Converting so much holds the event loop for about a millisecond. */
const CHUNK_BYTES = 256 * 1024;

/** A file (gunzipped if it is named `.gz`), bytes, or chunks of either, such as `process.stdin`. */
export type ImportInput =
  Source | AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

/** @internal */
export interface Input {
  /** Empty unless it is a file. */
  readonly name: string;
  /** Unknown for a pipe or a stream, which can also be read only once. */
  readonly size: number | undefined;
  /** Those of the file that it comes from, if any. */
  readonly permissions?: Permissions | undefined;
  open(): Reading;
}

/** @internal */
export interface Reading {
  readonly chunks: AsyncIterator<Uint8Array, void>;
  /** How much of `size` has been read. */
  position(): number;
  /** Lets go of the input, even while a chunk is awaited. */
  close(): void;
}

/** @internal */
export function resolveInput(input: ImportInput): Input {
  if (isBytes(input)) return { name: '', size: input.length, open: () => readChunks([input]) };
  if (typeof input === 'object' && isIterable(input)) {
    const permissions = permissionsBehind(input);
    return { name: '', size: undefined, permissions, open: () => readChunks(input) };
  }

  const name = pathOf(input, 'input');
  const status = statSync(name);
  if (status.isDirectory())
    throw new CborseekError('ERR_UNSUPPORTED', 'this is a directory, not a file', { file: name });
  const size = status.isFile() ? status.size : undefined;
  const permissions = status.isFile() ? permissionsOf(name) : undefined;
  return { name, size, permissions, open: () => readFile(name, size) };
}

type Chunks = Exclude<ImportInput, Source>;

function isIterable(input: object): input is Chunks {
  return Symbol.asyncIterator in Object(input) || Symbol.iterator in Object(input);
}

/** Standard input is such a stream too, when it is redirected from a file. */
function permissionsBehind(source: Chunks): Permissions | undefined {
  if (!(source instanceof ReadStream)) return undefined;
  const { fd, path } = source as ReadStream & { fd: number | null };
  if (fd !== null) return fstatSync(fd).isFile() ? permissionsOf(fd) : undefined;
  // A stream that cannot open its file reports that itself.
  return existsSync(path) && statSync(path).isFile() ? permissionsOf(String(path)) : undefined;
}

function readChunks(source: Chunks): Reading {
  let position = 0;
  async function* pieces(): AsyncGenerator<Uint8Array, void> {
    // A string may end between the halves of a surrogate pair.
    let half = '';
    for await (let chunk of source) {
      if (typeof chunk === 'string') {
        const text = half + chunk;
        half = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
        chunk = Buffer.from(text.slice(0, text.length - half.length));
      }
      for (let at = 0; at < bytesOf('a chunk', chunk).length; at += CHUNK_BYTES) {
        const piece = chunk.subarray(at, at + CHUNK_BYTES);
        const before = position;
        position += piece.length;
        yield piece;
        // A source that never waits would otherwise starve the event loop.
        if (Math.floor(position / CHUNK_BYTES) > before / CHUNK_BYTES) await setImmediate();
      }
    }
    if (half) yield Buffer.from(half);
  }
  const chunks = pieces();
  const close = (): void => {
    (source as Partial<Readable>).destroy?.();
    chunks.return().catch(() => undefined);
  };
  return { chunks, position: () => position, close };
}

function readFile(name: string, size: number | undefined): Reading {
  // What a file gains during the import is left out, so that two readings agree.
  const file = createReadStream(name, {
    highWaterMark: CHUNK_BYTES,
    end: size ? size - 1 : undefined,
  });
  return {
    chunks: /\.gz$/i.test(name) ? gunzip(file, name) : file[Symbol.asyncIterator](),
    position: () => file.bytesRead,
    close: () => file.destroy(),
  };
}

async function* gunzip(file: Readable, name: string): AsyncGenerator<Uint8Array, void> {
  const inflater = process.getBuiltinModule('node:zlib').createGunzip({ chunkSize: CHUNK_BYTES });
  try {
    // A failure of either stream comes out of the iteration.
    yield* pipeline(file, inflater, () => undefined);
  } catch (error) {
    if (!String(codeOf(error)).startsWith('Z_')) throw error;
    const reason = `this is not whole gzip data: ${(error as Error).message}`;
    throw new CborseekError('ERR_BAD_COMPRESSION', reason, { file: name }, { cause: error });
  }
}
