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
 * A document's look-ups on plain offsets, for loops that should allocate nothing. Costs are those of
 * the same calls on a cursor.
 *
 * A look-up gives -1 for an absent value, and -2 for one that no offset names: a shaped row or a cell
 * of a typed array, which only a cursor can hold. Look-ups pass both on, and readers refuse them.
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

  /** Follows keys and positions. A path may lead through a shaped row to a value that has an offset. */
  get(offset: number, ...steps: Step[]): number {
    if (offset === ABSENT || offset === UNNAMED) return offset;
    loadSteps(steps);
    core.followSteps(this.load(offset));
    return found();
  }

  /** Follows a dotted path or a JSON Pointer. */
  path(offset: number, path: string): number {
    if (offset === ABSENT || offset === UNNAMED) return offset;
    if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
    core.followPath(this.load(offset), path);
    return found();
  }

  type(offset: number): CursorType {
    core.type(this.load(offset));
    return CURSOR_TYPES[register(Native.Register.A)]!;
  }

  /** The entries of an array or a map, or the bytes of a string. */
  length(offset: number): number {
    core.length(this.load(offset));
    const length = register(Native.Register.A);
    return length >= 0 ? length : this.refuse(offset, 'has no length');
  }

  /** An integer or a float. Throws `ERR_WRONG_TYPE` for anything that a `number` cannot hold. */
  number(offset: number): number {
    const value = this.value(offset);
    return typeof value === 'number' ? value : this.refuse(offset, 'is not a number');
  }

  value<T = unknown>(offset: number): T {
    return readTape(core.value(this.load(offset)), this.handle) as T;
  }

  cursor(offset: number): Cursor {
    this.handle.requireOpen();
    this.load(offset);
    return new Cursor(this.handle);
  }

  /** Folds over the elements of an array or the values of a map, as stored. */
  fold<A>(offset: number, initial: A, step: (sum: A, child: number) => A): A {
    return this.foldOver(offset, initial, step, false);
  }

  /** As {@link fold}, with each child's key or position. */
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
