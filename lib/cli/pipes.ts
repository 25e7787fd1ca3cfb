// Inputs that have no name under which they can be mapped: pipes, standard input and URLs.
import {
  accessSync,
  constants,
  createReadStream,
  createWriteStream,
  fstatSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { failWith, Interrupted, nameInMessages, STOP_SIGNALS, UsageError } from './messages';
import { downloadUrl, isUrl, shownName } from './remote';

const STANDARD_INPUT = '/dev/stdin';
/**
 * Data that arrives while a verb processes one chunk becomes the next chunk, so a fast pipe needs
 * few queries.
 */
const READ_AHEAD_BYTES = 1024 * 1024;

export function isPipe(name: string): boolean {
  const status =
    name === '-' || isUrl(name) ? undefined : statSync(name, { throwIfNoEntry: false });
  return (
    name === '-' || Boolean(status?.isFIFO() || status?.isCharacterDevice() || status?.isSocket())
  );
}

/**
 * As in `cborseek cat - < events.cbor`. Its checksums are at its end, so it is not read as it
 * comes.
 */
export function isRedirectedFile(name: string): boolean {
  return name === '-' && fstatSync(0).isFile();
}

/** Standard input can be reopened only if no program has read from it yet, which only Linux reveals. */
function canReopenStandardInput(): boolean {
  try {
    accessSync(STANDARD_INPUT, constants.R_OK);
    return /^pos:\s*0$/m.test(readFileSync('/proc/self/fdinfo/0', 'latin1'));
  } catch {
    return false;
  }
}

function readPipe(name: string): Readable {
  if (name !== '-') return createReadStream(name, { highWaterMark: READ_AHEAD_BYTES });
  // Node has no other way to set it for standard input, which it opens on first use.
  process.getBuiltinModule('node:stream').setDefaultHighWaterMark(false, READ_AHEAD_BYTES);
  if (process.stdin.isTTY) throw new UsageError('standard input is a terminal; name a file');
  return process.stdin;
}

let folder: string | undefined;
let temporaries = 0;

/** Returns the name of a temporary file, which is deleted when the process ends. */
export function temporaryFor(name: string): string {
  if (folder === undefined) {
    const made = (folder = mkdtempSync(join(tmpdir(), 'cborseek-')));
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
    for (const signal of STOP_SIGNALS)
      process.once(signal, () => failWith(new Interrupted(signal)));
  }
  const file = join(folder, `${++temporaries}-input`);
  nameInMessages(file, name === '-' ? 'standard input' : shownName(name));
  return file;
}

/**
 * Copies a pipe to a temporary file and returns its name. With `keepsGrowing`, it returns at once
 * and copies in the background.
 */
export async function spool(
  name: string,
  chunks: AsyncIterable<Buffer>,
  keepsGrowing = false,
): Promise<string> {
  const file = temporaryFor(name);
  const { pipeline } = process.getBuiltinModule('node:stream/promises');
  const copied = pipeline(chunks, createWriteStream(file, { fd: openSync(file, 'w') }));
  if (keepsGrowing) copied.catch(failWith);
  else await copied;
  return file;
}

/**
 * Returns a name that reopens standard input if it is redirected from a file. Other names are
 * returned unchanged.
 */
export function reopened(name: string): string {
  if (!isRedirectedFile(name) || !canReopenStandardInput()) return name;
  nameInMessages(STANDARD_INPUT, 'standard input');
  return STANDARD_INPUT;
}

/** Returns a file that can be mapped for this input, copying a pipe or a URL if necessary. */
export async function seekable(given: string): Promise<string> {
  const name = reopened(given);
  if (!isUrl(name)) return isPipe(name) ? spool(name, readPipe(name)) : name;
  const file = temporaryFor(name);
  await downloadUrl(name, file);
  return file;
}

/** A pipe that has been read far enough to detect its format. */
export interface Pipe {
  holds: 'text' | 'cbor' | 'compressed cbor';
  /** From its first byte. */
  chunks: AsyncIterable<Buffer>;
}

/** Reads from a pipe until `startsText` returns true or false. */
export async function openPipe(
  name: string,
  startsText: (start: Buffer, hasEnded: boolean) => boolean | undefined,
): Promise<Pipe> {
  const stream = readPipe(name);
  const rest = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, void>;
  let first = Buffer.alloc(0);
  let isText: boolean | undefined;
  while (isText === undefined) {
    const next = await rest.next();
    if (!next.done) first = Buffer.concat([first, next.value]);
    // A damaged compressed stream never yields content, so stop waiting after a fixed amount.
    isText = startsText(first, next.done === true || first.length > READ_AHEAD_BYTES);
  }
  async function* all(): AsyncGenerator<Buffer, void> {
    try {
      yield first;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      // An open pipe would keep the process waiting.
      stream.destroy();
    }
  }
  // An import that is stopped destroys its stream, also while it waits for a chunk.
  const chunks = Object.assign(all(), { destroy: () => stream.destroy() });
  return { holds: isText ? 'text' : startsCompressed(first) ? 'compressed cbor' : 'cbor', chunks };
}

/** Whether the bytes start with the magic number of gzip, of zstd, or of a skippable zstd frame. */
export function startsCompressed(bytes: Buffer): boolean {
  return /^(?:1f8b|28b52ffd|5.2a4d18)/.test(bytes.toString('hex', 0, 4));
}
