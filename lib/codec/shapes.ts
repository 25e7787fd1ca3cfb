// When keys are worth writing once: for an array of objects, and for objects anywhere in an item.
import { hasToJson } from './to-json';

export type PlainObject = Record<string, unknown>;

/** Mirrors `kMaxKeySets` in the core. */
const MAX_KEY_SETS = 65536;
const MAX_CANDIDATES = 16 * MAX_KEY_SETS;
/** An object with more keys is a table of data, which cursors search faster as a plain map. */
const MAX_SHARED_KEYS = 1024;
/** The tag, the array head and the set's number cost this much more than a map's head. */
const SHAPED_MAP_OVERHEAD = 4;

/** An object literal or a null-prototype object, from any realm. */
export function isPlainObject(value: unknown): value is PlainObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return (
    prototype === Object.prototype ||
    prototype === null ||
    Object.getPrototypeOf(prototype) === null
  );
}

/** The column of each key, if boring would write this array as keys and rows (tag 39649). */
export function planColumns(rows: readonly unknown[]): Map<string, number> | undefined {
  if (rows.length < 2) return undefined;
  const columns = new Map<string, number>();
  let entries = 0;
  let gaps = 0;
  let keyCost = 0;

  for (const row of rows) {
    if (!isPlainObject(row) || hasToJson(row)) return undefined;
    const keys = Object.keys(row);
    let width = 0;
    for (const key of keys) {
      // An `undefined` cell would read back as an absent key.
      if (row[key] === undefined) return undefined;
      let column = columns.get(key);
      if (column === undefined) {
        columns.set(key, (column = columns.size));
        keyCost += 1 + key.length;
      }
      width = Math.max(width, column + 1);
    }
    entries += keys.length;
    gaps += width - keys.length;
  }

  const saved = (entries - columns.size) * Math.max(1, Math.floor(keyCost / columns.size));
  return columns.size > 0 && gaps < saved ? columns : undefined;
}

/** A row's values by column, with `undefined` in the gaps and no gaps at the end. */
export function rowCells(row: PlainObject, columns: ReadonlyMap<string, number>): unknown[] {
  const cells: unknown[] = [];
  for (const key of Object.keys(row)) cells[columns.get(key)!] = row[key];
  return cells;
}

/** The key sets of one item's shaped maps (tag 39650). */
export class KeySetTable {
  /** Maps a set of keys, as JSON, to its number, or to -1 if it has been used only once. */
  private readonly numbers = new Map<string, number>();
  private defined = 0;

  /**
   * The number of a defined set; `'define'` if this map is to define it; or `'plain'`. A set is
   * defined on its second use, since one that is used once would only cost bytes.
   */
  use(keys: readonly string[]): number | 'define' | 'plain' {
    const keyBytes = keys.reduce((sum, key) => sum + 1 + key.length, 0);
    if (keyBytes <= SHAPED_MAP_OVERHEAD || keys.length > MAX_SHARED_KEYS) return 'plain';

    const name = JSON.stringify(keys);
    const number = this.numbers.get(name);
    if (number === undefined) {
      if (this.numbers.size < MAX_CANDIDATES) this.numbers.set(name, -1);
      return 'plain';
    }
    if (number >= 0) return number;
    if (this.defined === MAX_KEY_SETS) return 'plain';
    this.numbers.set(name, this.defined++);
    return 'define';
  }
}
