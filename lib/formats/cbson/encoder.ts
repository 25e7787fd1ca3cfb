import { types } from 'node:util';
import { isError, loggableError } from '../../codec/loggable';
import { Refusal } from '../../codec/refusal';
import { isPlainObject, type PlainObject } from '../../codec/shapes';
import { jsonForm, kindOf, type Claim, type MaybeJson } from '../../codec/to-json';
import { Fixed, Keyword, Raw, Simple, Tagged } from '../../codec/values';
import { invalidArgument, isBytes } from '../../core/arguments';
import type { FieldDictionary } from './dictionary';
import { LAST_ID, lowerCase, quoted, type NameTable } from './names';
import { ValueOutput } from './output';
import { Binary, Coordinates, Decimal, ObjectId } from './values';

export interface EncoderSettings {
  readonly dictionary: FieldDictionary;
  readonly addNames: boolean;
  readonly offsetTable: boolean;
  readonly maxDepth: number;
}

const TABLE_MARKER = 0xcb;
const SLOTS_OFFSET = 8;
const MOST_SLOTS = 255;
const EMPTY_SLOT = 0xffff;
/** The keys of a coordinate pair are the C strings "0" and "1". */
const COORDINATE_KEY = 0x30;

const CBOR_ONLY = [Tagged, Simple, Keyword, Raw];

/** C-BSON's own classes keep their types, unless a subclass has another `toJSON`. */
const isOwnType: Claim = (value: MaybeJson) =>
  [ObjectId, Decimal, Binary, Coordinates].some(
    (type) => value instanceof type && value.toJSON === (type.prototype as MaybeJson).toJSON,
  );

/** For each id, the number of the last document that was found to have it. */
const lastSeenIn = new Float64Array(LAST_ID + 1);
let documentsChecked = 0;

/** Writes JavaScript objects as C-BSON. */
export class DocumentEncoder extends ValueOutput {
  private settings!: EncoderSettings;
  private names!: NameTable;
  /** The objects that enclose the value being written. */
  private readonly ancestors: object[] = [];
  /** A stack of where the fields of the unfinished documents start. */
  private readonly headers: number[] = [];
  private headerCount = 0;

  root(document: unknown, settings: EncoderSettings): void {
    this.settings = settings;
    this.names = settings.dictionary.table;
    this.headerCount = 0;
    try {
      if (this.value(jsonForm(document, '', isOwnType)) !== Native.Cbson.Document)
        throw invalidArgument('document', 'an object or a Map', document);
    } catch (error) {
      this.ancestors.length = 0;
      throw error;
    }
    if (settings.offsetTable) this.insertOffsetTable();
  }

  /** Takes a value whose `toJSON` has been called. */
  private value(value: unknown): Native.Cbson {
    if (typeof value === 'string') return this.string(value);
    if (typeof value === 'number') return this.number(value);
    if (typeof value === 'boolean') return this.boolean(value);
    if (value === null || value === undefined) return Native.Cbson.Null;
    if (typeof value === 'bigint') return this.int64(value);
    if (typeof value !== 'object') throw new Refusal(`a ${typeof value} has no C-BSON form`);
    if (Array.isArray(value)) return this.array(value);
    return isPlainObject(value) ? this.object(value) : this.instance(value);
  }

  private instance(value: object): Native.Cbson {
    if (types.isDate(value)) return this.date(value);
    if (isBytes(value)) return this.binary(value, 0);
    if (value instanceof ObjectId) return this.objectId(value.hex);
    if (value instanceof Decimal) return this.decimal(value);
    if (value instanceof Binary) return this.binary(value.bytes, value.subtype);
    if (value instanceof Fixed) return this.fixed(value);
    if (value instanceof Coordinates) return this.coordinates(value);
    if (types.isMap(value)) return this.map(value);
    if (isError(value)) return this.error(value);

    // A class of the program's own is written as JSON would write it. A built-in such as `Set` keeps
    // its state out of sight, and would silently become `{}`.
    const kind = CBOR_ONLY.find((type) => value instanceof type)?.name ?? kindOf(value);
    if (kind === 'Object') return this.object(value as PlainObject);
    throw new Refusal(`an instance of ${kind} has no C-BSON form`);
  }

  private error(error: Error): Native.Cbson {
    const levelsBelow = this.settings.maxDepth - this.ancestors.length - 1;
    return this.object(loggableError(error, isOwnType, levelsBelow));
  }

  private fixed({ value, type }: Fixed): Native.Cbson {
    if (type.startsWith('float')) return this.double(Number(value));
    const wide = type.endsWith('64') || type === 'uint32';
    return wide ? this.int64(BigInt(value)) : this.int32(Number(value));
  }

  private object(object: PlainObject): Native.Cbson {
    const start = this.begin(object);
    const firstField = this.headerCount;
    let name = '';
    try {
      // V8 compiles this pair into a walk over the object's own slots.
      for (name in object) {
        if (Object.prototype.hasOwnProperty.call(object, name)) this.field(name, object[name]);
      }
    } catch (error) {
      throw Refusal.through(error, object, name);
    }
    return this.endDocument(start, firstField);
  }

