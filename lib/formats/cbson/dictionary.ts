import { readFileSync, statSync } from 'node:fs';
import type { Arena, ArenaOptions, Resource } from '../../core/arena';
import { flag, invalidArgument } from '../../core/arguments';
import { pathOf, type FileName } from '../../files/file-name';
import { isPlainObject } from '../../codec/shapes';
import { checkOptionNames } from '../../core/option-names';
import { permissionsOf, type Permissions } from '../../files/permissions';
import { CborseekError, codeOf, type ErrorCode } from '../../core/errors';
import { BUILT_IN, NameTable, quoted } from './names';
import { createIfMissing, LARGEST_FILE, NamesFile, SIGNATURE } from './names-file';

/** Options for {@link FieldDictionary.open}. */
export interface DictionaryOptions extends ArenaOptions {
  /**
   * Opens the file without creating it or adding to it.
   *
   * @defaultValue `false`
   */
  readOnly?: boolean | undefined;
  /**
   * The names that a new file starts with.
   *
   * @defaultValue The eight names of a new BLite database.
   */
  initial?: FieldDictionary | undefined;
}

/** The names that C-BSON documents refer to by id. Look-ups ignore case and take constant time. */
export class FieldDictionary implements Resource {
  /**
   * Creates a dictionary from an object such as `{ "101": "_id" }`, the form in which BLite's names
   * are exported.
   */
  static fromJSON(names: Readonly<Record<string, string>>): FieldDictionary {
    return FieldDictionary.fromObject(names, 'ERR_INVALID_ARGUMENT');
  }

  /**
   * Reads a dictionary from a JSON file in the form of {@link fromJSON}, or from a file that
   * {@link open} made. It never writes to the file.
   *
   * @throws `ERR_BAD_JSON` or `ERR_DAMAGED` if the file is not a dictionary.
   */
  static load(file: FileName): FieldDictionary {
    const path = pathOf(file);
    const text = readText(path);
    if (text.startsWith(SIGNATURE)) return FieldDictionary.open(path, { readOnly: true });
    let names: unknown;
    try {
      names = JSON.parse(text);
    } catch (error) {
      const reason = `the names are not JSON: ${(error as Error).message}`;
      throw new CborseekError('ERR_BAD_JSON', reason, { file: path }, { cause: error });
    }
    const dictionary = FieldDictionary.fromObject(names, 'ERR_DAMAGED', path);
    // A pipe's permissions say nothing of what comes through it.
    if (statSync(path).isFile()) dictionary.permissions = permissionsOf(path);
    return dictionary;
  }

  /**
   * Opens or creates a dictionary file, in time linear in its names. Each new name is on disk
   * before its id is used. Any number of processes may have the file open, but only one at a time
   * may add to it.
   */
  static open(file: FileName, options: DictionaryOptions = {}): FieldDictionary {
    const path = pathOf(file);
    checkOptionNames('FieldDictionary.open', options, {
      readOnly: true,
      initial: true,
      arena: true,
    });
    const { arena, initial = new FieldDictionary() } = options;
    const readOnly = flag('readOnly', options.readOnly);
    arena?.requireOpen();
    if (!readOnly) {
      const { table, permissions } = dictionaryOf(initial, 'initial');
      createIfMissing(path, [...table.names], permissions);
    }

    const dictionary = new FieldDictionary(new NameTable());
    dictionary.file = new NamesFile(path, dictionary.table, readOnly);
    dictionary.permissions = permissionsOf(path);
    dictionary.arena = arena;
    return arena?.adopt(dictionary) ?? dictionary;
  }

  private static fromObject(names: unknown, code: ErrorCode, file?: string): FieldDictionary {
    const refuse = (found: string): CborseekError =>
      new CborseekError(code, `the names must be as in {"101": "_id"}, but ${found}`, { file });
    if (!isPlainObject(names)) throw refuse('this is not a plain object');
    const table = new NameTable();
    for (const [id, name] of Object.entries(names)) {
      if (!/^\d+$/.test(id)) throw refuse(`the key ${quoted(id)} is not an id`);
      if (typeof name !== 'string') throw refuse(`the name of ${quoted(id)} is not a string`);
      table.define([Number(id), name], code, file);
    }
    return new FieldDictionary(table);
  }

  /** Absent once closed. */
  private entries: NameTable | undefined;
  private file: NamesFile | undefined;
  private arena: Arena | undefined;
  /** @internal The permissions of the names' file. No copy of the names gets wider ones. */
  permissions: Permissions | undefined;

