import { readTape } from '../codec/tape-reader';
import { invalidArgument } from '../core/arguments';
import { CborseekError } from '../core/errors';
import { core, register, registers } from '../core/addon';
import { Cursor, keyAsRead } from './cursor';
import { CURSOR_TYPES, type CursorType } from './cursor-type';
import type { Handle } from '../sources/handle';
import { loadPlace } from '../sources/place';
import { loadSteps, type Step } from './steps';

const ABSENT = -1;
const UNNAMED = -2;

/**
 * Looks up values in a document by byte offset, for loops that should not allocate. Each call costs
 * as much as the same call on a {@link Cursor}.
 *
 * A look-up returns -1 for an absent value. It returns -2 for a shaped row or a cell of a typed
 * array, which have no offset and need a cursor. `get` and `path` return -1 or -2 unchanged when
 * given one. The other methods throw `ERR_PATH_ABSENT` for -1 and `ERR_WRONG_TYPE` for -2.
 */
export class Offsets {
  /** @internal */
  constructor(
    /** @internal */
    private readonly handle: Handle,
  ) {}

  /** The offset of the document's value. */
  get root(): number {
    this.handle.requireOpen();
    return this.handle.root;
  }

  /**
   * Follows keys and array positions from `offset`, and returns the offset that they lead to. The
   * steps may pass through a shaped row.
   */
  get(offset: number, ...steps: Step[]): number {
    if (offset === ABSENT || offset === UNNAMED) return offset;
    loadSteps(steps);
    core.followSteps(this.load(offset));
    return found();
  }

  /**
   * Follows a dotted path or a JSON Pointer from `offset`, and returns the offset that it leads to.
   */
  path(offset: number, path: string): number {
    if (offset === ABSENT || offset === UNNAMED) return offset;
    if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
    core.followPath(this.load(offset), path);
    return found();
  }

  /** Returns the type of the value at `offset`. */
  type(offset: number): CursorType {
    core.type(this.load(offset));
    return CURSOR_TYPES[register(Native.Register.A) as Native.ValueType];
  }

  /**
   * Returns the number of entries in an array or a map, or of bytes in a string.
   *
   * @throws `ERR_WRONG_TYPE` if the value has no length.
   */
  length(offset: number): number {
    core.length(this.load(offset));
    const length = register(Native.Register.A);
    return length >= 0 ? length : this.refuse(offset, 'has no length');
  }

  /**
   * Returns the integer or float at `offset`.
   *
   * @throws `ERR_WRONG_TYPE` if the value does not decode to a `number`.
   */
  number(offset: number): number {
    const value = this.value(offset);
    return typeof value === 'number' ? value : this.refuse(offset, 'is not a number');
  }

  /** Decodes and returns the value at `offset`. */
  value<T = unknown>(offset: number): T {
    return readTape(core.value(this.load(offset)), this.handle) as T;
  }

  /** Returns a cursor on the value at `offset`. */
  cursor(offset: number): Cursor {
    this.handle.requireOpen();
    this.load(offset);
    return new Cursor(this.handle);
  }

  /**
   * Reduces the elements of an array or the values of a map, in stored order. `step` receives the
   * result so far and the offset of each child.
   */
  fold<A>(offset: number, initial: A, step: (sum: A, child: number) => A): A {
    return this.foldOver(offset, initial, step, false);
  }

  /** Works like {@link fold}, but also passes each child's key or position to `step`. */
  foldEntries<A>(offset: number, initial: A, step: (sum: A, key: unknown, child: number) => A): A {
    const keyed = this.type(offset) === 'map';
    return this.foldOver(offset, initial, (sum, child, key) => step(sum, key, child), keyed);
  }

  private foldOver<A>(
    offset: number,
    sum: A,
    step: (sum: A, child: number, key: unknown) => A,
    keyed: boolean,
  ): A {
    for (let position = -1, start = 0; ;) {
      registers[Native.Register.A] = position;
      registers[Native.Register.B] = start;
      const parts = core.nextChild(this.load(offset));
      position = register(Native.Register.A);
      start = register(Native.Register.Offset);
      if (start < 0) return sum;
      sum = step(
        sum,
        found(),
        keyed ? keyAsRead(readTape(parts, this.handle), this.handle) : position,
      );
    }
  }

  private load(offset: number): Native.Handle {
    if (offset === ABSENT)
      throw new CborseekError('ERR_PATH_ABSENT', 'offset -1 stands for an absent value');
    if (offset === UNNAMED) {
      throw new CborseekError(
        'ERR_WRONG_TYPE',
        'offset -2 stands for a shaped row or a cell; use a cursor',
      );
    }
    if (!Number.isSafeInteger(offset) || offset < this.handle.root)
      throw invalidArgument('offset', 'an offset', offset);
    loadPlace(this.handle.root, offset, Native.Context.Plain);
    return this.handle.native;
  }

  private refuse(offset: number, fault: string): never {
    const reason = `a value of type ${this.type(offset)} ${fault}`;
    throw new CborseekError('ERR_WRONG_TYPE', reason, { file: this.handle.file, offset });
  }
}

function found(): number {
  const offset = register(Native.Register.Offset);
  return offset < 0 || register(Native.Register.Context) === 0 ? offset : UNNAMED;
}
