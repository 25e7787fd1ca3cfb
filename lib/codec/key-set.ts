import { core } from '../core/addon';

/** Whatever gives the values of an object, one call for each. */
export interface ValueSource {
  value(): unknown;
}

type Build = (source: ValueSource) => Record<string, unknown>;

/** Compiling costs about as much as building this many objects by a loop. */
const USES_BEFORE_COMPILING = 64;

/** V8 makes an object a hash table, of many times the size, once a loop gives it more keys. */
const FEW_KEYS = 16;

let mayCompile = true;

/** While this lives, V8 has a compact layout for any object that gets these keys in this order. */
function exemplarOf(names: readonly string[]): object {
  return Object.fromEntries(names.map((name) => [name, null]));
}

/** The keys that the core has numbered as one set. None is `__proto__`, and no two are the same. */
export class KeySet {
  private static known = [new KeySet([], [])];

  static get(id: number): KeySet {
    return this.known[id] ?? this.describe(id);
  }

  /** The core's numbers change with this, so no tape may be waiting to be read. */
  static forgetAll(): void {
    core.forgetKeySets();
    this.known = [new KeySet([], [])];
  }

  private static describe(id: number): KeySet {
    const { parent, name, keyword } = core.describeKeySet(id);
    const { names, keywords } = this.get(parent);
    // Filled up to the id, since V8 makes a sparse array a hash table.
    while (this.known.length < id) this.known.push(undefined as never);
    return (this.known[id] = new KeySet([...names, name], [...keywords, keyword]));
  }

  /** Makes an object of these keys. It becomes an object literal once the set has proved common. */
  build: Build = (source) => this.buildByLoop(source);
  private uses = 0;
  private exemplar: object | undefined;

  private constructor(
    readonly names: readonly string[],
    readonly keywords: readonly boolean[],
  ) {}

  private buildByLoop(source: ValueSource): Record<string, unknown> {
    if (++this.uses === USES_BEFORE_COMPILING && mayCompile) this.compile();
    if (this.names.length > FEW_KEYS) this.exemplar ??= exemplarOf(this.names);
    const object: Record<string, unknown> = {};
    for (const name of this.names) object[name] = source.value();
    return object;
  }

  private compile(): void {
    // `JSON.stringify` makes a string literal of any name, so a key never becomes code.
    const members = this.names.map((name) => `${JSON.stringify(name)}:source.value()`);
    try {
      // eslint-disable-next-line @typescript-eslint/no-implied-eval
      this.build = new Function('source', `return {${members.join()}}`) as Build;
    } catch {
      // The runtime forbids generated code. The loop gives the same objects.
      mayCompile = false;
    }
  }
}
