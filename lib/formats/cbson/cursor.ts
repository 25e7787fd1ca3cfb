import { integerIn, invalidArgument } from '../../core/arguments';
import { CborseekError, type ErrorCode } from '../../core/errors';
import { core, register, registers } from '../../core/addon';
import { loadPlace } from '../../sources/place';
import type { DocumentsHandle } from './handle';
import { lowerCase } from './names';

/** The twelve types that C-BSON stores. */
export type ElementType =
  | 'double'
  | 'string'
  | 'document'
  | 'array'
  | 'binary'
  | 'objectId'
  | 'boolean'
  | 'date'
  | 'null'
  | 'int32'
  | 'int64'
  | 'decimal';

const TYPE_NAMES: Record<Native.Cbson, ElementType> = {
  [Native.Cbson.Double]: 'double',
  [Native.Cbson.String]: 'string',
  [Native.Cbson.Document]: 'document',
  [Native.Cbson.Array]: 'array',
  [Native.Cbson.Binary]: 'binary',
  [Native.Cbson.ObjectId]: 'objectId',
  [Native.Cbson.Boolean]: 'boolean',
  [Native.Cbson.Date]: 'date',
  [Native.Cbson.Null]: 'null',
  [Native.Cbson.Int32]: 'int32',
  [Native.Cbson.Int64]: 'int64',
  [Native.Cbson.Decimal]: 'decimal',
};

/**
 * A reference to one value in open C-BSON documents. Nothing is decoded until you read it. A
 * look-up checks only that the values it skips fit within their parent.
 */
export class DocumentCursor implements Iterable<DocumentCursor> {
  private readonly handle: DocumentsHandle;
  private readonly item = register(Native.Register.Item);
  private readonly start = register(Native.Register.Offset);
  private readonly end = register(Native.Register.B);
  private readonly stored: Native.Cbson = register(Native.Register.Context);

  /** @internal Takes the value that the last call into the core left in the registers. */
  constructor(handle: DocumentsHandle) {
    this.handle = handle;
  }

  /** @internal As the constructor, or nothing if that call found no value. */
  static found(handle: DocumentsHandle): DocumentCursor | undefined {
    return register(Native.Register.Offset) < 0 ? undefined : new DocumentCursor(handle);
  }

  /** The stored type of the value. Reading it takes constant time. */
  get type(): ElementType {
    this.handle.requireOpen();
    return TYPE_NAMES[this.stored];
  }

  /**
   * The number of entries in a document or an array, or of bytes in a string or a binary value. It
   * is `undefined` for other types. Counting entries takes linear time.
   */
  get length(): number | undefined {
    core.cbsonLength(this.load());
    const length = register(Native.Register.A);
    return length < 0 ? undefined : length;
  }

  /** The byte offset of the value, after its type and its id. */
  get offset(): number {
    this.handle.requireOpen();
    return this.start;
  }

  /** The number of bytes in which the value is stored. */
  get byteLength(): number {
    return this.end - this.offset;
  }

  /**
   * Returns a cursor for the value at these steps, or `undefined` if there is none. Names ignore
   * case, and negative positions count from the end. Each step walks the entries before its target,
   * unless an offset table lists the target.
   */
  get(...steps: (string | number)[]): DocumentCursor | undefined {
    this.handle.requireOpen();
    return steps.reduce<DocumentCursor | undefined>((from, step) => from?.step(step), this);
  }

  /**
   * Works like {@link get}, but takes a dotted path such as `site.name` or a JSON Pointer such as
   * `/tags/0`.
   */
  path(path: string): DocumentCursor | undefined {
    if (typeof path !== 'string') throw invalidArgument('path', 'a string', path);
    core.cbsonPath(this.load(), this.handle.dictionary.table.native, lowerCase(path));
    return DocumentCursor.found(this.handle);
  }

  /** Checks and decodes only this value, in time linear in its size. */
  value<T = unknown>(): T {
    const { decoding, dictionary } = this.handle;
    decoding.load();
    return decoding.read(core.cbsonValue(this.load(), dictionary.table.native)) as T;
  }

  /**
   * Returns an int32, int64 or double as a 32-bit integer, and drops any fraction.
   *
   * @throws `ERR_OUT_OF_RANGE` if the number does not fit.
   * @throws `ERR_WRONG_TYPE` if the value has another type.
   */
  asInt32(): number {
    return Number(this.integer(32)) | 0;
  }

  /** Works like {@link asInt32}, but returns a 64-bit integer. */
  asInt64(): bigint {
    return BigInt(this.integer(64));
  }

  /**
   * Returns an int32, int64 or double as the nearest double.
   *
   * @throws `ERR_WRONG_TYPE` if the value has another type.
   */
  asDouble(): number {
    return Number(this.number());
  }

  /** Lazily yields the names of a document, or the positions of an array. */
  *keys<K = string | number>(): Generator<K, void> {
    for (const [key] of this.entries<K>()) yield key;
  }

  /**
   * Yields each name or position with a cursor for its value, in stored order. A repeated name is
   * yielded each time.
   */
  *entries<K = string | number>(): Generator<[K, DocumentCursor], void> {
    let child: DocumentCursor | undefined;
    for (let position = 0; ; position++) {
      registers[Native.Register.A] = child?.end ?? 0;
      core.cbsonChild(this.load());
      child = DocumentCursor.found(this.handle);
      if (!child) return;
      const isArray = this.stored === Native.Cbson.Array;
      yield [(isArray ? position : child.nameOf(register(Native.Register.A))) as K, child];
    }
  }

  /** Yields a cursor for each element of an array, or each value of a document. */
  *[Symbol.iterator](): Generator<DocumentCursor, void> {
    for (const [, child] of this.entries()) yield child;
  }

  /** Returns a copy of the stored bytes. The bytes of a document can be passed to `decode`. */
  raw(): Uint8Array {
    return new Uint8Array(core.cbsonRaw(this.load()));
  }

  private step(step: string | number): DocumentCursor | undefined {
    if (typeof step === 'string') {
      const id = this.handle.dictionary.table.find(step);
      if (id === undefined) return undefined;
      registers[Native.Register.A] = id;
      core.cbsonField(this.load());
    } else {
      registers[Native.Register.A] = integerIn('a position', step, Number.MIN_SAFE_INTEGER);
      core.cbsonElement(this.load());
    }
    return DocumentCursor.found(this.handle);
  }

  private number(): number | bigint {
    const number = core.cbsonNumber(this.load());
    if (number !== undefined) return number;
    throw this.error('ERR_WRONG_TYPE', `this is of type ${this.type}, not int32, int64 or double`);
  }

  private integer(bits: number): number | bigint {
    const number = this.number();
    const whole = typeof number === 'bigint' ? number : Math.trunc(number);
    const bound = 2 ** (bits - 1);
    if (whole >= -bound && whole < bound) return whole;
    throw this.error('ERR_OUT_OF_RANGE', `${number} does not fit an int${bits}`);
  }

  private nameOf(id: number): string {
    const name = this.handle.dictionary.nameOf(id);
    if (name !== undefined) return name;
    throw this.error('ERR_UNKNOWN_NAME', `id ${id} is not in the dictionary`);
  }

  private error(code: ErrorCode, reason: string): CborseekError {
    const place = { file: this.handle.file, item: this.item, offset: this.start };
    return new CborseekError(code, reason, place);
  }

  /** Puts this value in the registers, and returns the handle to call the core with. */
  private load(): Native.CbsonHandle {
    loadPlace(this.item, this.start, this.stored);
    registers[Native.Register.B] = this.end;
    return this.handle.requireOpen();
  }
}
