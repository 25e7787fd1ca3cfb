// Inputs that have no name under which they can be mapped: pipes, standard input and URLs.
import {
  accessSync,
  constants,
  createReadStream,
  createWriteStream,
  fstatSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failWith, Interrupted, nameInMessages, STOP_SIGNALS, UsageError } from './messages';
import { endWithReader } from './output';
import { downloadUrl, isUrl, shownName } from './remote';

const STANDARD_INPUT = '/dev/stdin';
/** A frame, or a skippable one, with which pzstd starts. In hexadecimal, and each as far as the bytes go. */
const ZSTD_START = /^(?:28(?:b5(?:2f(?:fd)?)?)?|5.(?:2a(?:4d(?:18)?)?)?)?$/;
const MAGIC_BYTES = 4;
/** What arrives while a verb works on one chunk is its next, so a fast pipe needs few queries. */
const READ_AHEAD_BYTES = 1024 * 1024;

export function isPipe(name: string): boolean {
  const status =
    name === '-' || isUrl(name) ? undefined : statSync(name, { throwIfNoEntry: false });
  return (
    name === '-' || Boolean(status?.isFIFO() || status?.isCharacterDevice() || status?.isSocket())
  );
}

/** As in `cborseek cat - < events.cbor`. Its checksums are at its end, so it is not read as it comes. */
export function isRedirectedFile(name: string): boolean {
  return name === '-' && fstatSync(0).isFile();
}

/** Another program may have read a header from it, and only Linux tells. */
function canReopenStandardInput(): boolean {
  try {
    accessSync(STANDARD_INPUT, constants.R_OK);
    return /^pos:\s*0$/m.test(readFileSync('/proc/self/fdinfo/0', 'latin1'));
  } catch {
    return false;
  }
}

function readPipe(name: string): AsyncIterable<Buffer> {
  if (name !== '-') return createReadStream(name, { highWaterMark: READ_AHEAD_BYTES });
  // Node has no other way to set it for standard input, which it opens on first use.
  process.getBuiltinModule('node:stream').setDefaultHighWaterMark(false, READ_AHEAD_BYTES);
  if (process.stdin.isTTY) throw new UsageError('standard input is a terminal; name a file');
  return process.stdin;
}

/** The name of a file that goes when the process ends. */
export function temporaryFor(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'cborseek-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of STOP_SIGNALS) process.once(signal, () => failWith(new Interrupted(signal)));

  const file = join(folder, 'pipe');
  nameInMessages(file, name === '-' ? 'standard input' : shownName(name));
  return file;
}

async function spool(name: string, chunks: AsyncIterable<Buffer>): Promise<string> {
  const file = temporaryFor(name);
  const { pipeline } = process.getBuiltinModule('node:stream/promises');
  await pipeline(chunks, createWriteStream(file));
  return file;
}

/** A name under which this input can be mapped. */
export async function seekable(name: string): Promise<string> {
  if (isRedirectedFile(name) && canReopenStandardInput()) {
    nameInMessages(STANDARD_INPUT, 'standard input');
    return STANDARD_INPUT;
  }
  if (!isUrl(name)) return isPipe(name) ? spool(name, readPipe(name)) : name;
  const file = temporaryFor(name);
  await downloadUrl(name, file);
  return file;
}

/** The chunks of a pipe as they come, or if it is compressed, the name of a copy. */
export async function readPlainPipe(name: string): Promise<AsyncIterable<Buffer> | string> {
  endWithReader();
  const rest = readPipe(name)[Symbol.asyncIterator]();
  let first = Buffer.alloc(0);
  for (let next; first.length < MAGIC_BYTES && startsAsZstd(first);) {
    if ((next = await rest.next()).done) break;
    first = Buffer.concat([first, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer, void> {
    try {
      yield first;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      // An open pipe would keep the process waiting.
      await rest.return?.();
    }
  }
  const compressed = first.length >= MAGIC_BYTES && startsAsZstd(first);
  return compressed ? spool(name, chunks()) : chunks();
}

function startsAsZstd(bytes: Buffer): boolean {
  return ZSTD_START.test(bytes.toString('hex', 0, MAGIC_BYTES));
}