  private map(map: ReadonlyMap<unknown, unknown>): Native.Cbson {
    const start = this.begin(map);
    const firstField = this.headerCount;
    for (const [name, value] of map) {
      try {
        if (typeof name !== 'string') throw new Refusal('a name must be a string');
        this.field(name, value);
      } catch (error) {
        throw Refusal.through(error, map, name);
      }
    }
    return this.endDocument(start, firstField);
  }

  private array(array: readonly unknown[]): Native.Cbson {
    const start = this.begin(array);
    let i = 0;
    try {
      for (const { length } = array; i < length; i++)
        this.element(i, jsonForm(array[i], i, isOwnType));
    } catch (error) {
      throw Refusal.through(error, array, i);
    }
    this.end(start);
    return Native.Cbson.Array;
  }

  private coordinates(pair: Coordinates): Native.Cbson {
    const start = this.begin(pair);
    this.element(COORDINATE_KEY, new Fixed(pair.latitude, 'float64'));
    this.element(COORDINATE_KEY + 1, new Fixed(pair.longitude, 'float64'));
    this.end(start);
    return Native.Cbson.Array;
  }

  private field(name: string, given: unknown): void {
    const value = jsonForm(given, name, isOwnType);
    if (value === undefined) return;
    this.headers[this.headerCount++] = this.at;
    this.element(this.names.find(name) ?? this.idOfNew(name), value);
  }

  /** A key past 65,535 wraps, as BLite's array keys do. */
  private element(key: number, value: unknown): void {
    const header = this.reserve(3);
    const type = this.value(value);
    this.buffer[header] = type;
    this.view.setUint16(header + 1, key, true);
  }

  private idOfNew(name: string): number {
    const { dictionary, addNames } = this.settings;
    if (addNames) return dictionary.add(name);
    dictionary.refresh();
    const id = dictionary.idOf(name);
    if (id !== undefined) return id;
    const reason = `${quoted(lowerCase(name))} is not in the dictionary; add it, or pass \`addNames\``;
    throw new Refusal(reason, 'ERR_UNKNOWN_NAME');
  }

  private begin(container: object): number {
    const { ancestors } = this;
    const { maxDepth } = this.settings;
    // Comparing with one ancestor, half way up, finds any cycle within two rounds of it.
    if (ancestors.length > 0 && ancestors[ancestors.length >> 1] === container)
      throw new Refusal('it contains itself', 'ERR_UNENCODABLE', container);
    if (ancestors.push(container) > maxDepth)
      throw new Refusal(`nesting exceeds the limit of ${maxDepth} (maxDepth)`, 'ERR_LIMIT');
    return this.reserve(4);
  }

  private end(start: number): void {
    const terminator = this.reserve(1);
    this.buffer[terminator] = 0;
    this.view.setInt32(start, this.at - start, true);
    this.ancestors.pop();
  }

  private endDocument(start: number, firstField: number): Native.Cbson {
    const document = ++documentsChecked;
    for (let i = firstField; i < this.headerCount; i++) {
      const id = this.idOfField(i);
      if (lastSeenIn[id] === document) {
        const name = quoted(this.settings.dictionary.nameOf(id)!);
        throw new Refusal(
          `two names differ only in case, and both are ${name}`,
          'ERR_DUPLICATE_KEY',
        );
      }
      lastSeenIn[id] = document;
    }
    this.end(start);
    // The root's fields stay, for its offset table.
    if (this.ancestors.length > 0) this.headerCount = firstField;
    return Native.Cbson.Document;
  }

  private idOfField(field: number): number {
    return this.view.getUint16(this.headers[field]! + 1, true);
  }

  /**
   * Inserts the table as BLite does: it counts every field except a last `_v`, and starts at the
   * first field's id.
   */
  private insertOffsetTable(): void {
    const fields = this.headers
      .slice(0, this.headerCount)
      .map((at, i) => ({ at, id: this.idOfField(i) }));
    if (fields.at(-1)?.id === this.settings.dictionary.idOf('_v')) fields.pop();
    const slots = Math.min(fields.length, MOST_SLOTS);
    const base = fields[0]?.id ?? EMPTY_SLOT;

    const size = 4 + 2 * slots;
    const end = this.reserve(size);
    const { buffer, view } = this;
    buffer.copyWithin(4 + size, 4, end).fill(0xff, SLOTS_OFFSET, 4 + size);
    view.setInt32(0, this.at, true);
    buffer.set([TABLE_MARKER, slots], 4);
    view.setUint16(6, base, true);
    for (const { at, id } of fields) {
      if (id >= base && id < base + slots && at + size < EMPTY_SLOT)
        view.setUint16(SLOTS_OFFSET + 2 * (id - base), at + size, true);
    }
  }
}
