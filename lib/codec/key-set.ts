// The key sets and short texts that the core has numbered, and the constructors compiled for them.
import { core } from '../core/addon';
import { compile } from './compile';
import { SimpleValue } from './wire';

/** What a constructor reads its values from. */
export interface Tape {
  readonly words: Int32Array;
  readonly doubles: Float64Array;
  /** The current ASCII part. */
  readonly narrow: string;
  value(word: number): unknown;
  array(body: number): unknown[];
}

/** Makes an object from the words that start at `at`. */
type Build = (tape: Tape, at: number) => Record<string, unknown>;

/** Compiling costs about as much as building this many objects by a loop. */
const USES_BEFORE_COMPILING = 64;

/** V8 makes an object a hash table, of many times the size, once a loop gives it more keys. */
const FEW_KEYS = 16;

/** The texts that the core has numbered, by number. Mirrors the size of `KnownTexts`. */
export const knownTexts = new Array<string | undefined>(4096).fill(undefined);
const keySets: (KeySet | undefined)[] = [];

export function describeText(number: number): string {
  return (knownTexts[number] = core.knownText(number));
}

/** Resets the numbering. Do not call this while a tape is waiting to be read. */
export function forgetNumbering(): void {
  core.forgetNumbering();
  knownTexts.fill(undefined);
  keySets.length = 0;
}

const OPERAND = `(word >>> ${Native.Word.OpBits})`;

/** What `Tape.value` gives for each kind of word, for a slot that tends to hold that kind. */
const SHORTCUTS: Partial<Record<Native.Op, string>> = {
  [Native.Op.Integer]: `word >> ${Native.Word.OpBits}`,
  [Native.Op.Float]: `tape.doubles[${OPERAND}]`,
  [Native.Op.Known]: `texts[${OPERAND}] ?? tape.value(word)`,
  [Native.Op.Narrow]:
    `tape.narrow.slice(word >>> ${Native.Word.StartShift}, ${OPERAND} & ${Native.Word.EndMask})`,
  [Native.Op.Object]:
    `(sets[words[${OPERAND}]] ?? KeySet.get(words[${OPERAND}])).build(tape, ${OPERAND} + 1)`,
  [Native.Op.Array]: `tape.array(${OPERAND})`,
};

function readerOfSlot(slot: number, example: number): string {
  const load = `word = words[at + ${slot}]`;
  const seen: Native.Op = example & Native.Word.OpMask;
  if (seen === Native.Op.Simple) {
    const is = (value: SimpleValue): string => `word === ${(value << Native.Word.OpBits) | seen}`;
    return `(${load}, ${is(SimpleValue.Null)} ? null : ${is(SimpleValue.True)} || (${is(SimpleValue.False)} ? false : tape.value(word)))`;
  }
  const op = seen === Native.Op.Fresh || seen === Native.Op.Wide ? Native.Op.Narrow : seen;
  const shortcut = SHORTCUTS[op];
  return shortcut === undefined
    ? `tape.value(words[at + ${slot}])`
    : `((${load}) & ${Native.Word.OpMask}) === ${op} ? ${shortcut} : tape.value(word)`;
}

/** While this lives, V8 has a compact layout for any object that gets these keys in this order. */
function exemplarOf(names: readonly string[]): object {
  return Object.fromEntries(names.map((name) => [name, null]));
}

/** The keys that the core has numbered as one set. None is `__proto__`, and no two are the same. */
export class KeySet {
  static get(id: number): KeySet {
    return keySets[id] ?? this.describe(id);
  }

  private static describe(id: number): KeySet {
    if (id === 0) return (keySets[0] = new KeySet([], []));
    const { parent, name, keyword } = core.describeKeySet(id);
    const { names, keywords } = this.get(parent);
    // Filled up to the id, since V8 makes a sparse array a hash table.
    while (keySets.length < id) keySets.push(undefined);
    return (keySets[id] = new KeySet([...names, name], [...keywords, keyword]));
  }

  /** Makes an object of these keys. It is compiled once the set has proved common. */
  build: Build = (tape, at) => this.buildByLoop(tape, at);
  private uses = 0;
  private exemplar: object | undefined;

  private constructor(
    readonly names: readonly string[],
    readonly keywords: readonly boolean[],
  ) {}

  private buildByLoop(tape: Tape, at: number): Record<string, unknown> {
    if (++this.uses === USES_BEFORE_COMPILING) this.build = this.compile(tape, at) ?? this.build;
    if (this.names.length > FEW_KEYS) this.exemplar ??= exemplarOf(this.names);
    const object: Record<string, unknown> = {};
    for (const name of this.names) object[name] = tape.value(tape.words[at++]!);
    return object;
  }

  /**
   * A constructor, and not an object literal. Once a program has kept many objects of a literal, V8
   * makes all its later ones in the old generation, where each short-lived one costs twice as much.
   */
  private compile({ words }: Tape, at: number): Build | undefined {
    const slots = this.names.map((_, slot) => `v${slot}`);
    // `JSON.stringify` makes a string literal of any name, so a key never becomes code.
    const stores = this.names.map((name, slot) => `this[${JSON.stringify(name)}] = v${slot};`);
    const values = this.names.map((_, slot) => readerOfSlot(slot, words[at + slot]!));
    return compile<Build>(
      `(() => {
        function Plain(${slots.join()}) { ${stores.join('')} }
        Plain.prototype = Object.prototype;
        return (tape, at) => { const { words } = tape; let word; return new Plain(${values.join()}) };
      })()`,
      { texts: knownTexts, sets: keySets, KeySet },
    );
  }
}
