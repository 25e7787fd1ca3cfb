import { typedIfOverflow } from '../core/errors';
import { KEY_SLOT_BYTES, KeyCache, type CachedKey } from './key-cache';
import { writeInstance } from './instances';
import { ObjectWriters } from './object-writers';
import { handlerOf, type EncodeSettings } from './options';
import { Output } from './output';
import { Refusal } from './refusal';
import { isPlainObject, KeySetTable, planColumns, rowCells, type PlainObject } from './shapes';
import { StringTable } from './string-table';
import { jsonForm, hasToJson, type Claim, type MaybeJson } from './to-json';
import { Fixed, MAX_UINT64 } from './values';
import { Major, SimpleValue, Tag } from './wire';

// Shared, so that short-lived encoders start warm. `writing` counts those that may be holding a key.
const keyCache = new KeyCache();
let writing = 0;

/** Writes JavaScript values as CBOR. */
export class Encoder extends Output {
  /** The containers that enclose the value being written. */
  private readonly ancestors: (object | undefined)[] = [];
  private depth = 0;
  private strings: StringTable | undefined;
  private keySets: KeySetTable | undefined;
  /** Whether objects are written key by key as they come, which is the common and quick way. */
  private direct = false;
  /** Whether a tag handler takes this object. */
  readonly claims: Claim = (value) => handlerOf(this.settings, value) !== undefined;

  constructor(
    public settings: EncodeSettings,
    capacity: number,
  ) {
    super(capacity);
  }

  /** Appends one top-level item. If that fails, nothing of it stays. */
  item(value: unknown): void {
    const { settings } = this;
    const start = this.at;
    this.direct = settings.order === 'given' && !settings.stringref && !settings.shapedMaps;
    if (settings.shapedMaps) this.keySets = new KeySetTable();
    if (settings.stringref) {
      this.strings = new StringTable();
      this.head(Major.Tag, Tag.StringSpace);
    }

    if (writing++ === 0) keyCache.renewIfStale();
    try {
      this.value(value);
    } catch (error) {
      this.at = start;
      this.depth = this.ancestors.length = 0;
      throw error instanceof Refusal ? error.toError() : typedIfOverflow(error);
    } finally {
      writing--;
      this.strings = this.keySets = undefined;
    }
  }

  /** How many more levels of arrays, maps and tags a reader will take. */
  get levelsLeft(): number {
    return this.settings.maxDepth - this.depth;
  }

  /** `key` is for `toJSON`. `under` is the nearest object key, which predicts the keys within. */
  value(value: unknown, key?: unknown, under: CachedKey = keyCache.uncached): void {
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean')
      this.head(Major.Simple, value ? SimpleValue.True : SimpleValue.False);
    else if (value === null) this.head(Major.Simple, SimpleValue.Null);
    else if (typeof value === 'object') this.composite(value, key, under);
    else if (value === undefined) this.head(Major.Simple, SimpleValue.Undefined);
    else if (typeof value === 'bigint') this.bigint(value);
    else if (hasToJson(value)) this.composite(value, key, under);
    else throw new Refusal(`a ${typeof value} has no CBOR form`);
  }

  string(text: string): void {
    const { strings } = this;
    if (strings === undefined) {
      this.text(text);
      return;
    }
    const index = strings.find(text);
    if (index === undefined) {
      strings.add(this.text(text), text);
    } else {
      this.head(Major.Tag, Tag.StringRef);
      this.head(Major.Unsigned, index);
    }
  }

  number(value: number): void {
    if (value > 0 && (value | 0) === value) this.head(Major.Unsigned, value);
    else if (Number.isSafeInteger(value) && (value !== 0 || 1 / value > 0)) this.integer(value);
    else if (this.settings.shortestFloats) this.shortestFloat(value);
    else this.float64(value);
  }

  bytes(bytes: Uint8Array): void {
    this.head(Major.Bytes, bytes.length);
    this.append(bytes);
    this.strings?.add(bytes.length);
  }

  /** Copies an item that stands alone. */
  encoded(item: Uint8Array): void {
    this.append(item);
    this.strings?.addEncoded(item);
  }

  /** Calls `write` for one value that refers to nothing outside itself, and lends its bytes. */
  standingAlone(write: () => void): Uint8Array {
    const { at, strings, keySets } = this;
    this.strings = this.keySets = undefined;
    write();
    this.strings = strings;
    this.keySets = keySets;
    const item = this.buffer.subarray(at, this.at);
    strings?.addEncoded(item);
    return item;
  }

