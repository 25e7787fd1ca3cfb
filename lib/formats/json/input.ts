// What an import reads: files, bytes, or chunks as they come, any of which may be compressed.
import {
  createReadStream,
  existsSync,
  fstatSync,
  readdirSync,
  ReadStream,
  statSync,
} from 'node:fs';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { core } from '../../core/addon';
import { bytesOf, invalidArgument, isBytes } from '../../core/arguments';
import { pathOf, type FileName, type Source } from '../../files/files';
import { permissionsOf, type Permissions } from '../../files/permissions';
import { CborseekError } from '../../core/errors';
import { isPattern, Matches } from '../../read/dataset/glob';
import { gunzip, startsZstd, unzstd } from './decompress';

/** Converting so much holds the event loop for about a millisecond. */
const CHUNK_BYTES = 256 * 1024;

/** The longest signature of a format. */
const MAGIC_BYTES = 10;
/** Input that starts as JSON does is not held back until there are that many. */
const STARTS_JSON = /^[\s{["\d-]/;
const URL_SCHEME = /^(?:https?|s3|gs|ftp):\/\//i;

/**
 * A file or a glob, several of those as `{ files }`, bytes, or chunks of bytes or text, such as
 * `process.stdin`. Gzip and zstd are decompressed.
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

/** @internal At least one. */
export function resolveInputs(input: ImportInput): Input[] {
  if (isBytes(input))
    return [
      {
        name: '',
        size: input.length,
        open: (salvage) => decoded(readChunks([input]), '', salvage),
      },
    ];
  if (typeof input === 'object' && isIterable(input)) {
    const permissions = permissionsBehind(input);
    return [
      {
        name: '',
        size: undefined,
        permissions,
        open: (salvage) => decoded(readChunks(input), '', salvage),
      },
    ];
  }
  const files: unknown =
    typeof input === 'object' && input && 'files' in input ? input.files : [input];
  if (!Array.isArray(files) || files.length === 0)
    throw invalidArgument('files', 'at least one file', files);
  return files.flatMap((file: FileName) => namesOf(pathOf(file, 'input'))).map(fileInput);
}

/** @internal What the output may be open to, since it holds something of each input. */
export function sharedPermissions([first, ...others]: Input[]): Permissions | undefined {
  return others.reduce<Permissions | undefined>((joint, { permissions: own }) => {
    if (!joint || !own) return joint ?? own;
    const alike = own.uid === joint.uid && own.gid === joint.gid && !own.acl && !joint.acl;
    return {
      uid: joint.uid,
      gid: joint.gid,
      mode: joint.mode & own.mode & (alike ? 0o777 : 0o700),
    };
  }, first!.permissions);
}

function namesOf(path: string): string[] {
  if (existsSync(path)) return [path];
  if (URL_SCHEME.test(path)) {
    const reason = 'this is a URL, not a file; `curl -fsS URL | cborseek import - LOG` reads one';
    throw new CborseekError('ERR_UNSUPPORTED', reason);
  }
  const same = (name: string): string => name;
  const matches = isPattern(path) ? new Matches(...Matches.split(path, same), same) : undefined;
  const [unreadable] = matches?.unreadable ?? [];
  // Either of these fails in its turn, with the system's own error.
  if (unreadable !== undefined) readdirSync(unreadable);
  return matches?.files.length ? matches.files : [path];
}

function fileInput(name: string): Input {
  const status = statSync(name);
  if (status.isDirectory())
    throw new CborseekError('ERR_UNSUPPORTED', 'this is a directory, not a file', { file: name });
  const size = status.isFile() ? status.size : undefined;
  const permissions = status.isFile() ? permissionsOf(name) : undefined;
  return {
    name,
    size,
    permissions,
    open: (salvage) => decoded(readFile(name, size), name, salvage),
  };
}

type Chunks = Exclude<ImportInput, Source | { files: unknown }>;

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
    chunks: file[Symbol.asyncIterator](),
    position: () => file.bytesRead,
    close: () => file.destroy(),
  };
}

/** Decompresses a reading, or refuses it, as its first bytes say. */
function decoded(reading: Reading, file: string, salvage: boolean): Reading {
  async function* chunks(): AsyncGenerator<Uint8Array, void> {
    let start = Buffer.alloc(0);
    const mayBeMagic = (): boolean => !STARTS_JSON.test(start.toString('latin1'));
    let ended = false;
    while (!ended && start.length < MAGIC_BYTES && mayBeMagic()) {
      const next = await reading.chunks.next();
      if (next.done) ended = true;
      else start = Buffer.concat([start, next.value]);
    }
    const advice = core.adviseOnFormat(start);
    if (advice) throw new CborseekError('ERR_UNSUPPORTED', advice, { file: file || undefined });

    async function* all(): AsyncGenerator<Uint8Array, void> {
      yield start;
      if (!ended) yield* { [Symbol.asyncIterator]: () => reading.chunks };
    }
    if (start[0] === 0x1f && start[1] === 0x8b) yield* gunzip(all(), file, salvage);
    else yield* startsZstd(start) ? unzstd(all(), file) : all();
  }
  return { ...reading, chunks: chunks() };
}
