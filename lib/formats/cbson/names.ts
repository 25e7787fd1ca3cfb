// BLite's rules for names and ids.
import { CborseekError, type ErrorCode } from '../../core/errors';
import { core } from '../../core/addon';

const FIRST_ID = 101;
export const LAST_ID = 0xffff;
const LONGEST_NAME = 255;

/** A name with its id. */
export type Entry = readonly [id: number, name: string];

/** What a new BLite database starts with. */
export const BUILT_IN: readonly Entry[] = ['_id', 't', '_v', 'f', 'n', 'b', 's', 'a'].map(
  (name, i) => [FIRST_ID + i, name],
);

/** .NET's invariant lower-casing, which maps one character to one, whatever is around it. */
export function lowerCase(name: string): string {
  if (!/[^\0-\x7f]/.test(name)) return name.toLowerCase();
  return name.replace(/./gsu, (character) => {
    if (/\p{Surrogate}/u.test(character)) return '\ufffd';
    const lower = character.toLowerCase();
    return lower.length === character.length ? lower : character;
  });
}

export function quoted(name: string): string {
  return JSON.stringify(name.length > 40 ? `${name.slice(0, 40)}…` : name);
}

/** The entries of a dictionary in both directions, with the core's copy of them. */
export class NameTable {
  readonly native = core.createCbsonNames();
  readonly names = new Map<number, string>();
  nextId = FIRST_ID;
  /** By lower-cased name. */
  private readonly ids = new Map<string, number>();
  /** Other spellings that have been asked for. */
  private readonly spellings = new Map<string, number>();

  find(name: string): number | undefined {
    return this.ids.get(name) ?? this.spellings.get(name) ?? this.findBySpelling(name);
  }

  /** The entries that would give each of these names an id. */
  plan(names: readonly string[]): Entry[] {
    const missing = new Set(names.filter((name) => this.find(name) === undefined).map(lowerCase));
    return [...missing].map((name, i) => {
      const id = this.nextId + i;
      const fault =
        id > LAST_ID ? `the dictionary is full, so ${quoted(name)} gets no id` : lengthFault(name);
      if (fault) throw new CborseekError('ERR_LIMIT', fault);
      return [id, name];
    });
  }

  /** Adds an entry, or throws an error with `code` if the entry is invalid. */
  define([id, name]: Entry, code: ErrorCode = 'ERR_INVALID_ARGUMENT', file?: string): void {
    const lower = lowerCase(name);
    const fault = this.clash(id, lower) ?? lengthFault(name);
    if (fault) throw new CborseekError(code, fault, { file });
    core.addCbsonName(this.native, id, name, lower);
    this.names.set(id, name);
    this.ids.set(lower, id);
    this.nextId = Math.max(this.nextId, id + 1);
  }

  private clash(id: number, lower: string): string | undefined {
    if (id < FIRST_ID || id > LAST_ID) return `id ${id} is not from ${FIRST_ID} to ${LAST_ID}`;
    if (this.names.has(id)) return `id ${id} has two names`;
    const other = this.ids.get(lower);
    return other === undefined ? undefined : `ids ${other} and ${id} both name ${quoted(lower)}`;
  }

  private findBySpelling(name: string): number | undefined {
    const id = this.ids.get(lowerCase(name));
    if (id === undefined) return undefined;
    if (this.spellings.size > LAST_ID) this.spellings.clear();
    this.spellings.set(name, id);
    return id;
  }
}

function lengthFault(name: string): string | undefined {
  if (Buffer.byteLength(name) <= LONGEST_NAME) return undefined;
  return `the name ${quoted(name)} is longer than ${LONGEST_NAME} bytes`;
}