  /** Calls `write` one level down, for a value that is two levels to a reader. */
  nested(write: () => void): void {
    if (this.levelsLeft <= 0) throw this.tooDeep();
    this.depth++;
    write();
    this.depth--;
  }

  object(object: PlainObject, under: CachedKey = keyCache.uncached): void {
    if (this.direct) {
      const write = (under.writers ??= new ObjectWriters(keyCache)).writerOf(object);
      return write ? write(this, object) : this.directObject(object, under);
    }
    const keys = Object.keys(object);
    const keySet = this.keySets?.use(keys) ?? 'plain';
    if (keySet === 'plain') return this.entries(object, Major.Map, keys, (key) => object[key]);

    this.refuseEqualKeys(object, keys);
    this.head(Major.Tag, Tag.ShapedMap);
    this.head(Major.Array, 1 + keys.length);
    if (keySet === 'define') this.elements(keys);
    else this.integer(keySet);
    for (const key of keys) this.member(object, key, object[key]);
  }

  /** Writes a map, or without `valueOf` the elements of a set, in the profile's order. */
  entries<K>(
    container: object,
    major: Major,
    keys: readonly K[],
    valueOf?: (key: K) => unknown,
  ): void {
    if (valueOf && this.settings.order === 'given') this.refuseEqualKeys(container, keys);
    this.head(major, keys.length);
    const sorted = this.settings.order === 'given' ? undefined : this.sort(container, keys);
    for (let i = 0; i < keys.length; i++) {
      const key = sorted ? sorted[i]!.key : keys[i]!;
      if (sorted) this.latin1(sorted[i]!.encoded);
      else this.member(container, key, key);
      if (valueOf) this.member(container, key, valueOf(key));
    }
  }

  private composite(value: MaybeJson, key: unknown, under: CachedKey): void {
    const { ancestors } = this;
    const depth = this.depth++;
    // Comparing with one ancestor, half way up, finds any cycle within two rounds of it.
    if (ancestors[depth >> 1] === value)
      throw new Refusal('it contains itself', 'ERR_UNENCODABLE', value);
    if (depth >= this.settings.maxDepth) this.refuseDepth(value);
    ancestors[depth] = value;

    // Arrays have a lookup of `toJSON` to themselves, which stays quick since they have few shapes.
    if (Array.isArray(value)) {
      if (typeof (value as MaybeJson).toJSON === 'function') this.converted(value, key, under);
      else this.array(value, under);
    } else if (typeof value.toJSON === 'function') this.converted(value, key, under);
    else if (value.constructor === Object) this.object(value as PlainObject, under);
    else this.instance(value, under);

    ancestors[depth] = undefined;
    this.depth = depth;
  }

  private converted(value: object, key: unknown, under: CachedKey): void {
    const form = jsonForm(value, key, this.claims);
    if (typeof form !== 'object' || form === null) this.value(form);
    else if (Array.isArray(form)) this.array(form, under);
    else this.instance(form, under);
  }

  private array(array: readonly unknown[], under: CachedKey): void {
    const columns = this.settings.shapes ? planColumns(array) : undefined;
    if (columns) this.shapedArray(array as PlainObject[], columns);
    else this.elements(array, under);
  }

  private instance(value: object, under: CachedKey): void {
    if (isPlainObject(value)) this.object(value, under);
    else writeInstance(this, value);
  }

  private refuseDepth(value: object): void {
    // A byte string is an object here and no level to a reader.
    if (value instanceof Uint8Array) return;
    if (this.ancestors.includes(value))
      throw new Refusal('it contains itself', 'ERR_UNENCODABLE', value);
    throw this.tooDeep();
  }

  private tooDeep(): Refusal {
    const reason = `nesting exceeds the limit of ${this.settings.maxDepth} (maxDepth)`;
    return new Refusal(reason, 'ERR_LIMIT');
  }

  private elements(array: readonly unknown[], under?: CachedKey): void {
    const { length } = array;
    // A sparse array takes a byte for each element that it lacks.
    this.requireRoom(length);
    this.head(Major.Array, length);
    let i = 0;
    try {
      for (; i < length; i++) {
        const element = array[i];
        // A number that is passed on as any value is boxed first.
        if (typeof element === 'number') this.number(element);
        else this.value(element, i, under);
      }
    } catch (error) {
      throw Refusal.through(error, array, i);
    }
  }

