// The file behind `FieldDictionary.open`: a header line, then a line `[id,"name"]` for each name.
// It only grows, so a reader needs no lock. docs/reference/cbson.md specifies it.
import {
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  readSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { isUtf8 } from 'node:buffer';
import { PendingFile } from '../../logs/atomic-file';
import { withFile } from '../../files/files';
import { lockFile, type LockedFile } from '../../files/lock';
import { absolutePath } from '../../files/paths';
import type { Permissions } from '../../files/permissions';
import { CborseekError, codeOf, type ErrorCode } from '../../core/errors';
import type { Entry, NameTable } from './names';

/** How the header starts in any version. */
export const SIGNATURE = '["cborseek-names",';
const HEADER = `${SIGNATURE}1]`;
/** More than a full dictionary takes, with every character of every name escaped. */
export const LARGEST_FILE = 128 * 2 ** 20;
const NEWLINE = 0x0a;

/** How long to wait for another process that is creating the same file. */
const CREATION_WAIT_MS = 5000;
const CREATION_POLL_MS = 5;

/** Keeps a table in step with its file. It holds the file open only once it has added to it. */
export class NamesFile {
  private readonly path: string;
  private lock: LockedFile | undefined;
  private inode: bigint | undefined;
  /** The end of what the table has taken. */
  private end = 0;
  private endsInNewline = true;

  constructor(
    path: string,
    private readonly table: NameTable,
    private readonly readOnly: boolean,
  ) {
    this.path = absolutePath(path);
    this.refresh();
  }

  /** Takes in what others have added. */
  refresh(): void {
    if (!this.lock) withFile(this.path, (descriptor) => this.readOn(descriptor));
  }

  /** Gives these names ids, which the table learns only once they are on disk. */
  add(names: readonly string[]): void {
    if (this.readOnly) throw this.error('ERR_INVALID_ARGUMENT', 'the dictionary is read-only');
    const { descriptor } = (this.lock ??= lockFile(this.path));
    try {
      this.readOn(descriptor);
      const entries = this.table.plan(names);
      const bytes = Buffer.from((this.endsInNewline ? '' : '\n') + linesOf(entries));
      // Remove any partial line that a crash left.
      ftruncateSync(descriptor, this.end);
      for (let at = 0; at < bytes.length;)
        at += writeSync(descriptor, bytes, at, bytes.length - at, this.end + at);
      fsyncSync(descriptor);
      this.end += bytes.length;
      this.endsInNewline = true;
      for (const entry of entries) this.table.define(entry);
    } catch (error) {
      // Whole lines stay, since a reader may have seen them. The next call reads them as any others.
      this.close();
      throw error;
    }
  }

  close(): void {
    this.lock?.close();
    this.lock = undefined;
  }

  private readOn(descriptor: number): void {
    const { ino, size } = fstatSync(descriptor, { bigint: true });
    if ((this.inode ??= ino) !== ino || size < this.end)
      throw this.error('ERR_FILE_CHANGED', 'the dictionary was cut or replaced; open it again');
    if (size > LARGEST_FILE) throw this.error('ERR_LIMIT', 'this is too large to be a dictionary');

    const room = Buffer.allocUnsafe(Number(size) - this.end);
    let rest = room.subarray(0, readSync(descriptor, room, 0, room.length, this.end));
    if (rest.length === 0 && this.end > 0) return;
    syncIfPossible(descriptor);
    do {
      const newline = rest.indexOf(NEWLINE);
      const line = newline < 0 ? rest : rest.subarray(0, newline + 1);
      if (!this.take(line)) {
        if (newline < 0) return;
        throw this.error('ERR_DAMAGED', 'a line of the dictionary is not [id,"name"]', this.end);
      }
      this.end += line.length;
      this.endsInNewline = newline >= 0;
      rest = rest.subarray(line.length);
    } while (rest.length > 0);
  }

  /** Returns whether the line is whole. */
  private take(line: Buffer): boolean {
    // This also drops a byte order mark.
    const text = line.toString().trim();
    if (this.end === 0) {
      if (text === HEADER) return true;
      const reason = text.startsWith(SIGNATURE)
        ? 'this dictionary is of a later version'
        : 'this is not a dictionary file; `FieldDictionary.load` reads names that are a JSON object';
      throw this.error('ERR_UNSUPPORTED', reason);
    }
    const entry = isUtf8(line) ? parseEntry(text) : undefined;
    if (entry) this.table.define(entry, 'ERR_DAMAGED', this.path);
    return entry !== undefined || text === '';
  }

  private error(code: ErrorCode, reason: string, offset?: number): CborseekError {
    return new CborseekError(code, reason, { file: this.path, offset });
  }
}

/**
 * Creates the file if it is missing. If several processes call this at once, one creates it and the
 * others wait. `source` describes the file that the entries come from.
 */
export function createIfMissing(
  path: string,
  entries: Iterable<Entry>,
  source?: Permissions,
): void {
  const deadline = Date.now() + CREATION_WAIT_MS;
  while (!existsSync(path)) {
    try {
      create(path, `${HEADER}\n${linesOf(entries)}`, source);
    } catch (error) {
      const contended = codeOf(error) === 'ERR_LOCKED' || codeOf(error) === 'EEXIST';
      if (existsSync(path)) return;
      if (!contended || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CREATION_POLL_MS);
    }
  }
}

function create(path: string, text: string, within: Permissions | undefined): void {
  const pending = new PendingFile(path, { within });
  try {
    writeFileSync(pending.file.descriptor, text);
    pending.commit();
  } finally {
    pending.close();
  }
}

function linesOf(entries: Iterable<Entry>): string {
  return Array.from(entries, (entry) => `${JSON.stringify(entry)}\n`).join('');
}

function parseEntry(text: string): Entry | undefined {
  try {
    const entry: unknown = JSON.parse(text);
    const fits = Array.isArray(entry) && entry.length === 2;
    return fits && Number.isInteger(entry[0]) && typeof entry[1] === 'string'
      ? (entry as unknown as Entry)
      : undefined;
  } catch {
    return undefined;
  }
}

/** The writer of a name may not have synced it yet, or may have died first, and we may use its id. */
function syncIfPossible(descriptor: number): void {
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Windows syncs nothing that is open only for reading, nor do read-only file systems.
    if (!['EPERM', 'EBADF', 'EINVAL', 'EROFS'].includes(codeOf(error) as string)) throw error;
  }
}
