import { readTape } from '../codec/tape-reader';
import { ENCODED, Keyword, tagNumber } from '../codec/values';
import { flag, invalidArgument } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { CborseekError } from '../core/errors';
import { core, heap, register, registers } from '../core/addon';
import { HeapBudget } from '../core/heap';
import type { Handle } from '../sources/handle';
import { loadPlace } from '../sources/place';
import { CURSOR_TYPES, type CursorType } from './cursor-type';
import { Sequence } from './sequence';
import { loadSteps, type Step } from './steps';
import { Zipper } from './zipper';

/** The options of {@link Cursor.view}. */
export interface ViewOptions {
  /**
   * Maps content of 64 KiB or more from the file instead of copying it. The view then shows any
   * later writes to those bytes, and shows zeros if the file is truncated before them.
   *
   * @defaultValue `false`
   */
  mapped?: boolean | undefined;
}

/** The most keys that a `Set` holds. Later ones are not remembered. */
const MAX_REMEMBERED_KEYS = 2 ** 24 - 1;
const MAX_READ_AHEAD = 64;

/** @internal The tape gives a keyword key as a `Keyword` whatever the options say. */
export function keyAsRead(key: unknown, { settings }: Handle): unknown {
  return key instanceof Keyword && (settings.flags & Native.Flag.PreserveKeywords) === 0
    ? key.name
    : key;
}

/** @internal The records of a log, or of an array in it. */
export function sequenceOf<T>(handle: Handle, array?: Cursor): Sequence<T> {
  return new Sequence(handle, (found) => Cursor.found(found), array);
}

/**
 * Points to a value in an open log or document. A cursor is only a few numbers, and decodes nothing
 * until you ask. A look-up checks that the values it skips are well-formed, and checks nothing else
 * about them.
 */
export class Cursor implements Iterable<Cursor> {
  /** @internal */
  readonly handle: Handle;
  private readonly item: number;
  private readonly start: number;
  private readonly context: number;

  /** @internal Takes the place that the last call into the core left in the registers. */
  constructor(handle: Handle) {
    this.handle = handle;
    this.item = register(Native.Register.Item);
    this.start = register(Native.Register.Offset);
    this.context = register(Native.Register.Context);
  }

  /** @internal As the constructor, or nothing if that call found no value. */
  static found(handle: Handle): Cursor | undefined {
    return register(Native.Register.Offset) < 0 ? undefined : new Cursor(handle);
  }

  /** The type of the value. Reading it takes constant time. */
  get type(): CursorType {
    core.type(this.load());
    return CURSOR_TYPES[register(Native.Register.A) as Native.ValueType];
  }

  /**
   * The number of entries in an array or a map, or of bytes in a string. It is `undefined` for
   * other types. Duplicate keys are counted. A value encoded with an indefinite length has to be
   * scanned.
   */
  get length(): number | undefined {
    core.length(this.load());
    const length = register(Native.Register.A);
    return length < 0 ? undefined : length;
  }

  /**
   * The number of the value's outermost tag, or `undefined` if it has none. Tags that only describe
   * storage, such as string references, are ignored. Reading it takes constant time.
   */
  get tag(): number | bigint | undefined {
    const tag = core.tag(this.load());
    return tag === undefined ? undefined : tagNumber('a tag', tag);
  }

  /** The byte offset at which the value starts, including its tags. */
  get offset(): number {
    this.handle.requireOpen();
    return this.start;
  }

  /**
   * The size of the stored value in bytes. Finding it means skipping the value, which an index
   * speeds up.
   */
  get byteLength(): number {
    core.end(this.load());
    return register(Native.Register.A) - this.start;
  }

  /**
   * Follows keys and array positions, and returns a cursor on the value that they lead to, or
   * `undefined` if there is none. Each step skips the entries before its target, or at most
   * `stride` of them if the container is indexed.
   */
  get(...steps: Step[]): Cursor | undefined {
    loadSteps(steps);
    core.followSteps(this.load());
    return Cursor.found(this.handle);
  }

