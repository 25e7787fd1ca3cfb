import { bytesOf } from '../core/arguments';
import { checkOptionNames } from '../core/option-names';
import { core } from '../core/addon';
import { DECODE_OPTIONS, decodeSettings, type DecodeOptions } from './options';
import { loadSettings, readTape, type TapeContext } from './tape-reader';

/** @internal */
export const DEFAULT_CONTEXT: TapeContext = { settings: decodeSettings() };

/** @internal */
export function decodeWith(bytes: Uint8Array, context: TapeContext): unknown {
  loadSettings(context.settings);
  return readTape(core.decode(bytes), context);
}

/**
 * @internal Decodes one or more items from the start of `bytes`. Each is self-contained and follows
 * `gap` other bytes.
 */
export function decodeRows(bytes: Uint8Array, gap: number, context: TapeContext): unknown[] {
  loadSettings(context.settings);
  return readTape(core.decodeRows(bytes, gap), context) as unknown[];
}

/**
 * Decodes one CBOR item and returns its value. An index frame may follow the item. The time taken
 * is linear in the number of bytes.
 *
 * @throws `ERR_MALFORMED` if the bytes are not well-formed CBOR.
 * @throws `ERR_TRUNCATED` if the bytes end inside the item.
 * @throws `ERR_TRAILING_DATA` if other data follows the item. Use {@link decodeSequence} for
 * several items.
 * @throws `ERR_LIMIT` if the item exceeds one of the {@link Limits}.
 * @example
 * ```js
 * import { decode } from 'cborseek';
 *
 * console.log(decode(Uint8Array.of(0xa1, 0x61, 0x61, 0x01))); // { a: 1 }
 * ```
 */
export function decode<T = unknown>(bytes: Uint8Array, options?: DecodeOptions): T {
  checkOptionNames('decode', options, DECODE_OPTIONS);
  return decodeWith(
    bytesOf('bytes', bytes),
    options ? { settings: decodeSettings(options) } : DEFAULT_CONTEXT,
  ) as T;
}