  /** Creates a dictionary in memory, with the eight names that a new BLite database has. */
  constructor();
  /** @internal */
  constructor(table: NameTable);
  constructor(table?: NameTable) {
    if (table !== undefined && !(table instanceof NameTable))
      throw invalidArgument('names', 'given to `FieldDictionary.fromJSON` or `add`', table);
    this.entries = table ?? new NameTable();
    if (!table) for (const entry of BUILT_IN) this.entries.define(entry);
  }

  /** The number of names. There is room for 65,435. */
  get size(): number {
    return this.table.names.size;
  }

  /** Returns the id of a name, or `undefined` if the name is unknown. */
  idOf(name: string): number | undefined {
    return this.table.find(checkedName(name));
  }

  /** Returns the stored name for an id, or `undefined` if the id is unknown. */
  nameOf(id: number): string | undefined {
    return this.table.names.get(id);
  }

  /**
   * Returns the id of a name. A new name is lower-cased and added, which costs a sync if the
   * dictionary is a file.
   */
  add(name: string): number {
    return this.addAll([name])[0]!;
  }

  /**
   * Adds several names with one sync, and returns their ids. The first new name locks the file
   * until `close()`. If any name is too long or does not fit, none is added.
   *
   * @throws `ERR_LOCKED` if another writer has the file.
   */
  addAll(names: Iterable<string>): number[] {
    const { table, file } = this;
    if (typeof names !== 'object' || !(Symbol.iterator in Object(names)))
      throw invalidArgument('names', 'a list of strings', names);
    const wanted = Array.from(names, checkedName);
    const anyNew = (): boolean => wanted.some((name) => table.find(name) === undefined);

    if (!file) for (const entry of table.plan(wanted)) table.define(entry);
    // Names that another process has added need no lock.
    if (anyNew()) file?.refresh();
    if (anyNew()) file?.add(wanted);
    return wanted.map((name) => table.find(name)!);
  }

  /**
   * Loads the names that other processes have added to the file. Encoding and decoding do this when
   * they need to.
   */
  refresh(): void {
    this.requireOpen();
    this.file?.refresh();
  }

  /** Returns the names by id, in the form that {@link fromJSON} takes. */
  toJSON(): Record<string, string> {
    return Object.fromEntries(this.table.names);
  }

  /**
   * Closes the dictionary, which lets another process add names. Any later use throws `ERR_CLOSED`.
   */
  close(): void {
    this.entries = undefined;
    this.arena?.release(this);
    this.file?.close();
  }

  /** Calls {@link close} at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  get table(): NameTable {
    this.requireOpen();
    return this.entries!;
  }

  /** @internal Whether the file has since got names that could mend this error. */
  caughtUpAfter(error: unknown): boolean {
    if (codeOf(error) !== 'ERR_UNKNOWN_NAME') return false;
    const { size } = this;
    this.refresh();
    return this.size > size;
  }

  private requireOpen(): void {
    if (!this.entries) throw new CborseekError('ERR_CLOSED', 'the dictionary has been closed');
  }
}

/** @internal */
export function dictionaryOf(value: unknown, name = 'dictionary'): FieldDictionary {
  if (value instanceof FieldDictionary) return value;
  throw invalidArgument(name, 'a FieldDictionary', value);
}

function checkedName(name: unknown): string {
  if (typeof name === 'string') return name;
  throw invalidArgument('a name', 'a string', name);
}

/** Without its byte order mark. Windows PowerShell redirects output as UTF-16. */
function readText(file: string): string {
  const status = statSync(file);
  if (status.isDirectory())
    throw new CborseekError('ERR_UNSUPPORTED', 'this is a directory, not a file', { file });
  if (status.size > LARGEST_FILE)
    throw new CborseekError('ERR_LIMIT', 'this is too large to be a dictionary', { file });
  const bytes = readFileSync(file);
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  // A crash may have cut the last line of our own file inside a character.
  const fatal = !bytes.subarray(0, SIGNATURE.length + 3).includes(SIGNATURE);
  try {
    return new TextDecoder(encoding, { fatal }).decode(bytes);
  } catch (error) {
    throw new CborseekError(
      'ERR_INVALID_UTF8',
      'the names are not UTF-8 text',
      { file },
      { cause: error },
    );
  }
}