  /**
   * Returns a cursor on the value at a dotted path such as `http.status`, or at a JSON Pointer such
   * as `/tags/0`. It returns `undefined` if there is no such value.
   */
  path(path: string): Cursor | undefined {
    if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
    core.followPath(this.load(), path);
    return Cursor.found(this.handle);
  }

  /** Decodes and returns this value alone, in time linear in its size. */
  value<T = unknown>(): T {
    return readTape(core.value(this.load()), this.handle) as T;
  }

  /** Iterates lazily over the keys of a map or the positions of an array. */
  keys<K = unknown>(): Generator<K, void> {
    return this.children((key) => key as K);
  }

  /**
   * Iterates lazily over a map or an array, and yields each key or position with a cursor on its
   * value.
   */
  entries<K = unknown>(): Generator<[K, Cursor], void> {
    return this.children((key, child) => [key as K, child]);
  }

  /** Iterates over cursors on the elements of an array or the values of a map. */
  [Symbol.iterator](): Generator<Cursor, void> {
    return this.children((_, child) => child);
  }

  /**
   * Returns a copy of the encoded value. String references and shapes are expanded, so the bytes
   * can be decoded on their own.
   */
  raw(): Uint8Array {
    return new Uint8Array(core.raw(this.load()));
  }

  /**
   * Returns a copy of the content of a byte string or a typed array. The result stays valid after
   * `close()`, and writing to it does not change the file.
   *
   * @throws `ERR_WRONG_TYPE` if the value has another type.
   */
  view(options?: ViewOptions): Uint8Array {
    checkOptionNames('view', options, { mapped: true });
    const mapped = flag('mapped', options?.mapped);
    return new Uint8Array(core.view(this.load(), mapped));
  }

  /**
   * Returns a {@link Sequence} over this array's elements, so that they can be read and queried
   * like a log. Closing the sequence leaves the file open.
   *
   * @throws `ERR_WRONG_TYPE` if the value is not an array.
   */
  asSequence<T = unknown>(): Sequence<T> {
    if (this.type === 'array') return sequenceOf(this.handle, this);
    const place = { file: this.handle.file, offset: this.start };
    throw new CborseekError(
      'ERR_WRONG_TYPE',
      `only an array can be read as a sequence, but this value is of type ${this.type}`,
      place,
    );
  }

  /** Returns a {@link Zipper} whose root is this value. */
  zipper(): Zipper {
    this.handle.requireOpen();
    return new Zipper(this);
  }

  private *children<T>(pick: (key: unknown, child: Cursor) => T): Generator<T, void> {
    const seen = this.type === 'map' ? new Set<unknown>() : undefined;
    const budget = seen && new HeapBudget(heap, 'the keys of the map', 'look them up with `get`');
    let position = -1;
    let child: Cursor | undefined;
    for (;;) {
      registers[Native.Register.A] = position;
      registers[Native.Register.B] = child?.start ?? 0;
      const parts = core.nextChild(this.load());
      position = register(Native.Register.A);
      child = Cursor.found(this.handle);
      if (!child) return;
      if (!seen || !budget) {
        yield pick(position, child);
        continue;
      }

      budget.add(register(Native.Register.TapeCost));
      const key = readTape(parts, this.handle);
      if (seen.has(key)) continue;
      if (seen.size < MAX_REMEMBERED_KEYS) seen.add(key);
      const collides = key instanceof Keyword && (seen.has(key.name) || this.shadows(key, child));
      yield pick(collides ? key : keyAsRead(key, this.handle), child);
    }
  }

  /** Whether a later text key has a keyword's name. A large map is not read ahead for it. */
  private shadows({ name }: Keyword, child: Cursor): boolean {
    return this.length! <= MAX_READ_AHEAD && this.get(name)!.start !== child.start;
  }

  /** @internal Puts this place in the registers, and returns the handle to call the core with. */
  load(): Native.Handle {
    loadPlace(this.item, this.start, this.context);
    return this.handle.native;
  }

  /** @internal */
  [ENCODED](): Uint8Array {
    return this.raw();
  }
}