  private shapedArray(rows: readonly PlainObject[], columns: ReadonlyMap<string, number>): void {
    const keys = [...columns.keys()];
    this.refuseEqualKeys(rows, keys);
    this.head(Major.Tag, Tag.ShapedArray);
    this.head(Major.Array, 2);
    this.elements(keys);
    this.head(Major.Array, rows.length);
    // A row is a level too.
    const depth = this.depth++;
    rows.forEach((row, i) => {
      try {
        if (depth >= this.settings.maxDepth) this.refuseDepth(row);
        const cells = rowCells(row, columns);
        this.head(Major.Array, cells.length);
        for (let column = 0; column < cells.length; column++)
          this.member(row, keys[column], cells[column]);
      } catch (error) {
        throw Refusal.through(error, rows, i);
      }
    });
    this.depth = depth;
  }

  private directObject(object: PlainObject, under: CachedKey): void {
    this.ensure(1);
    const start = this.at++;
    let count = 0;
    let previous = under;
    let key = '';
    let distinct = false;
    try {
      // V8 compiles this pair into a walk over the object's own slots.
      for (key in object) {
        if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
        let cached = count === 0 ? previous.inner : previous.next;
        if (cached.text !== key) {
          cached = keyCache.find(key);
          if (count === 0) previous.inner = cached;
          else previous.next = cached;
        }
        if (cached.size !== 0) this.cachedKey(cached);
        else if (this.text(key) !== key.length && !distinct && !key.isWellFormed()) {
          this.refuseEqualKeys(object, Object.keys(object));
          distinct = true;
        }
        this.value(object[key], key, cached);
        previous = cached;
        count++;
      }
    } catch (error) {
      throw Refusal.through(error, object, key);
    }
    this.patchHead(start, Major.Map, count);
  }

  private cachedKey({ size, slot }: CachedKey): void {
    this.ensure(KEY_SLOT_BYTES);
    const { view, at } = this;
    const { words } = keyCache;
    view.setFloat64(at, words[slot]!, true);
    for (let word = 1; 8 * word < size; word++)
      view.setFloat64(at + 8 * word, words[slot + word]!, true);
    this.at = at + size;
  }

  private member(container: object, key: unknown, value: unknown): void {
    try {
      this.value(value, key);
    } catch (error) {
      throw Refusal.through(error, container, key);
    }
  }

  /** Keys that differ here may not once they are stored: `1` and `1n`, or two lone surrogates. */
  private refuseEqualKeys(container: object, keys: readonly unknown[]): void {
    const isPlain = (key: unknown): boolean =>
      typeof key === 'string' ? key.isWellFormed() : typeof key === 'number';
    if (keys.length < 2 || keys.every(isPlain)) return;
    const { strings, keySets } = this;
    this.strings = this.keySets = undefined;
    this.sort(
      container,
      keys.map((key) => (key instanceof Fixed && key.type !== 'float32' ? key.value : key)),
    );
    this.strings = strings;
    this.keySets = keySets;
  }

  /** Each key with its encoding as a Latin-1 string, since those compare bytewise and fast. */
  private sort<K>(container: object, keys: readonly K[]): { key: K; encoded: string }[] {
    const start = this.at;
    const sorted = keys.map((key) => {
      this.member(container, key, key);
      const encoded = this.buffer.toString('latin1', start, this.at);
      this.at = start;
      return { key, encoded };
    });

    const lengthFirst = this.settings.order === 'length-first';
    return sorted.sort((a, b) => {
      if (a.encoded === b.encoded) {
        throw Refusal.through(
          new Refusal('two keys of the map encode to the same bytes', 'ERR_DUPLICATE_KEY'),
          container,
          a.key,
        );
      }
      return (
        (lengthFirst && a.encoded.length - b.encoded.length) || (a.encoded < b.encoded ? -1 : 1)
      );
    });
  }

  private latin1(bytes: string): void {
    this.ensure(bytes.length);
    this.at += this.buffer.write(bytes, this.at, 'latin1');
  }

  private bigint(value: bigint): void {
    const negative = value < 0n;
    const magnitude = negative ? -1n - value : value;
    const major = negative ? Major.Negative : Major.Unsigned;
    if (magnitude <= Number.MAX_SAFE_INTEGER) return this.head(major, Number(magnitude));
    if (magnitude <= MAX_UINT64) return this.wideHead(major, magnitude, 8);

    // Its tag is a level.
    if (this.levelsLeft <= 0) throw this.tooDeep();
    const hex = magnitude.toString(16);
    this.head(Major.Tag, negative ? Tag.NegativeBignum : Tag.Bignum);
    this.bytes(Buffer.from(hex.length % 2 === 0 ? hex : `0${hex}`, 'hex'));
  }
}
