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

/** For {@link Cursor.view}. */
export interface ViewOptions {
  /**
   * Maps 64 KiB or more from the file instead of copying it. The view then shows what is later written
   * over those bytes, and zeros where they are cut off.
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
 * A place in an open log or document. It is a few numbers, and costs nothing until it is read. Values
 * that a look-up skips are checked to be well-formed, and no further.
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

  /** Constant time. */
  get type(): CursorType {
    core.type(this.load());
    return CURSOR_TYPES[register(Native.Register.A)]!;
  }

  /**
   * The entries of an array or a map, or the bytes of a string; otherwise `undefined`. It comes from
   * the head, so it counts duplicate keys. An indefinite length costs a scan.
   */
  get length(): number | undefined {
    core.length(this.load());
    const length = register(Native.Register.A);
    return length < 0 ? undefined : length;
  }

  /** The outermost tag that is not invisible. Constant time. */
  get tag(): number | bigint | undefined {
    const tag = core.tag(this.load());
    return tag === undefined ? undefined : tagNumber('a tag', tag);
  }

  /** Where the value is stored, with its tags. */
  get offset(): number {
    this.handle.requireOpen();
    return this.start;
  }

  /** The bytes that the value is stored in. It costs a skip, which an index shortens. */
  get byteLength(): number {
    core.end(this.load());
    return register(Native.Register.A) - this.start;
  }

  /**
   * Follows keys and positions. Each step skips the entries before it, or with an index at most a
   * stride of them. `undefined` if there is no such value.
   */
  get(...steps: Step[]): Cursor | undefined {
    loadSteps(steps);
    core.followSteps(this.load());
    return Cursor.found(this.handle);
  }

  /** As {@link get}, for a dotted path such as `http.status`, or a JSON Pointer such as `/tags/0`. */
  path(path: string): Cursor | undefined {
    if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
    core.followPath(this.load(), path);
    return Cursor.found(this.handle);
  }

  /** Decodes this value and nothing else. Linear in its size. */
  value<T = unknown>(): T {
    return readTape(core.value(this.load()), this.handle) as T;
  }

  /** The keys of a map, or the positions of an array. Lazy, as {@link entries} is. */
  keys<K = unknown>(): Generator<K, void> {
    return this.children((key) => key as K);
  }

  /** Each key or position with its value. An entry is skipped only when the next one is asked for. */
  entries<K = unknown>(): Generator<[K, Cursor], void> {
    return this.children((key, child) => [key as K, child]);
  }

  /** The elements of an array, or the values of a map. */
  [Symbol.iterator](): Generator<Cursor, void> {
    return this.children((_, child) => child);
  }

  /** A copy of the encoded value that stands alone: references and shapes are expanded. */
  raw(): Uint8Array {
    return new Uint8Array(core.raw(this.load()));
  }

  /**
   * A copy of the content of a byte string or a typed array. It stays valid after `close()`, and
   * writing to it changes nothing on disk.
   */
  view(options?: ViewOptions): Uint8Array {
    checkOptionNames('view', options, { mapped: true });
    const mapped = flag('mapped', options?.mapped);
    return new Uint8Array(core.view(this.load(), mapped));
  }

  /** An array with the reading calls of a log. Closing it leaves its source open. */
  asSequence<T = unknown>(): Sequence<T> {
    if (this.type === 'array') return sequenceOf(this.handle, this);
    const place = { file: this.handle.file, offset: this.start };
    throw new CborseekError(
      'ERR_WRONG_TYPE',
      `only an array reads as a sequence, and this is of type ${this.type}`,
      place,
    );
  }

  /** A zipper with this value as its root. */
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
