// A function compiled for each set of keys that objects keep having. V8 then knows each object's
// layout and each value's type, and the keys are constants.
import { compile } from './compile';
import { Output } from './output';
import { Refusal } from './refusal';
import { Major } from './wire';

/** Writes a whole map through an `Encoder`. */
type Write = (encoder: Output, object: object) => void;

/** Compiling costs about as much as writing this many objects by a loop. */
const USES_BEFORE_COMPILING = 256;
const MOST_KEYS = 127;
const LONGEST_KEY = 64;
const LONGEST_REST = 255;

/** What bounds the memory of all writers, and names the place under each key. */
export interface Places {
  /** Whether one more prefix may be kept. */
  admit(): boolean;
  find(key: string): unknown;
}

/** The first keys of some objects. */
class Prefix {
  /** The longer prefixes that came first and second, which spare most look-ups in `others`. */
  first: Prefix | undefined;
  second: Prefix | undefined;
  others: Map<string, Prefix> | undefined;
  uses = 0;
  write: Write | undefined;

  constructor(
    readonly parent?: Prefix,
    readonly key = '',
    readonly size = 0,
  ) {}

  get keys(): string[] {
    return this.parent ? [...this.parent.keys, this.key] : [];
  }
}

/** The writers for the objects at one place, such as those under one key. */
export class ObjectWriters {
  private readonly root = new Prefix();
  /** How many objects to skip. The number grows while their keys keep being new. */
  private rest = 0;
  private lastRest = 0;

  constructor(private readonly places: Places) {}

  /** Nothing until these keys have proved common. */
  writerOf(object: object): Write | undefined {
    if (this.rest > 0) return void this.rest--;
    let prefix: Prefix | undefined = this.root;
    for (const key in object) {
      if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
      const first: Prefix | undefined = prefix.first;
      prefix = first !== undefined && first.key === key ? first : this.extend(prefix, key);
      if (prefix === undefined) break;
    }

    if (prefix === undefined || prefix.uses === 0)
      this.rest = this.lastRest = Math.min(2 * this.lastRest + 1, LONGEST_REST);
    else this.lastRest = 0;
    if (prefix === undefined || prefix.write !== undefined) return prefix?.write;
    if (++prefix.uses === USES_BEFORE_COMPILING) prefix.write = this.compile(prefix.keys);
    return undefined;
  }

  private extend(prefix: Prefix, key: string): Prefix | undefined {
    if (prefix.second?.key === key) return prefix.second;
    const known = prefix.others?.get(key);
    if (
      known ||
      prefix.size === MOST_KEYS ||
      key.length > LONGEST_KEY ||
      !key.isWellFormed() ||
      !this.places.admit()
    )
      return known;
    const longer = new Prefix(prefix, key, prefix.size + 1);
    if (!prefix.first) prefix.first = longer;
    else if (!prefix.second) prefix.second = longer;
    else (prefix.others ??= new Map()).set(key, longer);
    return longer;
  }

  private compile(keys: readonly string[]): Write | undefined {
    const constant = new Output(4 * LONGEST_KEY);
    constant.head(Major.Map, keys.length);
    const members = keys.map((key, slot) => {
      constant.text(key);
      // `JSON.stringify` makes a string literal of any name, so a key never becomes code.
      return `${drain(constant)}
        slot = ${slot}; value = object[${JSON.stringify(key)}];
        if (typeof value === 'string') encoder.text(value);
        else if (typeof value === 'number') encoder.number(value);
        else encoder.value(value, keys[${slot}], places[${slot}]);`;
    });
    return compile<Write>(
      `(encoder, object) => {
        let slot, value, at, view;
        try { ${members.join('\n')} ${drain(constant)} }
        catch (error) { throw Refusal.through(error, object, keys[slot]); }
      }`,
      { keys, places: keys.map((key) => this.places.find(key)), Refusal },
    );
  }
}

/** Code that writes the bytes in `constant`, which it empties. */
function drain(constant: Output): string {
  const size = constant.at;
  if (size === 0) return '';
  constant.append(new Uint8Array(3));
  let stores = '';
  for (let at = 0; at < size; at += 4)
    stores += `view.setInt32(at + ${at}, ${constant.buffer.readInt32LE(at)}, true);`;
  constant.clear();
  return `at = encoder.at; if (at + ${size + 3} > encoder.capacity) encoder.ensure(${size + 3});
    view = encoder.view; ${stores} encoder.at = at + ${size};`;
}
