// What an import reads: files, bytes, or chunks as they come, any of which may be compressed.
import { createReadStream, existsSync, fstatSync, ReadStream, statSync, type Stats } from 'node:fs';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { core } from '../../core/addon';
import { bytesOf, invalidArgument, isBytes } from '../../core/arguments';
import { pathOf, type FileName, type Source } from '../../files/file-name';
import { permissionsOf, type Permissions } from '../../files/permissions';
import { CborseekError } from '../../core/errors';
import { committedEnd } from '../../logs/guard';
import { filesOfLogs } from '../../logs/inputs';
import { gunzip, startsGzip, startsZstd, unzstd } from './decompress';
import { filesNamed } from './files';

/** Converting so much holds the event loop for about a millisecond. */
const CHUNK_BYTES = 256 * 1024;
/** A file is converted on another thread, which should not run out of work while this one is busy. */
const FILE_CHUNK_BYTES = 1024 * 1024;

/** The longest signature of a format. */
const MAGIC_BYTES = 10;
/** Input that starts like JSON, or has a whole line, is not held back to wait for `MAGIC_BYTES`. */
const STARTS_TEXT = /^[\s{["\d-]|\n/;
const URL_SCHEME = /^(?:https?|s3|gs|ftp):\/\//i;

/**
 * The input of an import: a file or a glob, several of them as `{ files }`, bytes, or an iterable
 * of bytes or text such as `process.stdin`. Gzip and zstd input is decompressed.
 */
export type ImportInput =
  | Source
  | { files: readonly FileName[] }
  | AsyncIterable<Uint8Array | string>
  | Iterable<Uint8Array | string>;

/** @internal */
export interface Input {
  /** Empty unless it is a file. */
  readonly name: string;
  /** Unknown for a pipe or a stream, which can also be read only once. */
  readonly size: number | undefined;
  /** Whether it comes from another program, which will not give it again. */
  readonly isPipe?: boolean;
  /** When its file was last written, in milliseconds since 1970. */
  readonly modified?: number | undefined;
  /** Those of the file that it comes from, if any. */
  readonly permissions?: Permissions | undefined;
  /** With `salvage`, all that comes before damage is read, at some cost. */
  open(salvage: boolean): Reading;
}

/** @internal */
export interface Reading {
  readonly chunks: AsyncIterator<Uint8Array, void>;
  /** How much of `size` has been read. */
  position(): number;
  /** Lets go of the input, even while a chunk is awaited. */
  close(): void;
}

/**
 * @internal Returns at least one input. With `areLogs`, names are resolved as a reader of logs
 * resolves them.
 */
export function resolveInputs(input: ImportInput, areLogs = false): Input[] {
  if (isBytes(input))
    return [
      {
        name: '',
        size: input.length,
        open: (salvage) => decoded(readChunks([input]), '', salvage),
      },
    ];
  if (typeof input === 'object' && isIterable(input)) {
    const file = fileBehind(input);
    return [
      {
        name: '',
        size: undefined,
        isPipe: isPipe(input),
        modified: file === undefined ? undefined : statusOf(file).mtimeMs,
        permissions: file === undefined ? undefined : permissionsOf(file),
        open: (salvage) => decoded(readChunks(input), '', salvage),
      },
    ];
  }
  const files: unknown =
    typeof input === 'object' && input && 'files' in input ? input.files : [input];
  if (!Array.isArray(files) || files.length === 0)
    throw invalidArgument('files', 'at least one file', files);
  const paths = files.map((file: FileName) => refuseUrl(pathOf(file, 'input')));
  if (!areLogs) return filesNamed(paths).map((name) => fileInput(name));
  return filesOfLogs(paths).map((name) => fileInput(name, true));
}

function refuseUrl(path: string): string {
  if (!URL_SCHEME.test(path) || existsSync(path)) return path;
  const reason = 'this is a URL, not a file; `curl -fsS URL | cborseek import - LOG` reads one';
  throw new CborseekError('ERR_UNSUPPORTED', reason);
}

function fileInput(name: string, isLog = false): Input {
  const status = statSync(name);
  if (status.isDirectory())
    throw new CborseekError('ERR_UNSUPPORTED', 'this is a directory, not a file', { file: name });
  const size = status.isFile()
    ? ((isLog ? committedEnd(name) : undefined) ?? status.size)
    : undefined;
  const permissions = status.isFile() ? permissionsOf(name) : undefined;
  return {
    name,
    size,
    permissions,
    isPipe: !status.isFile(),
    modified: status.isFile() ? status.mtimeMs : undefined,
    open: (salvage) => decoded(readFile(name, size), name, salvage),
  };
}

type Chunks = Exclude<ImportInput, Source | { files: unknown }>;

function isIterable(input: object): input is Chunks {
  return Symbol.asyncIterator in Object(input) || Symbol.iterator in Object(input);
}

const statusOf = (file: string | number): Stats =>
  typeof file === 'number' ? fstatSync(file) : statSync(file);

/** The descriptor or the name of a stream's file. Standard input has one when it is redirected. */
function fileBehind(source: Chunks): string | number | undefined {
  if (!(source instanceof ReadStream)) return undefined;
  const { fd, path } = source as ReadStream & { fd: number | null };
  // A stream that cannot open its file reports that itself.
  const file = fd ?? (existsSync(path) ? String(path) : undefined);
  return file !== undefined && statusOf(file).isFile() ? file : undefined;
}

/** Standard input, a named pipe, a socket or a child's output. */
function isPipe(source: Chunks): boolean {
  const { Socket } = process.getBuiltinModule('node:net');
  return (
    source instanceof Socket || (source instanceof ReadStream && fileBehind(source) === undefined)
  );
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
    highWaterMark: size === undefined ? CHUNK_BYTES : FILE_CHUNK_BYTES,
    end: size ? size - 1 : undefined,
  });
  return {
    chunks: file[Symbol.asyncIterator](),
    position: () => file.bytesRead,
    close: () => file.destroy(),
  };
}

/** Decompresses a reading, or refuses it, as its first bytes say. */
function decoded(reading: Reading, file: string, salvage: boolean): Reading {
  async function* chunks(): AsyncGenerator<Uint8Array, void> {
    let start = Buffer.alloc(0);
    const mayBeMagic = (): boolean => !STARTS_TEXT.test(start.toString('latin1'));
    let ended = false;
    while (!ended && start.length < MAGIC_BYTES && mayBeMagic()) {
      const next = await reading.chunks.next();
      if (next.done) ended = true;
      else start = Buffer.concat([start, next.value]);
    }
    refuseByStart(start, file);

    async function* all(): AsyncGenerator<Uint8Array, void> {
      yield start;
      if (!ended) yield* { [Symbol.asyncIterator]: () => reading.chunks };
    }
    if (!startsGzip(start) && !startsZstd(start)) return yield* all();
    let isFirst = true;
    for await (const chunk of startsGzip(start)
      ? gunzip(all(), file, salvage)
      : unzstd(all(), file)) {
      // It may be a compressed tar archive.
      if (isFirst) refuseByStart(chunk, file);
      isFirst = false;
      yield chunk;
    }
  }
  return { ...reading, chunks: chunks() };
}

function refuseByStart(start: Uint8Array, file: string): void {
  const advice = core.adviseOnFormat(start);
  if (advice) throw new CborseekError('ERR_UNSUPPORTED', advice, { file: file || undefined });
}
